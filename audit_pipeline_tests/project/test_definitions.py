import json

import pytest

from audit_pipeline.errors import InputError
from audit_pipeline.project.plan.definitions import Definition, load_definitions

REGISTERED = {Definition("plan", "user", "dimension"), Definition("seats", "event", "metric")}
PLAN = {"parameterName": "plan", "scope": "USER"}
SEATS = {"parameterName": "seats", "scope": "EVENT", "measurementUnit": "STANDARD"}


def load(tmp_path, content):
    (path := tmp_path / "definitions").write_text(
        content if isinstance(content, str) else json.dumps(content)
    )
    return set(load_definitions(path))


@pytest.mark.parametrize(
    "content",
    [
        "parameter_name,scope,kind\nplan,user,dimension\nseats,event,metric\n",
        "Definitions\nParameter Name;Scope;Kind\nplan;USER;Custom dimension\nseats;Event;Metric\n",
        "api_name,kind\ncustomUser:plan,dimension\ncustomEvent:seats,metric\n",
        {"customDimensions": [PLAN], "customMetrics": [SEATS]},
        json.dumps({"customDimensions": [PLAN], "nextPageToken": "x"})
        + "\n{}\n"
        + json.dumps({"customMetrics": [SEATS]}),
        [PLAN, SEATS],
        {
            "custom_dimensions": [{"parameter_name": "plan", "scope": 2}],
            "custom_metrics": [{"parameter_name": "seats"}],
        },
        {
            "custom_dimensions": [
                {"api_name": "customUser:plan"},
                {"api_name": "sessionCustomChannelGroup:1"},
            ],
            "custom_metrics": [
                {"api_name": "customEvent:seats[buy]"},
                {"api_name": "averageCustomEvent:other"},
            ],
        },
        {
            "dimensions": [{"apiName": "city"}, {"apiName": "customUser:plan"}],
            "metrics": [{"apiName": "customEvent:seats"}],
        },
    ],
)
def test_every_form_gives_the_same_definitions(tmp_path, content):
    assert load(tmp_path, content) == REGISTERED


def test_the_admin_pages_table_says_its_kind_in_a_heading(tmp_path):
    text = "Dimension name,Description,Scope,User Property/Parameter\nPlan,,User,plan\n"
    assert load(tmp_path, text) == {Definition("plan", "user", "dimension")}


def test_a_property_with_no_definitions(tmp_path):
    assert load(tmp_path, {}) == set()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("parameter_name,scope,kind\nplan,session,dimension\n", 'row 2: scope "session" is not one of'),
        ("parameter_name,scope\nplan,user\n", "row 2: kind is empty"),
        ({"customDimensions": [PLAN], "nextPageToken": "abc"}, "not the last page"),
        ({"error": {"code": 403}}, "neither customDimensions nor customMetrics"),
        ({"customDimensions": [PLAN, 7]}, "dimension 2: has neither"),
        ('{"customDimensions": [\n{', "line 2: is not valid JSON"),
        ("", "is empty"),
    ],
)
def test_mistakes(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        load(tmp_path, content)
