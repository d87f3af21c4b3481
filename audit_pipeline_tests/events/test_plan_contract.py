"""Constraints, conditions and nested properties, as each tool stores them, on each warehouse."""

import json
from dataclasses import replace
from datetime import date

import pytest

from audit_pipeline.audit.conclusion import conclude
from audit_pipeline.audit.opening import open_project
from audit_pipeline.project.calendar import Calendar
from audit_pipeline.runs.run import Run
from audit_pipeline.warehouses.statement import Statement
from audit_pipeline_tests.support.exports import deal, load_ga4
from audit_pipeline_tests.support.json_exports import load_export, write_export
from audit_pipeline_tests.support.judging import judge
from audit_pipeline_tests.support.projects import make_project
from audit_pipeline_tests.support.segment_tables import load_segment

AS_OF, DAY = date(2026, 3, 4), date(2026, 2, 20)
PLAN = r"""event,property,type,required,allowed_values,pattern,min,required_if,ga4_parameter
order,code,string,,,^ORD-\d+$,,,
order,method,string,,,,,,
order,carrier,string,,,,,method=post|courier,
order,tags,,,new|sale,,,,
order,address.countryCode,string,yes,DE|FR,,,,
order,address.zip,string,,,,,address,
order,products,array,,,,,,items
order,products[].sku,string,yes,,,,,item_id
order,products[].price,number,,,,0,,
order,products[].kind,string,,,,,,
order,products[].size,string,,,,,products[].kind=shoe,
order,products[].quantity,integer,,,,,method=post,
"""


def order(n):
    address = {"city": "Bonn"} | ({"countryCode": "de" if n < 5 else "DE"} if n >= 2 else {})
    address |= {"zip": "53111"} if n >= 4 else {}
    shoe = {"sku": "a", "price": 2.5, "kind": "shoe", "quantity": 1} | ({"size": "L"} if n >= 7 else {})
    hat = {"price": -1.5} if n < 6 else {"sku": "b", "price": 3.5, "kind": "hat", "size": "S", "quantity": 2}
    return {
        "code": "draft" if n < 1 else "ORD-1",
        "method": ("post", "courier", "pickup", "pickup")[n % 4],
        "tags": ["new", "old"] if n < 8 else ["sale"],
        "products": [shoe, hat | ({"note": "ada@example.com"} if n == 0 else {})],
        # Rows that need no carrier have one, which must not hide those that lack it.
        **({"carrier": "dhl"} if n >= 6 or n % 4 > 1 else {}),
        **({"address": address} if n < 19 else {}),
    }


ROWS = deal(20, "order", DAY, properties=order)
EXPECTED = {
    ("VAL-01", "code"): (1, 20),
    ("VAL-01", "products[].price"): (6, 40),
    ("D07", "carrier"): (4, 10),
    ("D07", "address.countryCode"): (3, 20),
    ("D07", "address.zip"): (4, 19),
    ("D07", "products[].sku"): (6, 40),
    ("D07", "products[].size"): (7, 20),
    ("D07", "products[].quantity"): (2, 10),
    ("D09", "address.city"): (19, 20),
    ("D09", "products[].note"): (1, None),
    ("D11", "address.countryCode"): (3, 17),
    ("D11", "tags"): (8, 28),
    ("D13", "products[].note"): (1, None),
}


def in_segment(row):
    sent = dict(row.properties)
    flat = {f"address_{key}".replace("Code", "_code"): one for key, one in sent.pop("address", {}).items()}
    lists = {key: json.dumps(sent[key]) for key in ("tags", "products")}
    return replace(row, properties=sent | flat | lists)


def in_ga4(row):
    sent = dict(row.properties)
    items = [
        {key.replace("sku", "item_id"): one for key, one in item.items()} for item in sent.pop("products")
    ]
    texts = {key: json.dumps(sent[key]) for key in ("tags", "address") if key in sent}
    return replace(row, properties=sent | texts, items=items)


def project(folder, tool, place, loader=None):
    warehouses = {"prod": loader.config} if loader else {}
    return make_project(folder, "event\norder\n", PLAN, tools={tool: place}, warehouses=warehouses)


def defects(path):
    rules = ("VAL-01", "D07", "D08", "D09", "D10", "D11", "D13")
    found = (one for one in judge(path, AS_OF) if one.rule in rules and one.severity not in ("PASS", "N/A"))
    return {(one.rule, one.property or one.message): (one.affected, one.denominator) for one in found}


@pytest.mark.parametrize("tool", ["mixpanel", "posthog"])
def test_json_files(tmp_path, tool):
    assert defects(project(tmp_path, tool, write_export(tool, tmp_path / tool, ROWS))) == EXPECTED


def test_json_table(tmp_path, loader):
    assert defects(project(tmp_path, "amplitude", load_export("amplitude", loader, ROWS), loader)) == EXPECTED


def test_segments_flattened_columns_and_json_text(tmp_path, loader):
    found = defects(project(tmp_path, "segment", load_segment(loader, map(in_segment, ROWS)), loader))
    assert found == {(rule, key.replace(".city", "_city")): one for (rule, key), one in EXPECTED.items()}


def test_ga4s_items_and_json_text(tmp_path, loader):
    found = defects(project(tmp_path, "ga4", load_ga4(loader, list(map(in_ga4, ROWS))), loader))
    assert found.pop(("D13", "address")), "text that is named like personal data"
    assert {key: one[0] for key, one in found.items()} == {
        (rule, key.replace("products[].note", "note")): one[0] for (rule, key), one in EXPECTED.items()
    }


def test_the_change_requests_queries_count_the_same(tmp_path, loader):
    opened = open_project(project(tmp_path, "amplitude", load_export("amplitude", loader, ROWS), loader))
    with Run(opened, Calendar.of(opened.config.window, AS_OF), "run") as run:
        result = conclude(run)
    findings = {finding.id: finding for finding in result.findings}
    counted = {}
    for request in result.change_requests:
        named = [one for one in map(findings.get, request.finding_ids) if one.rule in ("VAL-01", "D07")]
        pasted = Statement("pasted", loader.dialect, request.confirm_sql, {})
        for row in loader.warehouse.query(pasted).to_pylist() if named else ():
            if row["part"] == "gaps" or row.get("violation") in ("pattern", "min"):
                counted["D07" if row["part"] == "gaps" else "VAL-01", row["property"]] = row["row_count"]
    assert counted == {key: one[0] for key, one in EXPECTED.items() if key[0] in ("VAL-01", "D07")}


def test_a_key_that_holds_a_dot_matches(tmp_path):
    rows = deal(9, "order", DAY, properties={"address.countryCode": "US"})
    found = defects(project(tmp_path, "amplitude", write_export("amplitude", tmp_path / "export", rows)))
    assert found["D11", "address.countryCode"] == (9, 9)
    assert ("D07", "address.countryCode") not in found
