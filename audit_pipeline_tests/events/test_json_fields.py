"""What Amplitude, Mixpanel and PostHog each call a source, an identifier, a repeat and test traffic."""

import csv
import json
from collections import Counter
from dataclasses import replace
from datetime import date, timedelta

import pytest

from audit_pipeline.errors import InputError
from audit_pipeline.project.vendors.catalog import VENDORS
from audit_pipeline_tests.support import fixture
from audit_pipeline_tests.support.exports import Row, deal
from audit_pipeline_tests.support.fixture import FIRST
from audit_pipeline_tests.support.json_exports import inventory_of, load_export, write_export
from audit_pipeline_tests.support.samples import SAMPLES, needs_samples

SENDERS = {
    "amplitude": [
        ({"platform": "Web", "library": "segment"}, "web"),
        ({"platform": "iOS", "library": "http/2.0"}, "ios"),
        ({"platform": "Node.js", "library": "amplitude-node-ts/1.3.6"}, "server"),
        ({"library": "batch/1.0"}, "server"),
        ({"library": "amplitude-js/8.21.9"}, "web"),
        ({"library": "amplitude-react-native-ts/1.4.9", "os_name": "android"}, "android"),
        ({"library": "segment"}, ""),
    ],
    "mixpanel": [
        ({"mp_lib": "iphone"}, "ios"),
        ({"mp_lib": "web", "$os": "Android"}, "web"),
        ({"mp_lib": "react-native", "$os": "iPadOS"}, "ios"),
        ({"mp_lib": "Segment: analytics.js"}, "web"),
        ({"mp_lib": "Segment Actions: analytics-go"}, "server"),
        ({"mp_lib": "flutter", "$os": "Windows"}, ""),
    ],
    "posthog": [
        ({"$lib": "js"}, "web"),
        ({"$lib": "posthog-js-lite"}, "web"),
        ({"$lib": "posthog-flutter", "$os_name": "Android"}, "android"),
        ({"$lib": "posthog-python", "$os": "iOS"}, "server"),
        ({"$lib": "posthog-rs"}, "server"),
        ({}, ""),
    ],
}


def read(tmp_path, tool, rows, **settings):
    return inventory_of(tmp_path, write_export(tool, tmp_path / "export", rows) | settings)


def classes(event, scope, key):
    return {label: tally.total for label, tally in event.identifiers.get((scope, key), {}).items()}


@pytest.mark.parametrize("tool", SENDERS)
def test_a_source_comes_from_the_platform_and_else_from_the_library(tmp_path, tool):
    place = "columns" if tool == "amplitude" else "properties"
    names = [f"case_{letter}" for letter, _ in zip("abcdefg", SENDERS[tool], strict=False)]
    cases = list(zip(names, SENDERS[tool], strict=True))
    rows = [Row(name, FIRST, source="", **{place: sent}) for name, (sent, _) in cases]
    events = read(tmp_path, tool, rows).events
    assert {name: list(events[name].by_source) for name in names} == {n: [source] for n, (_, source) in cases}


def test_amplitudes_groups_and_user_properties_have_their_own_scopes(tmp_path, loader):
    groups = [
        {"org": ["org-1001", "x"]},
        {"org": "org-1002"},
        {"org": [7]},
        {"org": ["null"]},
        {"org": []},
        {},
    ]
    rows = [
        Row("seen", FIRST, user_properties={"plan": "pro", "mail": "a@b.org"}, columns={"groups": held})
        for held in groups
    ]
    seen = inventory_of(tmp_path, load_export("amplitude", loader, rows, as_text=True), loader).events["seen"]
    assert classes(seen, "group", "org") == {"fine": 2, "short": 1, "placeholder": 1}
    assert seen.properties["user", "plan"].types == {"string": 6}
    assert seen.properties["user", "mail"].personal.total == 6
    assert ("event", "plan") not in seen.properties


def test_posthogs_groups_are_identifiers_and_an_id_is_judged_once(tmp_path):
    rows = [
        Row("seen", FIRST, {"$groups": {"company": "company-1"}}, user_id="ada@example.com"),
        Row("seen", FIRST, {"$groups": {"company": "undefined"}}, user_id=None),
        Row("seen", FIRST, {"$is_identified": None, "$user_id": "bob@example.com"}, device_id=None),
    ]
    seen = read(tmp_path, "posthog", rows).events["seen"]
    assert classes(seen, "group", "company") == {"fine": 1, "placeholder": 1}
    assert classes(seen, "identity", "user_id") == {"email": 1, "null": 1}
    assert seen.properties["event", "$user_id"].personal.total == 1


def test_mixpanel_repeats_share_an_insert_id_a_user_and_a_time(tmp_path):
    first = Row("seen", FIRST, columns={"insert_id": "same"})
    rows = [
        *[first] * 2,
        replace(first, user_id="user-2002"),
        replace(first, columns=first.columns | {"time": first.at + timedelta(seconds=1)}),
        replace(first, event="other"),
        *[replace(first, columns={"insert_id": None})] * 2,
    ]
    events = read(tmp_path, "mixpanel", rows).events
    assert {name: event.transport_duplicates.total for name, event in events.items()} == {
        "seen": 1,
        "other": 0,
    }


def test_mixpanels_distinct_id_is_judged_when_it_is_the_only_id(tmp_path):
    rows = [Row("seen", FIRST, user_id=None, device_id=None, columns={"distinct_id": "ada@example.com"})]
    seen = read(tmp_path, "mixpanel", rows).events["seen"]
    assert (classes(seen, "identity", "user_id"), classes(seen, "identity", "device_id")) == (
        {"null": 1},
        {"email": 1},
    )


@pytest.mark.parametrize(
    ("tool", "exclude", "marks"),
    [
        (
            "amplitude",
            {"apps": [99], "properties": {"is/staff": True}},
            [
                {"properties": {"[Amplitude] Page Domain": "Staging.test"}},
                {"columns": {"app": 99}},
                {"user_properties": {"is/staff": True}},
            ],
        ),
        ("mixpanel", {}, [{"properties": {"$current_url": "https://staging.test:8080/a?b=c"}}]),
        (
            "posthog",
            {"apps": ["test.debug"]},
            [
                {"properties": {"$host": "staging.test:8080"}},
                {"properties": {"$app_namespace": "test.debug"}},
            ],
        ),
    ],
)
def test_test_traffic_is_counted_apart(tmp_path, tool, exclude, marks):
    kept = deal(
        2, "seen", FIRST, properties={"$current_url": "https://shop.test/staging.test", "is/staff": False}
    )
    rows = [*kept, *(Row("seen", FIRST, **mark) for mark in marks)]
    inventory = read(tmp_path, tool, rows, exclude=exclude | {"hostnames": "staging.test"})
    assert (inventory.rows, inventory.export.excluded_by_day) == (2, {FIRST: len(marks)})


def test_an_exclusion_that_could_never_match_is_refused(tmp_path):
    with pytest.raises(InputError, match="no apps to exclude"):
        read(tmp_path, "mixpanel", [], exclude={"apps": "debug"})


@pytest.mark.parametrize(
    ("tool", "path", "event", "time", "properties", "as_of"),
    [
        (
            "amplitude",
            "amplitude_event_data.csv",
            "event_type",
            "event_time",
            "event_properties",
            date(2025, 3, 9),
        ),
        ("mixpanel", "event.csv", "name", "time", "properties", date(2020, 8, 9)),
        ("mixpanel", "event.csv", "name", "time", "properties", date(2024, 2, 9)),
    ],
)
@needs_samples
def test_fivetrans_sample_tables(tmp_path, tool, path, event, time, properties, as_of):
    path = SAMPLES / "fivetran" / tool / path
    first = as_of - timedelta(days=43)
    with path.open(newline="") as file:
        lines = [line for line in csv.DictReader(file) if str(first) <= line[time] < str(as_of)]
    project = fixture.write_project(tmp_path, {"type": tool, "files": str(path)}, window={"days": 40})
    with fixture.merged(project, as_of) as merge:
        events = merge.inventory().events.values()
    assert lines
    for line in lines:  # some names in Amplitude's sample are one long run of "a", which looks like a hex ID
        line[event] = "<id>" if set(line[event]) == {"a"} and len(line[event]) > 100 else line[event]
    assert {(e.name, str(day)): n for e in events for day, n in e.rows.days.items()} == Counter(
        (line[event], line[time][:10]) for line in lines
    )
    assert {
        (e.name, key): sum(stats.types.values())
        for e in events
        for (scope, key), stats in e.properties.items()
        if scope == "event"
    } == Counter((line[event], key) for line in lines for key in json.loads(line[properties]))


@pytest.mark.parametrize(
    ("tool", "event", "key", "is_own"),
    [
        ("amplitude", "purchase", "[Amplitude] Page URL", True),
        ("amplitude", "[Amplitude] Page Viewed", "utm_source", True),
        ("amplitude", "purchase", "utm_source", False),
        ("mixpanel", "purchase", "mp_country_code", True),
        ("mixpanel", "purchase", "title", False),
        ("posthog", "purchase", "gclid", True),
        ("posthog", "Application Opened", "version", True),
        ("posthog", "purchase", "version", False),
    ],
)
def test_some_keys_are_the_vendors_own(tool, event, key, is_own):
    assert VENDORS[tool].owns_property(event, key) == is_own


@needs_samples
def test_events_captured_from_posthog_js(tmp_path):
    path = SAMPLES / "events" / "posthog-js-capture.jsonl"
    sent = [json.loads(json.loads(line)["data"]) for line in path.read_text().splitlines()]
    rows = [Row(one["event"], FIRST, columns={"properties": one["properties"]}) for one in sent]
    events = read(tmp_path, "posthog", rows).events.values()
    ids = {"distinct_id", "$user_id", "$device_id"}
    sources = {"web": "web", "posthog-node": "server", None: ""}
    assert {(e.name, source): n for e in events for source, n in e.rows.sources.items()} == Counter(
        (one["event"], sources[one["properties"].get("$lib")]) for one in sent
    )
    assert {
        (e.name, key): sum(stats.types.values())
        for e in events
        for (scope, key), stats in e.properties.items()
        if scope == "event" and key not in ids
    } == Counter((one["event"], key) for one in sent for key in one["properties"].keys() - ids)
