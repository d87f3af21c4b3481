"""An exclusive create on an object store, for locks and send claims."""

import errno
import time

from upath import UPath

_CONFLICT, _TAKEN = 409, 412
PAUSES_SECONDS = (0.05, 0.2, 0.5, 1, 2, 4)
"""Before each new try at a write that met a conflict."""


def create_object(path: UPath, content: bytes) -> None:
    """Raises FileExistsError when `path` is taken, and OSError on a store that ignores conditional writes."""
    _put_if_absent(path, content)
    try:
        _put_if_absent(path, content)
    except FileExistsError:
        return
    path.unlink(missing_ok=True)
    raise OSError(errno.ENOTSUP, "this store ignores conditional writes, so two runs could send one build")


def _put_if_absent(path: UPath, content: bytes) -> None:
    """S3 answers 409 while another request is at the same key. That one may fail, or be a delete."""
    for pause in (0, *PAUSES_SECONDS):
        time.sleep(pause)
        try:
            path.fs.pipe_file(path.path, content, mode="create")
        except OSError as error:
            # s3fs knows the refusal only by a detail that other stores than Amazon's leave out.
            if _status(error) == _TAKEN:
                raise FileExistsError(str(path)) from None
            if _status(error) != _CONFLICT:
                raise
        else:
            return
    raise OSError(errno.EBUSY, "the store kept answering that another request was under way (HTTP 409)")


def _status(error: OSError) -> object:
    answer = getattr(error.__cause__, "response", None)
    return answer.get("ResponseMetadata", {}).get("HTTPStatusCode") if isinstance(answer, dict) else None
