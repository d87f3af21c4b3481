"""CHN-08: the CRM's original source is filled, left alone, and unknown where it is unknown."""

from collections.abc import Iterator
from dataclasses import replace

from audit_pipeline.findings.finding import FAIL, INFO, NOT_CHECKED, PASS, WARN, Finding, Severity
from audit_pipeline.findings.tally import Tally, add_up
from audit_pipeline.marketing.crm.sources import CrmSources, SourceStates
from audit_pipeline.marketing.evidence import CrmEvidence
from audit_pipeline.project.config.base import Percent
from audit_pipeline.rules.grading import ShareLimits, share, worse
from audit_pipeline.rules.kind import CHANNEL
from audit_pipeline.rules.rule import Rule
from audit_pipeline.runs.completeness import Completeness
from audit_pipeline.runs.evidence import Missing
from audit_pipeline.wording import counted, listed, out_of, sentences

_DEAL_RULES = {
    "first_contact": "differ in source from their oldest contact",
    "any_contact": "have a source that none of their contacts has",
    "own": "have no source",
}


class Limits(ShareLimits):
    warn_above_pct: Percent = 5
    """The share of web-form contacts with an unknown or offline source above which the check warns."""
    fail_above_pct: Percent = 15
    """The share above which it fails."""
    stray_deals_pct: Percent = 5
    """The share of deals that break the deal source rule above which it warns."""


def check(crm: CrmSources, completeness: Completeness | Missing, thresholds: Limits) -> Iterator[Finding]:
    gaps = completeness.gaps if isinstance(completeness, Completeness) else []
    contacts = crm.contacts
    details = [*_tampering(contacts, "contact", crm.knows_writers), *_deals(crm, thresholds)]
    lost = add_up([contacts.unknown, contacts.offline])
    if contacts.total:
        severity = thresholds.grade(lost.total, contacts.total.total)
        split = f"{contacts.unknown.total:,} unknown, {contacts.offline.total:,} offline"
        what = f"have no usable original source: {split}"
        headline = _counted(severity, lost, contacts.total, contacts.noun, what)
    else:
        headline = Finding(NOT_CHECKED, f"No {contacts.noun} was created on these days.")
    more_severe = [
        detail for detail in details if detail.severity.rank < min(headline.severity.rank, INFO.rank)
    ]
    next_steps = dict.fromkeys(detail.disposition for detail in more_severe)
    yield replace(
        headline,
        severity=worse(headline.severity, *(detail.severity for detail in more_severe)),
        message=sentences(
            headline.message,
            *(detail.message for detail in more_severe),
            "" if crm.deals.total else "No deal of these days was read, so none was judged.",
            f"The connector lacks {listed(gaps, most=3)} (SRC-06), so those days are left out."
            if gaps
            else "",
        ),
        disposition="" if headline.severity.is_defect else sentences(*next_steps),
    )
    yield from details


def _tampering(states: SourceStates, kind: str, knows_writers: bool) -> Iterator[Finding]:
    def row(severity: Severity, affected: Tally, about: str, what: str, next_step: str = "") -> Finding:
        finding = _counted(severity, affected, states.total, states.noun, what)
        return replace(finding, property=f"{kind} source {about}", disposition=next_step)

    if states.defaulted:
        what = "have Direct or a default for an unknown source"
        next_step = "Leave the source empty when it is not known. Find the form or the sync that fills it."
        yield row(FAIL, states.defaulted, "defaulted", what, next_step)
    if states.overwritten:
        what = "had their source overwritten by an import or an integration"
        next_step = "Take the property out of that import or sync, and restore it from its history."
        yield row(FAIL, states.overwritten, "overwritten", what, next_step)
    if states.changed and knows_writers:
        what = "had their source changed by a person or by the CRM itself"
        yield row(INFO, states.changed, "changed", what)
    elif states.changed:
        what = "had their source changed, by a person or by an integration"
        yield row(NOT_CHECKED, states.changed, "changed", what, "List the IDs in `integration_users`.")
    if not states.has_history:
        yield Finding(
            NOT_CHECKED,
            f"The history has no row about the source of any {kind}, so overwrites cannot be seen.",
            property=f"{kind} source history",
            disposition="Track the property's history in the CRM, and sync that table.",
        )


def _deals(crm: CrmSources, limits: Limits) -> Iterator[Finding]:
    if not crm.deals.total:
        return
    deals, about = counted(crm.deals.total.total, "deal"), "deal source rule"
    if crm.deals_have_source:
        yield from _tampering(crm.deals, "deal", crm.knows_writers)
    if not crm.deal_rule:
        next_step = "Agree on where a deal's source comes from, and set `deal_source`."
        message = f"No rule says where the source of {deals} comes from."
        yield Finding(WARN, message, property=about, disposition=next_step)
    elif not (crm.deals_have_source and crm.compared_deals):
        lack = "is linked to a contact" if crm.deals_have_source else "has the source property"
        next_step = "Sync the deals' source property, and their links to contacts."
        yield Finding(NOT_CHECKED, f"None of the {deals} {lack}.", property=about, disposition=next_step)
    else:
        is_broken = share(crm.stray_deals.total, crm.compared_deals.total) > limits.stray_deals_pct
        what = _DEAL_RULES[crm.deal_rule]
        finding = _counted(WARN if is_broken else PASS, crm.stray_deals, crm.compared_deals, "deal", what)
        next_step = "Set each deal's source by the rule, with a workflow rather than by hand."
        yield replace(finding, property=about, disposition=next_step if is_broken else "")


def _counted(severity: Severity, affected: Tally, base: Tally, noun: str, what: str) -> Finding:
    finding = Finding(severity, f"{out_of(affected.total, base.total, noun)} {what}.")
    return finding.counting(affected, base, f"{noun.split()[-1]}s")


RULE = Rule(
    code="CHN-08",
    name="CRM source fields",
    evidence=CrmEvidence,
    check=check,
    kind=CHANNEL,
    summary="Web-form contacts have an original source, nothing overwrites it, and deals follow a rule.",
    why="Pipeline by source is only as good as this field, and an overwritten value looks like a true one.",
    verdicts="Graded by the share of new web-form contacts whose source is unknown or offline. Fails at any "
    "share when an unknown source became Direct or a default, or an import or an integration overwrote one. "
    "Warns when deals have no source rule, or break it. N/A without `crm`.",
    bad_example="A webinar sync writes its own name over the original source of everyone who attends.",
    good_example="The sync fills a property of its own, and the original source stays as it was first set.",
    disposition="See that the forms pass on the tracking cookie or the UTM fields, above all forms that "
    "reach the CRM through its API.",
)
