"""Opens an artifact, and refuses one of the wrong kind, version or size."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, ClassVar, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationError

from audit_pipeline.errors import SourceError

MOST_BYTES = 500_000_000
MOST_DEPTH = 200  # that of pydantic's parser

Lowered = Annotated[str, AfterValidator(str.lower)]
Instant = Annotated[datetime, AfterValidator(lambda time: time if time.tzinfo else time.replace(tzinfo=UTC))]


class DbtRecord(BaseModel):
    """Any field that a record does not declare is dropped as the file is read."""

    model_config = ConfigDict(frozen=True, hide_input_in_errors=True)


class Metadata(DbtRecord):
    dbt_schema_version: str
    generated_at: Instant
    invocation_id: str | None = None
    adapter_type: str | None = None
    project_name: str | None = None


class Artifact(DbtRecord):
    schemas: ClassVar[Mapping[str, range]]
    """The versions that can be read, by dbt's name for the schema."""
    written_by: ClassVar[str]

    metadata: Metadata

    @classmethod
    def read(cls, path: Path) -> Self:
        remedy = f"Run `{cls.written_by}`, and check the paths under `dbt` in audit.yaml."
        try:
            if path.stat().st_size > MOST_BYTES:
                raise SourceError(f"{path} is larger than the limit of {MOST_BYTES:,} bytes.")
            content = path.read_text(encoding="utf-8-sig")
            cls._check_schema(path, Artifact.model_validate_json(content).metadata, remedy)
            return cls.model_validate_json(content)
        except OSError as error:
            raise SourceError(f"{path} cannot be read: {error.strerror}.", remedy) from None
        except UnicodeDecodeError:
            raise SourceError(f"{path} is not UTF-8 text.", remedy) from None
        except ValidationError as error:
            if "recursion limit" in error.errors()[0]["msg"]:
                raise SourceError(f"{path} is nested deeper than the limit of {MOST_DEPTH} levels.") from None
            place = ".".join(map(str, error.errors()[0]["loc"]))
            cause = f"is not as dbt writes it, at {place}" if place else "is not a whole JSON object"
            raise SourceError(f"{path} {cause}.", remedy) from None

    @classmethod
    def _check_schema(cls, path: Path, metadata: Metadata, remedy: str) -> None:
        found = re.search(r"([a-z-]+)/v(\d{1,4})\.json$", metadata.dbt_schema_version)
        if not found or found[1] not in cls.schemas:
            raise SourceError(f"{path} is not a dbt {' or '.join(cls.schemas)} file.", remedy)
        if int(found[2]) not in (versions := cls.schemas[found[1]]):
            reason = f"{path} has schema v{found[2]}; v{versions[0]} to v{versions[-1]} can be read."
            older = "dbt" if int(found[2]) < versions[0] else "audit-pipeline"
            raise SourceError(reason, f"Upgrade {older}.")
