"""The evidence on one output's controls."""

from collections.abc import Callable, Sequence
from datetime import UTC, date, datetime, time, timedelta
from functools import cached_property, partial
from typing import Any, TypeVar

from audit_pipeline.errors import Problems
from audit_pipeline.outputs.controls import registers
from audit_pipeline.outputs.controls.categories import CategoryCounts, category_query, monitored_columns
from audit_pipeline.outputs.controls.dbt_tests import DbtTests, dbt_tests
from audit_pipeline.outputs.controls.failure_tables import FailureTests
from audit_pipeline.outputs.controls.model_tests import (
    CATEGORY_NAME,
    CriticalModels,
    ModelTests,
    coverage_of,
    critical_models,
)
from audit_pipeline.outputs.controls.owners import Owners, owners_of, sources_of
from audit_pipeline.outputs.controls.personal_data import Search, failure_queries, location_query, merged
from audit_pipeline.outputs.controls.route_tests import RouteTest, load_route_test
from audit_pipeline.outputs.controls.schedules import CheckSchedule
from audit_pipeline.outputs.dbt.artifacts import Artifacts, settings_for
from audit_pipeline.outputs.dbt.manifest import Manifest, Node
from audit_pipeline.outputs.dbt.readiness import FreshnessDoubt, freshness_doubts
from audit_pipeline.outputs.evidence import OutputEvidence
from audit_pipeline.project.config.controls import ControlSections, Dbt, Mart
from audit_pipeline.project.config.outputs import Read
from audit_pipeline.project.config.root import Config
from audit_pipeline.project.project import Project
from audit_pipeline.runs.evidence import Missing, NotApplicable, or_missing
from audit_pipeline.runs.query import Query

T = TypeVar("T")
_SET_AN_SLA = "Give a table under `reads` an `sla`."


class ControlEvidence(OutputEvidence):
    name = "controls"

    @classmethod
    def validate(cls, project: Project) -> None:
        config, problems = project.config, Problems()
        for key in ControlSections.model_fields:
            if getattr(config, key) and not config.outputs:
                problems.add(project.path, key, "is read only for `outputs`, and there is none. Add one.")
        problems.load(registers.read_owner_register, config.owner_register)
        if config.api_calendar != "none":
            problems.load(partial(registers.read_api_calendar, outputs=config.outputs), config.api_calendar)
        problems.load(registers.read_access_lists, config.access_lists)
        for output in config.outputs.values():
            if checks := output.external_checks:
                problems.load(partial(registers.read_run_log, timezone=checks.timezone), checks.run_log)
        problems.raise_any()

    @classmethod
    def queries(cls, project: Project, subject: str) -> Sequence[Query[Any]]:
        config = project.config
        categories = [category_query(config, subject, one) for one in config.outputs[subject].categories]
        return [*categories, *cls._searches(config, subject)]

    @classmethod
    def _searches(cls, config: Config, key: str) -> list[Query[Search]]:
        output = config.outputs[key]
        settings: dict[str, Sequence[Read | Mart]] = {"reads": output.reads, "marts": output.marts}
        located = [
            location_query(config, one, f"outputs.{key}.{setting}[{n}]")
            for setting, locations in settings.items()
            for n, one in enumerate(locations, 1)
        ]
        failures = failure_queries(config, key, lambda run, period: cls(run, key, period)._failure_tests)
        return located + failures

    @property
    def as_of(self) -> date:
        return self.calendar.as_of

    @property
    def now(self) -> datetime:
        """The end of a past day. An audit of a day to come cannot call a run late that is not yet due."""
        return min(self.run.now, datetime.combine(self.as_of, time.max, UTC))

    # ---- dbt

    @cached_property
    def critical(self) -> CriticalModels | Missing:
        if self.output.reads_raw_tables:
            return NotApplicable("This output reads raw tables, so there is no model to test.")
        if isinstance(self._manifest, Missing):
            return self._manifest
        found = critical_models(self._manifest, self.output)
        if found == CriticalModels(()):
            return Missing(
                "The dbt models that this output reads are not known.", "List them under `models`."
            )
        return found

    @cached_property
    def coverage(self) -> list[ModelTests] | Missing:
        return self._of_models(
            lambda dbt, models: coverage_of(dbt.manifest, models, self.output, dbt.settings)
        )

    @cached_property
    def results(self) -> DbtTests | Missing:
        return self._of_models(lambda dbt, models: dbt_tests(dbt, models, self.project.state))

    @cached_property
    def freshness(self) -> list[FreshnessDoubt] | Missing:
        return self._of_models(lambda dbt, _: freshness_doubts(dbt, self._lineage, self.now))

    @cached_property
    def staging(self) -> dict[str, bool] | Missing:
        """The models that read a source, and whether each selects every column."""
        if isinstance(self.critical, Missing):
            return self.critical
        if self.critical.absent:
            return Missing("The dbt manifest lacks a model of this output.", "See OPS-01.")
        staging = (node for node in self._lineage if any(key.startswith("source.") for key in node.parents))
        return {str(node): node.shape.passes_every_column for node in staging}

    @cached_property
    def _artifacts(self) -> Artifacts:
        settings = settings_for(self.config.dbt, self.output.build) or Dbt()
        return self.run.once(("dbt", settings.target), lambda: Artifacts(settings))

    @cached_property
    def _manifest(self) -> Manifest | Missing:
        if not settings_for(self.config.dbt, self.output.build):
            return Missing(
                "No dbt artifacts are configured, so the models behind this output cannot be seen.",
                "Set `dbt.target`, or `reads_raw_tables: true` if nothing transforms its data.",
            )
        return or_missing(lambda: self._artifacts.manifest)

    @cached_property
    def _lineage(self) -> list[Node]:
        if isinstance(self.critical, Missing):
            return []
        return self._artifacts.manifest.lineage((*self.critical.models, *self.critical.raw))

    def _of_models(self, gather: Callable[[Artifacts, Sequence[Node]], T]) -> T | Missing:
        if isinstance(critical := self.critical, Missing):
            return critical
        return or_missing(lambda: gather(self._artifacts, critical.models))

    # ---- Schedules

    @cached_property
    def sla(self) -> timedelta | Missing:
        return self.output.sla or Missing(
            "This output has no SLA to measure its checks against.", _SET_AN_SLA
        )

    @cached_property
    def schedule(self) -> CheckSchedule | Missing:
        if checks := self.output.external_checks:
            return CheckSchedule(checks.cron, checks.timezone)
        cron = self.output.check_cron
        return CheckSchedule(cron) if cron else Missing("This output's checks have no schedule.", _SET_AN_SLA)

    @cached_property
    def expected_interval(self) -> timedelta | Missing:
        """Between two runs of the dbt tests. The gate's own check runs none, so its schedule says nothing."""
        checks = self.output.external_checks
        cron = checks.cron if checks else self.output.publish_schedule
        remedy = "Set `external_checks.cron`, or give a table under `reads` an `sla`."
        interval = CheckSchedule(cron).longest_gap if cron else self.output.sla
        return interval or Missing("How often the dbt tests are due is not known.", remedy)

    @cached_property
    def check_runs(self) -> list[datetime] | Missing:
        checks = self.output.external_checks
        if checks and checks.run_log:
            return registers.read_run_log(checks.run_log, checks.timezone)
        if checks and not checks.dagster_schedule:
            remedy = "Give `external_checks` a `run_log` or a `dagster_schedule`."
            return Missing("Another scheduler runs the checks, and its missed runs cannot be seen.", remedy)
        name = checks.dagster_schedule if checks else f"{self.subject}_gate_check"
        if (runs := self.run.scheduled_runs(name)) is None:
            remedy = "Run the Dagster daemon, and the audit with the same DAGSTER_HOME."
            return Missing(f"Dagster has no history of {name}, so missed checks cannot be counted.", remedy)
        return sorted(runs)

    # ---- Categories and schema changes

    @cached_property
    def categories(self) -> list[tuple[str, CategoryCounts | Missing]]:
        """Each with the name of its column."""
        categories = self.output.categories
        return [
            (one.column, category_query(self.config, self.subject, one).read(self.run)) for one in categories
        ]

    @cached_property
    def unmonitored(self) -> list[str]:
        """Columns named like a mapped category, which neither the audit nor a dbt test watches."""
        models = () if isinstance(self.critical, Missing) else self.critical.models
        watched = {category.column.lower() for category in self.output.categories}
        if models:
            watched |= monitored_columns(self._artifacts.manifest, self._lineage, self._artifacts.settings)
        names = {name for model in models for name in model.columns or () if CATEGORY_NAME.fullmatch(name)}
        read = merged(location_query(self.config, one).read(self.run) for one in self.output.reads)
        return sorted(names.union(*(table.categories for table in read.tables)) - watched)

    @cached_property
    def policies(self) -> dict[str, str | None]:
        """Each source's schema-change policy. The whole record stands in where its sources are not known."""
        recorded = {source.lower(): policy for source, policy in self.config.schema_changes.items()}
        return {source: recorded.get(source) for source in self._sources or recorded}

    @cached_property
    def _sources(self) -> dict[str, str]:
        return sources_of(self.config, self.output, self._lineage)

    # ---- People and calendars

    @cached_property
    def owners(self) -> Owners:
        path = self.config.owner_register
        register = self.run.once(
            "owner register", lambda: registers.read_owner_register(path) if path else {}
        )
        return owners_of(self.config, self.subject, self._sources, register)

    @cached_property
    def route_tests(self) -> dict[str, RouteTest | None] | Missing:
        state, routes = self.project.state, self.config.alerts.routes
        return or_missing(lambda: {name: load_route_test(state, routes[name]) for name in self.owners.routes})

    @cached_property
    def api_jobs(self) -> list[registers.ApiJob] | Missing:
        if (path := self.config.api_calendar) == "none":
            return NotApplicable("audit.yaml says that there are no custom API jobs (`api_calendar: none`).")
        remedy = "List each custom job in a table named by `api_calendar`, or set it to `none`."
        if path is None:
            return Missing("There is no calendar of the API versions that custom jobs use.", remedy)
        jobs = self.run.once("api calendar", lambda: registers.read_api_calendar(path, self.config.outputs))
        if not jobs:
            return Missing("The API calendar lists no job.", remedy)
        return [job for job in jobs if not job.outputs or self.subject in job.outputs]

    # ---- Restricted data

    @cached_property
    def personal_data(self) -> Search:
        self.piece("_manifest")  # it names the failure tables, so an unreadable one is a fault
        searches = self._searches(self.config, self.subject)
        found = merged(query.read(self.run) for query in searches)
        if self._failure_tests.are_stored and not any(query.location.warehouse for query in searches):
            reason = "dbt stores failing rows in a warehouse, and this output names none to search."
            found.unread.append(Missing(reason, "Add a dataset of that warehouse under `marts`."))
        return found

    @cached_property
    def _failure_tests(self) -> FailureTests:
        if isinstance(self._manifest, Missing):
            return FailureTests()
        others = (ControlEvidence(self.run, key, self.period) for key in self.config.outputs)
        return FailureTests.of(
            self._manifest, self._lineage, [node for one in others for node in one._lineage]
        )

    @cached_property
    def grants(self) -> list[registers.Grant]:
        path = self.config.access_lists
        return self.run.once("access lists", lambda: registers.read_access_lists(path) if path else [])
