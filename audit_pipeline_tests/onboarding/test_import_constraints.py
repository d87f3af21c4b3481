"""Patterns, ranges, conditions, nested properties and traits, from each format that has them."""

from pathlib import Path

import pytest

from audit_pipeline.project.plan.columns import condition_cell
from audit_pipeline.warehouses.patterns import unmatched
from audit_pipeline_tests.onboarding.test_import import RULE, run, segment, written  # noqa: F401
from audit_pipeline_tests.support.projects import output_of
from audit_pipeline_tests.support.samples import SAMPLES, needs_samples

# ruff: noqa: F811


def rules():
    """Each property's rules, in a few words."""
    return {
        p.name: " ".join(
            filter(
                None,
                [
                    "required" * p.required,
                    p.required_if and f"if {condition_cell(p.required_if)}",
                    "|".join(p.allowed_values),
                    p.pattern,
                    "" if p.min is None else f">={p.min:g}",
                    "" if p.max is None else f"<={p.max:g}",
                    "user" * (p.scope == "user"),
                ],
            )
        )
        for p in written().properties
    }


def having(*required, **properties):
    return {"type": "object", "properties": properties, "required": list(required)}


@pytest.mark.parametrize(
    ("schema", "expected", "told"),
    [
        ({"minimum": -0.5, "maximum": 1e4}, ">=-0.5 <=10000", ""),
        ({"type": "integer", "exclusiveMinimum": 0, "exclusiveMaximum": 5.5}, ">=1 <=5", ""),
        ({"type": "integer", "maximum": 5, "exclusiveMaximum": True}, "<=4", ""),
        ({"type": "number", "exclusiveMinimum": 0}, ">=0", "minimum itself is not allowed"),
        ({"maximum": 1.7e308}, "", "maximum ("),
        ({"minLength": 1}, "", ""),
        ({"minLength": 2, "maxLength": 5}, r"^[\s\S]{2,5}$", ""),
        ({"maxLength": 5000}, "", "maxLength (5000)"),
        ({"pattern": "^a", "maxLength": 5}, "^a", "maxLength (5)"),
        ({"pattern": "=+|@"}, "=+|@", ""),
        ({"pattern": "^(?!a)"}, "", "lookahead"),
        ({"pattern": "^Dr "}, "", "cannot be kept in a cell"),
        ({"type": "array", "items": {"enum": ["a", "b"], "pattern": "^.$"}}, "a|b ^.$", ""),
        ({"anyOf": [{"type": "number", "minimum": 1}, {"type": "null"}]}, ">=1", ""),
        ({"oneOf": [{"pattern": "^a", "minimum": 1}, {"pattern": "b$"}]}, "^a|b$", "alternatives"),
        ({"multipleOf": 5}, "", "multipleOf (5)"),
    ],
)
def test_a_keyword_is_carried_or_listed(run, schema, expected, told):
    output = run(segment(having(it=schema)))
    assert rules() == {"it": expected}
    assert told in output if told else "Not carried" not in output


@pytest.mark.parametrize(
    ("name", "good", "bad"),
    [
        ("uuid", "123e4567-e89b-12d3-a456-426614174000", "123e4567"),
        ("date", "2026-10-28", "28.10.2026"),
        ("time", "08:30:00Z", "8:30"),
        ("email", "a@example.com", "example.com"),
        ("uri", "https://example.com/a?b", "/a"),
        ("ipv4", "127.0.0.1", "127.0.1"),
    ],
)
def test_a_format_becomes_a_pattern(run, name, good, bad):
    run(segment(having(it={"type": "string", "format": name})))
    assert unmatched(rules()["it"], [good, bad]) == [bad]


NESTED = {
    "ship": "required",
    "ship.zip": "required",
    "bill": "",
    "bill.zip": "if bill",
    "products": "",
    "products[].sku": "required ^S",
}


def test_a_nested_property_is_required_only_where_its_parent_is_present(run):
    address, product = having("zip", zip={}), having("sku", sku={"pattern": "^S"})
    run(segment(having("ship", ship=address, bill=address, products={"type": "array", "items": product})))
    assert rules() == NESTED


def test_the_type_of_a_lists_entries_has_a_row(run):
    run(segment(having(tags={"type": "array", "items": {"type": "integer"}})))
    assert [(p.name, p.type) for p in written().properties] == [("tags", "array"), ("tags[]", "integer")]


def test_segments_csv_has_them_too(run):
    run(
        "Version,Event Type,Event Name,Property Name,Property Status,Allowed Property Values\n"
        "1,Track,Paid,ship,Required,\n,,,ship.zip,Required,\n,,,bill,Optional,\n,,,bill.zip,Required,\n"
        ",,,products,Optional,\n,,,products.$.sku,Required,^S\n1,Identify,,plan,Required,^p\n"
    )
    assert rules() == NESTED | {"plan": "required ^p user"}


def test_conditions(run):
    def when(method, *names):
        return {"if": {"properties": {"method": {"const": method}}}, "then": {"required": list(names)}}

    payload = having(value={}, method={}, carrier={}, pin={}) | {
        "dependentRequired": {"value": ["currency"]},
        "allOf": [
            when("post", "carrier"),
            when("courier", "carrier"),
            {"if": {"properties": {"value": {"minimum": 50}}}, "then": {"required": ["pin"]}},
        ],
    }
    output = run(segment(payload))
    assert rules() == {
        "value": "", "method": "", "carrier": "if method=post|courier", "pin": "", "currency": "if value",
    }  # fmt: skip
    assert "required (pin)" in output


def test_a_rule_that_differs_by_case_allows_what_any_case_does(run):
    cases = [
        {"if": having(kind={"const": kind}), "then": having(size={"enum": [size]})}
        for kind, size in (("shoe", "42"), ("shirt", "XL"))
    ]
    run(segment(having(kind={}) | {"allOf": cases}))
    assert rules()["size"] == "42|XL"


def test_a_condition_on_the_whole_message(run):
    halves = {
        "if": having(properties=having(method={"const": "post"})),
        "then": having(properties=having("zip")),
    }
    run(segment(having(properties=having(method={}, zip={})) | halves))
    assert rules() == {"method": "", "zip": "if method=post"}


def test_avos_variants_become_conditions(run):
    variants = [
        having("how", key, how={"const": how})
        for how, key in (("card", "cvc"), ("gift", "code"), ("promo", "code"))
    ]
    run({"events": [{"name": "Paid", "rules": having(properties=variant)} for variant in variants]})
    assert rules() == {"how": "required card|gift|promo", "cvc": "if how=card", "code": "if how=gift|promo"}


def test_traits_become_user_properties(run):
    calls = [
        {"type": "IDENTIFY", "jsonSchema": having(traits=having("plan", plan={"enum": ["pro"]}))},
        {"type": "GROUP", "jsonSchema": having("seats", seats={"minimum": 1})},
        {"type": "COMMON", "jsonSchema": having("app", app={})},
    ]
    run({"rules": [RULE | {"jsonSchema": {}}, *calls]})
    assert rules() == {"app": "required", "plan": "required pro user", "seats": ">=1 user"}


def test_amplitudes_limits(run):
    run(
        "Object Type,Object Name,Event Property Name,Property Value Type,Property Is Array,Enum Values,"
        "Number Property Value Min,Number Property Value Max,String Property Value Max Length\n"
        'Event,Paid,total,number,,,-5,100,\n,,note,string,,,,,40\n,,tags,enum,TRUE,"a, b",,,\n'
    )
    assert rules() == {"total": ">=-5 <=100", "note": r"^[\s\S]{0,40}$", "tags": "a|b"}
    assert "'-5" not in Path("plan/properties.csv").read_text()


def test_rudderstacks_custom_types_and_traits(run):
    specs = {
        "events": "events: [{id: paid, name: Paid}, {id: known, event_type: identify}]",
        "properties": """properties: [
            {id: lines, name: lines, type: array, item_type: "#custom-type:line"},
            {id: count, name: count, type: integer, config: {exclusive_minimum: 0}},
            {id: part, name: part, type: "#custom-type:line"}]""",
        "custom-types": """types: [{id: line, type: object,
            properties: [{property: "#property:count", required: true}, {property: "#property:part"}]}]""",
        "tp": """rules: [{event: "#event:paid", properties: [{property: "#property:lines"}]},
            {event: "#event:known", properties: [{property: "#property:count"}]}]""",
    }
    output = run(
        {
            f"{kind}.yaml": f"version: rudder/v1\nkind: {kind}\nspec: {{{spec}}}"
            for kind, spec in specs.items()
        }
    )
    assert rules() == {
        "count": ">=1 user",
        "lines": "",
        "lines[].count": "required >=1",
        "lines[].part": "",
        "lines[].part.count": "if lines[].part >=1",
        "lines[].part.part": "",
    }
    assert "further nesting (part)" in output


def test_a_teams_own_sheet(run):
    output = run(
        "Event,Property,Type,Required?,Validation regex,Min value,Maximum,Max length,Allowed values\n"
        'Paid,id,string,yes,/^ORD-\\d+$/,,,,\n,total,number,no,,"0,5",10 000,,\n,method,string,no,,,,20,\n'
        ",carrier,string,Required if method is post or courier,,,,,\n,currency,string,when total is present,,,,,\n"
        ",stars,int,no,,,,,1-5\n,items[0].sku,string,yes,(,,lots,,\n,pin,string,if the user is abroad,,,,,\n"
    )
    assert rules() == {
        "id": r"required ^ORD-\d+$",
        "total": ">=0.5 <=10000",
        "method": r"^[\s\S]{0,20}$",
        "carrier": "if method=post|courier",
        "currency": "if total",
        "stars": ">=1 <=5",
        "items[].sku": "required",
        "pin": "",
    }
    assert all(words in output for words in ("never closed", '"lots"', "names no property"))


def test_importing_again_updates_the_rules(run):
    run(segment(having(it={"minimum": 0, "pattern": "a"})))
    output = run(segment(having(it={"minimum": 1, "pattern": "b"})))
    assert rules() == {"it": "b >=1"}
    assert "min was 0, and is now 1" in output


def test_what_is_not_carried_takes_a_line_for_each_kind(run):
    output = run(segment(having(**{f"p{n}": {"multipleOf": n + 1} for n in range(12)})))
    assert output.count("multipleOf") == 1
    assert Path("plan/export.import.txt").read_text().count("multipleOf") == 12


@needs_samples
@pytest.mark.parametrize(
    ("name", "nested"),
    [("segment-typewriter.json", 77), ("segment-typewriter-v1.json", 77), ("rudderstack", 13)],
)
def test_real_plans_keep_their_nested_properties(run, name, nested):
    output_of("plan", "import", SAMPLES / "plans" / name, "--out", "plan")
    assert sum("." in found.name for found in written().properties) == nested
