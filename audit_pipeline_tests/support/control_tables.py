"""Tables and files for the controls that query a warehouse."""

import pyarrow as pa


def table(columns, *rows):
    return pa.table(dict(zip(columns.split(), zip(*rows, strict=True), strict=True)))


def reading(loader, name, **settings):
    return {"reads": {"warehouse": "prod", "table": f"{loader.dataset}.{name}"} | settings}


def write_csv(folder, header, counts):
    lines = [line for line, times in counts.items() for _ in range(times)]
    (folder / "conversions.csv").write_text("\n".join([header, *lines]))
