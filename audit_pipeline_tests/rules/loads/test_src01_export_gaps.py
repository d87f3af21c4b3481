"""SRC-01: export gaps."""

from audit_pipeline_tests.support.cases import Case, feb, judged, sent, told

KEY, VERIFIED = {"tier": 1}, {"status": "verified"}


def test_days_that_the_export_missed_are_one_finding_and_no_silence(tmp_path):
    cases = [
        Case("steady", sent(240, feb(1, 24)), plan=KEY),
        Case("stopped", sent(240, feb(1, 21)), plan=KEY),
    ]
    findings = judged(tmp_path, cases, heartbeat=feb(1, 24))
    assert [told(findings, "D01", name) for name in ("steady", "stopped")] == ["", "FAIL 1"]
    assert told(findings, "SRC-01", "") == "FAIL 4"
