"""Personal values are planted wherever data can carry text, and looked for in everything that comes out."""

import json
import random
import re

import pytest

from audit_pipeline_tests.support.everywhere import DAY, run_commands
from audit_pipeline_tests.support.nights import files_in, night, shop

COMMANDS = {
    "run": ["run", "--out", "out"],
    "publish": ["publish", "upload"],
    "override": ["override", "upload", "--by", "Ana", "--reason", "Known.", "--until", "1h"],
    "publish again": ["publish", "upload"],
}
# Segment's SQL has to name its tables and columns, whatever they are called.
LOOKS = {
    "doctor": ["doctor"],
    "sql": ["sql", "ga4", "amplitude", "mixpanel", "posthog"],
    "draft": ["plan", "draft", "--out", "draft"],
}


def planted(chance):
    """Personal values, each by the part of it that no output could hold by chance."""

    def word():
        return "zq" + "".join(chance.choices("bcdfghjklmnp", k=7))

    name, other, token, digits = word(), word(), word(), str(chance.randrange(1000, 9999))
    domain = chance.choice(["example.com", "mail.example.co.uk", "exämple.de"])
    around = chance.choice(["{}", "Signed in as {}", "<{}>", "to={}&x=1", "{}, again"])
    phone = chance.choice(["+44 20 7946 {}", "(415) 555-{}", "415-555-{}", "tel:+1415555{}"]).format(digits)
    return {
        name: around.format(f"{chance.choice([name, name.upper(), f'a.{name}+x'])}@{domain}"),
        rf"411111111111{digits}": f"411111111111{digits}",
        rf"078[_-]05[_-]{digits}": f"078-05-{digits}",
        r"203[._]0[._]113": "203.0.113.77",
        other: f"https://shop.test/?to={other}%40{domain}",
        token: f"https://shop.test/reset?{chance.choice(['token', 'password', 'last_name'])}={token}",
        rf"(7946|555)[ _-]?{digits}(?![0-9a-f])": phone,
    }


def leaks(marks, places):
    pattern = re.compile("|".join(marks), re.IGNORECASE)
    found = {place: pattern.search(text) for place, text in places.items()}
    return {
        place: hit.string[max(0, hit.start() - 80) : hit.end() + 40] for place, hit in found.items() if hit
    }


@pytest.mark.parametrize(
    ("tools", "commands"),
    [
        pytest.param(["ga4"], COMMANDS, id="audit and gate"),
        pytest.param(
            ["ga4", "amplitude", "mixpanel", "posthog", "segment"],
            COMMANDS | LOOKS,
            id="every tool and command",
            marks=pytest.mark.system,
        ),
    ],
)
def test_no_planted_value_comes_out(tmp_path, seed, tools, commands, caplog):
    caplog.set_level("DEBUG")
    values = planted(random.Random(seed))
    told = run_commands(tmp_path, list(values.values()), tools, commands, with_dagster_home=True)
    places = told.places() | {"the log": caplog.text}
    assert leaks(values, places) == {}

    # The values were there to be found, and the search saw each kind of place.
    assert [told.commands[name].status for name in COMMANDS] == [1, 1, 0, 0]
    flagged = {(row["tool"], row["property"]) for row in told.commands["run"].rows() if row["rule"] == "D13"}
    assert flagged >= {(tool, key) for tool in tools for key in ("note", "method", "order_id")}
    assert all(told.posts.values())
    for place in (f".audit/days/ga4/{DAY}.parquet", "out/report.html"):
        assert "[redacted]" in places[place]
    assert any("D13" in text for place, text in places.items() if place.startswith("dagster/"))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("cut.json", '{"event_type": "purchase", "event_time": "2026-03-12", "user_id": "VALUE'),
        ("time.json", '{"event_type": "purchase", "event_time": "VALUE"}\n'),
        ("text.json", "VALUE\n"),
        ("twice.json", '{"VALUE": 1, "VALUE": 2}\n'),
        ("headless.csv", '"VALUE",purchase,2026-03-12\n"VALUE",purchase,2026-03-12\n'),
        ("ragged.csv", 'event_type,event_time,event_properties\npurchase,2026-03-12,"VALUE",more,cells\n'),
        ("object.csv", 'event_type,event_time,event_properties\npurchase,2026-03-12,"{VALUE"\n'),
        ("other.parquet", "VALUE"),
    ],
)
def test_no_error_quotes_one(tmp_path, chance, name, text):
    values = planted(chance)
    (tmp_path / name).write_text(text.replace("VALUE", " ".join(values.values())), encoding="utf-8")
    outcome = night(shop(tmp_path, {"type": "amplitude", "files": name}))
    assert outcome.result.errors or name == "object.csv"
    places = {
        name: content.decode(errors="replace") for name, content in files_in(tmp_path / ".audit").items()
    }
    assert leaks(values, places | {"errors": json.dumps(outcome.result.errors)}) == {}
