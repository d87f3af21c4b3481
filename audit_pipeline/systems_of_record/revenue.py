"""An event's amounts in one tool, against a system of record."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

from audit_pipeline.findings.result import Bar, Chart
from audit_pipeline.project.calendar import Period
from audit_pipeline.runs.completeness import runs
from audit_pipeline.systems_of_record.bridge import Bridge, Cause
from audit_pipeline.wording import counted, listed, sentences


@dataclass(frozen=True, kw_only=True)
class Revenue:
    system: str
    tool: str
    event: str
    amount_property: str
    amount_column: str
    period: Period
    bridges: tuple[Bridge, ...] = ()
    left_out: tuple[date, ...] = ()
    """Days on which one side is not complete."""
    is_provisional: bool = False
    """Orders may yet arrive on either side."""
    is_server: bool = True
    band_low: float | None = None

    def basis(self, bridge: Bridge) -> str:
        """What was compared, and what was not."""
        how = "order by order" if bridge.is_by_order else "as totals, because the two share no order IDs"
        refunds = f"Refunds, on {counted(bridge.refunded, 'order')}, are not subtracted on either side."
        return sentences(
            f"Compared {self.amount_property} with {self.amount_column} in {self.system}, {how}.",
            f"Left out as incomplete: {listed(runs(self.left_out), 4)}." if self.left_out else "",
            refunds if bridge.refunded else "",
        )

    def charts(self) -> Iterator[Chart]:
        for bridge in self.bridges:
            if bridge.books is None or not (bridge.books or bridge.tool):
                continue
            steps = (
                Bar(
                    step.cause.value,
                    step.amount,
                    False,
                    counted(step.orders.total, "order"),
                    step.is_estimate,
                )
                for step in bridge.steps
                if step.cause is not Cause.ROUNDING or abs(step.amount) >= 0.5
            )
            bars = (
                Bar(f"In {self.system}", bridge.books, detail=counted(bridge.orders.total, "order")),
                *steps,
                Bar(f"In {self.tool}", round(bridge.tool, 3), is_estimate=bridge.is_estimate),
            )
            estimates = "“About” marks an estimate: no single order's amount is shown." * bridge.is_estimate
            note = sentences(bridge.pattern, self.basis(bridge), estimates)
            title = f"Revenue of {self.event}, from {self.system} to {self.tool}"
            yield Chart(title, bridge.currency, bars, note, is_waterfall=True)
