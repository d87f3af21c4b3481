"""An exclusive create against a store that answers as S3 documents it."""

from types import SimpleNamespace

import pytest
from botocore.exceptions import ClientError
from s3fs.errors import translate_boto_error

from audit_pipeline.storage.state import objects

CODES = {409: "ConditionalRequestConflict", 412: "PreconditionFailed"}


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr(objects, "PAUSES_SECONDS", (0, 0))


def create(*statuses):
    answers = list(statuses)

    def pipe_file(path, content, mode):
        if (status := answers.pop(0)) != 200:
            answer = {"Error": {"Code": CODES[status]}, "ResponseMetadata": {"HTTPStatusCode": status}}
            raise translate_boto_error(ClientError(answer, "PutObject"))

    objects.create_object(SimpleNamespace(path="bucket/claim", fs=SimpleNamespace(pipe_file=pipe_file)), b"")
    return answers


def test_a_conflict_is_tried_again():
    assert create(409, 409, 200, 409, 412) == []


def test_a_conflict_that_the_other_writer_won_is_taken():
    with pytest.raises(FileExistsError):
        create(409, 412)


def test_a_conflict_that_stays_is_a_fault_and_not_taken():
    with pytest.raises(OSError, match="HTTP 409"):
        create(409, 409, 409)
