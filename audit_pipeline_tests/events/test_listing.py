"""A list of names or a report of counts in place of an export, and what each rule then says."""

from datetime import date, timedelta

import pytest

from audit_pipeline.errors import InputError
from audit_pipeline_tests.support import fixture
from audit_pipeline_tests.support.judging import judge, said, verdicts

AS_OF = date(2026, 11, 3)
WINDOW = [date(2026, 10, 3) + timedelta(days=n) for n in range(28)]
EVENTS = [
    {"event": "purchase", "tier": "1", "sources": "web|ios", "occurrence_key": "order_id"},
    {"event": "sign_up", "tier": "1"},
    {"event": "old_cart", "status": "retired"},
]
PROPERTIES = [
    {"event": "purchase", "property": "order_id", "type": "string", "required": "yes"},
    {"event": "purchase", "property": "couponCode", "allowed_values": "a|b"},
]
UNCHECKED = ["NOT CHECKED"]


@pytest.fixture
def audit(tmp_path):
    def run(tool, text, period="window", **settings):
        (tmp_path / "listing.csv").write_text(text)
        (tmp_path / "reference.csv").write_text(
            "event,count,route,timezone,tool_timezone\npurchase,200,server,UTC,UTC\n"
        )
        entry = {"type": tool, "listing": "listing.csv", "exclude": {}} | settings
        sections = {"window": {}, "reference_counts": "reference.csv"}
        path = fixture.write_project(tmp_path, entry, None, EVENTS, PROPERTIES, **sections)
        return judge(path, AS_OF, period)

    return run


def ga4_report(table, start="20261003", end="20261030"):
    notes = [
        "-" * 40,
        "Events: Event name",
        "-" * 40,
        "",
        "All Users",
        f"Start date: {start}",
        f"End date: {end}",
    ]
    return "".join(f"# {note}\n" for note in notes) + table


def test_names_alone_are_never_taken_for_counts(audit):
    found = audit("mixpanel", "event\npurchase\nold_cart\nSignUp\nmystery\n$ae_session\n")

    assert {f"D{n:02}": verdicts(found, f"D{n:02}") for n in range(1, 15)} == {
        "D01": ["FAIL sign_up", "INFO purchase"],
        "D02": ["WARN mystery"],
        "D03": ["FAIL SignUp"],
        "D04": ["NOT CHECKED", "PASS"],
        "D12": ["NOT CHECKED", "NOT CHECKED purchase"],
    } | dict.fromkeys(("D05", "D06", "D07", "D08", "D09", "D10", "D11", "D13", "D14"), UNCHECKED)
    for rule in ("D01", "D02", "D03", "D05", "D06", "D12"):
        assert "listed without counts" in said(found, rule).lower()
    assert verdicts(found, "SRC-01") == ["N/A"]


def test_an_empty_count_is_unknown_and_zero_is_none(audit):
    found = audit("posthog", "event,rows\npurchase,\nsign_up,0\nold_cart,3\nmystery,0\n")

    assert verdicts(found, "D01") == ["FAIL sign_up", "INFO purchase"]
    assert verdicts(found, "D02") == ["INFO mystery", "PASS"]
    assert verdicts(found, "D05") == ["FAIL old_cart", "NOT CHECKED"]


def test_a_ga4_report_of_the_window_gives_ratios_but_no_stops_or_sources(audit):
    table = (
        'Event name,Event count,Total users\npage_view,"9,000",5\npurchase,190,4\nsign_up,7,7\n(other),3,1\n'
    )
    found = audit("ga4", ga4_report(table) + ga4_report("Event name,Key events\npurchase,1\n"))

    assert verdicts(found, "D01") == ["NOT CHECKED", "PASS"]
    assert "kept sending" not in said(found, "D01")
    assert verdicts(found, "D02") == ["NOT CHECKED", "PASS"]
    assert verdicts(found, "D06") == UNCHECKED
    assert verdicts(found, "D12") == ["FAIL purchase", "NOT CHECKED"]
    assert "a ratio of 0.950" in said(found, "D12")


def test_counts_of_other_days_give_no_ratio(audit):
    found = audit(
        "ga4", ga4_report("Event name,Event count\npurchase,190\nold_cart,1\n", "20261006", "20261102")
    )

    assert verdicts(found, "D12") == ["NOT CHECKED", "NOT CHECKED purchase"]
    assert "counts are of 2026-10-06 to 2026-11-02" in said(found, "D12")
    assert "count is of 2026-10-06 to 2026-11-02" in said(found, "D05")


def test_dates_and_platforms_show_a_stop_and_a_second_source(audit):
    lines = [f"purchase,{day:%Y%m%d},web,5" for day in WINDOW]
    lines += [f"purchase,{day:%Y%m%d},iOS,5" for day in WINDOW[:10]]
    lines += ["purchase,20261020,Android,10", "purchase,20261102,web,99", "sign_up,20260920,(not set),4"]

    found = audit("ga4", "\n".join(["eventName,date,platform,eventCount", *lines]))

    stops = {(f.event, f.source): f.last_seen for f in found if f.rule == "D01"}
    assert stops == {("purchase", "ios"): date(2026, 10, 12), ("sign_up", ""): date(2026, 9, 20)}
    assert verdicts(found, "D06") == ["FAIL purchase android"]
    assert "200 rows against 200" in said(found, "D12")


def test_days_after_a_report_ends_are_not_silence(audit):
    lines = [f"{event},{day},50" for day in WINDOW[:20] for event in ("purchase", "sign_up")]
    found = audit("ga4", "\n".join(["Event name,Date,Event count", *lines]))

    assert verdicts(found, "D01") == ["PASS"]
    assert "2026-10-03 to 2026-10-22" in said(found, "D01")


def test_a_lexicon_export(audit):
    found = audit(
        "mixpanel",
        "Entity Type,Entity Name,Entity Description,Event Volume,Property Name,Property Volume\n"
        'Event,purchase,"Paid, at last",1200,order_id,1200\n'
        ",,,,surprise,5\n,,,,phone_number,5\n,,,,last_name,0\n,,,,$browser,1200\n"
        "Event,sign_up,,0,,\n"
        "Event,mystery,,40,a,40\nEvent,mystery,,40,b,40\n"
        "Profile,$user,,,email,9\n,,,,first_name,9\n",
    )

    assert verdicts(found, "D01") == ["FAIL sign_up", "NOT CHECKED"]
    assert [(f.event, f.affected) for f in found if f.rule == "D02"] == [("mystery", 40)]
    assert verdicts(found, "D09") == ["WARN purchase surprise"]
    assert verdicts(found, "D13") == ["FAIL purchase phone_number", "NOT CHECKED"]
    assert "30 days before" in said(found, "D12")


def test_an_amplitude_taxonomy(audit):
    found = audit(
        "amplitude",
        "Action,Object Type,Object Name,Event Last Seen,Event Source,Event Property Name\n"
        ",Event,purchase,11/02/2026,Web,order_id\n,,,,,surprise\n"
        ",Event,sign_up,09/10/2026,,\n"
        ",Event,only_planned,,,\n"
        "Ignore,Event,mystery,10/11/2026,,\n"
        ",Property Group,contact,,,email\n",
    )

    assert verdicts(found, "D01") == ["FAIL sign_up", "INFO purchase"]
    assert "its last row is from 2026-09-10" in said(found, "D01")
    assert verdicts(found, "D02") == ["INFO only_planned", "WARN mystery"]
    assert verdicts(found, "D09") == ["WARN purchase surprise"]
    assert verdicts(found, "D13") == ["NOT CHECKED", "PASS"]


AMPLITUDE = (
    "Object Type,Object Name,Event Schema Status,Event 180 Day Volume,Event Last Seen,"
    "Event Property Name,Property Schema Status\n"
)


def test_what_amplitude_has_deleted_raises_nothing(audit):
    found = audit(
        "amplitude",
        AMPLITUDE + "Event,purchase,,900,2026-11-02,,\n,,,,,phone_number,DELETED\n"
        "Event,Purchase,DELETED,0,,,\n,,,,,email,\nEvent,gone,DELETED,7,2026-10-20,,\n"
        "Event,mystery,UNEXPECTED,24,2026-10-20,,\n",
    )

    assert [(f.event, f.affected) for f in found if f.rule == "D02"] == [("mystery", 24)]
    assert verdicts(found, "D03") == ["PASS"]
    assert "phone_number" not in repr(found)
    assert "180 days before" in said(found, "D12")
    assert "180 days before" in said(found, "D02")


def test_amplitudes_volume_is_spread_over_its_own_days(audit):
    # Ten silent days would have brought 50 purchases, but only 2 sign-ups.
    found = audit(
        "amplitude", AMPLITUDE + "Event,purchase,,900,2026-10-20,,\nEvent,sign_up,,36,2026-10-20,,\n"
    )

    assert verdicts(found, "D01") == ["FAIL purchase"]
    assert "5.0 a day over 180 days" in said(found, "D01")


def test_a_segment_source_schema(audit):
    found = audit(
        "segment",
        "Event Name,Last Seen At (UTC),Property Name,Allowed,Blocked,Total,Planned\n"
        "purchase,2026-10-20T10:00:00Z, ,900,0,900,planned\n"
        "purchase,2026-10-20T10:00:00Z,couponCode,40,0,40,planned\n"
        "purchase,2026-10-20T10:00:00Z,items.$.sku,40,0,40,unplanned\n"
        "purchase,more than 30 days ago,email,0,0,0,unplanned\n"
        "sign_up,more than 7 days ago, ,0,0,0,planned\n",
    )

    assert verdicts(found, "D01") == ["FAIL purchase", "INFO sign_up"]
    assert "stopped after 2026-10-20" in said(found, "D01")
    assert verdicts(found, "D09") == ["PASS"]
    assert verdicts(found, "D13") == ["NOT CHECKED", "PASS"]


def test_a_name_that_might_be_personal_is_masked(audit):
    found = audit("posthog", "event,property\ncalled 4155550132,\npurchase,ada_acme_com\n")

    assert "called <id>" in said(found, "D02")
    assert "[name withheld]" in said(found, "D09")
    assert "4155550132" not in repr(found)
    assert "acme" not in repr(found)


def test_a_personal_value_in_a_name_is_reported_and_never_shown(audit):
    found = audit("posthog", "event,property\nInvited ada@example.com,\npurchase,+1 415 555 0132\n")

    assert verdicts(found, "D13") == ["FAIL [redacted]", "FAIL purchase [redacted]", "NOT CHECKED"]
    assert "example.com" not in repr(found)
    assert "555" not in repr(found)


@pytest.mark.parametrize(
    ("text", "period", "cause"),
    [
        (
            ga4_report("Event name,Event count\npurchase,1\n", "20260801", "20260828"),
            "window",
            "covers 2026-08-01",
        ),
        ("event,last_seen\npurchase,2026-08-28\n", "window", "no event after 2026-08-28"),
        ("event\npurchase\n", "recent", "for the window alone"),
    ],
)
def test_a_listing_says_nothing_of_other_days(audit, text, period, cause):
    found = audit("ga4", text, period)

    assert all(verdicts(found, f"D{n:02}") == UNCHECKED for n in range(1, 15))
    assert cause in said(found, "D01")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        ("Event name,Event count\n", "lists no event"),
        ("Page,Views\n/,3\n", 'has no column headed "event"'),
        ("Event name,Event count\npurchase,1.2K\n", 'row 2: count "1.2K" is not a number'),
        ("event,date,count\npurchase,2026-10-05,1\npurchase,,1\n", "row 3: date is empty"),
        ("event,date,count\n,2026-10-05,1\n", "row 2: event is empty"),
        (ga4_report("Event name,Event count\npurchase,1\n") * 2, "has 2 tables of events"),
        (ga4_report("Event name\npurchase\n", end="20261399"), "start or end date"),
    ],
)
def test_a_file_that_is_no_listing_is_refused(audit, text, cause):
    with pytest.raises(InputError, match=cause):
        audit("ga4", text)


def test_a_listing_cannot_exclude(audit):
    with pytest.raises(InputError, match="no rows to `exclude`"):
        audit("ga4", "event\npurchase\n", exclude={"user_ids": ["qa"]})
