"""OPS-08: which columns hold people's names, and what a PASS says."""

import pytest

from audit_pipeline.project.plan.personal import holds_peoples_names
from audit_pipeline_tests.support.controls import judge, read


@pytest.mark.parametrize(
    ("table", "columns", "expected"),
    [
        ("upload", "lead_name shipping_name billingName", "lead_name shipping_name billingName"),
        ("leads", "campaign_name lead_source_name shipping_method_name lead_name_sha256", ""),
        ("salesforce__contact", "name", "name"),
        ("dim_account_contacts", "name", "name"),
        ("products", "name", ""),
        ("customer_segments", "name", ""),
        ("stores", "name email", ""),
        ("upload", "name email_sha256", "name"),
        ("upload", "name", ""),
    ],
)
def test_name_columns(table, columns, expected):
    found = [name for name in columns.split() if holds_peoples_names(name, table, columns.split())]
    assert found == expected.split()


@pytest.mark.parametrize(
    ("text", "severity", "words"),
    [
        ("id,lead_name\n1,Ada\n", "FAIL", "lead_name of conversions"),
        ("id,lead_name\n1,n/a\n", "PASS", "the values of lead_name were read"),
        ("id,stage\n1,won\n", "PASS", "Of 2 columns in conversions, none is named like personal data"),
        ("id,lead_name\n", "NOT CHECKED", "has no rows"),
    ],
)
def test_a_pass_names_what_was_looked_at(tmp_path, text, severity, words):
    (tmp_path / "conversions.csv").write_text(text)
    (tmp_path / "access.csv").write_text("dataset,role\n*,all users\n")
    [finding] = judge("OPS-08", tmp_path, {"reads": read()}, access_lists="access.csv")
    assert finding.severity == severity and words in finding.message
