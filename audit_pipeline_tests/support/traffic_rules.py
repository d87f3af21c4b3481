"""A period of direct traffic with some other sessions in it, for the rules on channels."""

from audit_pipeline.marketing.channels.registry import Registry
from audit_pipeline_tests.support.marketing import judged, mix_of
from audit_pipeline_tests.support.marketing import visits as v

REGISTRY = Registry(dict.fromkeys([("google", "cpc"), ("*", "email"), ("facebook", "paid_social")], ""))


def judge(code, *traffic, registry=REGISTRY, **more):
    rest = v(10_000 - sum(row.sessions.total for row in traffic), "(direct) / (none)", key_events=100)
    pieces = {"registry": registry, "campaigns_with_spend": frozenset({"777", "launch"})}
    return judged(code, mix=mix_of(*traffic, rest, **more), **pieces)
