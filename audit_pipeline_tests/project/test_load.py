import openpyxl
import pytest

from audit_pipeline.errors import InputError
from audit_pipeline.project.plan.load import load_plan
from audit_pipeline.project.plan.model import Event, Identifier, Plan, Property


@pytest.fixture
def load(tmp_path):
    def load(events, properties=""):
        (tmp_path / "events.csv").write_text(events)
        (tmp_path / "properties.csv").write_text(properties)
        return load_plan(tmp_path / "events.csv", tmp_path / "properties.csv")

    return load


@pytest.mark.parametrize("properties", ["", "\r\n", "event,property\n"])
def test_one_column_is_a_plan(load, properties):
    assert load("event\npurchase\n", properties) == Plan((Event("purchase", "implemented", 2),))


def test_every_column(load):
    plan = load(
        "Event Name;Status;Tier;Sources;Identifiers;Occurrence Key;Delivery Path;Owner;Consumers;Replaced By;"
        "GA4 Name;mixpanel_name;segment_name;Display name;Notes\n"
        "Order Paid;Deprecated;Tier 1;Backend | GA4: web;user_id;order_id;via gtm;ann;Ads, EU|Finance;Paid;"
        "purchase;Not sent;;Paid order;old\nPaid\n",
        "event,property,type,required,role,unit,allowed values,policy,ga4_parameter,amplitude_property,"
        "segment_property,sources,scope,excluded_destinations\n"
        "*,total,Float,x,Money,USD,1|2,Send unknown and alert,value,$revenue,not sent,mobile,Item,PostHog\n",
    )
    assert plan.events[0] == Event(
        name="Order Paid",
        status="deprecated",
        tier=1,
        sources=("server", "ga4:web"),
        identifiers=(Identifier("user_id"),),
        occurrence_key="order_id",
        delivery_path="via gtm",
        owner="ann",
        consumers=("Ads, EU", "Finance"),
        replaced_by="Paid",
        tool_names={"ga4": "purchase", "mixpanel": None, "segment": "Order Paid"},
    )
    assert plan.properties == (
        Property(
            event="*",
            name="total",
            type="number",
            required=True,
            role="money",
            unit="USD",
            allowed_values=("1", "2"),
            policy="send_unknown_and_alert",
            tool_names={"ga4": "value", "amplitude": "$revenue"},
            sources=("ios", "android"),
            scope="item",
            excluded_destinations=("posthog", "segment"),
        ),
    )


@pytest.mark.parametrize(
    ("cell", "nullable"),
    [
        ("user_id (null for system)|workspace_id", {"user_id": True, "workspace_id": False}),
        ("user_id; workspace_id null at this step", {"user_id": False, "workspace_id": True}),
        ("user_id (null for system, cron), account_id", {"user_id": True, "account_id": False}),
        ("user_id, null for system", {"user_id": True}),
        ("user_id (never null)", {"user_id": False}),
        ("user_id (from the CRM)", {"user_id": False}),
        ("user_id when signed in", {"user_id": True}),
        ("user_id and account_id may be null", {"user_id": False, "account_id": True}),
        ("Team ID", {"Team ID": False}),
        ("n/a", {}),
    ],
)
def test_null_rules(load, cell, nullable):
    (event,) = load(f'event,identifiers\nlogin,"{cell}"\n').events
    assert {identifier.name: identifier.nullable for identifier in event.identifiers} == nullable


def test_all_mistakes_come_in_one_go(load):
    with pytest.raises(InputError) as error:
        load(
            "event,status,tier,sources,replaced_by\nSign Up,shipped,4,fax,\nSign Up\n"
            ",verified\na,,,,b\nb,,,,a\nc,,,,gone\n",
            "event,property,type\nsign up,method,\na,size,huge\na,size,\n,size,\na,,string\n",
        )
    told = [str(problem).split("/")[-1] for problem in error.value.problems]
    starts = [
        'events.csv, row 2: status "shipped" is not one of',
        'events.csv, row 2: tier "4" is not 1, 2 or 3',
        'events.csv, row 2: sources "fax" is not one of',
        'events.csv, row 3: the event "Sign Up" is already in row 2',
        "events.csv, row 4: event is empty",
        'events.csv, row 5: replaced_by "b" leads back to "a"',
        'events.csv, row 6: replaced_by "a" leads back to "b"',
        'events.csv, row 7: replaced_by "gone" is not in the events table',
        'properties.csv, row 2: event "sign up" is not in the events table. Did you mean "Sign Up"?',
        'properties.csv, row 3: type "huge" is not one of',
        'properties.csv, row 4: the property "size" of "a" is already in row 3',
        "properties.csv, row 5: event is empty",
        "properties.csv, row 6: property is empty",
    ]
    assert [line[: len(start)] for line, start in zip(told, starts, strict=True)] == starts


def test_a_table_without_its_header_does_not_hide_the_other_tables_mistakes(load):
    with pytest.raises(InputError) as error:
        load("event,tier\na,9\n", "event,name\na,b\n")
    assert 'no column headed "property"' in str(error.value)
    assert 'tier "9"' in str(error.value)


def test_swapped_tables_are_named_as_such(load):
    with pytest.raises(InputError, match="it is a properties table"):
        load("event,property\na,b\n", "event\na\n")


@pytest.mark.parametrize("titles", [("Properties", "Events"), ("Sheet1", "Sheet2")])
@pytest.mark.parametrize("named_twice", [True, False])
def test_two_sheets_of_one_workbook(tmp_path, titles, named_twice):
    book = openpyxl.Workbook()
    sheets = [[["Event", "Property", "Required"], ["buy", "total", True]], [["Event", "Tier"], ["buy", 1.0]]]
    for title, rows in zip(titles, sheets, strict=True):
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path := tmp_path / "plan.xlsx")

    plan = load_plan(path, path if named_twice else None)
    assert plan == Plan((Event("buy", tier=1),), (Property("buy", "total", required=True),))
