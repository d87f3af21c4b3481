"""D06: source mismatch."""

import pytest

from audit_pipeline_tests.support.cases import Case, assert_case, judged, sent, table, told
from audit_pipeline_tests.support.judging import said

KEY, VERIFIED = {"tier": 1}, {"status": "verified"}
SERVER = {"sources": "server"}
CASES = [
    Case("as_planned", sent(30) + sent(30, source="ios"), plan={"sources": "web|ios"}),
    Case("second_producer", sent(30, source="server") + sent(7), "FAIL web 7", KEY | SERVER),
    Case("never_on_android", sent(30), "WARN android 1", {"sources": "web|android"}),
    Case("not_compared", sent(30) + sent(30, source="ios")),
    Case("own_sources", sent(30), plan={"sources": "server|amplitude:web"}),
    Case(
        "companion", sent(30, source="server") + sent(9), plan=SERVER | {"delivery_path": "browser companion"}
    ),
    Case("browser_only", sent(30), plan=SERVER | {"delivery_path": "amplitude via gtm"}),
    Case("some_unlabelled", sent(30) + sent(2, source=""), plan={"sources": "web|ios"}),
]


@pytest.fixture(scope="module")
def findings(tmp_path_factory):
    return judged(tmp_path_factory.mktemp("d06"), CASES, "amplitude")


@table(*CASES)
def test_d06(findings, case):
    assert_case(findings, "D06", case)


def test_d06_says_which_events_it_could_not_compare_or_read_as_companions(findings):
    lines = {
        one.aspect: (one.severity, one.message) for one in findings if one.rule == "D06" and not one.event
    }
    assert lines["unlabelled"][0] == "NOT CHECKED"
    assert lines["unlabelled"][1].endswith(": some_unlabelled.")
    assert lines["companions"] == ("INFO", "Their delivery path allows web too: companion and browser_only.")


def test_ga4_accepts_a_server_event_under_any_platform_and_names_a_bad_name(tmp_path):
    cases = [
        Case("paid", sent(60), plan=KEY | SERVER),
        Case("x" * 41, []),
        Case("ga_visit", []),
        Case("2nd step", []),
    ]
    findings = judged(tmp_path, cases)
    assert told(findings, "D06", "paid") == ""
    assert "only D12 can see a second producer of paid" in said(findings, "D06")
    for cause in ("has 41 characters", "is reserved by Google", "breaks GA4's naming rule"):
        assert cause in said(findings, "D01")
