"""REC-02: the user's model reports the spend that each platform does."""

from collections.abc import Iterator
from dataclasses import replace

from audit_pipeline.findings.finding import Finding
from audit_pipeline.marketing.ads.comparison import Comparison
from audit_pipeline.marketing.spend_model_evidence import SpendModelEvidence
from audit_pipeline.rules.kind import NO_FIX
from audit_pipeline.rules.reconciliation.against_model import Limits, judge
from audit_pipeline.rules.rule import Rule, not_checked
from audit_pipeline.runs.evidence import Missing


def check(
    spend_comparisons: list[tuple[str, Comparison | Missing]], subject: str, thresholds: Limits
) -> Iterator[Finding]:
    for platform, comparison in spend_comparisons:
        if isinstance(comparison, Missing):
            yield replace(not_checked(comparison), property=platform)
        else:
            yield from judge(comparison, subject, comparison.unit, thresholds)


RULE = Rule(
    code="REC-02",
    name="Spend against the model",
    evidence=SpendModelEvidence,
    check=check,
    kind=NO_FIX,
    summary="Each model in `ad_models` has the platforms' spend, by day, campaign and currency.",
    why="A join that repeats or drops rows changes every cost per acquisition, and raises no error.",
    verdicts="Graded by the share of spend that differs, with errors in both directions added up. Campaign "
    "days that are dropped or repeated three times or more warn at any share. Days on which the platform's "
    "table has no rows are left out, and are not checked if the model has spend then.",
    bad_example="The model joins campaign_history, and a renamed campaign's spend is counted twice.",
    good_example="The model keeps the latest version of each campaign before it joins.",
    disposition="Look at the model's joins and filters for these campaigns and days. Join one row per campaign, "
    "and read spend by campaign, since some campaigns have no ads.",
)
