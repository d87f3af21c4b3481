"""`check`: a few test events against the plan."""

import json
import subprocess
import sys
from datetime import date
from functools import partial
from xml.etree import ElementTree

import pytest

from audit_pipeline_tests.support.everywhere import write_tool
from audit_pipeline_tests.support.exports import deal
from audit_pipeline_tests.support.projects import call, make_project
from audit_pipeline_tests.support.segment_tables import write_segment

EVENTS = "event,tier,occurrence_key\npurchase,1,order_id\nrefund,1,\n"
PROPERTIES = (
    "event,property,type,required,allowed_values,min,pattern\n"
    "purchase,currency,string,yes,USD|EUR,,\npurchase,total,number,no,,0,\n"
    "purchase,products[].sku,string,no,,,^S-\n"
)
SECRETS = {
    "warehouses": {"prod": {"type": "bigquery", "project": "${UNSET_PROJECT}"}},
    "alerts": {"routes": {"team": {"slack": "${UNSET_WEBHOOK}"}}},
}


def track(number, event="purchase", **properties):
    properties = {"order_id": f"order-{number}", "currency": "USD"} | properties
    return {"type": "track", "event": event, "userId": "user-1234", "properties": properties}


@pytest.fixture
def check(tmp_path):
    def check(content, *options, **sections):
        config = make_project(tmp_path, EVENTS, PROPERTIES, **SECRETS | sections)
        text = content if isinstance(content, str) else "\n".join(map(json.dumps, content))
        (tmp_path / "calls.json").write_text(text)
        return call("check", tmp_path / "calls.json", "-c", config, *options)

    return check


@pytest.mark.parametrize("tool", ["ga4", "amplitude", "mixpanel", "posthog", "segment"])
def test_one_bad_row_of_any_date_fails_in_each_export(tmp_path, tool):
    days = [date(2019, 5, 1), date(2031, 1, 1)]
    rows = deal(4, "purchase", days, order_id=lambda n: f"order-{n}", currency="USD")
    rows += deal(1, "purchase", days, order_id="order-9", currency="usd")
    (write_segment if tool == "segment" else partial(write_tool, tool))(tmp_path / "export", rows)
    production = {"warehouse": "prod", "dataset": "events", "exclude": {"properties": {"currency": "usd"}}}
    config = make_project(tmp_path, EVENTS, PROPERTIES, tools={tool: production}, **SECRETS)
    done = call("check", *(tmp_path / "export").iterdir(), "-c", config)
    assert done.status == 1
    assert "FAIL D11 purchase.currency\n  Expected: string, required, one of USD | EUR\n" in done.output
    assert '1 of 5 rows (20%): "usd"' in done.output
    assert f"{tool}: 1 failure, " in done.output
    assert not (tmp_path / ".audit").exists()


@pytest.mark.parametrize(
    "written",
    [
        lambda calls: json.dumps(calls, indent=2),
        lambda calls: json.dumps({"batch": calls}),
        lambda calls: "\r\n".join(json.dumps({"batch": [one]}) for one in calls),
    ],
    ids=["a list", "a batch", "a batch a line"],
)
def test_good_calls_pass_although_a_planned_event_is_absent(check, written):
    done = check(written([track(n) for n in range(5)]))
    assert (done.status, done.output) == (0, "segment: 0 failures, 0 warnings in 5 events: purchase (5).\n")


@pytest.mark.parametrize(
    ("odd", "status", "line"),
    [
        (track(999, currency=None), 1, "FAIL D07 purchase.currency"),
        (track(999, total="9.50"), 1, "FAIL D10 purchase.total"),
        (track(999, total=-1), 1, "FAIL VAL-01 purchase.total"),
        (track(999, products=[{"sku": "S-1"}, {"sku": "x"}]), 1, "FAIL VAL-01 purchase.products[].sku"),
        (track(999, "Purchase"), 1, "FAIL D03 Purchase"),
        (track(0), 1, "FAIL D12 purchase.order_id"),
        (track(999, colour="red"), 0, "WARN D09 purchase.colour"),
        (track(999, "wishlist_saved"), 0, "WARN D02 wishlist_saved"),
    ],
)
def test_one_odd_call_among_many(check, odd, status, line):
    done = check([*(track(n, total=9.5) for n in range(200)), odd])
    assert (done.status, done.output.splitlines()[0]) == (status, line)


@pytest.mark.parametrize(
    "sections", [{"privacy": None}, {"tools": None}, {"tools": {"segment": {"parameter_limit": None}}}]
)
def test_a_key_with_nothing_after_it_takes_its_default(check, sections):
    assert check([track(1)], **sections).status == 0


def test_no_planned_event_is_no_pass(check):
    done = check([track(1, "wishlist_saved")])
    assert done.status == 1
    assert "None of these events is in the plan" in done.output


def test_the_files_hold_names_as_text_and_no_personal_value(check, tmp_path):
    bare = [{"type": "track", "event": name, "userId": "user-1234"} for name in ("<b>|\x1b", "refund")]
    calls = [track(1, currency="ada@example.com"), *bare]
    done = check(calls, "--markdown", tmp_path / "ci/plan.md", "--junit", tmp_path / "ci/plan.xml")
    markdown, junit = ((tmp_path / f"ci/plan.{kind}").read_text() for kind in ("md", "xml"))
    assert "ada@" not in done.output + markdown + junit
    assert markdown.startswith("## Tracking plan check: failed")
    assert "<b>" not in markdown
    [suite] = ElementTree.fromstring(junit)
    assert [suite.get(name) for name in ("tests", "failures", "skipped")] == ["3", "1", "1"]
    assert [case.get("name") for case in suite.findall("testcase[failure]")] == ["purchase"]


def test_calls_about_users_are_skipped_and_a_padded_type_is_read(check):
    others = [{"type": "group", "groupId": "g"}, {"type": "alias"}, {"userId": "user-1234", "traits": {}}]
    done = check([track(1), *others, track(2, currency="usd") | {"type": " Track "}])
    assert done.status == 1
    assert "1 failure, 0 warnings in 2 events" in done.output


@pytest.mark.parametrize(
    ("content", "options", "said"),
    [
        ("", (), "holds no event"),
        ('{"name": "Ada"}', (), "neither the columns of an export"),
        ('{"type": "track", "userId": "user-1234"}', (), "call 1: is a track call with no event name"),
        *(
            (f"{json.dumps(track(1))}\n{json.dumps(other)}", (), "call 2: has no `type` of track, page")
            for other in (track(2) | {"type": "event"}, {"body": track(2)}, {"userId": "u", "name": "Home"})
        ),
        (json.dumps(track(1)) + '\n{"type": "tra', (), "calls.json"),
        ([track(1)], ("--tool", "wob"), 'no tool is named "wob". Did you mean "web"?'),
        ([track(1)], (), "could be of app and web. Name one with --tool"),
    ],
)
def test_what_cannot_be_checked_exits_2(check, content, options, said):
    tools = {} if isinstance(content, str) else {key: {"type": "segment"} for key in ("app", "web")}
    done = check(content, *options, tools=tools)
    assert done.status == 2
    assert said in done.output


def test_it_does_not_load_dagster():
    code = "import sys, audit_pipeline.check.formats; sys.exit('dagster' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
