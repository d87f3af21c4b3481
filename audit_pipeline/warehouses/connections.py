"""The warehouses of one run, each connected when first used."""

from collections.abc import Mapping
from pkgutil import resolve_name

from audit_pipeline.findings.result import WarehouseUse
from audit_pipeline.project.config.base import Location
from audit_pipeline.project.config.warehouses import WarehouseConfig
from audit_pipeline.storage.state.store import State
from audit_pipeline.warehouses.base import Warehouse
from audit_pipeline.warehouses.dataset import Dataset
from audit_pipeline.warehouses.duckdb import DuckDB
from audit_pipeline.warehouses.engines import ENGINES


class Connections:
    def __init__(self, configs: Mapping[str, WarehouseConfig], state: State) -> None:
        self._configs, self._state = configs, state
        self._open: dict[str, Warehouse] = {}

    def warehouse(self, name: str) -> Warehouse:
        if name not in self._open:
            config = self._configs[name]
            self._open[name] = resolve_name(ENGINES[config.type].client)(name, config, self._state)
        return self._open[name]

    def dataset(self, location: Location) -> Dataset:
        return Dataset(self.warehouse(location.warehouse) if location.warehouse else DuckDB(), location)

    def use(self) -> list[WarehouseUse]:
        return [warehouse.use() for warehouse in self._open.values()]

    def close(self) -> None:
        for warehouse in self._open.values():
            warehouse.close()
