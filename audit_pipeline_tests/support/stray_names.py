"""Events that the plan does not list."""

from audit_pipeline_tests.support.cases import Case


def stray(event, rows, expected="", says=""):
    return Case(event, rows, expected, plan=None, says=says)
