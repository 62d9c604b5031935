"""What the server tells Prometheus."""

from __future__ import annotations

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector, generate_latest

_COMPILE_BUCKETS = (0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 60)


class Metrics:
    def __init__(self) -> None:
        self._registry = CollectorRegistry()
        ProcessCollector(registry=self._registry)
        self.requests = self._counter("requests", "Requests answered", "route", "status")
        self.catalogs = self._counter("catalogs", "Catalogs: cached, compiled or failed", "outcome")
        self.reports = self._counter("reports", "Reports stored, by how the run went", "status")
        self.deliveries = self._counter("report_deliveries", "Reports for handlers: sent or lost", "outcome")
        self.compile_seconds = Histogram(
            "trueup_compile_seconds", "Time in a worker", registry=self._registry, buckets=_COMPILE_BUCKETS
        )
        self.compiles_waiting = self._gauge("compiles_waiting", "Compiles that wait for a worker")
        self.cache_bytes = self._gauge("catalog_cache_bytes", "Size of the catalog cache")
        self.ca_expiry = self._gauge("ca_expiry_timestamp_seconds", "When the CA expires")

    def render(self) -> bytes:
        return generate_latest(self._registry)

    def _counter(self, name: str, description: str, *labels: str) -> Counter:
        return Counter(f"trueup_{name}", description, labels, registry=self._registry)

    def _gauge(self, name: str, description: str) -> Gauge:
        return Gauge(f"trueup_{name}", description, registry=self._registry)
