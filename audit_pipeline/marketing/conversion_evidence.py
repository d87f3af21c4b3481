"""The evidence about the ad platforms' conversions, against the user's models, GA4 and the books."""

import re
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import replace
from datetime import date
from functools import cached_property
from typing import Any

from audit_pipeline.events.evidence import ToolEvidence
from audit_pipeline.events.references import compared_tools, record_completeness, record_query
from audit_pipeline.findings.grouping import grouped
from audit_pipeline.findings.result import Chart
from audit_pipeline.marketing.ads.claims import Account, Claim, Ratio, against_model
from audit_pipeline.marketing.ads.comparison import Comparison
from audit_pipeline.marketing.ads.connectors import platform_id
from audit_pipeline.marketing.ads.conversions import conversions_query
from audit_pipeline.marketing.ads.model import ad_model_query, keys_reported, rows_of
from audit_pipeline.marketing.ads.spend import Spend, read_spend, spend_query
from audit_pipeline.marketing.ads.spend_gaps import PlatformDays, platform_days
from audit_pipeline.marketing.ads.spend_rows import CoveredDays, days_of, total, within
from audit_pipeline.marketing.channels.evidence import TrafficEvidence, all_traffic
from audit_pipeline.project.calendar import Period
from audit_pipeline.project.config.marketing import DateBasis
from audit_pipeline.project.config.root import Config
from audit_pipeline.project.project import Project
from audit_pipeline.runs.completeness import runs
from audit_pipeline.runs.evidence import Evidence, Missing, NotApplicable
from audit_pipeline.runs.query import Query
from audit_pipeline.wording import listed

_PURCHASE = re.compile(r"purchase|order.?(completed|placed)", re.IGNORECASE)


class ConversionEvidence(Evidence):
    name = "conversions"

    @classmethod
    def subjects(cls, config: Config) -> Sequence[str]:
        return [""] if config.ads and config.has_marketing_sources() else []

    @classmethod
    def tools_read(cls, config: Config, subject: str) -> Sequence[str]:
        return list(config.tools)

    @classmethod
    def queries(cls, project: Project, subject: str) -> Sequence[Query[Any]]:
        config = project.config
        return [
            *(
                query(key, ads)
                for key, ads in config.ads.items()
                for query in (conversions_query, spend_query)
            ),
            *(ad_model_query(key, model) for key, model in config.ad_models.items()),
            *(record_query(project, tool, key) for key, tool in _purchase_systems(project).items()),
        ]

    @cached_property
    def claims(self) -> list[tuple[str, Claim | Missing]]:
        accounts, unread = self._accounts()
        found: list[tuple[str, Claim | Missing]] = list(unread.items())
        for platform, own in grouped(accounts, lambda one: platform_id(one.key, one.ads.type)).items():
            name = listed(dict.fromkeys(account.key for account in own))
            if any(platform_id(key, self.config.ads[key].type) == platform for key in unread):
                found.append((name, Missing(f"{name} is left out with the other accounts of its platform.")))
            else:
                models = dict(self._models(name, platform, own, accounts, unread.keys()))
                found.append(
                    (name, Claim(name, own, models, self._key_events(platform, own), self._books(own)))
                )
        return found

    def charts(self) -> Sequence[Chart]:
        return [
            one.chart(f"Conversions, from {one.platform} to {model}")
            for _, claim in self.claims
            if isinstance(claim, Claim)
            for model, one in claim.models.items()
            if isinstance(one, Comparison) and one.differences
        ]

    def _accounts(self) -> tuple[list[Account], dict[str, Missing]]:
        """Those that could be read, and the other keys of `ads`."""
        accounts, unread = [], {}
        for key, ads in self.config.ads.items():
            if isinstance(read := conversions_query(key, ads).read(self.run, self.period), Missing):
                unread[key] = read
                continue
            for name in sorted({row.platform or key for row in read.rows(read.counts)}) or [key]:
                counts = {
                    count: [row for row in rows if row.platform == name]
                    for count, rows in read.counts.items()
                }
                accounts.append(Account(key, name, ads, replace(read, counts=counts)))
        return accounts, unread

    def _models(
        self, name: str, platform: str, own: list[Account], accounts: list[Account], unread: Set[str]
    ) -> Iterator[tuple[str, Comparison | Missing]]:
        for key, settings in self.config.ad_models.items():
            sources, basis = keys_reported(self.config, key), settings.date_basis
            covered = [one for one in accounts if one.source in sources]
            if not (mine := [one for one in own if one.source in sources]):
                continue
            if isinstance(model := ad_model_query(key, settings).read(self.run, self.period), Missing):
                yield key, model
            elif model.conversions is None:
                yield key, NotApplicable(f"{key} has no column of conversions.")
            elif model.has_platform:
                rows = rows_of(platform, [row for one in mine for row in one.loaded], model.conversions)
                yield key, against_model(name, mine, rows, basis, self.calendar)
            elif not unread.isdisjoint(sources):
                reason = f"{key} names no platforms, and the conversions of one of them are not known."
                yield key, Missing(reason)
            elif mine[0] is covered[0]:  # all platforms together, once
                names = listed(account.key for account in covered)
                yield key, against_model(names, covered, model.conversions, basis, self.calendar)

    def _key_events(self, platform: str, accounts: list[Account]) -> Ratio | Missing:
        if not (tools := TrafficEvidence.subjects(self.config)):
            return NotApplicable("No GA4 export gives key events to compare with.")
        events = self.config.channels.key_events
        is_on_one_basis = _is_on_one_basis(accounts)
        basis: DateBasis | None = "conversion" if is_on_one_basis else None
        names = [_like_key_events(account, events, basis) for account in accounts]
        # Sessions are not read for the days before the window.
        period = Period(self.period.start, min(one.closed(self.calendar, basis).end for one in accounts))
        loaded = days_of([row for account in accounts for row in within(account.loaded, period)])
        days = set(period.days)
        for tool in tools:
            if isinstance(export := ToolEvidence(self.run, tool, self.period).export, Missing):
                return export
            days = {day for day in days if day in export.rows_by_day and day not in export.partial_days}
        if days and not isinstance(traffic := self._traffic(platform, period, loaded), Missing):
            days = days.difference(*(one.completeness().missing_days for one in traffic))
        if not days & loaded:
            reason = f"No day that GA4 and {accounts[0].key} both have is past its conversion window."
            return Missing(reason, "Check `conversions.window_days`, or raise `window.days`.")
        # Key events are not stored by day, so the longest run of days that both sides have is compared.
        period = max(runs(days), key=lambda run: len(loaded.intersection(run.days)))
        if isinstance(traffic := self._traffic(platform, period, loaded), Missing):
            return traffic
        rows = [row for one, own in zip(accounts, names, strict=True) for row in one.rows(own, period)]
        held, against = sum(one.key_events for one in traffic), listed(events)
        return Ratio(total(rows), held, period.days, tuple(names[0]), against, is_on_one_basis)

    def _traffic(
        self, platform: str, period: Period, loaded: frozenset[date]
    ) -> list[PlatformDays] | Missing:
        """What GA4 gives to a platform's ads."""
        if isinstance(traffic := all_traffic(self.run, period), Missing):
            return traffic
        coverage, sources = CoveredDays(period, loaded), []
        for spend in read_spend(self.run, self.period)[0].values():
            own = {name: coverage for name in spend.coverage if platform_id(name, spend.type) == platform}
            sources.append(Spend(spend.type, spend.campaigns, {**spend.coverage, **own}))
        found = [one for one in platform_days(sources, traffic) if one.coverage is coverage]
        return found or Missing(
            "The platform's campaigns are not known, so GA4's sessions cannot be given to it."
        )

    def _books(self, accounts: list[Account]) -> Ratio | Missing:
        """On the audit's window. Open days only gain conversions, so a surplus there is already final."""
        if not (systems := _purchase_systems(self.project)):
            return NotApplicable("No system of record holds purchases.")
        counts, days = {}, set(self.period.days)
        for key, tool in systems.items():
            query = record_query(self.project, tool, key)
            if isinstance(recorded := query.read(self.run, self.period), Missing):
                return recorded
            counts[key] = recorded.count
            if not isinstance(loaded := record_completeness(self.run, tool, key, self.period), Missing):
                days -= loaded.missing_days
        rows = [
            row
            for one in accounts
            for row in one.conversions.rows(one.purchases()[0])
            if days.issuperset(row.days.days)
        ]
        if not any(days.intersection(row.days.days) for one in accounts for row in one.loaded):
            return Missing(f"The platform and {listed(systems)} share no day of the window.")
        names, are_purchases = accounts[0].purchases()
        is_on_one_basis = _is_on_one_basis(accounts)
        books = _without_copies(self.project, counts)
        held = sum(counts[key] for key in books)
        return Ratio(total(rows), held, days, tuple(names), listed(books), is_on_one_basis, are_purchases)


def _without_copies(project: Project, counts: Mapping[str, int]) -> list[str]:
    """Systems that are compared with one event of one tool hold the same orders, so the largest stands for them."""
    books: list[str] = []
    covered: set[tuple[str, str]] = set()
    for key in sorted(counts, key=lambda key: -counts[key]):
        own = {(tool, project.config.systems_of_record[key].event) for tool in compared_tools(project, key)}
        if not own & covered:
            books.append(key)
            covered |= own
    return books


def _is_on_one_basis(accounts: list[Account]) -> bool:
    """With GA4 and the books, which date a conversion by when it happened."""
    return all(account.on_basis("conversion") is not None for account in accounts)


def _like_key_events(account: Account, events: Sequence[str], basis: DateBasis | None) -> list[str]:
    """The account's counts that correspond to GA4's key events."""
    if (
        account.ads.type == "meta"
        and not account.ads.conversions.count
        and all(map(_PURCHASE.search, events))
    ):
        return account.purchases()[0]
    return account.on_basis(basis) or []


def _purchase_systems(project: Project) -> dict[str, str]:
    """For each system of record that holds purchases, a tool that it is compared with."""
    return {
        key: tool
        for key, system in project.config.systems_of_record.items()
        if system.object != "refund" and (system.type == "stripe" or _PURCHASE.search(system.event))
        for tool in compared_tools(project, key)
    }
