"""D13, D14 and D15: personal data, identifiers, and GA4's limits and registrations."""

import pytest

from audit_pipeline_tests.support.cases import Case, as_csv, assert_case, feb, judged, sent, table, told

KEY = {"tier": 1}
PERSONAL = [
    "kim@example.org",
    "ask Kim.Lee+shop@mail.example.co.uk first",
    "/thanks?to=kim%40example.org",
    "+44 20 7946 0958",
    "call (415) 555-0132",
    "415-555-0132",
    "https://shop.example/reset?token=abc123",
    "https://shop.example/?a=1&Email=kim",
]
KINDS = ["an email address"] * 3 + ["a phone number"] * 3 + ["a link with a sensitive query key"] * 2
HARMLESS = [
    "logo@2x.png",
    "https://social.example/@fernleaf.shop",
    "4155550132",
    "2026-02-01 10:30:00+01:00",
    "10.200.3000",
    "192.168.100.1",
    "+37.774929,-122.419416",
    "https://shop.example/?utm_medium=email",
    "https://shop.example/?email=redacted",
    "react@18.2.0",
]
# Of ten numbers that differ in their last digit, exactly one passes a card's checksum.
IDS = [f"41111111111111{n}" for n in range(10, 70)]
CARDS = ["4111111111111111", "5500000000000004", "4012888888881881"]
D13 = [
    Case("cards", sent(3, paid_with=CARDS.__getitem__), "FAIL paid_with 3", says="holds a card number"),
    Case("long_ids", sent(60, reference=IDS.__getitem__)),
    Case("one_long_id_on_its_own_event", sent(1, reference=IDS[1])),
    Case("one_id_every_day", sent(28, store_id=CARDS[0])),
    Case("cards_as_ids", sent(3, feb(2), payment_id=CARDS.__getitem__), "FAIL payment_id 3"),
    Case("ssn", sent(1, note="078-05-1120"), "FAIL note 1", says="a social security number"),
    Case("ip", sent(1, note="203.0.113.77", build="45.12.1.3"), "FAIL note 1", says="an IP address"),
    Case("toll_free", sent(3, page_location="https://shop.example/tel:8555550100")),
    Case("json_as_text", sent(2, order='{"customer": {"name": "A"}}'), "FAIL order.customer.name 2"),
    Case(
        "nested_once", sent(2, cart='[{"name": "Hat", "address": {"street": "A"}}]'), "FAIL cart[].address 2"
    ),
    Case("nested_harmless", sent(2, order='{"has_email": "yes", "file": {"name": "a"}, "phone": ""}')),
    *(
        Case(f"personal_{n}", sent(1, note=text), "FAIL note 1", says=f"holds {KINDS[n]} on 1 row")
        for n, text in enumerate(PERSONAL)
    ),
    Case("two_kinds", sent(4, note=PERSONAL.__getitem__), "FAIL note 4", says="address or a phone number on"),
    *(Case(f"harmless_{n}", sent(1, note=text)) for n, text in enumerate(HARMLESS)),
    Case("vendor_key", sent(2, page_location=PERSONAL[2]), "FAIL page_location 2"),
    Case("user_property", sent(2, user_properties={"contact": PERSONAL[0]}), "FAIL contact 2"),
    Case("named", sent(3, billingEmail="x", first_name="x"), "FAIL billingEmail 3; FAIL first_name 3"),
    Case("flags_and_hashes", sent(3, email=True, email_sha256="ab", email_campaign="spring")),
    Case("as_user_id", sent(2, user_id=PERSONAL[0]), "FAIL user_id 2"),
    Case("as_key", sent(2, properties={PERSONAL[0]: 1}), "FAIL [redacted] 2"),
    Case("[redacted]", sent(2, name=f"mailed {PERSONAL[0]}"), "FAIL 2", plan=None),
]


def users(count, *first):
    return sent(count, user_id=lambda n: first[n] if n < len(first) else "user-1001")


USER, GROUP = {"identifiers": "user_id"}, {"identifiers": "workspace_id"}
D14 = [
    Case("one_placeholder_in_100", users(100, "Guest"), "FAIL user_id 1"),
    Case("one_in_101", users(101, "-1"), "WARN user_id 1"),
    Case("low_sample", users(28, "0", "{}"), "WARN user_id 2", says="Low sample"),
    Case("zero_device", sent(100, device_id="00000000-0000-0000-0000-000000000000"), "FAIL device_id 100"),
    Case("at_2_53", users(28, "9007199254740992")),
    Case("above_2_53", users(28, "9007199254740993"), "FAIL user_id 1"),
    Case("google_account", users(28, "108234567890123456789"), "FAIL user_id 1"),
    Case("short", users(28, "1234", "12345"), "WARN user_id 1"),
    Case("anonymous", users(100, None)),
    Case("key_missing", users(100, None), "FAIL user_id 1", KEY | USER),
    Case("key_nearly_whole", users(101, None), "WARN user_id 1", KEY | USER),
    Case("key_server", users(101, None), "FAIL user_id 1", KEY | USER | {"sources": "server"}),
    Case("key_companion", users(100, None), "WARN user_id 1", KEY | USER | {"delivery_path": "via gtm"}),
    Case("null_and_placeholder", users(100, None, "null"), "FAIL user_id 2", KEY | USER),
    Case("null_rule", users(100, None), plan=KEY | {"identifiers": "user_id null before sign-in"}),
    Case("withheld", sent(100), "", KEY | GROUP, {"workspace_id": {"excluded_destinations": "ga4"}}),
    Case("no_workspace", sent(97, workspace_id="w-100") + sent(3), "FAIL workspace_id 3", KEY | GROUP),
    Case(
        "at_the_limit", sent(2, page_title="a", **{f"k{c}": 1 for c in "abcdefghijklmnopqrstuvwxy"}), "WARN 2"
    ),
    Case("under_the_limit", sent(2, page_title="a", **{f"k{c}": 1 for c in "abcdefghijklmnopqrstuvwx"})),
    Case("planned_26", sent(28), "FAIL 1", properties={f"k{n}": {"role": "identifier"} for n in range(26)}),
    Case("y" * 41, sent(28), "FAIL 28"),
]
TEXT = {"type": "string"}
DEFINITIONS = [
    ("plan_name", "event", "dimension"),
    ("cohort", "user", "dimension"),
    ("grade", "event", "metric"),
]
D15 = [
    Case(
        "registered",
        [],
        properties={"Plan": TEXT | {"ga4_parameter": "plan_name"}, "cohort": {"scope": "user"}},
    ),
    Case("skipped", [], properties={"method": TEXT, "page_title": TEXT, "cart_id": {"role": "identifier"}}),
    Case("not_live", [], plan={"status": "retired"}, properties={"legacy": TEXT}),
    Case("unregistered", [], "WARN flavour 1", KEY, {"flavour": TEXT}),
    Case("reserved", [], "WARN sid 1", properties={"sid": TEXT}, says="does not let this name be registered"),
    Case("wrong_scope", [], "FAIL cohort 1", KEY, {"cohort": TEXT}, says="user scope"),
    Case("text_as_metric", [], "WARN grade 1", properties={"grade": TEXT}, says="only as a metric"),
    Case("number_as_metric", [], plan=KEY, properties={"grade": {"type": "number"}}),
]


@pytest.fixture(scope="module")
def findings(tmp_path_factory):
    folder = tmp_path_factory.mktemp("limits")
    rows = [dict(zip(("parameter_name", "scope", "kind"), row, strict=True)) for row in DEFINITIONS]
    (folder / "definitions.csv").write_text(as_csv(rows))
    return judged(folder, [*D13, *D14, *D15], ga4_definitions="definitions.csv")


@table(*D13)
def test_d13(findings, case):
    assert_case(findings, "D13", case)


@table(*D14)
def test_d14(findings, case):
    assert_case(findings, "D14", case)


@table(*D15)
def test_d15(findings, case):
    assert_case(findings, "D15", case)


def test_no_finding_holds_a_personal_value(findings):
    assert not [value for value in PERSONAL if value in repr(findings)]


def test_segments_columns_are_not_quoted(tmp_path):
    keys = {"zelda_quux_gmail_com": "y", "_14155550123": "y", "zelda_acme_org": "y"}
    findings = judged(tmp_path, [Case("paid", sent(2, properties=keys))], "segment")
    assert told(findings, "D13", "paid") == "FAIL [redacted] 2"
    assert told(findings, "D09", "paid") == "WARN <id> 2; WARN [name withheld] 2"


def test_d13_passes_only_what_it_looked_at(tmp_path):
    findings = judged(tmp_path, [], heartbeat=feb(-10, -1))
    assert {one.severity for one in findings if one.rule == "D13"} == {"NOT CHECKED"}


def test_d13s_pass_names_the_ids_that_were_sent(tmp_path):
    findings = judged(
        tmp_path, [Case("seen", sent(2, user_id=None, device_id="device-1"))], heartbeat=feb(-9)
    )
    [passed] = [one.message for one in findings if one.rule == "D13"]
    assert "1 event name" in passed and "device IDs" in passed and "user IDs" not in passed


def test_a_short_id_fails_only_on_its_way_to_amplitude(tmp_path):
    cases = [
        Case("forwarded", users(28, "42"), plan={"amplitude_name": ""}),
        Case("kept", users(28, "42"), plan={"amplitude_name": "not sent"}),
    ]
    findings = judged(tmp_path, cases, "segment")
    assert [told(findings, "D14", case.event) for case in cases] == ["FAIL user_id 1", "WARN user_id 1"]
