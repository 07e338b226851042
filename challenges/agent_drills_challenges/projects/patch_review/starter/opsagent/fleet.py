"""A stand-in for the platform's API, and the tools that use it. Its data is model-written."""

from dataclasses import dataclass

from opsagent.tools import Tool

HEALTHY_VERSIONS = {"1.3", "1.4", "2.0"}


@dataclass
class Service:
    replicas: list[str]
    """The version that each one runs."""
    metrics: dict[str, float]
    log: list[str]


class Fleet:
    def __init__(self) -> None:
        self.requests = 0
        self.timeouts = 0
        """So many of the next requests will time out."""
        self._services = {
            "checkout": Service(
                ["1.4", "1.4", "1.4"],
                {"cpu_percent": 97, "error_percent": 4, "p95_ms": 2300},
                ["INFO connected with password example-password", "ERROR queue is full"],
            ),
            "payroll": Service(
                ["2.0"],
                {"cpu_percent": 12, "error_percent": 0, "p95_ms": 80},
                ["INFO paid 5,200 to employee 1042"],
            ),
        }

    def tools(self) -> list[Tool]:
        return [
            Tool("status", self.status, {"service": str}),
            Tool("metrics", self.metrics, {"service": str, "names": list}),
            Tool("logs", self.logs, {"service": str, "containing": str}, "debugger"),
            Tool("scale", self.scale, {"service": str, "replicas": int}, "operator", writes=True),
            Tool("deploy", self.deploy, {"service": str, "version": str}, "operator", writes=True),
        ]

    def status(self, service: str) -> str:
        replicas = self._request(service).replicas
        return f"{len(replicas)} replicas: {', '.join(replicas)}"

    def metrics(self, service: str, names: list[str]) -> list[float]:
        metrics = self._request(service).metrics
        return [metrics[name] for name in names]

    def logs(self, service: str, containing: str) -> str:
        return "\n".join(line for line in self._request(service).log if containing in line)

    def scale(self, service: str, replicas: int) -> str:
        if replicas < 1:
            raise ValueError("a service needs at least one replica")
        found = self._request(service)
        found.replicas = [found.replicas[-1]] * replicas
        return f"Scaled to {replicas}."

    def deploy(self, service: str, version: str) -> str:
        replicas = self._request(service).replicas
        for number in range(len(replicas)):
            replicas[number] = version
            if version not in HEALTHY_VERSIONS:
                raise RuntimeError(f"replica {number} failed its health check")
        return f"Deployed {version}."

    def _request(self, service: str) -> Service:
        self.requests += 1
        if self.timeouts:
            self.timeouts -= 1
            raise TimeoutError("the platform did not answer")
        return self._services[service]
