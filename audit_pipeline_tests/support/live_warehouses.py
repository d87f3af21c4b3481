"""Loads fixtures into real accounts. Each test makes datasets of its own, and drops them."""

import json

from google.cloud import bigquery
from pydantic import TypeAdapter

from audit_pipeline.project.config.warehouses import WarehouseConfig
from audit_pipeline.storage.state.store import State
from audit_pipeline.warehouses.bigquery import BigQuery
from audit_pipeline.warehouses.snowflake import Snowflake
from audit_pipeline_tests.support.bigquery_rig import INGESTION_TIME, schema_fields
from audit_pipeline_tests.support.snowflake_rig import as_variants


def live_rig(entry, folder):
    config = TypeAdapter(WarehouseConfig).validate_json(entry)
    if config.type == "bigquery":
        return LiveBigQuery(json.loads(entry), BigQuery("loader", config, State(str(folder)))._client)
    return LiveSnowflake(json.loads(entry), Snowflake("loader", config, State(str(folder)))._session())


class LiveBigQuery:
    def __init__(self, config, client):
        self.config, self.statements = config, []
        self._client, self._datasets = client, set()

    def create(self, dataset):
        self._client.create_dataset(self._path(dataset), exists_ok=True)
        self._datasets.add(dataset)

    def drop(self, dataset, name):
        self._client.delete_table(self._path(dataset, name), not_found_ok=True)

    def load(self, dataset, name, table, json_columns, partition_by, keep_case, view):
        self.drop(dataset, name)
        if view:
            self.create(f"{dataset}_held")
            self.load(f"{dataset}_held", name, table, json_columns, None, keep_case, view=False)
            made = bigquery.Table(self._path(dataset, name))
            made.view_query = f"SELECT * FROM `{self._path(f'{dataset}_held', name)}`"
            self._client.create_table(made)
            return
        fields = [f for f in schema_fields(table.schema, json_columns) if f["name"] != INGESTION_TIME]
        made = bigquery.Table(self._path(dataset, name), fields)
        if partition_by:
            column = None if partition_by == INGESTION_TIME else partition_by
            made.time_partitioning = bigquery.TimePartitioning(field=column)
        self._client.create_table(made)
        batches = {}
        for row in table.to_pylist():
            row |= {column: json.loads(row[column]) for column in json_columns if row[column] is not None}
            loaded = row.pop(INGESTION_TIME, None)
            decorator = f"${loaded:%Y%m%d}" if loaded else ""
            batches.setdefault(decorator, []).append(json.loads(json.dumps(row, default=str)))
        for decorator, rows in batches.items():
            job_config = bigquery.LoadJobConfig(schema=made.schema)
            destination = self._path(dataset, name) + decorator
            self._client.load_table_from_json(rows, destination, job_config=job_config).result()

    def close(self):
        for dataset in self._datasets:
            self._client.delete_dataset(self._path(dataset), delete_contents=True)
        self._client.close()

    def _path(self, *names):
        return ".".join([self.config["project"], *names])


class LiveSnowflake:
    def __init__(self, config, connection):
        self.config, self.statements = config, []
        self._connection, self._schemas, self._made = connection, set(), {}

    def create(self, dataset):
        self._run(f"CREATE SCHEMA IF NOT EXISTS {dataset}")
        self._schemas.add(dataset)

    def drop(self, dataset, name):
        if made := self._made.pop((dataset, name.lower()), None):
            self._run(f"DROP {made}")

    def load(self, dataset, name, table, json_columns, partition_by, keep_case, view):
        self.drop(dataset, name)
        table, variants = as_variants(table, json_columns, keep_case)
        types = {
            "INTEGER": "BIGINT",
            "NUMERIC": "NUMBER(38, 9)",
            "TIMESTAMP": "TIMESTAMP_TZ",
            "BYTES": "BINARY",
        }
        columns = []
        for field in schema_fields(table.schema):
            text = f"""value['{field["name"]}']::VARCHAR"""
            kind = types.get(field["type"], field["type"])
            typed = f"PARSE_JSON({text})" if field["name"] in variants else f"{text}::{kind}"
            columns.append(f'{typed} AS "{field["name"]}"')
        select = f"SELECT {', '.join(columns)} FROM TABLE(FLATTEN(INPUT => PARSE_JSON(?)))"
        rows = json.dumps(table.to_pylist(), default=str)
        target = f'{dataset}."{name if keep_case else name.upper()}"'
        if view:
            self.create(f"{dataset}_held")
            self._run(f'CREATE OR REPLACE TABLE {dataset}_held."{name}" AS {select}', rows)
            self._run(f'CREATE VIEW {target} AS SELECT * FROM {dataset}_held."{name}"')
        else:
            self._run(f"CREATE TABLE {target} AS {select}", rows)
        self._made[dataset, name.lower()] = f"{'VIEW' if view else 'TABLE'} {target}"

    def close(self):
        for schema in self._schemas:
            self._run(f"DROP SCHEMA {schema} CASCADE")
        self._connection.close()

    def _run(self, sql, *values):
        self._connection.cursor().execute(sql, values)
