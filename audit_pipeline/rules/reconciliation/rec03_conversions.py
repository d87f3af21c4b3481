"""REC-03: each platform's conversions against the user's model, GA4's key events and the books."""

import math
from collections.abc import Iterator
from dataclasses import replace

from audit_pipeline.findings.finding import FAIL, INFO, NOT_CHECKED, PASS, WARN, Finding
from audit_pipeline.marketing.ads.claims import Account, Claim, Ratio
from audit_pipeline.marketing.ads.conversions import window_days
from audit_pipeline.marketing.conversion_evidence import ConversionEvidence
from audit_pipeline.project.config.base import Percent
from audit_pipeline.rules.kind import NO_FIX
from audit_pipeline.rules.reconciliation import against_model
from audit_pipeline.rules.rule import Rule, not_checked
from audit_pipeline.runs.completeness import runs
from audit_pipeline.runs.evidence import Missing, NotApplicable
from audit_pipeline.wording import counted, listed, sentences


class Limits(against_model.Limits):
    surplus_pct: Percent = 5
    """How far a platform's purchases may exceed the books', since the two cut their days differently."""


def check(
    claims: list[tuple[str, Claim | Missing]], minimum_sample: int, thresholds: Limits
) -> Iterator[Finding]:
    for platform, claim in claims:
        if isinstance(claim, Missing):
            yield replace(not_checked(claim), property=platform)
            continue
        for model, comparison in claim.models.items():
            if isinstance(comparison, Missing):
                yield replace(not_checked(comparison, f"model {model}"), property=platform)
            else:
                yield from against_model.judge(comparison, model, f"model {model}", thresholds)
        yield _key_events(claim, minimum_sample)
        if isinstance(claim.books, Ratio):
            yield _books(platform, claim.books, thresholds)
        elif not isinstance(claim.books, NotApplicable):
            yield replace(not_checked(claim.books, "purchases"), property=platform)
        for account in claim.accounts:
            yield from _rollback(account)


def _key_events(claim: Claim, minimum_sample: int) -> Finding:
    settings, basis = claim.accounts[0].ads.conversions, claim.accounts[0].basis
    has_band = settings.band_low or settings.band_high
    if isinstance(ratio := claim.key_events, Missing):
        finding = replace(not_checked(ratio, "key events"), property=claim.platform)
        # Without a band, a ratio would not have been judged either.
        return finding if has_band or isinstance(ratio, NotApplicable) else replace(finding, severity=INFO)
    value = ratio.claimed / ratio.held if ratio.held else None
    message = (
        f"{_claimed(claim.platform, ratio, 'conversion')}, and GA4 gives it "
        f"{counted(ratio.held, 'key event')} ({ratio.against}){'' if value is None else f', a ratio of {value:.2f}'}."
    )
    if not ratio.is_on_one_basis:
        own = f"the platform uses the {basis} date" if basis else "the platform's date basis is not recorded"
        message += f" GA4 dates a conversion by when it happened, and {own}."
    if len(ratio.days) < 7:
        message += " Few of the window's days have closed: raise `window.days` to compare more."
    finding = Finding(INFO, message, property=claim.platform, aspect="key events", ratio=value)
    if not has_band:
        return replace(finding, message=f"{message} No band is documented, so this is not judged.")
    if not ratio.is_on_one_basis:
        next_step = "Sync a report by conversion date, and record that in `conversions.date_basis`."
        return replace(finding, severity=NOT_CHECKED, disposition=next_step)
    if not (ratio.claimed or ratio.held):
        return replace(finding, severity=NOT_CHECKED)
    low, high = settings.band_low or 0, settings.band_high or math.inf
    band = f"the documented band, {low:g} {f'to {high:g}' if settings.band_high else 'or more'}"
    if low <= (math.inf if value is None else value) <= high:
        return replace(finding, severity=PASS, message=f"{message} That is within {band}.")
    return replace(
        finding,
        severity=FAIL if max(ratio.claimed, ratio.held) >= minimum_sample else WARN,
        message=f"{message} That is outside {band}.",
        disposition="Check the platform's conversion tags and actions, and the tagging of its ads' links.",
    )


def _books(platform: str, ratio: Ratio, limits: Limits) -> Finding:
    noun = "purchase" if ratio.are_purchases else "conversion"
    held = counted(ratio.held, "purchase")
    message = (
        f"{_claimed(platform, ratio, noun)}, and the books ({ratio.against}) hold {held} from all channels."
    )
    value = ratio.claimed / ratio.held if ratio.held else None
    finding = Finding(PASS, message, property=platform, aspect="purchases", ratio=value)
    # By click date, some purchases fall on the other side of the window's ends.
    allowed = max(
        ratio.held * limits.surplus_pct / 100, 1 if ratio.is_on_one_basis else math.sqrt(ratio.held)
    )
    if (surplus := ratio.claimed - ratio.held) <= allowed:
        return finding
    if ratio.are_purchases is False:
        return replace(finding, severity=INFO, message=f"{message} Its conversions include other actions.")
    return replace(
        finding,
        severity=FAIL if ratio.are_purchases else WARN,
        affected=round(surplus, 2),
        unit=f"{noun}s",
        denominator=round(ratio.claimed, 2),
        disposition=sentences(
            "Look for a tag that fires twice, or a browser and a server event without a shared ID.",
            ""
            if ratio.are_purchases
            else "If other actions count too, set `conversions.are_purchases: false`.",
        ),
    )


def _rollback(account: Account) -> Iterator[Finding]:
    settings, window = account.ads.conversions, window_days(account.ads)
    rollback = settings.rollback_days or account.conversions.rollback_days
    if not rollback or rollback >= window or account.basis == "conversion":
        return
    is_stated = settings.rollback_days or settings.window_days
    yield Finding(
        WARN if is_stated else INFO,
        f"{account.key}'s connector reads the last {counted(rollback, 'day')} again"
        f"{'' if settings.rollback_days else ' by default'}, and a click can convert for {counted(window, 'day')}. "
        "Later conversions never reach the warehouse, so its counts are too low.",
        property=account.key,
        aspect="rollback",
        disposition="Raise the connector's rollback to the conversion window, and record it in "
        "`conversions.rollback_days`.",
    )


def _claimed(platform: str, ratio: Ratio, noun: str) -> str:
    counts = f" ({listed(ratio.counts, most=3)})" if set(ratio.counts) - {"conversions"} else ""
    return f"For {listed(runs(ratio.days), most=3)}, {platform} claims {counted(ratio.claimed, noun)}{counts}"


RULE = Rule(
    code="REC-03",
    name="Conversions against their sources",
    evidence=ConversionEvidence,
    check=check,
    kind=NO_FIX,
    summary="Each platform's conversions agree with the model, stay in their documented band against GA4's key "
    "events, and do not outnumber the purchases in the books.",
    why="Platforms count by their own dates, windows and actions, and budgets follow what they claim.",
    verdicts="Against a model, graded as REC-02 is, on days whose conversion window has closed. The ratio to "
    "GA4 is only reported, unless a band is documented. More purchases than the books hold fails, or warns "
    "when the conversions may include other actions. A rollback shorter than the conversion window warns. "
    "Different date bases are not checked.",
    bad_example="The model adds Meta's omni_purchase to its pixel purchases, and counts each sale twice.",
    good_example="The model counts one action type for each kind of conversion, on the platform's date basis.",
    disposition="Check which column or action types the model adds up, and its joins for these campaigns.",
)
