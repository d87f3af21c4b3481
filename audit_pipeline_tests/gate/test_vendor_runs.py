"""The comparison of a vendor's runs with the gate's sends. Times are in hours before NOW."""

from datetime import UTC, datetime, timedelta

import pytest

from audit_pipeline.errors import SourceError
from audit_pipeline.outputs.destinations.bypasses import compare_runs
from audit_pipeline.outputs.records import Send, Verdict
from audit_pipeline_tests.support.vendors import Vendor

NOW = datetime(2026, 11, 20, tzinfo=UTC)


def ago(hours):
    return NOW - timedelta(hours=hours)


@pytest.fixture(params=["hightouch", "census"])
def server(request, upload):
    with Vendor() as vendor:
        vendor.name = request.param
        upload.configure(sync=vendor.sync(vendor.name))
        yield vendor


def list_runs(server, *pages):
    """Each page has the hours of its runs, by their IDs."""
    answers = []
    for number, page in enumerate(pages, 1):
        has_more = number < len(pages)
        key = "createdAt" if server.name == "hightouch" else "created_at"
        data = [{"id": run, key: f"{ago(hours):%FT%T}.000Z"} for run, hours in page.items()]
        more = {"hasMore": has_more}
        if server.name == "census":
            more = {"pagination": {"next_page": number + 1 if has_more else None}}
        answers.append({"data": data} | more)
    server.answer("GET /syncs/7/runs" if server.name == "hightouch" else "GET /syncs/7/sync_runs", *answers)


def send(upload, hours, run_id=""):
    upload.records.finish_send(Send(f"build {hours}", 1, "run", ago(hours), "sent", vendor_run_id=run_id))


@pytest.mark.parametrize(
    ("sends", "runs", "bypasses"),
    [
        pytest.param({48: "1", 24: "2"}, {2: 24, 1: 48}, [], id="all ours"),
        pytest.param({48: "1", 24: "3"}, {4: 2, 3: 24, 2: 30, 1: 48}, ["2", "4"], id="a sequence"),
        pytest.param({24: "1"}, {2: 23.99, 1: 24}, ["2"], id="just after ours"),
        pytest.param({24: "3"}, {3: 24, 2: 24.01, 1: 48}, [], id="before the gate"),
        pytest.param({400: "1", 24: "3"}, {3: 24, 2: 200, 1: 400}, [], id="over a week ago"),
        pytest.param({48: "", 24: ""}, {2: 23.99, 1: 48.01}, [], id="sends with no run ID"),
        pytest.param({24: ""}, {3: 2, 2: 23.95, 1: 24}, ["2", "3"], id="one run for each"),
    ],
)
def test_a_run_that_no_send_accounts_for_is_a_bypass(upload, server, sends, runs, bypasses):
    for hours, run_id in sends.items():
        send(upload, hours, run_id)
    list_runs(server, runs)
    assert list(compare_runs(upload.project, "upload", NOW).bypasses) == bypasses
    assert all(request.line.startswith("GET") for request in server.requests)


def test_a_gate_that_has_only_refused_can_be_bypassed(upload, server):
    list_runs(server, {2: 2, 1: 30})
    assert compare_runs(upload.project, "upload", NOW) is None
    upload.records.add_verdict(Verdict("upload", "run", ago(24), NOW, "closed", False))
    assert compare_runs(upload.project, "upload", NOW).bypasses == {"2": ago(2)}


def test_every_page_of_runs_is_read(upload, server):
    send(upload, 48, "1")
    send(upload, 2, "3")
    list_runs(server, {3: 2}, {2: 20, 1: 48})
    found = compare_runs(upload.project, "upload", NOW)
    assert (found.runs, list(found.bypasses)) == (3, ["2"])
    assert server.requests[1].line.endswith("offset=1" if server.name == "hightouch" else "&page=2")


def test_runs_that_cannot_be_listed_are_not_taken_for_none(upload, server):
    send(upload, 48, "1")
    with pytest.raises(SourceError, match="has run outside the gate is unknown: the answer was HTTP 404"):
        compare_runs(upload.project, "upload", NOW)
