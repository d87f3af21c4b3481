"""BigQuery's REST API on loopback, with Google's own evaluator running the SQL."""

import json
import re
import time
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import UTC, date, datetime

import pyarrow as pa
from zetasql.core.exceptions import ServerError

from audit_pipeline_tests.support import zetasql_engine
from audit_pipeline_tests.support.rig_server import RigServer

PROJECT = "acme-data"
LEAST_BILLED = 10 * 2**20
MOST_TABLES, MOST_CHARACTERS = 1000, 1024 * 1024
MOST_REQUEST_BYTES = MOST_PAGE_BYTES = 10 * 2**20
TOO_COMPLEX = (
    "resourcesExceeded",
    "Resources exceeded during query execution: Not enough resources for query planning - "
    "too many subqueries or query is too complex.",
)
OUT_OF_MEMORY = (
    "resourcesExceeded",
    "Resources exceeded during query execution: The query could not be executed in the allotted memory.",
)
RESPONSE_TOO_LARGE = (
    "responseTooLarge",
    "Response too large to return. Consider specifying a destination table.",
)
INGESTION_TIME = "_PARTITIONTIME"
STATUSES = {"notFound": 404, "accessDenied": 403, "rateLimitExceeded": 403, "backendError": 503}
PARAMETER_TYPES = {
    "STRING": ("STRING", str),
    "INT64": ("INTEGER", int),
    "FLOAT64": ("FLOAT", float),
    "BOOL": ("BOOLEAN", lambda text: text == "true"),
    "DATE": ("DATE", date.fromisoformat),
    "TIMESTAMP": ("TIMESTAMP", datetime.fromisoformat),
}


class Refusal(Exception):
    def __init__(self, reason, message):
        super().__init__(message)
        self.error = {"reason": reason, "message": message}

    @property
    def response(self):
        status = STATUSES.get(self.error["reason"], 400)
        return status, {"error": {"code": status, "message": str(self), "errors": [self.error]}}


@dataclass
class Stored:
    fields: list
    rows: list
    size: int
    modified: int
    """In milliseconds."""
    partition_by: str | None = None
    partitions: dict = field(default_factory=dict)
    """By partition ID: its rows, and when they last changed."""
    is_view: bool = False
    streaming: bool = False
    created: int = 0
    has_own_key: bool = False
    tags: tuple = ()
    clustering: tuple = ()
    has_row_policy: bool = False


def schema_fields(schema, json_columns=()):
    return [
        {"name": column.name, "type": "JSON"}
        if column.name in json_columns
        else _field(column.name, column.type)
        for column in schema
    ]


def _field(name, kind):
    if pa.types.is_list(kind) or pa.types.is_large_list(kind):
        return _field(name, kind.value_type) | {"mode": "REPEATED"}
    if pa.types.is_struct(kind):
        return {"name": name, "type": "RECORD", "fields": schema_fields(kind)}
    if pa.types.is_timestamp(kind):
        return {"name": name, "type": "TIMESTAMP" if kind.tz else "DATETIME"}
    tests = {
        "INTEGER": pa.types.is_integer,
        "FLOAT": pa.types.is_floating,
        "BOOLEAN": pa.types.is_boolean,
        "DATE": pa.types.is_date,
        "NUMERIC": pa.types.is_decimal,
        "BYTES": pa.types.is_binary,
    }
    return {"name": name, "type": next((type_ for type_, test in tests.items() if test(kind)), "STRING")}


class BigQueryRig(RigServer):
    def __init__(self):
        super().__init__()
        self.config = {"type": "bigquery", "project": PROJECT, "location": "US", "endpoint": self.url}
        self.datasets = {}
        """By `project.dataset`, then by name: a Stored."""
        self.jobs = {}
        self.refuse = lambda sql, is_dry: None
        """May give a reason and a message, such as TOO_COMPLEX."""
        self.prepared = lambda sql: None
        """May give a pyarrow table of text, numbers, booleans and dates, to answer with in place of running it."""
        self.prunes = False
        """Whether to bill only the columns that a statement names, in the partitions and suffixes that it asks for."""
        self.reads = lambda sql: None
        """May give the bytes that a statement reads, whatever its tables hold."""
        self._results = {}
        self._clock = 0

    def create(self, dataset):
        self.datasets.setdefault(_qualified(dataset), {})

    def drop(self, dataset, name):
        del self.datasets[_qualified(dataset)][name]

    def load(self, dataset, name, table, json_columns, partition_by, keep_case, view):
        tables = self.datasets[_qualified(dataset)]
        self._clock = max(self._clock + 1, time.time_ns() // 10**6)
        fields = schema_fields(table.schema, json_columns)
        fields = [
            f | {"type": "TIMESTAMP", "pseudo": True} if f["name"] == INGESTION_TIME else f for f in fields
        ]
        stored = Stored(fields, table.to_pylist(), table.nbytes, self._clock, is_view=view)
        stored.created = tables[name].created if name in tables else self._clock
        if partition_by and not view:
            stored.partition_by, days = partition_by, defaultdict(list)
            unplaced = "__UNPARTITIONED__" if partition_by == INGESTION_TIME else "__NULL__"
            for row in stored.rows:
                at = row[partition_by]
                day = at and (f"{at:%Y%m%d}" if 1960 <= at.year < 2160 else "__UNPARTITIONED__")
                days[day or unplaced].append(row)
            before = tables[name].partitions if name in tables else {}
            for day, rows in days.items():
                unchanged = day in before and before[day][0] == rows
                stored.partitions[day] = before[day] if unchanged else (rows, self._clock)
        tables[name] = stored

    def answer(self, request):
        try:
            match request.path.split("/")[4:]:
                case [project, "datasets"]:
                    names = [name.split(".")[1] for name in self.datasets if name.startswith(f"{project}.")]
                    found = [
                        {"datasetReference": {"projectId": project, "datasetId": name}} for name in names
                    ]
                    return 200, {"datasets": found}
                case [project, "datasets", dataset, "tables"]:
                    names = self._dataset(project, dataset)
                    return 200, {"tables": [self._describe(project, dataset, name) for name in names]}
                case [_, "datasets", "_results", "tables", job, "data"]:
                    return 200, self._page(job, request.query)
                case [project, "datasets", dataset, "tables", name]:
                    return 200, self._describe(project, dataset, name)
                case [_, "jobs"]:
                    return 200, self._insert(request.body)
                case [_, "jobs", job]:
                    return 200, self.jobs[job]
                case [_, "jobs", job, "cancel"]:
                    return 200, {"job": self.jobs[job]}
                case [_, "queries", job]:
                    return 200, self._page(job, request.query)
        except Refusal as refusal:
            self.tell(refusal)
            return refusal.response
        raise NotImplementedError(request.path)

    def _describe(self, project, dataset, name):
        stored = self._table(f"{project}.{dataset}.{name}")
        resource = {
            "type": "VIEW" if stored.is_view else "TABLE",
            "creationTime": str(stored.created),
            "lastModifiedTime": str(stored.modified),
            "numRows": str(len(stored.rows)),
            "numBytes": str(stored.size),
            "tableReference": {"projectId": project, "datasetId": dataset, "tableId": name},
            "schema": {"fields": [field for field in stored.fields if "pseudo" not in field]},
        }
        if stored.partition_by:
            column = {} if stored.partition_by == INGESTION_TIME else {"field": stored.partition_by}
            resource["timePartitioning"] = {"type": "DAY", **column}
        if stored.streaming:
            resource["streamingBuffer"] = {"estimatedRows": "1", "estimatedBytes": "1"}
        return resource

    def _insert(self, job):
        if len(json.dumps(job)) > MOST_REQUEST_BYTES:
            raise Refusal(
                "badRequest", f"Request payload size exceeds the limit: {MOST_REQUEST_BYTES} bytes."
            )
        reference, query = job["jobReference"], job["configuration"]["query"]
        job |= {"status": {"state": "DONE"}, "statistics": {"query": {}}}
        query["destinationTable"] = _reference(f"{reference['projectId']}._results.{reference['jobId']}")
        is_dry = job["configuration"].get("dryRun")
        try:
            self._results[reference["jobId"]] = self._execute(query, is_dry, job["statistics"])
        except Refusal as refusal:
            if is_dry:
                raise
            self.tell(refusal)
            job["status"] |= {"errorResult": refusal.error, "errors": [refusal.error]}
        self.jobs[reference["jobId"]] = job
        return job

    def _execute(self, query, is_dry, statistics):
        sql, parameters = query["query"], [_parameter(given) for given in query.get("queryParameters", [])]
        if error := self.refuse(sql, is_dry):
            raise Refusal(*error)
        read = {name: self._table(name) for name in sql.split("`")[1::2] if name.count(".") >= 2}
        if len(sql) > MOST_CHARACTERS or len(read) > MOST_TABLES:
            raise Refusal("invalid", "The query is too large, or refers to too many tables.")
        size = sum(scanned(table, sql) if self.prunes else table.size for table in read.values())
        size = self.reads(sql) or size
        billed = size and max(size, LEAST_BILLED)
        if billed > int(query.get("maximumBytesBilled", billed)):
            raise Refusal("bytesBilledLimitExceeded", "Query exceeded limit for bytes billed.")
        if not is_dry and not re.search(r"\.(__TABLES__|INFORMATION_SCHEMA\.\w+)`", sql):
            self.statements.append(sql)
        tables = {name: (stored.fields, stored.rows) for name, stored in read.items()}
        try:
            if (prepared := self.prepared(sql)) is not None:
                result = schema_fields(prepared.schema), prepared
            else:
                result = (zetasql_engine.analyze if is_dry else zetasql_engine.evaluate)(
                    sql, tables, parameters
                )
        except ServerError as error:
            raise Refusal("invalidQuery", str(error)) from None
        statistics["query"] = {"referencedTables": [_reference(name) for name in read]}
        if is_dry and (whole := re.search(r"^SELECT \* FROM `([^`]+)`\Z", sql, re.MULTILINE)):
            fields = [field for field in read[whole[1]].fields if "pseudo" not in field]
            statistics["query"]["schema"] = {"fields": fields}
        if not any(table.has_row_policy for table in read.values()):
            statistics["query"] |= {"totalBytesProcessed": str(size), "totalBytesBilled": str(billed)}
        elif is_dry:
            statistics["query"]["totalBytesProcessed"] = "0"
        if any(table.has_row_policy for table in read.values()):
            statistics["rowLevelSecurityStatistics"] = {"rowLevelSecurityApplied": True}
        return result

    def _page(self, job, query):
        fields, rows = self._results[job]
        start = int(query.get("pageToken", query.get("startIndex", 0)))
        last = min(start + min(int(query.get("maxResults", self.page_size)), self.page_size), len(rows))
        sent, room = [], MOST_PAGE_BYTES
        for row in _records(rows, start, last):
            if sent and (room := room - sum(9 + len(str(cell["v"])) for cell in row["f"])) < 0:
                break
            sent.append(row)
        page = {"jobReference": self.jobs[job]["jobReference"], "jobComplete": True}
        page |= {"schema": {"fields": fields}, "totalRows": str(len(rows))}
        if sent:
            end = start + len(sent)
            page |= {"rows": sent} | ({"pageToken": str(end)} if end < len(rows) else {})
        return page

    def _dataset(self, project, dataset):
        if (tables := self.datasets.get(f"{project}.{dataset}")) is None:
            raise Refusal("notFound", f"Not found: Dataset {project}:{dataset} was not found in location US")
        return tables

    def _table(self, path):
        project, dataset, name = path.split(".", 2)
        tables = self._dataset(project, dataset)
        if name == "__TABLES__":
            return _tables_view(tables)
        if name == "INFORMATION_SCHEMA.PARTITIONS":
            return _partitions_view(tables)
        if name.endswith("*"):
            return _wildcard(tables, name[:-1])
        if name not in tables:
            raise Refusal(
                "notFound", f"Not found: Table {project}:{dataset}.{name} was not found in location US"
            )
        return tables[name]


def _qualified(dataset):
    return dataset if "." in dataset else f"{PROJECT}.{dataset}"


def _reference(path):
    return dict(zip(("projectId", "datasetId", "tableId"), path.split(".", 2), strict=True))


def _records(rows, start, end):
    if isinstance(rows, list):
        yield from rows[start:end]
        return
    for batch in rows[start:end].to_batches(100):
        for row in (
            pa.table(batch).cast(pa.schema((name, pa.string()) for name in rows.column_names)).to_pylist()
        ):
            yield {"f": [{"v": value} for value in row.values()]}


def scanned(table, sql):
    """Reads the product's own forms of filter, wherever in the statement they are. A byte for each character."""
    if not (table.modified and table.rows):
        return table.size
    rows, column = table.rows, f"`{table.partition_by}`"
    if suffixes := re.findall(r"_TABLE_SUFFIX IN \((.*?)\)", sql):
        rows = [row for row in rows if "_TABLE_SUFFIX" not in row or row["_TABLE_SUFFIX"] in str(suffixes)]
    ranges = re.findall(rf"{column} >= '([\d-]+)[^']*'(?: AND {column} < '([\d-]+))?", sql)
    between = re.findall(rf"{column} BETWEEN DATE '([\d-]+)' AND DATE '([\d-]+)'", sql)
    ranges += [(first, last + "z") for first, last in between]
    listed = " ".join(re.findall(rf"{column} IN \((DATE .*?)\)", sql))
    if ranges := ranges + [(day, day + "z") for day in re.findall(r"'(.*?)'", listed)]:
        days = ((row, str(row[table.partition_by])[:10]) for row in rows)
        rows = [row for row, day in days if day == "None" or any(a <= day < (b or "z") for a, b in ranges)]
    named = [field["name"] for field in table.fields if f"`{field['name']}`" in sql]
    return sum(len(str(row.get(name) or "")) for row in rows for name in named)


def _wildcard(tables, prefix):
    """Has the schema of the table that was created last. Only the first two messages are known to be Google's."""
    matching = {name.removeprefix(prefix): table for name, table in tables.items() if name.startswith(prefix)}
    if not matching:
        raise Refusal("invalid", f"{prefix}* does not match any table.")
    if any(table.is_view for table in matching.values()):
        raise Refusal("invalid", "Views cannot be queried through prefix.")
    if any(table.has_own_key or table.has_row_policy for table in matching.values()):
        raise Refusal("invalid", "Wildcard queries are not supported for these tables.")
    if len({(table.tags, table.partition_by, table.clustering) for table in matching.values()}) > 1:
        raise Refusal("invalid", "The tables differ in their tags, partitioning or clustering.")
    newest = max(matching.values(), key=lambda table: table.created)
    return Stored(
        [*newest.fields, {"name": "_TABLE_SUFFIX", "type": "STRING", "pseudo": True}],
        [row | {"_TABLE_SUFFIX": suffix} for suffix, table in matching.items() for row in table.rows],
        sum(table.size for table in matching.values()),
        newest.modified,
    )


def _tables_view(tables):
    types = dict.fromkeys(["type", "last_modified_time", "row_count", "size_bytes"], "INTEGER")
    rows = [(name, 1 + t.is_view, t.modified, len(t.rows), t.size) for name, t in tables.items()]
    return _metadata({"table_id": "STRING", **types}, rows, size=0)


def _partitions_view(tables):
    types = {"table_name": "STRING", "partition_id": "STRING", "total_rows": "INTEGER"}
    types["total_logical_bytes"] = "INTEGER"
    rows = [
        (
            name,
            partition,
            len(held),
            table.size * len(held) // max(1, len(table.rows)),
            datetime.fromtimestamp(modified / 1000, UTC),
        )
        for name, table in tables.items()
        for partition, (held, modified) in (table.partitions or {None: (table.rows, table.modified)}).items()
    ]
    return _metadata({**types, "last_modified_time": "TIMESTAMP"}, rows, size=LEAST_BILLED)


def _metadata(types, rows, size):
    fields = [{"name": name, "type": kind} for name, kind in types.items()]
    return Stored(fields, [dict(zip(types, row, strict=True)) for row in rows], size, 0)


def _parameter(given):
    declared, value = given["parameterType"], given["parameterValue"]
    kind, parse = PARAMETER_TYPES[declared.get("arrayType", declared)["type"]]
    described = {"name": given["name"], "type": kind}
    if "arrayType" in declared:
        return described | {"mode": "REPEATED"}, [parse(item["value"]) for item in value["arrayValues"]]
    return described, None if value["value"] is None else parse(value["value"])
