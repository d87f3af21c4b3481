"""Stands between the state and the disk, to watch each write or to refuse it."""

import errno
import os
from contextlib import contextmanager
from unittest import mock

from audit_pipeline.storage.state import files


@contextmanager
def before_each_write(act):
    """Calls `act` with the file's path once its draft is written, and before the draft takes its name."""
    draft = files._draft

    @contextmanager
    def watched(path, content):
        with draft(path, content) as written:
            act(path)
            yield written

    with mock.patch.object(files, "_draft", watched):
        yield


def no_space(*arguments, **options):
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


@contextmanager
def filling_at(is_the_one):
    """From the first write that `is_the_one` picks, every write fails. Gives the list of those."""
    refused = []

    def refuse(path):
        if refused or is_the_one(path):
            refused.append(path)
            no_space()

    with before_each_write(refuse):
        yield refused
