"""A user's own Dagster assets, as the build and as the sync."""

import json
import shutil

import dagster as dg
import pytest
from dagster.components.testing import create_defs_folder_sandbox

from audit_pipeline import build_definitions, gated, send_through_gate
from audit_pipeline.orchestration.instance import QUIET


class Graph:
    def __init__(self, upload, instance):
        self.upload, self.instance = upload.configure(build={"asset": "marts/orders"}, sync=None), instance
        self.fault, self.uploads = "", 0

        @dg.asset(key=["marts", "orders"], output_required=False)
        def orders():
            if self.fault == "raises":
                raise ValueError
            if self.fault != "skips":
                yield dg.MaterializeResult()

        @dg.asset_check(asset=orders, blocking=True)
        def unique():
            if self.fault == "check crashes":
                raise ValueError
            severity = dg.AssetCheckSeverity("WARN" if self.fault == "check warns" else "ERROR")
            return dg.AssetCheckResult(passed=not self.fault, severity=severity)

        @dg.asset(deps=[orders], retry_policy=dg.RetryPolicy(max_retries=1))
        @gated("upload", upload.path)
        def crm(context: dg.AssetExecutionContext):
            self.uploads += 1
            return dg.MaterializeResult(metadata={"run": context.run.run_id})

        self.build, self.crm = (orders, unique), crm

    def run(self, *assets):
        return dg.materialize(assets, QUIET, self.instance, raise_on_error=False)


@pytest.fixture
def graph(upload):
    with dg.DagsterInstance.ephemeral() as instance:
        yield Graph(upload, instance)


def test_the_decorated_asset_runs_once_for_each_build(graph):
    assert not graph.run(graph.crm).success
    assert graph.run(*graph.build, graph.crm).success
    assert graph.run(graph.crm).success
    assert graph.uploads == 1
    graph.fault = "check warns"
    graph.upload.load()
    graph.run(*graph.build)
    graph.run(graph.crm)
    assert graph.uploads == 2


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("raises", "failed, skipped it"),
        ("skips", "failed, skipped it"),
        ("check fails", "unique on marts/orders failed"),
        ("check crashes", "has not run to its end"),
    ],
)
def test_a_bad_build_after_a_good_one_is_refused_without_retries(graph, fault, words):
    graph.run(*graph.build)
    graph.fault = fault
    graph.run(*graph.build)
    assert not graph.run(graph.crm).success
    [verdict] = graph.upload.records.verdicts()
    assert words in verdict.reasons[0].message
    assert graph.uploads == 0


def test_a_check_that_runs_in_a_job_of_its_own_counts(graph):
    orders, unique = graph.build
    graph.run(orders)
    for graph.fault, uploads in (("check fails", 0), ("", 1)):
        selection = dg.AssetSelection.checks(unique)
        dg.materialize(graph.build, QUIET, graph.instance, selection=selection, raise_on_error=False)
        graph.run(graph.crm)
        assert graph.uploads == uploads


def test_each_asset_and_partition_behind_one_gate_sends_a_build_once(graph):
    sent = []

    @dg.asset(partitions_def=dg.StaticPartitionsDefinition(["eu", "us"]))
    @gated("upload", graph.upload.path)
    def ads(context: dg.AssetExecutionContext) -> dg.MaterializeResult:
        sent.append(context.partition_key)
        return dg.MaterializeResult()

    graph.run(*graph.build)
    for region in ("eu", "us", "eu"):
        assert dg.materialize([ads, graph.crm], QUIET, graph.instance, partition_key=region).success
    assert (sent, graph.uploads) == (["eu", "us"], 1)


def test_a_backfill_of_an_older_day_does_not_stand_for_the_newest(graph):
    @dg.asset(key=["marts", "orders"], partitions_def=dg.DailyPartitionsDefinition("2025-01-01"))
    def orders():
        assert not graph.fault

    for day, graph.fault, uploads in (("02", "raises", 0), ("01", "", 0), ("02", "", 1)):
        dg.materialize([orders], QUIET, graph.instance, partition_key=f"2025-01-{day}", raise_on_error=False)
        graph.run(graph.crm)
        assert graph.uploads == uploads


def test_a_gated_generator_that_raises_can_be_retried(graph):
    tries = []

    @dg.multi_asset(specs=[dg.AssetSpec("ads", skippable=True)], retry_policy=dg.RetryPolicy(max_retries=1))
    @gated("upload", graph.upload.path)
    def ads():
        tries.append("tried")
        if len(tries) == 1:
            raise ConnectionError
        yield dg.MaterializeResult()

    graph.run(*graph.build)
    assert [len(graph.run(ads).get_asset_materialization_events()) for _ in range(2)] == [1, 0]
    assert len(tries) == 2


def test_the_call_says_whether_it_sent(graph):
    answers = []

    @dg.asset
    def audiences():
        answers.append(send_through_gate("upload", graph.upload.path, lambda: answers.append("sending")))

    graph.run(*graph.build)
    graph.run(audiences)
    graph.run(audiences)
    assert answers == ["sending", True, False]


def test_the_decorator_refuses_what_it_could_not_guard(upload):
    async def later(): ...

    for function in (later, dg.asset(name="done")(lambda: None)):
        with pytest.raises(TypeError):
            gated("upload", upload.path)(function)


def test_the_whole_pipeline_merges_with_the_users_graph(graph):
    own = dg.Definitions(assets=[*graph.build, graph.crm])
    merged = dg.Definitions.merge(build_definitions(graph.upload.path), own)
    dg.Definitions.validate_loadable(merged)
    build = merged.resolve_asset_graph().get(dg.AssetKey(["outputs", "upload", "build"]))
    assert build.parent_keys == {dg.AssetKey(["marts", "orders"])}


def test_the_component_loads_the_project_beside_it(upload):
    with create_defs_folder_sandbox() as sandbox:
        component = {"type": "audit_pipeline.AuditPipelineComponent", "attributes": {"config": "audit.yaml"}}
        folder = sandbox.defs_folder_path / "audit"
        folder.mkdir()
        (folder / "defs.yaml").write_text(json.dumps(component))
        shutil.copy(upload.path, folder)
        with sandbox.build_all_defs() as definitions:
            assert {"audit", "upload_publish", "gate_drill"} <= {job.name for job in definitions.jobs}
