"""Each way in which Dagster starts a sync behind a failed blocking check, on a real instance."""

from pathlib import Path

import dagster as dg
import pytest

from audit_pipeline.orchestration.definitions import publication_definitions
from audit_pipeline.orchestration.instance import QUIET
from audit_pipeline.project.project import load_project

BUILD, SYNC = (dg.AssetKey(["outputs", "upload", step]) for step in ("build", "sync"))
SYNC_STEP = "outputs__upload__sync"


def publish_job(path):
    return publication_definitions(load_project(Path(path))).resolve_job_def("upload_publish")


class Deployment:
    def __init__(self, upload, instance):
        self.upload, self.instance = upload, instance
        definitions = publication_definitions(upload.project)
        self.build, self.sync = map(definitions.resolve_assets_def, (BUILD, SYNC))
        [self.check] = definitions.asset_checks
        self.job = definitions.resolve_job_def("upload_publish")

    def publish(self):
        return self.job.execute_in_process(QUIET, instance=self.instance, raise_on_error=False)

    def materialize(self, *assets, selection=None):
        return dg.materialize(assets, QUIET, self.instance, raise_on_error=False, selection=selection)

    def reexecute(self, options):
        job = dg.build_reconstructable_job(__name__, "publish_job", (str(self.upload.path),))
        return dg.execute_job(job, self.instance, run_config=QUIET, reexecution_options=options)

    def publish_stale(self):
        self.upload.load(hours_ago=30)
        result = self.publish()
        assert [check.passed for check in result.get_asset_check_evaluations()] == [False]
        assert SYNC_STEP not in {event.step_key for event in result.all_events if event.is_step_start}
        return result


def alone(deployment):
    deployment.publish_stale()
    return deployment.materialize(deployment.sync)


def checks_deselected(deployment):
    deployment.upload.load(hours_ago=30)
    selection = dg.AssetSelection.assets(BUILD, SYNC).without_checks()
    return deployment.materialize(deployment.build, deployment.check, deployment.sync, selection=selection)


def asset_between_deselected(deployment):
    deployment.publish_stale()
    return deployment.job.execute_in_process(
        QUIET, instance=deployment.instance, raise_on_error=False, asset_selection=[SYNC]
    )


def check_only_warns(deployment):
    @dg.asset_check(asset=BUILD, blocking=True)
    def warns():
        return dg.AssetCheckResult(passed=False, severity=dg.AssetCheckSeverity.WARN)

    deployment.upload.load(hours_ago=30)
    return deployment.materialize(deployment.build, warns, deployment.sync)


def step_reexecuted(deployment):
    return deployment.reexecute(dg.ReexecutionOptions(deployment.publish_stale().run_id, [SYNC_STEP]))


def older_run_reexecuted(deployment):
    deployment.upload.break_("sync")
    older = deployment.publish()
    deployment.upload.mend("sync")
    deployment.publish_stale()
    return deployment.reexecute(dg.ReexecutionOptions.from_failure(older.run_id, deployment.instance))


def check_on_external_asset(deployment):
    deployment.publish_stale()
    selection = dg.AssetSelection.assets(SYNC).upstream().materializable()
    return deployment.materialize(dg.AssetSpec(BUILD), deployment.check, deployment.sync, selection=selection)


def automation_after_a_failed_build(deployment):
    condition = dg.AutomationCondition.eager() & dg.AutomationCondition.all_deps_blocking_checks_passed()
    eager = deployment.sync.map_asset_specs(
        lambda spec: spec.replace_attributes(automation_condition=condition)
    )
    graph = [deployment.build, deployment.check, eager]
    before = dg.evaluate_automation_conditions(graph, deployment.instance)
    assert deployment.materialize(deployment.build, deployment.check).success
    deployment.upload.break_("build")
    deployment.materialize(deployment.build, selection=dg.AssetSelection.assets(BUILD))
    after = dg.evaluate_automation_conditions(graph, deployment.instance, cursor=before.cursor)
    assert after.get_num_requested(SYNC) == 1
    return deployment.materialize(eager)


@pytest.mark.filterwarnings("ignore:.*is currently in beta")
@pytest.mark.parametrize(
    "bypass",
    [
        alone,
        checks_deselected,
        asset_between_deselected,
        check_only_warns,
        step_reexecuted,
        older_run_reexecuted,
        check_on_external_asset,
        automation_after_a_failed_build,
    ],
)
def test_the_sync_starts_and_refuses(upload, instance, bypass):
    run_id = bypass(Deployment(upload, instance)).run_id
    [failed] = instance.all_logs(run_id, of_type=dg.DagsterEventType.STEP_FAILURE)
    assert failed.step_key == SYNC_STEP
    assert "the gate is closed" in failed.dagster_event.step_failure_data.user_failure_data.description
    assert upload.sends == 0


def test_a_failed_sync_goes_through_when_its_step_is_run_again_and_only_once(upload, instance):
    deployment = Deployment(upload, instance)
    upload.break_("sync")
    options = dg.ReexecutionOptions.from_failure(deployment.publish().run_id, instance)
    upload.mend("sync")
    first, second = deployment.reexecute(options), deployment.reexecute(options)
    assert (first.success, second.success, upload.builds, upload.sends) == (True, True, 1, 1)
    assert instance.get_latest_materialization_event(SYNC).run_id == first.run_id
