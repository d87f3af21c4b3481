"""Identify and group calls, against the plan's user properties."""

from datetime import date

from audit_pipeline_tests.support.exports import deal
from audit_pipeline_tests.support.judging import judge, said, verdicts
from audit_pipeline_tests.support.projects import make_project
from audit_pipeline_tests.support.segment_tables import load_segment, write_segment

AS_OF, DAY = date(2026, 3, 4), date(2026, 2, 20)
PLAN = """event,property,scope,type,required,allowed_values,min
*,email,user,string,yes,,
*,plan,user,string,yes,free|pro,
*,role,user,string,yes,,
*,seats,user,integer,yes,,1
*,age,user,integer,,,
"""
EVENTS = deal(10, "order", DAY)
CALLS = [
    *deal(120, "identifies", DAY, plan=lambda n: "Pro" if n < 6 else "pro"),
    *deal(20, "identifies", DAY, email="ada@example.com", age="36", nickname="Ada", password="hunter22"),
    *deal(4, "groups", DAY, seats=lambda n: n, group_id="group-1"),
    *deal(3, "identifies", date(2026, 2, 21), plan="free"),
]


def findings_of(folder, place, plan=PLAN, loader=None):
    warehouses = {"prod": loader.config} if loader else {}
    return judge(
        make_project(folder, "event\norder\n", plan, tools={"cdp": place}, warehouses=warehouses), AS_OF
    )


def test_traits_are_judged(tmp_path, loader):
    findings = findings_of(tmp_path, load_segment(loader, EVENTS + CALLS), loader=loader)
    found = {
        (one.rule, one.event, one.property): (one.severity, one.affected) for one in findings if one.property
    }
    assert {key: one for key, one in found.items() if key[1] in ("identifies", "groups")} == {
        ("D07", "identifies", "role"): ("FAIL", 144),
        ("D09", "identifies", "nickname"): ("WARN", 20),
        ("D10", "identifies", "age"): ("WARN", 20),
        ("D11", "identifies", "plan"): ("FAIL", 6),
        ("D13", "identifies", "password"): ("FAIL", 20),
        ("VAL-01", "groups", "seats"): ("WARN", 1),
    }
    assert not any(value in repr(findings) for value in ("example.com", "hunter22"))


def test_calls_change_no_finding_about_events(tmp_path):
    def about_events(name, rows):
        (tmp_path / name).mkdir()
        findings = findings_of(
            tmp_path / name, write_segment(tmp_path / name / "export", rows, "rudderstack")
        )
        of_properties = ("D07", "D08", "D09", "D10", "D11", "D13", "VAL-01")
        return [(one.rule, one.severity, one.message) for one in findings if one.rule not in of_properties]

    assert about_events("with", EVENTS + CALLS) == about_events("without", EVENTS)


def test_without_calls_traits_are_not_checked(tmp_path):
    findings = findings_of(tmp_path, write_segment(tmp_path / "export", EVENTS))
    assert set(verdicts(findings, "D07")) == {"NOT CHECKED"}
    assert "no identify or group call" in said(findings, "D07")


def test_a_plan_without_user_properties_reads_no_traits(tmp_path):
    place = write_segment(tmp_path / "export", EVENTS)
    (tmp_path / "export" / "identifies.parquet").write_text("not opened")
    assert verdicts(findings_of(tmp_path, place, "event,property\norder,total\n"), "D13") == ["PASS"]
