"""Daily series over given results of the queries in sql/series/."""

from types import SimpleNamespace

from audit_pipeline.events.inventory.merge import Merge
from audit_pipeline.events.series import DailySeries
from audit_pipeline.events.tool_plan import Focus
from audit_pipeline.runs.run import Run


def daily_series(calendar, period, export, plan, **results):
    config = SimpleNamespace(tools={"tool": SimpleNamespace(vendor=None)})
    run = Run(SimpleNamespace(config=config), calendar, "test")
    run.once(("plan", "tool"), lambda: plan)
    series = DailySeries(run, "tool", Merge(SimpleNamespace(export=export), calendar, period), plan, Focus())
    for name, table in results.items():
        run.once(("series query", *series.scope, name), table.copy)
    return series
