from pathlib import Path

import pytest

from audit_pipeline_tests.support.projects import output_of

PLAN = "plan: {events: events.csv, properties: properties.csv}\n"
GA4 = PLAN + "tools: {ga4: {files: nowhere/*.json}}\n"
CROWDED = "event,property\n" + "".join(f"a,field_{n}\n" for n in range(26))


@pytest.fixture
def check(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def check(events, properties="", config=GA4, exits=0):
        for name, text in (("events.csv", events), ("properties.csv", properties), ("audit.yaml", config)):
            Path(name).write_text(text)
        return output_of("plan", "check", exits=exits)

    return check


@pytest.mark.parametrize(
    ("events", "properties", "told"),
    [
        ("event\nsign_up\nsignUp\n", "", 'events.csv, row 3: "signUp" and "sign_up" are one name'),
        ("event,ga4_name\na,sign_up\nb,SignUp\n", "", '"SignUp" and "sign_up" in ga4'),
        ("event\nSign Up\n", "", "breaks GA4's naming rule"),
        (f"event\n{'a' * 41}\n", "", "has 41 characters"),
        ("event\nfirebase_thing\n", "", "reserved by Google"),
        (
            "event\na\n",
            "event,property\n*,plan_id\na,planId\n",
            'properties.csv, row 3: "planId" and "plan_id"',
        ),
        ("event\na\n", "event,property,ga4_parameter\na,total,value\na,value,\n", 'both "value" in ga4'),
        ("event\na\nb\n", "event,property\n*,google_id\n", "prefix that Google reserves"),
        ("event\na\n", f"event,property,scope\na,{'u' * 25},user\n", "a user property 24"),
        ("event\na\n", "event,property,type\na,tags,array\n", "which GA4 cannot hold"),
        ("event\na\n", f"event,property,allowed_values\na,b,{'v' * 101}\n", "GA4 cuts short"),
        ("event\na\n", "event,property,type,allowed_values\na,b,integer,1|two\n", 'the value "two" is not'),
        ("event\na\n", CROWDED, "26 event parameters, and GA4 keeps 25"),
        ("event\na\n", "event,property,pattern\na,b,^(?!x)\n", 'row 2: the pattern of "b" has the lookahead'),
        ("event\na\n", "event,property,min,max\na,b,5,1\n", "a min of 5, above its max of 1"),
        (
            "event\na\n",
            "event,property,pattern,allowed_values\na,b,^[A-Z]+$,USD|eur\n",
            'allows "eur", which its',
        ),
        ("event\na\n", "event,property,max,allowed_values\na,b,5,5|6\n", 'allows "6", which is outside'),
        ("event\na\n", "event,property,required_if\na,value,\na,b,valeu\n", 'Did you mean "value"?'),
        ("event\na\nz\n", "event,property,required_if\nz,value,\na,b,value\n", "no property of its event"),
        ("event\na\n", "event,property,required_if\na,b,b\n", "names itself"),
        ("event\na\n", "event,property,required_if,allowed_values\n*,m,,post\na,b,m=Post,\n", 'needs "Post"'),
    ],
)
def test_errors(check, events, properties, told):
    output = check(events, properties, exits=1)
    assert told in output
    assert "1 error, 0 warnings" in output


@pytest.mark.parametrize(
    ("events", "properties", "told"),
    [
        ("event,teir,notes\na,1,\n", "", '"teir" is not read. Did you mean "tier"?'),
        ("event,ga4_name\na,buy\nb,buy\n", "", "cannot tell them apart"),
        ("event,sources\na,ga:web\n", "", 'sources names "ga"'),
        ("event,replaced_by\na,b\nb,\n", "", "is not deprecated"),
        ("event\na\nb\n", "event,property\na,plan_id\nb,planId\n", 'is spelt "plan_id" on "a"'),
        ("event\na\nb\n", "event,property,type\na,n,string\nb,n,integer\n", "integer here, and string"),
        ("event\na\n", 'event,property,allowed_values\na,b,"x, y"\n', "Separate values with |"),
        ("event\na\n", "event,property,policy\na,b,reject\n", "no allowed_values"),
        ("event\na\n", "event,property\na,email\n", "personal data"),
        ("event\na\n", "event,property,Max Length\na,b,4\n", '"Max Length" is not read'),
        ("event\na\n", "event,property,type,max\na,b,string,40\n", "For a length, use a pattern"),
        ("event\na\n", "event,property,pattern\na,b,^\\\\d+$\n", "doubled backslashes"),
        ("event\na\n", "event,property,required,required_if\na,v,,\na,b,yes,v\n", "adds nothing"),
    ],
)
def test_warnings_do_not_fail(check, events, properties, told):
    output = check(events, properties)
    assert told in output
    assert "0 errors, 1 warning" in output


@pytest.mark.parametrize(
    ("events", "properties", "config"),
    [
        ("event,status,replaced_by\nsignUp,deprecated,sign_up\nsign_up,,\n", "", GA4),
        ("event,ga4_name\nSign Up,sign_up\nInvoice Sent,not sent\npage_view,\n", "", GA4),
        ("event\na\n", "event,property,type\na,items,array\na,ga_session_id,integer\n", GA4),
        ("event\na\n", CROWDED, GA4.replace("}}", ", parameter_limit: 100}}")),
        ("event\nSign Up\n", "", PLAN),
    ],
    ids=["a rename", "names for GA4", "GA4's own", "Analytics 360", "no GA4"],
)
def test_fair_plans(check, events, properties, config):
    assert "0 errors, 0 warnings" in check(events, properties, config)


def test_a_plan_that_does_not_load_is_bad_input(check):
    output = check("event\na\na\n", "event,property\nb,c\n", exits=2)
    assert "already in row 2" in output
    assert '"b" is not in the events table' in output


def test_needs_no_secret_but_reports_other_mistakes_in_the_configuration(check):
    config = PLAN + "tools:\n  ga4:\n    files: ${UNSET_FILES}\n    timezone: ${UNSET_ZONE}\n"
    assert "for ga4: 0 errors" in check("event\na\n", config=config)
    assert 'Did you mean "tools"' in check("event\na\n", config=config.replace("tools", "tool"), exits=2)
    assert not Path(".audit").exists()


@pytest.mark.parametrize("key", ["type", "parameter_limit"])
def test_an_unset_variable_that_the_check_needs_is_named_by_its_line(check, key):
    config = PLAN + f"tools:\n  ga4:\n    files: x.json\n    {key}: ${{UNSET_VALUE}}\n"
    assert f"line 5 (tools.ga4.{key})" in check("event\na\n", "event,property\na,b\n", config, exits=2)


def test_a_pattern_is_checked_for_the_warehouse_of_each_tool(check):
    properties = "event,property,pattern\na,b,^\\p{L}+$\n"
    check("event\na\n", properties)
    snowflake = "warehouses: {w: {type: snowflake, connection: c}}\ntools: {ga4: {warehouse: w, dataset: d}}"
    assert "which Snowflake cannot run" in check("event\na\n", properties, PLAN + snowflake, exits=1)


def test_a_property_in_a_list_needs_its_brackets(check):
    properties = "event,property,type\na,products,array\na,products.sku,\na,products[].id,\n"
    output = check("event\na\n", properties, PLAN + "tools: {amplitude: {files: x.json}}")
    assert 'write "products[].sku"' in output
    assert "0 errors, 1 warning" in output


@pytest.mark.parametrize(
    ("column", "cell"),
    [("min", "low"), ("max", '"1,500"'), ("required_if", "value>0"), ("required_if", "method=")],
)
def test_a_rule_that_cannot_be_read_stops_the_plan(check, column, cell):
    assert f"row 2: {column}" in check("event\na\n", f"event,property,{column}\na,b,{cell}\n", exits=2)


def test_ga4_holds_a_list_as_its_items(check):
    properties = (
        "event,property,type,ga4_parameter\na,products,array,items\na,products[].sku,string,item_id\n"
    )
    assert "0 errors, 0 warnings" in check("event\na\n", properties + "a,products[].price,number,\n")
    assert 'row 4: "google_id"' in check("event\na\n", properties + "a,products[].google_id,,\n", exits=1)


def test_a_condition_cannot_look_into_another_list(check):
    properties = (
        "event,property,required_if\na,lines[].kind,\na,lines[].size,lines[].kind\na,note,lines[].kind\n"
    )
    output = check("event\na\n", properties, PLAN + "tools: {amplitude: {files: x.json}}", exits=1)
    assert "1 error" in output
    assert 'row 4: the required_if of "note"' in output
