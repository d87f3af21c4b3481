"""The files inside a zip archive, which is how Amplitude's Export API delivers them."""

import tempfile
import threading
import zipfile
import zlib
from pathlib import Path

from audit_pipeline.errors import SourceError

_lock = threading.Lock()
_unpacked: dict[Path, tuple[str, tempfile.TemporaryDirectory[str], list[Path]]] = {}
"""By archive: its version, and its copy, which is removed when it is replaced or the process ends."""


def members(archive: Path, version: str) -> list[Path]:
    """Unpacked under a folder named after the archive, so that an error names both."""
    with _lock:
        if archive not in _unpacked or _unpacked[archive][0] != version:
            folder = tempfile.TemporaryDirectory(prefix="audit-pipeline-")
            _unpacked[archive] = version, folder, _unpack(archive, Path(folder.name, archive.name))
        return _unpacked[archive][2]


def _unpack(archive: Path, folder: Path) -> list[Path]:
    try:
        with zipfile.ZipFile(archive) as opened:
            paths = [Path(opened.extract(member, folder)) for member in opened.infolist()]
    except (zipfile.BadZipFile, zlib.error, EOFError):
        raise SourceError(f"{archive} is not a zip archive, or is cut short.", "Download it again.") from None
    except (RuntimeError, OSError) as error:  # a password, an unknown compression, a full disk
        reason = f"{archive} cannot be unpacked ({type(error).__name__})."
        raise SourceError(reason, "Unpack it, and point `files` in audit.yaml at what it holds.") from None
    # macOS adds a hidden companion of each file.
    return sorted(path for path in paths if path.is_file() and not path.name.startswith("."))
