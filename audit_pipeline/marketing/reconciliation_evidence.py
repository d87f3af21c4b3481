"""The evidence about the ad platforms' spend and conversions, against the user's models, GA4 and the books."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from functools import cached_property
from typing import Any

from audit_pipeline.errors import Problems
from audit_pipeline.events.evidence import ToolEvidence
from audit_pipeline.events.references import record_completeness, record_queries
from audit_pipeline.findings.grouping import grouped
from audit_pipeline.findings.result import Chart
from audit_pipeline.marketing.ads.claims import Account, Claim, Ratio, against_model
from audit_pipeline.marketing.ads.comparison import Comparison, days_of, total, within
from audit_pipeline.marketing.ads.connectors import platform_named
from audit_pipeline.marketing.ads.conversions import conversions_query
from audit_pipeline.marketing.ads.coverage import CoveredDays
from audit_pipeline.marketing.ads.model import ad_model_query
from audit_pipeline.marketing.ads.spend import Spend, spend_query
from audit_pipeline.marketing.ads.spend_comparison import compare_spend
from audit_pipeline.marketing.ads.spend_gaps import PlatformDays, platform_days
from audit_pipeline.marketing.ads.spend_rows import SpendRow
from audit_pipeline.marketing.channels.evidence import TrafficEvidence, all_traffic
from audit_pipeline.project.calendar import Period
from audit_pipeline.project.config.root import Config
from audit_pipeline.project.project import Project
from audit_pipeline.runs.completeness import LOAD_DELAY, runs
from audit_pipeline.runs.evidence import Evidence, Missing, NotApplicable
from audit_pipeline.runs.query import Query
from audit_pipeline.wording import did_you_mean, listed

_PURCHASE = re.compile(r"purchase|order.?(completed|placed)", re.IGNORECASE)


def _platform(name: str | None, platform_type: str = "") -> str:
    """The same text for every name of one platform, such as meta and facebook_ads."""
    return platform_named(name or "unknown", platform_type).sources


def _keys_reported(config: Config, model: str) -> Sequence[str]:
    return config.ad_models[model].ads or list(config.ads)


class SpendModelEvidence(Evidence):
    name = "ad_model"

    @classmethod
    def subjects(cls, config: Config) -> Sequence[str]:
        return list(config.ad_models)

    @classmethod
    def queries(cls, project: Project, subject: str) -> Sequence[Query[Any]]:
        config = project.config
        spend = [spend_query(key, config.ads[key]) for key in _keys_reported(config, subject)]
        return [*spend, ad_model_query(subject, config.ad_models[subject])]

    @classmethod
    def validate(cls, project: Project) -> None:
        config, problems = project.config, Problems()
        for key, model in config.ad_models.items():
            if not config.ads:
                problems.add(project.path, f"ad_models.{key}", "there are no `ads` to compare it with")
            for name in sorted(set(model.ads) - config.ads.keys()):
                cause = f'`ads` has no "{name}".{did_you_mean(name, config.ads)}'
                problems.add(project.path, f"ad_models.{key}.ads", cause)
        problems.raise_any()

    @cached_property
    def spend_comparisons(self) -> list[tuple[str, Comparison | Missing]] | Missing:
        """For each platform, one in each currency."""
        model = ad_model_query(self.subject, self.config.ad_models[self.subject]).read(self.run, self.period)
        if isinstance(model, Missing):
            return model
        if model.spend is None:
            return NotApplicable("The model has no column of spend.", "If it has, set `columns.spend`.")
        period = replace(self.period, end=min(self.period.end, self.calendar.as_of - LOAD_DELAY))
        names: dict[str, list[str]] = {}
        reported: dict[str, list[SpendRow]] = {}
        unread: dict[str, Missing] = {}
        for key in _keys_reported(self.config, self.subject):
            ads = self.config.ads[key]
            spend = spend_query(key, ads).read(self.run, self.period)
            for name in [key] if isinstance(spend, Missing) else spend.coverage:
                platform = _platform(name, ads.type) if model.has_platform else ""
                names.setdefault(platform, []).append(name)
                if isinstance(spend, Missing):
                    unread[platform] = spend
                else:
                    reported.setdefault(platform, []).extend(
                        row for row in spend.rows if row.platform == name
                    )
        modelled = grouped(
            within(model.spend, period), lambda row: _platform(row.platform) if model.has_platform else ""
        )
        found: list[tuple[str, Comparison | Missing]] = []
        for platform, accounts in names.items():
            name, rows = listed(accounts), within(reported.get(platform, []), period)
            if platform in unread:
                found.append((name, unread[platform]))
            elif not rows:
                kind = Missing if total(modelled.get(platform, [])) else NotApplicable
                found.append((name, kind(f"{name} has no rows on these days to compare the model with.")))
            else:
                found += (
                    (name, one)
                    for one in compare_spend(name, rows, modelled.get(platform, []), self.config.channels)
                )
        for platform in sorted(modelled.keys() - names.keys()):
            name = modelled[platform][0].platform or "no platform"
            found.append(
                (name, NotApplicable(f"The model has rows of {name}, which is not among its `ads`."))
            )
        return found

    def charts(self) -> Sequence[Chart]:
        found = () if isinstance(self.spend_comparisons, Missing) else self.spend_comparisons
        return [
            one.chart(f"Spend in {one.unit}, from {name} to {self.subject}")
            for name, one in found
            if isinstance(one, Comparison) and one.differences
        ]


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
            *(query for _, query in _purchase_queries(project).values()),
        ]

    @cached_property
    def claims(self) -> list[tuple[str, Claim | Missing]]:
        unread = {key: one for key, one in self._accounts if isinstance(one, Missing)}
        found: list[tuple[str, Claim | Missing]] = list(unread.items())
        accounts = [one for _, one in self._accounts if isinstance(one, Account)]
        for platform, own in grouped(accounts, lambda one: _platform(one.key, one.ads.type)).items():
            name = listed(dict.fromkeys(account.key for account in own))
            if any(_platform(key, self.config.ads[key].type) == platform for key in unread):
                found.append((name, Missing(f"{name} is left out with the other accounts of its platform.")))
            else:
                models = dict(self._models(name, platform, own, accounts))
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

    @cached_property
    def _accounts(self) -> list[tuple[str, Account | Missing]]:
        """Each under its key in `ads`. A table of several platforms gives one for each."""
        found: list[tuple[str, Account | Missing]] = []
        for key, ads in self.config.ads.items():
            if isinstance(read := conversions_query(key, ads).read(self.run, self.period), Missing):
                found.append((key, read))
                continue
            for name in sorted({row.platform or key for row in read.rows(read.counts)}) or [key]:
                counts = {
                    count: [row for row in rows if row.platform == name]
                    for count, rows in read.counts.items()
                }
                found.append((key, Account(name, ads, replace(read, counts=counts))))
        return found

    def _models(
        self, name: str, platform: str, own: list[Account], accounts: list[Account]
    ) -> Iterator[tuple[str, Comparison | Missing]]:
        for key, settings in self.config.ad_models.items():
            sources = [one for source, one in self._accounts if source in _keys_reported(self.config, key)]
            covered = [one for one in accounts if any(one is source for source in sources)]
            if not (mine := [one for one in covered if any(one is account for account in own)]):
                continue
            if isinstance(model := ad_model_query(key, settings).read(self.run, self.period), Missing):
                yield key, model
            elif model.conversions is None:
                yield key, NotApplicable(f"{key} has no column of conversions.")
            elif model.has_platform:
                rows = [row for row in model.conversions if _platform(row.platform) == platform]
                yield key, against_model(name, mine, rows, settings.date_basis, self.calendar)
            elif len(covered) < len(sources):
                yield (
                    key,
                    Missing(f"{key} names no platforms, and the conversions of one of them are not known."),
                )
            elif mine[0] is covered[0]:  # all platforms together, once
                names = listed(account.key for account in covered)
                yield (
                    key,
                    against_model(names, covered, model.conversions, settings.date_basis, self.calendar),
                )

    def _key_events(self, platform: str, accounts: list[Account]) -> Ratio | Missing:
        if not (tools := TrafficEvidence.subjects(self.config)):
            return NotApplicable("No GA4 export gives key events to compare with.")
        events, names = self.config.channels.key_events, []
        is_on_one_basis = all(account.on_basis("conversion") is not None for account in accounts)
        for account in accounts:
            if (
                account.ads.type == "meta"
                and not account.ads.conversions.count
                and all(map(_PURCHASE.search, events))
            ):
                names.append(account.purchases()[0])
            else:
                names.append(account.on_basis("conversion" if is_on_one_basis else None) or [])
        closed = [
            account.closed(self.calendar, "conversion" if is_on_one_basis else None) for account in accounts
        ]
        period = min(closed, key=lambda days: days.end)
        loaded = days_of([row for account in accounts for row in within(account.loaded, period)])
        days = set(period.days) & set(self.period.days)  # sessions are not read for earlier days
        for tool in tools:
            if isinstance(export := ToolEvidence(self.run, tool, self.period).export, Missing):
                return export
            days = {day for day in days if day in export.rows_by_day and day not in export.partial_days}
        # Key events are not stored by day, so the longest run of days that both sides have is compared.
        for _ in range(2):
            if not (days & loaded):
                reason = f"No day that GA4 and {accounts[0].key} both have is past its conversion window."
                return Missing(reason, "Check `conversions.window_days`, or raise `window.days`.")
            period = max(runs(days), key=lambda run: len(loaded.intersection(run.days)))
            if isinstance(traffic := self._traffic(platform, period, loaded), Missing):
                return traffic
            days = set(period.days).difference(*(one.completeness().missing_days for one in traffic))
        rows = [
            row
            for one, own in zip(accounts, names, strict=True)
            for row in within(one.conversions.rows(own), period)
        ]
        held, against = sum(one.key_events for one in traffic), listed(events)
        return Ratio(total(rows), held, period.days, tuple(names[0]), against, is_on_one_basis)

    def _traffic(
        self, platform: str, period: Period, loaded: frozenset[date]
    ) -> list[PlatformDays] | Missing:
        """What GA4 gives to a platform's ads."""
        if isinstance(traffic := all_traffic(self.run, period), Missing):
            return traffic
        coverage, sources = CoveredDays(period, loaded), []
        for key, ads in self.config.ads.items():
            if not isinstance(spend := spend_query(key, ads).read(self.run, self.period), Missing):
                own = {name: coverage for name in spend.coverage if _platform(name, ads.type) == platform}
                sources.append(Spend(ads.type, spend.campaigns, {**spend.coverage, **own}))
        found = [one for one in platform_days(sources, traffic) if one.coverage is coverage]
        return found or Missing(
            "The platform's campaigns are not known, so GA4's sessions cannot be given to it."
        )

    def _books(self, accounts: list[Account]) -> Ratio | Missing:
        """On the audit's window. Open days only gain conversions, so a surplus there is already final."""
        if not (queries := _purchase_queries(self.project)):
            return NotApplicable("No system of record holds purchases.")
        held, days = 0, set(self.period.days)
        for key, (tool, query) in queries.items():
            if isinstance(recorded := query.read(self.run, self.period), Missing):
                return recorded
            held += recorded.count
            if not isinstance(loaded := record_completeness(self.run, tool, key, self.period), Missing):
                days -= loaded.missing_days
        rows = [
            row
            for one in accounts
            for row in one.conversions.rows(one.purchases()[0])
            if days.issuperset(row.days.days)
        ]
        if not any(days.intersection(row.days.days) for one in accounts for row in one.loaded):
            return Missing(f"The platform and {listed(queries)} share no day of the window.")
        names, are_purchases = accounts[0].purchases()
        is_on_one_basis = all(account.on_basis("conversion") is not None for account in accounts)
        return Ratio(total(rows), held, days, tuple(names), listed(queries), is_on_one_basis, are_purchases)


def _purchase_queries(project: Project) -> dict[str, tuple[str, Query[Any]]]:
    """For each system of record that holds purchases, a tool that it is compared with, and its query."""
    systems = project.config.systems_of_record
    return {
        query.key[0]: (tool, query)
        for tool in project.config.tools
        for query in record_queries(project, tool)
        if (system := systems[query.key[0]]).object != "refund"
        and (system.type == "stripe" or _PURCHASE.search(system.event))
    }
