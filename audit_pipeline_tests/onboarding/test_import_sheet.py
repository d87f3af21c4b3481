"""A team's own sheet: its headings, its lists, and the rows that are no events."""

from pathlib import Path

import openpyxl
import pytest

from audit_pipeline.errors import InputError
from audit_pipeline.onboarding.importers.detect import import_plan
from audit_pipeline.onboarding.importers.sheet.headings import proposed
from audit_pipeline.project.plan.load import load_plan
from audit_pipeline_tests.support.projects import output_of, read_rows


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def read(*lines, columns=()):
        Path("sheet.csv").write_text("\n".join(lines), encoding="utf-8")
        return import_plan(Path("sheet.csv"), columns)

    return read


def shape(imported):
    """Each event's properties as `name:type=values`, with `!` after a required one."""
    return {
        event.name: [
            p.name
            + (f":{p.type}" if p.type else "")
            + (f"={'|'.join(p.allowed_values)}" if p.allowed_values else "")
            + "!" * p.required
            for p in event.properties.values()
        ]
        for event in imported.events.values()
    }


def said(imported, title):
    return [line for key, lines in imported.reading.items() if key.startswith(title) for line in lines]


@pytest.mark.parametrize(
    ("meaning", "headings"),
    [
        ("event", ["Event Name", "eventName", "Name of event", "Mixpanel Event", "Event (snake_case)"]),
        (
            "property",
            ["Property Key", "Event Parameter Name", "param_2", "Key parameters", "Properties to send"],
        ),
        ("required_property", ["required_properties", "Properties (required)", "common_required_fields"]),
        ("user_property", ["User Properties", "User trait"]),
        ("type", ["Variable Type", "Data type", "Type of property", "Property Value Type"]),
        (
            "required",
            ["Req/Opt", "Required?", "Is Property Required?", "Mandatory (Y/N)", "Required / Optional"],
        ),
        ("allowed_values", ["Possible values", "Property Enumeration Options", "Enum"]),
        ("description", ["Event Parameter Description", "business_definition"]),
        (
            "",
            ["Example values", "Event Parameter Value", "Event Category", "Event ID", "Property Group Name"],
        ),
    ],
)
def test_a_heading_is_known_by_its_words(meaning, headings):
    assert {heading: proposed(heading) for heading in headings} == dict.fromkeys(headings, meaning)


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("order_id,total", ["order_id", "total"]),
        ("order_id / total | tax; Plan Name", ["order_id", "total", "tax", "Plan Name"]),
        ("`order_id`, `total` (in USD, before tax)", ["order_id", "total"]),
        ("- order_id: the ID, as the shop has it\n- total: number", ["order_id", "total:number"]),
        ("order_id:string, total:float", ["order_id:string", "total:number"]),
        ("plan: free, pro", ["plan"]),
        (
            "plan (enum: free|pro); n (int, required); at (optional)",
            ["plan:string=free|pro", "n:integer!", "at"],
        ),
        ("method (email/google)", ["method"]),
        ("{ order_id, coupon? }", ["order_id", "coupon"]),
        ("items[].sku; [Amplitude] Page URL; $os", ["items[].sku", "[Amplitude] Page URL", "$os"]),
        ("reason_code from the queue, post_*, [User Properties]", ["reason_code"]),
        ("—", []),
        ("None", []),
        ("Sent after payment, once per order.", []),
    ],
)
def test_properties_listed_in_one_cell(read, cell, expected):
    assert shape(read("Event,Properties", f'paid,"{cell}"', "left,why"))["paid"] == expected


def test_a_part_of_a_list_that_is_no_name_is_told(read):
    (note,) = read("Event,Properties", 'paid,"total, utm_*"').not_carried()
    assert "utm_*" in note


def test_one_property_to_a_row_keeps_its_whole_name(read):
    found = read("Event,Property", "Paid,Price (USD)", ",order:id", ",total (number)")
    assert shape(found) == {"Paid": ["Price (USD)", "order:id", "total:number"]}


def test_lists_side_by_side_are_paired(read):
    found = read("Event,Properties,Types,Required", 'paid,"id\ntotal","string\nfloat","yes\nno"')
    assert shape(found) == {"paid": ["id:string!", "total:number"]}


def test_the_cells_decide_what_a_heading_leaves_open(read):
    found = read(
        "Event,Type,Required,Optional parameters,Key event,Source,Parameter Type",
        "paid,custom,id;total,coupon,yes,newsletter,event property",
    )
    assert shape(found) == {"paid": ["id!", "total!", "coupon"]}
    assert said(found, "Columns not read") == ['"Type"', '"Key event"', '"Source"']
    assert '"Parameter Type" as scope' in said(found, "Columns read")


@pytest.mark.parametrize(
    ("heading", "required", "optional"),
    [
        ("Req/Opt", "Req", "Opt"),
        ("Required Property", "TRUE", "FALSE"),
        ("Mandatory", "✅", "Required if logged in"),
        ("Optional?", "no", "yes"),
        ("Optional / Required", "Required", "Optional"),
        ("Presence", "Always", "Sometimes"),
    ],
)
def test_required_and_optional(read, heading, required, optional):
    found = read(f"Event,Property,{heading}", f"paid,id,{required}", f",coupon,{optional}")
    assert shape(found) == {"paid": ["id!", "coupon"]}


@pytest.mark.parametrize(
    ("cell", "values"),
    [
        ("free / pro", "=free|pro"),
        ("'free', 'pro'", "=free|pro"),
        ("- free\n- pro", "=free|pro"),
        ("free, pro, etc.", ""),
        ("Any text", ""),
        ("1-5", ""),
    ],
)
def test_only_a_whole_list_limits_the_values(read, cell, values):
    found = read("Event,Property,Allowed values", f'paid,plan,"{cell}"')
    assert shape(found) == {"paid": [f"plan{values}"]}
    assert bool(found.not_carried()) == (not values)


def test_values_go_on_in_the_rows_below(read):
    found = read("Event,Property,Possible values", "paid,plan,free", ",,pro", ",,team", ",how,card")
    assert shape(found) == {"paid": ["plan=free|pro|team", "how=card"]}


@pytest.mark.parametrize(
    "section",
    [
        "REVENUE,,,",
        ",REVENUE,,",
        ",Revenue events,,",
        ",--- Revenue ---,,",
        ",💰 Revenue,,",
        "FALSE,2. Revenue,,",
    ],
)
def test_a_section_heading_is_no_event(read, section):
    found = read("Done?,Event,Property,Type", "n,Signed Up,method,string", section, "n,Paid,total,number")
    assert shape(found) == {"Signed Up": ["method:string"], "Paid": ["total:number"]}
    assert [line[:5] for line in said(found, "Rows read as headings")] == ["row 3"]


def test_a_name_alone_is_an_event_when_it_looks_like_the_others(read):
    found = read("Event,Property", "Account,", "signed_up,method", "logged_out,")
    assert shape(found) == {"signed_up": ["method"], "logged_out": []}
    assert said(found, "Rows read as events") == ["row 4: logged_out"]


def test_banners_describe_their_events(read):
    found = read(
        "Event Name,Property,Req/Opt",
        '▶ Order Placed,"Sent after payment, once per order.",',
        "Order Placed,order_id,Required",
        "▶ Cart Viewed,When the drawer opens,",
        "Cart Viewed,size,Optional",
        "▶ Logged Out,Sent when the session is ended.,",
        "▶ Searched,,",
        ",query,Required",
    )
    assert shape(found) == {
        "Order Placed": ["order_id!"],
        "Cart Viewed": ["size"],
        "Logged Out": [],
        "Searched": ["query!"],
    }
    assert found.events["Order Placed"].more["description"] == "Sent after payment, once per order."


def test_a_banner_with_a_remark_or_another_spelling_adds_no_event(read):
    found = read(
        "Event,Property",
        "▶ Demo Booked [server],Sent on booking",
        "demo_booked,slot",
        "▶ Sharing,Both ways to share",
        "link_copied,url",
    )
    assert shape(found) == {"demo_booked": ["slot"], "link_copied": ["url"]}
    assert said(found, "Rows read as headings") == ["row 4: ▶ Sharing"]


def test_properties_under_a_section_never_join_the_event_above(read):
    found = read(
        "Area,Event,Property",
        "Shop,paid,total",
        "Ideas,,",
        ",,mood",
        "Global properties,,",
        ",,app_version",
        ",User properties,",
        ",,plan",
    )
    assert shape(found) == {"paid": ["total"], "*": ["app_version", "plan"]}
    assert [p.scope for p in found.events["*"].properties.values()] == ["event", "user"]
    assert said(found, "Rows not read") == ["row 4: mood"]


def test_a_row_with_no_event_name_is_told(read):
    found = read("Event,Trigger,Property", "paid,Pays,total", ",Asks for help,", "TBD,Shares,channel")
    assert shape(found) == {"paid": ["total"]}
    assert said(found, "Rows read as headings") == ["row 3: Asks for help"]
    assert said(found, "Rows not read") == ["row 4: Shares, channel"]


def test_a_header_of_two_rows(read):
    found = read("Event,,Property,", "Name,Description,Name,Type", "paid,Pays,total,number")
    assert shape(found) == {"paid": ["total:number"]}


@pytest.mark.parametrize(
    ("heading", "cell"), [("Required", "Critical"), ("Login requirement", "known_user, or guest")]
)
def test_no_property_is_made_of_a_remark_on_what_is_required(read, heading, cell):
    found = read(f"Event,Property,{heading}", f'paid,total,"{cell}"')
    assert shape(found) == {"paid": ["total"]}
    assert said(found, "Columns not read") == [f'"{heading}"']


def test_a_second_table_has_its_own_header(read):
    found = read(
        "Checkout events,,",
        "Event,Trigger,Properties",
        "paid,On payment,total",
        "Event name,Parameter,Type",
        "left,why,string",
        "Property name,Type,Notes",
        "country,string,ISO",
    )
    assert shape(found) == {"paid": ["total"], "left": ["why:string"]}
    assert said(found, "Rows not read") == ["row 7: country, string, ISO"]


def test_an_event_on_several_rows_asks_only_what_each_row_does(read):
    found = read(
        "Event,Platform,Required properties",
        'paid (card),web,"id, brand"',
        'paid (gift),web,"id, code"',
        'opened,iOS,"id, idfv"',
        "opened,web,id",
    )
    assert shape(found) == {"paid": ["id!", "brand", "code"], "opened": ["id!", "idfv!"]}
    assert found.events["opened"].more["sources"] == "ios|web"
    assert found.events["opened"].properties["idfv", "event"].more["sources"] == "ios"


def test_a_sheet_with_segments_headings_is_not_taken_for_its_export(read):
    found = read("Event Type,Event Name,Property Name,Req/Opt", "Track,paid,id,Req", "Click,left,why,Opt")
    assert shape(found) == {"paid": ["id!"], "left": ["why"]}


def test_no_properties_beside_unread_columns_is_an_error(read):
    lines = ("Action,Event,Sent along,Jira", 'Pay,paid,"id, total",A-1')
    with pytest.raises(InputError, match=r'"Action", "Sent along" and "Jira".*--column property=HEADING'):
        read(*lines)
    assert shape(read(*lines, columns=[("property", "sent along")])) == {"paid": ["id", "total"]}
    assert shape(read(*lines, columns=[("property", ""), ("event", "Action")])) == {"Pay": []}
    assert shape(read("Event,Description", "paid,On payment")) == {"paid": []}
    with pytest.raises(InputError, match='Did you mean "Sent along"'):
        read(*lines, columns=[("property", "Send along")])


def test_the_command_tells_how_each_column_was_read(read):
    Path("sheet.csv").write_text("Aktion,Felder,Role,Source,\npaid,total,Admin,mail,later\n")
    arguments = ("plan", "import", "sheet.csv", "--out", "plan")
    assert "--column event=HEADING" in output_of(*arguments, exits=2)
    assert "MEANING is one of" in output_of(*arguments, "--column", "Aktion=event", exits=2)

    output = output_of(*arguments, "--column", "event=Aktion", "--column", "property=Felder")

    assert '"Aktion" as event\n  "Felder" as property' in output
    assert '"Role"\n  "Source"\n  column 5, which has no heading' in output
    assert [p.name for p in load_plan(Path("plan/events.csv"), Path("plan/properties.csv")).properties] == [
        "total"
    ]
    assert read_rows(Path("plan/events.csv"))[0]["sheet_source"] == "mail"


def test_a_workbooks_unread_sheet_is_named(tmp_path):
    book = openpyxl.Workbook()
    for row in (["Event", "Properties"], ["paid", "total"]):
        book.active.append(row)
    book.create_sheet("Traits").append(["Trait", "Type"])
    book.save(tmp_path / "ours.xlsx")
    assert said(import_plan(tmp_path / "ours.xlsx"), "Sheets not read") == ["Traits"]
