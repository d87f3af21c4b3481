"""D14's checks of one event's user, device and group IDs."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from audit_pipeline.events.inventory.model import EventStats, PropertyKey
from audit_pipeline.events.inventory.wanted import is_entity_id
from audit_pipeline.events.tool_plan import ToolEvent
from audit_pipeline.findings.finding import FAIL, WARN, Finding, Severity
from audit_pipeline.findings.tally import Tally, add_up, less
from audit_pipeline.project.config.base import Percent
from audit_pipeline.project.plan.spelling import normalized
from audit_pipeline.project.vendors.vendor import Vendor
from audit_pipeline.rules.grading import by_sample, share
from audit_pipeline.rules.rule import Thresholds
from audit_pipeline.wording import counted, percent

_USER = ("identity", "user_id")
_FAULTS = {
    "missing": "is null or a placeholder",
    "placeholder": "is a placeholder",
    "above 2^53": "is a number above 2^53",
    "short": "is shorter than five characters",
}


class Limits(Thresholds):
    placeholder_pct: Percent = 1
    """FAIL when an ID is a placeholder on this share of an event's rows, or more."""
    missing_pct: Percent = 1
    """FAIL when a planned identifier is missing on this share of a tier 1 event's rows, or more."""


def required_ids(event: ToolEvent | None) -> list[str]:
    """The identifiers that the plan wants on each of the event's rows in this tool."""
    if not event:
        return []
    names = (one.name for one in event.planned.identifiers if not one.nullable and is_entity_id(one.name))
    return [name for name in names if name in event.keys and event.keys[name] not in event.withheld]


@dataclass(frozen=True)
class Identifiers:
    stats: EventStats
    planned: ToolEvent | None
    vendor: Vendor
    feeds_amplitude: bool
    minimum_sample: int
    limits: Limits

    def judge(self) -> Iterator[Finding]:
        absences = dict(self._absences())
        yield from absences.values()
        for slot, classes in self.stats.identifiers.items():
            scope, key = slot
            is_entity = scope in ("identity", "group") or is_entity_id(key) or slot in absences
            if is_entity and (placeholders := classes.get("placeholder")):
                severity, remark = self._by_share(placeholders, "placeholder")
                if scope == "identity" and self.feeds_amplitude:
                    remark += " Amplitude refuses an event with most such IDs."
                if key == "device_id":
                    remark += " A tool that keeps one merges those devices into one profile."
                # The finding on a missing identifier counts these rows already.
                if slot not in absences or absences[slot].severity.rank > severity.rank:
                    yield self._finding(severity, slot, "placeholder", placeholders, remark)
            if key != "device_id" and (large := classes.get("above_2_53")):
                remark = " JavaScript and JSON readers round such numbers: give it a prefix."
                yield self._finding(FAIL, slot, "above 2^53", large, remark)
            if scope == "identity" and (short := classes.get("short")):
                severity, remark = WARN, " Some tools drop such IDs."
                if self.feeds_amplitude:
                    severity, remark = FAIL, " Amplitude removes such IDs."
                yield self._finding(severity, slot, "short", short, remark)

    def _absences(self) -> Iterator[tuple[PropertyKey, Finding]]:
        if not (event := self.planned):
            return
        for name in required_ids(event):
            slot, missing = self._missing(name, event.keys[name])
            if not missing or (self.stats.unread and slot != _USER):
                continue
            severity, remark = self._by_share(missing, "missing")
            if event.is_tier_1 and any(event.is_from_server(source) for source in missing.sources):
                severity, remark = FAIL, ""
            step = f"Send it, or give it a null rule in the plan: `{name} (null when ...)`."
            finding = self._finding(severity, slot, "missing", missing, remark, name)
            yield slot, replace(finding, disposition=step)

    def _missing(self, name: str, key: str) -> tuple[PropertyKey, Tally]:
        """A group's ID may travel as an event property, a user property or a group."""
        found = self.stats.identifiers
        if normalized(name) in ("user_id", "userid"):
            classes = found.get(_USER, {})
            return _USER, add_up(classes[label] for label in ("null", "placeholder") if label in classes)
        group_names = {normalized(key), normalized(key).removesuffix("_id"), "group_id"}
        present = {
            slot: add_up(rows for label, rows in classes.items() if label not in ("null", "placeholder"))
            for slot, classes in found.items()
            if slot[1] == key or (slot[0] == "group" and normalized(slot[1]) in group_names)
        }
        slot = max(present, key=lambda slot: present[slot].total, default=("event", key))
        return slot, less(self.stats.rows, present.get(slot, Tally()))

    def _by_share(self, rows: Tally, aspect: str) -> tuple[Severity, str]:
        if (limit := self._limit(aspect)) is None or share(rows.total, self.stats.rows.total) < limit:
            return WARN, ""
        return by_sample(self.stats.rows.total, self.minimum_sample)

    def _limit(self, aspect: str) -> float | None:
        if aspect == "missing" and self.planned and self.planned.is_tier_1 and not self.planned.is_companion:
            return self.limits.missing_pct
        return self.limits.placeholder_pct if aspect == "placeholder" else None

    def _finding(
        self, severity: Severity, slot: PropertyKey, aspect: str, rows: Tally, remark: str, name: str = ""
    ) -> Finding:
        total, (scope, key) = self.stats.rows.total, slot
        properties = self.planned.properties if self.planned else ()
        name = name or next((found.name for found in properties if found.slot == slot), key)
        if scope == "identity" and (key == "device_id" or aspect == "missing"):
            remark += self.vendor.identity_note
        return Finding(
            severity,
            f"{name} {_FAULTS[aspect]} on {rows.total:,} of {counted(total, 'row')} of {self.stats.name} "
            f"({percent(rows.total, total)}).{remark}",
            event=self.planned.planned.name if self.planned else self.stats.name,
            property=name,
            aspect=aspect if scope == "identity" or aspect == "missing" else f"{aspect} {scope}",
            limit_pct=self._limit(aspect),
        ).counting(rows, self.stats.rows)
