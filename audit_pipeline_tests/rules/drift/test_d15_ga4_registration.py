"""D15: GA4 registration."""

import pytest

from audit_pipeline_tests.support.cases import Case, as_csv, assert_case, judged, table

KEY = {"tier": 1}
TEXT = {"type": "string"}
DEFINITIONS = [
    ("plan_name", "event", "dimension"),
    ("cohort", "user", "dimension"),
    ("grade", "event", "metric"),
]
CASES = [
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
    folder = tmp_path_factory.mktemp("d15")
    rows = [dict(zip(("parameter_name", "scope", "kind"), row, strict=True)) for row in DEFINITIONS]
    (folder / "definitions.csv").write_text(as_csv(rows))
    return judged(folder, CASES, ga4_definitions="definitions.csv")


@table(*CASES)
def test_d15(findings, case):
    assert_case(findings, "D15", case)
