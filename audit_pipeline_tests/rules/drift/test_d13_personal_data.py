"""D13: personal data."""

import pytest

from audit_pipeline_tests.support.cases import Case, assert_case, feb, judged, sent, table, told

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
CASES = [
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


@pytest.fixture(scope="module")
def findings(tmp_path_factory):
    return judged(tmp_path_factory.mktemp("d13"), CASES)


@table(*CASES)
def test_d13(findings, case):
    assert_case(findings, "D13", case)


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
