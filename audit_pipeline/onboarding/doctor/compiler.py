"""Has a warehouse compile statements, at no cost, so that a refusal is known before the first run."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from audit_pipeline.errors import SourceError
from audit_pipeline.warehouses.base import Warehouse
from audit_pipeline.warehouses.statement import Statement

_DATE = re.compile(r"2\d{3}-?\d\d-?\d\d")


@dataclass
class Compiler:
    """Of statements that differ only in their dates, one is enough unless each needs an estimate."""

    warehouse: Warehouse
    _estimates: dict[str, int | None] = field(default_factory=dict)

    def check(self, statements: Iterable[Statement]) -> None:
        for statement in statements:
            if _undated(statement) not in self._estimates:
                self._compile(statement)

    def estimate(self, statement: Statement) -> int:
        """In bytes, or zero where bytes are not billed."""
        return 0 if self._estimates.get(_undated(statement), 0) is None else self._compile(statement)

    def estimates(self, statements: Iterable[Statement]) -> list[int]:
        return [self.estimate(statement) for statement in statements]

    def _compile(self, statement: Statement) -> int:
        try:
            estimate = self._estimates[_undated(statement)] = self.warehouse.compile(statement)
        except SourceError as error:
            name = "" if statement.template in error.reason else f"{statement.template} does not compile. "
            raise type(error)(name + error.reason, error.remedy) from None
        return estimate or 0


def _undated(statement: Statement) -> str:
    return _DATE.sub("", statement.marked)
