"""SRC-05: meta's removed attribution windows."""

from types import SimpleNamespace

import pytest

from audit_pipeline.marketing.ads.meta_windows import MetaReports, RemovedWindow
from audit_pipeline.rules.loads import src05_meta_windows
from audit_pipeline.rules.runner import run_rule


@pytest.mark.parametrize(
    ("tables", "counts", "severity"),
    [
        (2, [], "PASS"),
        (0, [], "NOT CHECKED"),
        (2, [(9, 0)], "WARN"),
        (2, [(9, 1)], "INFO"),
        (2, [(0, 0)], "NOT CHECKED"),
    ],
)
def test_src05(tables, counts, severity):
    reports = MetaReports(
        ("actions",) * tables, tuple(RemovedWindow("actions", "_7_d_view", *count) for count in counts)
    )
    [finding] = run_rule(
        src05_meta_windows.RULE, SimpleNamespace(subject="meta", piece={"reports": reports}.get)
    )
    assert finding.severity == severity
