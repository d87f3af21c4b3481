"""A case with one planned property."""

from audit_pipeline_tests.support.cases import Case, sent


def case(event, count, bad, good, expected="", plan=None, says="", source="web", **cells):
    """The first rows hold the values in `bad` as the property `p`, and the rest hold `good`."""
    rows = sent(count, source=source, p=lambda n: bad[n] if n < len(bad) else good)
    return Case(event, rows, expected, plan or {}, {"p": cells}, says)
