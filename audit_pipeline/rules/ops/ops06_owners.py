"""OPS-06: owners, backups, and alerts that reach a person."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import date

from pydantic import PositiveInt

from audit_pipeline.findings.finding import FAIL, PASS, WARN, Finding
from audit_pipeline.outputs.controls.evidence import ControlEvidence
from audit_pipeline.outputs.controls.owners import Owners
from audit_pipeline.outputs.controls.registers import Ownership
from audit_pipeline.outputs.controls.route_tests import RouteTest
from audit_pipeline.rules.rule import Rule, Thresholds, not_checked
from audit_pipeline.runs.evidence import Missing
from audit_pipeline.wording import listed


class Limits(Thresholds):
    acknowledged_days: PositiveInt = 90
    """Each route must have taken a test alert, or had an alert acknowledged, within this many days."""


def check(
    owners: Owners, route_tests: dict[str, RouteTest | None] | Missing, as_of: date, thresholds: Limits
) -> Iterator[Finding]:
    findings = [*_output(owners.output), *_sources(owners.sources), *_routes(owners.routes)]
    if isinstance(route_tests, Missing):
        findings.append(not_checked(route_tests, "tested"))
        route_tests = {}
    proofs = {
        name: _proof(f'"{name}"', test, (owners.output, owners.routes[name]), as_of, thresholds)
        for name, test in route_tests.items()
    }
    if untested := [sentence for is_tested, sentence in proofs.values() if not is_tested]:
        next_step = (
            "Run `audit-pipeline drill`, which sends a test alert, or enter the day on which an alert was "
            "last answered under `acknowledged` in the owner register."
        )
        findings.append(Finding(WARN, " ".join(untested), aspect="tested", disposition=next_step))
    owned = f"This output and its sources ({listed(owners.sources)}) each have an owner and a backup."
    if not owners.sources:
        owned = "This output has an owner and a backup. No source of it is known, so none was checked."
    yield from findings or [Finding(PASS, " ".join([owned, *(sentence for _, sentence in proofs.values())]))]


def _proof(
    route: str, test: RouteTest | None, entries: Iterable[Ownership], as_of: date, limits: Limits
) -> tuple[bool, str]:
    """Whether the route counts as tested, and why. Its latest test or acknowledgement decides."""
    events = [
        (entry.acknowledged, True, f"An alert to {route} was last acknowledged on {entry.acknowledged}.")
        for entry in entries
        if entry.acknowledged
    ]
    if test and test.refusal:
        events.append((test.day, False, f"The test alert to {route} on {test.day} failed: {test.refusal}."))
    elif test:
        events.append((test.day, True, f"A test alert was last delivered to {route} on {test.day}."))
    if not (past := [event for event in events if event[0] <= as_of]):
        return False, f"No test alert has been sent to {route}, and no alert there has been acknowledged."
    day, has_arrived, sentence = max(past, key=lambda event: (event[0], not event[1]))
    return has_arrived and (as_of - day).days <= limits.acknowledged_days, sentence


def _output(output: Ownership) -> Iterator[Finding]:
    if not output.owner:
        next_step = "Set the output's `owner`, or list it in the owner register."
        yield Finding(FAIL, "This output has no owner.", aspect="owner", disposition=next_step)
    elif not _has_backup(output):
        next_step = "Name a second person in the output's `backup`, or in the owner register."
        yield Finding(WARN, "This output has an owner and no backup.", aspect="owner", disposition=next_step)


def _sources(sources: Mapping[str, Ownership]) -> Iterator[Finding]:
    unowned = [name for name, entry in sources.items() if not entry.owner]
    alone = [name for name, entry in sources.items() if entry.owner and not _has_backup(entry)]
    lacking = {"an owner": unowned, "a backup": alone}
    if unowned or alone:
        yield Finding(
            WARN,
            " ".join(f"Sources without {what}: {listed(names)}." for what, names in lacking.items() if names),
            aspect="sources",
            affected=len(unowned) + len(alone),
            unit="sources",
            denominator=len(sources),
        )


def _routes(routes: Mapping[str, Ownership]) -> Iterator[Finding]:
    if not routes:
        next_step = "Add a route under `alerts`, with a `contact`."
        yield Finding(
            WARN, "No alert route carries this output's findings.", aspect="routes", disposition=next_step
        )
    elif unowned := [name for name, route in routes.items() if not route.owner]:
        message = f"This output's alerts go to {listed(unowned)}, which no named person answers for."
        yield Finding(FAIL, message, aspect="routes", disposition="Set the route's `contact`.")


def _has_backup(entry: Ownership) -> bool:
    return entry.backup.lower() not in ("", entry.owner.lower())


RULE = Rule(
    code="OPS-06",
    name="Owners, backups and alert routing",
    evidence=ControlEvidence,
    check=check,
    summary="An output and its sources each have an owner and a backup, and its alerts reach a named person.",
    why="An alert in a channel that nobody answers for is read after the damage is done, if at all.",
    verdicts=(
        "FAIL when the output has no owner, or an alert route has no contact. WARN for a missing backup, a "
        "source without an owner, no route, or a route that refused its test alert or has had none lately."
    ),
    bad_example="The upload's alerts go to #data-alerts, which has no contact.",
    good_example="The upload has an owner and a backup, its route has a contact, and last month saw a drill.",
    disposition="Name an owner and a backup for each in the owner register.",
)
