"""`accept`, and how it edits decisions.yaml."""

import shlex
import shutil
from datetime import date, timedelta

import pytest
import yaml

from audit_pipeline.findings.decision_editor import with_decision
from audit_pipeline.rules.commands import commands_for
from audit_pipeline_tests.support.exports import deal
from audit_pipeline_tests.support.json_exports import write_export
from audit_pipeline_tests.support.nights import AS_OF, WINDOW, night, shop
from audit_pipeline_tests.support.projects import output_of

UNTIL = AS_OF + timedelta(30)


def export(folder, missing):
    rows = deal(
        200,
        "purchase",
        WINDOW,
        order_id=lambda n: f"A{n}",
        currency=lambda n: "EUR" if n >= missing else None,
    )
    return write_export("amplitude", folder / "export", rows) | {"files": "export/*"}


def gap(path):
    (found,) = [one for one in night(path).result.findings if one.rule == "D07" and one.is_flagged]
    return found


@pytest.fixture(scope="module")
def audited(tmp_path_factory):
    folder = tmp_path_factory.mktemp("accept")
    return folder, gap(shop(folder, export(folder, 20)))


@pytest.fixture
def path(audited, tmp_path):
    return shutil.copytree(audited[0], tmp_path / "shop") / "audit.yaml"


@pytest.fixture
def accept(audited, path):
    def run(*options, id=audited[1].id, exits=0):
        terms = ("--by", "Ada", "--reason", "old: installs", "--until", UNTIL)
        return output_of("accept", id, "-c", path, *terms, *options, exits=exits)

    return run


def test_it_holds_up_to_the_size_at_the_time_of_accepting(accept, path):
    assert "Its size is 10%" in accept()
    export(path.parent, 120)
    grown = gap(path)
    assert (grown.severity, grown.citation) == ("FAIL", "")
    assert "Its size is 60%" in accept()
    again = gap(path)
    assert (again.severity, again.citation) == ("WARN", f"decisions.yaml: old: installs (Ada, until {UNTIL})")


def test_accepting_a_warning_says_that_it_may_open_a_gate(tmp_path):
    outputs = {"upload": {"owner": "growth", "requires": [{"events": ["purchase"]}]}}
    path = shop(tmp_path, export(tmp_path, 4), outputs=outputs)
    terms = ("--by", "Ada", "--reason", "old installs", "--until", UNTIL)
    said = output_of("accept", gap(path).id, "-c", path, *terms)
    assert "this WARN is INFO" in said
    assert "a sync that it held back may now go ahead" in said


def test_accepting_again_renews_even_an_expired_decision(accept, audited, path):
    file = path.parent / "decisions.yaml"
    text = "# ours\n- id: '{}'  # iOS\n  owner: {}\n  reason: {}\n{}  until: {}\n"
    file.write_text(text.format(audited[1].id, "Bo", "x", "", "2026-01-01"))
    assert "Renewed" in accept("--mute")
    assert file.read_text() == text.format(
        audited[1].id, "Ada", "'old: installs'", "  severity: INFO\n", UNTIL
    )
    found = night(path).result.findings
    assert [(one.rule, one.severity) for one in found if one.citation or "DEC" in one.rule] == [
        ("D07", "INFO")
    ]


def test_a_linked_file_keeps_its_link_and_permissions(accept, path, tmp_path):
    (real := tmp_path / "real.yaml").write_text("# ours\n")
    real.chmod(0o640)
    (path.parent / "decisions.yaml").symlink_to(real)
    accept()
    assert real.read_text().startswith("# ours\n- finding: ") and real.stat().st_mode & 0o777 == 0o640


def test_an_edit_that_would_change_another_decision_is_refused(accept, audited, path):
    text = f"- {{finding: '{audited[1].id}', owner: &o Bo, reason: x, expires: 2026-01-01}}\n"
    text += "- {rule: D02, owner: *o, reason: y, expires: 2030-01-01}\n"
    (path.parent / "decisions.yaml").write_text(text)
    assert "cannot be edited safely" in accept(exits=2)
    assert (path.parent / "decisions.yaml").read_text() == text


def test_mistakes_change_nothing(accept, audited, path):
    found = audited[1]
    assert f'Did you mean "{found.id}"?' in accept(id=found.id[1:], exits=2)
    assert "has passed" in accept("--until", AS_OF - timedelta(1), exits=2)
    assert "could be" in accept("--until", "01/02/2030", exits=2)
    assert "--by: it is empty" in accept("--by", " ", exits=2)
    (command,) = commands_for(found, path)
    assert "Add --by, --reason and --until" in output_of(*shlex.split(command.line)[1:], exits=2)
    assert not (path.parent / "decisions.yaml").exists()


ENTRY = {"rule": "D07", "owner": "Zoë", "reason": "no", "expires": date(2030, 1, 1)}
OLD = "{rule: D02, owner: Åsa 🌱, reason: x, expires: 2029-01-01}"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "text",
    [
        "# a\n",
        "---\n# a\n",
        "# a\n[]\n",
        "# a\ndecisions:",
        "decisions: []  # a\n",
        "{decisions: []} # a\n",
        f"# a\n- {OLD}",
        f"[{OLD},] # a\n",
        f"decisions:\n- {OLD}\n# a\n",
        f"decisions:\n    - {OLD} # a\n...\n",
        "- rule: D02 # a\n  owner: Åsa\n  expires: 2029-01-01\n  reason: |\n    two\n    lines\n",
    ],
)
def test_a_file_of_any_shape_keeps_its_comments_and_encoding(tmp_path, text, end, encoding):
    def listed(text):
        data = yaml.safe_load(text)
        found = (data["decisions"] if isinstance(data, dict) else data) or []
        return [{key: str(value) for key, value in one.items()} for one in found]

    file, new = tmp_path / "decisions.yaml", {key: str(value) for key, value in ENTRY.items()}
    file.write_bytes(text.replace("\n", end).encode(encoding))
    file.write_bytes(with_decision(file, ENTRY, None))
    assert listed(file.read_bytes()) == [*listed(text), new]
    renewed = with_decision(file, {"reason": "a: b", "severity": "INFO"}, 0)
    first, *others = listed(file.read_bytes())
    assert listed(renewed) == [first | {"reason": "a: b", "severity": "INFO"}, *others]
    written = renewed.decode(encoding)
    assert written.encode(encoding) == renewed and "# a" in written
    assert written.count("\n") == written.count(end)
