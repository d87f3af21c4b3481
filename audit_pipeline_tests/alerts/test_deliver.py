"""Alerts as they arrive at loopback servers."""

import email
import email.policy
import json
import logging
import re
import shlex
import socket
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import pytest
from aiosmtpd.controller import Controller
from click.testing import CliRunner

from audit_pipeline.alerts.deliver import alert_audit_failure, send_alerts
from audit_pipeline.alerts.trial import send_test_alerts
from audit_pipeline.audit.review.reviewing import review
from audit_pipeline.cli.main import main
from audit_pipeline.errors import InputError
from audit_pipeline.findings.finding import FAIL
from audit_pipeline.findings.history import Notice
from audit_pipeline.outputs.controls.route_tests import load_route_test
from audit_pipeline.rules.catalog import all_rules
from audit_pipeline.runs.run import Run
from audit_pipeline_tests.support.alerts import GAP, ORPHAN, audit, headings, result_of


def test_a_change_is_sent_once_with_a_link(project_with, inbox):
    project = project_with(
        {"all": {"webhook": inbox.url}}, report_url="https://reports.example/{run_id}.html"
    )
    result = audit(project, 1, GAP, replace(GAP, tool="amplitude"))
    assert send_alerts(project, result) == send_alerts(project, result) == []
    send_alerts(project, audit(project, 2))
    [post] = inbox.take()
    assert (post["title"], post["report_url"]) == ("Shop: 1 new", "https://reports.example/run1.html")
    [block] = post["blocks"]
    assert block["lines"] == [GAP.message, "Since 2026-11-01. Owner: checkout.", "Next: Send it."]
    assert {finding["tool"] for finding in block["findings"]} == {"ga4", "amplitude"}


@pytest.mark.parametrize("destination", ["slack", "teams", "webhook"])
def test_an_entry_offers_its_commands(project_with, inbox, destination):
    project = project_with({"all": {destination: inbox.url}})
    other = replace(GAP, tool="amplitude")
    orphan = replace(ORPHAN, event="-it's on", disposition=all_rules()["D02"].disposition)
    result = audit(project, 1, GAP, other, orphan, Notice("fixed", replace(GAP, event="refund")))
    send_alerts(project, replace(result, config=Path("/my shop/audit.yaml")))
    texts = re.findall(r'"audit-pipeline (?:[^"\\]|\\.)*"', json.dumps(inbox.take()))
    config = ["-c", "/my shop/audit.yaml"]
    assert [shlex.split(json.loads(text))[1:] for text in texts] == [
        ["accept", *sorted([GAP.id, other.id]), *config],
        ["plan", "adopt", *config, "--", "-it's on"],
        ["accept", orphan.id, *config],
    ]


def test_routes_take_their_owners_and_severities(project_with, inbox):
    project = project_with(
        {
            "growth": {"webhook": f"{inbox.url}/growth", "owners": "Growth"},
            "pager": {"webhook": f"{inbox.url}/pager", "severity": "fail"},
        }
    )
    confirmed = Notice("worse", replace(ORPHAN, severity=FAIL, rule="D01"))
    send_alerts(project, audit(project, 1, GAP, ORPHAN, confirmed))
    assert headings(inbox.take("/growth")) == [
        ["Worse FAIL · D01 · promo · ga4", "New WARN · D02 · promo · ga4"]
    ]
    assert set(headings(inbox.take("/pager"))[0]) == {
        "New FAIL · D07 · purchase.currency · ga4 ios",
        "Worse FAIL · D01 · promo · ga4",
    }


def test_an_owner_without_a_route_is_pointed_out(project_with, inbox):
    project = project_with({"growth": {"webhook": inbox.url, "owners": "growth"}})
    [problem] = send_alerts(project, audit(project, 1, GAP))
    assert "No route takes the alerts for checkout" in problem
    assert inbox.take() == []


def test_only_the_route_that_failed_is_tried_again(project_with, inbox, tmp_path, caplog):
    caplog.set_level(logging.DEBUG)
    project = project_with({"a": {"webhook": f"{inbox.url}/s3cret"}, "b": {"webhook": inbox.url}})
    inbox.refused_paths.add("/s3cret")
    [problem] = send_alerts(project, audit(project, 1, GAP))
    assert '"a" was not delivered' in problem and "HTTP 503" in problem
    inbox.refused_paths.clear()
    for night in (2, 3):
        assert send_alerts(project, audit(project, night)) == []
    assert (len(inbox.take("/s3cret")), len(inbox.take())) == (1, 1)
    stored = b"".join(path.read_bytes() for path in (tmp_path / ".audit").rglob("*.*"))
    assert "s3cret" not in problem + caplog.text + repr(project.config) and b"s3cret" not in stored


def test_a_run_killed_before_it_sends_loses_nothing(project_with, inbox):
    project = project_with({"all": {"webhook": inbox.url}})
    audit(project, 1, GAP)
    send_alerts(project, audit(project, 2, ORPHAN))
    assert [len(blocks) for blocks in headings(inbox.take())] == [2]


def test_an_old_date_and_a_new_route_hear_nothing(project_with, inbox):
    project = project_with({"all": {"webhook": inbox.url}})
    audit(project, 5, GAP)
    assert send_alerts(project, result_of(project, 1, errors=("No rows.",))) == []
    project = project_with({"later": {"webhook": inbox.url}})
    send_alerts(project, audit(project, 6))
    assert inbox.take() == []


def test_a_failure_is_told_once_for_each_cause_and_so_is_the_recovery(project_with, inbox):
    project = project_with(
        {"all": {"webhook": inbox.url}, "team": {"webhook": f"{inbox.url}/t", "owners": "x"}}
    )
    for reason in (
        "Job 4f1c9a-77 timed out after 600 s.",
        "Job e03b11-9f timed out after 601 s.",
        "No access.",
    ):
        alert_audit_failure(project, reason)
    assert [post["title"] for post in inbox.take()] == ["Shop: the audit could not run in full"] * 2
    for night in (1, 2):
        send_alerts(project, audit(project, night))
    assert [post["title"] for post in inbox.take()] == ["Shop: the audit has recovered"]
    assert inbox.take("/t") == []


def test_a_broken_file_that_keeps_the_audit_from_starting_is_told_once(project_with, inbox, tmp_path):
    path = project_with({"all": {"webhook": inbox.url}}).path
    path.write_text(path.read_text() + "decisions: decisions.yaml")
    (tmp_path / "decisions.yaml").write_text("- {rule: D07, reason: Known, expires: 2027-01-01}")
    for options, posts in ((["--as-of", "2026-01-01"], 0), ([], 1), ([], 1)):
        assert CliRunner().invoke(main, ["run", "-c", str(path), *options]).exit_code == 2
        assert len(inbox.posts) == posts
    [line] = inbox.take()[0]["blocks"][0]["lines"]
    assert line.startswith("The audit did not start.") and "owner" in line


def test_an_unreadable_source_is_told_when_it_begins_and_ends(project_with, inbox):
    project = project_with({"all": {"webhook": inbox.url}})
    for night, errors in enumerate(
        [("ga4 has no rows up to 2026-10-28.",), ("ga4 has no rows up to 2026-10-29.",), ()]
    ):
        send_alerts(project, audit(project, night, errors=errors))
    assert [post["blocks"][0]["kind"] for post in inbox.take()] == ["audit_failed", "audit_recovered"]


def test_a_failure_is_told_even_when_the_state_is_what_broke(project_with, inbox, tmp_path):
    project = project_with({"all": {"webhook": inbox.url}})
    (tmp_path / ".audit").write_text("a file in the way")
    [problem] = alert_audit_failure(project, f"Could not post to {inbox.url}.")
    assert "could not be recorded" in problem
    assert inbox.take()[0]["blocks"][0]["lines"] == ["Could not post to [secret]."]
    assert "held back" in send_alerts(project, result_of(project, 1))[0]


@pytest.mark.parametrize("destination", ["slack", "teams"])
@pytest.mark.parametrize("letter", ["語", '"'])
def test_a_first_run_of_any_size_is_one_small_message(project_with, inbox, destination, letter):
    project, long = project_with({"all": {destination: inbox.url}}), letter * 600
    wordy = replace(GAP, message=long, notes=(long,), disposition=long, consumers=(long,))
    send_alerts(
        project, audit(project, 1, *(replace(wordy, event=f"{n}{long}") for n in range(200)), is_first=True)
    )
    [post] = inbox.take()
    text = json.dumps(post, ensure_ascii=False, separators=(",", ":"))
    assert len(text.encode()) < 28_000
    assert "first audit, 200 failures" in text and "192 more in the report" in text


def test_names_from_the_data_cannot_mention_or_link(project_with, inbox):
    project = project_with({"s": {"slack": f"{inbox.url}/s"}, "t": {"teams": f"{inbox.url}/t"}})
    send_alerts(project, audit(project, 1, replace(ORPHAN, event="<!channel>\n[x](y)")))
    [slack], [teams] = inbox.take("/s"), inbox.take("/t")
    heading = "New WARN · D02 · <!channel> [x](y) · ga4"
    assert slack["blocks"][1]["elements"][0]["elements"][0] == {
        "type": "text",
        "text": heading,
        "style": {"bold": True},
    }
    assert "mrkdwn" not in json.dumps(slack)
    run = teams["attachments"][0]["content"]["body"][1]["inlines"][0]
    assert (run["type"], run["text"]) == ("TextRun", heading)


class Mailbox(list):
    async def handle_DATA(self, server, session, envelope):
        self.append(envelope)
        return "250 OK"


def test_email_waits_for_its_server_and_is_never_sent_in_the_clear_by_default(project_with):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    routes = {"mail": {"email": ["ana@example.com", "bo@example.com"]}}
    smtp = {"host": "127.0.0.1", "port": port, "sender": "audit@example.com"}
    project = project_with(routes, smtp=smtp | {"security": "none"})
    result = audit(project, 1, GAP)
    assert "ConnectionRefusedError" in send_alerts(project, result)[0]
    server = Controller(mailbox := Mailbox(), hostname="127.0.0.1", port=port, server_hostname="localhost")
    server.start()
    try:
        assert "SMTPNotSupportedError" in send_alerts(project_with(routes, smtp=smtp), result)[0]
        assert send_alerts(project, result) == []
    finally:
        server.stop()
    [envelope] = mailbox
    letter = email.message_from_bytes(envelope.content, policy=email.policy.default)
    assert (envelope.rcpt_tos, letter["Subject"]) == (routes["mail"]["email"], "Shop: 1 new")
    assert GAP.message in letter.get_content()


@pytest.mark.parametrize(
    ("route", "told"),
    [
        ({"owners": "growth"}, "give one of"),
        ({"slack": "hooks.example/s3cret"}, "starts with https://"),
        ({"email": "ana@example.com"}, "needs `smtp`"),
        ({"email": "ana@example.com, bo@example.com"}, "Write several as a list"),
    ],
)
def test_a_route_that_cannot_work_is_refused(project_with, route, told):
    with pytest.raises(InputError) as raised:
        project_with({"all": route})
    assert told in str(raised.value) and "s3cret" not in str(raised.value)


class FullMailbox(Mailbox):
    refused = ("bo@example.com",)

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address in self.refused:
            return "452 Mailbox full"
        envelope.rcpt_tos.append(address)
        return "250 OK"


def test_only_the_recipient_who_refused_is_sent_the_mail_again(project_with):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    ana, bo = "ana@example.com", "bo@example.com"
    smtp = {"host": "127.0.0.1", "port": port, "sender": "audit@example.com", "security": "none"}
    project = project_with({"mail": {"email": [ana, bo]}}, smtp=smtp)
    server = Controller(
        mailbox := FullMailbox(), hostname="127.0.0.1", port=port, server_hostname="localhost"
    )
    server.start()
    try:
        for result in (audit(project, 1, GAP), audit(project, 1)):
            [problem] = send_alerts(project, result)
            assert f"refused {bo} (SMTP 452)" in problem
        mailbox.refused = ()
        assert send_alerts(project, audit(project, 2, ORPHAN)) == []
        assert send_alerts(project, audit(project, 3, Notice("fixed", GAP))) == []
    finally:
        server.stop()
    assert [(one.rcpt_tos, email.message_from_bytes(one.content)["Subject"]) for one in mailbox] == [
        ([ana], "Shop: 1 new"),
        ([ana], "Shop: 1 new"),
        ([bo], "Shop: 2 new"),
        ([ana, bo], "Shop: 1 fixed"),
    ]


def test_the_audit_has_not_recovered_while_a_fault_stays(project_with, inbox):
    project = project_with({"all": {"webhook": inbox.url}})
    send_alerts(project, audit(project, 1, errors=("No file.", "No table.")))
    send_alerts(project, audit(project, 2, errors=("No table.",)))
    assert inbox.take()[1]["title"] == "Shop: one fault is over, but not all"


def test_a_test_alert_goes_to_the_outputs_routes_and_a_refusal_is_recorded(project_with, inbox):
    routes = {name: {"webhook": f"{inbox.url}/{name}"} for name in ("good", "gone", "hr")}
    routes["hr"]["owners"] = "hr"
    project = project_with(routes)
    inbox.refused_paths.add("/gone")
    assert ["FAILED" in line for line in send_test_alerts(project, "upload", "Ana")] == [True, False]
    [post] = inbox.take("/good")
    assert (post["title"], post["blocks"][0]["kind"]) == ("TEST, Shop: a drill of upload", "test")
    tests = {name: load_route_test(project.state, one) for name, one in project.config.alerts.routes.items()}
    assert {name: test and test.refusal for name, test in tests.items()} == {
        "good": "",
        "gone": "the destination answered HTTP 503",
        "hr": None,
    }


def test_a_defect_that_outgrows_its_decision_is_told_at_once_and_once(project_with, inbox, tmp_path):
    project = project_with({"all": {"webhook": inbox.url}})
    project = replace(
        project, config=project.config.model_copy(update={"decisions": tmp_path / "decisions.yaml"})
    )
    decision = "- {rule: D07, owner: Ana, reason: Known., expires: 2027-01-01}"
    for night, affected in enumerate((60, 60, 900, 900)):
        (tmp_path / "decisions.yaml").write_text(decision if night else "decisions: []")
        result = result_of(project, night)
        run = Run(project, result.calendar, result.run_id, datetime(2026, 12, 1, tzinfo=UTC))
        review(run, [replace(GAP, affected=affected, denominator=1000, unit="rows")], [], {})
        send_alerts(project, result)
    _, post = inbox.take()
    assert post["title"] == "Shop: 1 worse"
    assert "accepted 6%, and this has reached 90%" in post["blocks"][0]["lines"][1]
