"""What several rules do alike: low samples, and nothing to judge."""

from dataclasses import replace

import pytest

from audit_pipeline.marketing.channels.registry import Registry
from audit_pipeline.rules.catalog import rules_for
from audit_pipeline.rules.runner import run_rule
from audit_pipeline_tests.support.cases import judged as judged_cases
from audit_pipeline_tests.support.control_tables import write_csv
from audit_pipeline_tests.support.controls import controls, read, severities
from audit_pipeline_tests.support.marketing import judged, mix_of
from audit_pipeline_tests.support.marketing import visits as v
from audit_pipeline_tests.support.traffic_rules import REGISTRY


def test_a_plan_with_nothing_for_a_rule_to_judge_is_not_a_pass(tmp_path):
    findings = judged_cases(tmp_path, [])
    for rule in ("D06", "D07", "D08", "D10", "D11", "D12", "D15"):
        assert {one.severity for one in findings if one.rule == rule} == {"NOT CHECKED"}, rule


@pytest.mark.parametrize(("has_table", "faults"), [(True, 0), (False, 1)])
def test_a_plain_output_gets_a_row_from_every_control_and_no_unearned_pass(tmp_path, has_table, faults):
    if has_table:
        write_csv(tmp_path, "id", {"1": 1})
    with controls(tmp_path, {"owner": "growth", "reads": read()}) as evidence:
        rules = rules_for(type(evidence), "upload", evidence.config)
        found = {rule.code[-1]: set(severities(run_rule(rule, evidence))) for rule in rules}
        assert len(evidence.faults()) == faults
    assert found == {digit: {"WARN" if digit in "67" else "NOT CHECKED"} for digit in "1235678"}


CLICK = {"click_id": "gclid"}


@pytest.mark.parametrize("code", ["CHN-01", "CHN-02", "CHN-03"])
def test_a_few_recent_sessions_only_warn(code):
    mix = mix_of(
        v(9, "a / blast", "b", key_events=1, **CLICK), v(90, "google / cpc", "b", key_events=9, **CLICK)
    )
    pieces = {"registry": REGISTRY, "campaigns_with_spend": frozenset()}
    assert judged(code, mix=mix, **pieces)[0].severity == "FAIL"
    assert judged(code, mix=replace(mix, minimum_sample=100), **pieces)[0].severity == "WARN"


@pytest.mark.parametrize("code", ["CHN-01", "CHN-02", "CHN-03", "CHN-04", "CHN-05"])
@pytest.mark.parametrize("traffic", [[], [v(5, "", basis="none")], [v(0, "a / email")]])
def test_no_attribution_is_no_pass(code, traffic):
    headline, _ = judged(code, mix=mix_of(*traffic), registry=REGISTRY, campaigns_with_spend=frozenset())
    assert headline.severity == "NOT CHECKED"


@pytest.mark.parametrize("code", ["CHN-01", "CHN-04", "CHN-05"])
def test_no_pass_when_no_session_has_a_value(code):
    pieces = {"registry": Registry(), "campaigns_with_spend": frozenset()}
    assert judged(code, mix=mix_of(v(9, "(not set) / (not set)")), **pieces)[0].severity == "NOT CHECKED"
