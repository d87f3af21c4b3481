"""D14: limits and identifiers."""

import pytest

from audit_pipeline_tests.support.cases import Case, assert_case, judged, sent, table, told

KEY = {"tier": 1}


def users(count, *first):
    return sent(count, user_id=lambda n: first[n] if n < len(first) else "user-1001")


USER, GROUP = {"identifiers": "user_id"}, {"identifiers": "workspace_id"}
CASES = [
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


@table(*CASES)
def test_d14(findings, case):
    assert_case(findings, "D14", case)


def test_a_short_id_fails_only_on_its_way_to_amplitude(tmp_path):
    cases = [
        Case("forwarded", users(28, "42"), plan={"amplitude_name": ""}),
        Case("kept", users(28, "42"), plan={"amplitude_name": "not sent"}),
    ]
    findings = judged(tmp_path, cases, "segment")
    assert [told(findings, "D14", case.event) for case in cases] == ["FAIL user_id 1", "WARN user_id 1"]


@pytest.fixture(scope="module")
def findings(tmp_path_factory):
    return judged(tmp_path_factory.mktemp("d14"), CASES)
