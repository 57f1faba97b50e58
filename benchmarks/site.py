"""The installed command, running for a benchmark with its own home and no answer cache."""

import json
import os
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import httpx
import psutil

COMMAND = str(Path(sys.executable).with_name("copylift"))


def timed(work: Callable, *arguments, **options) -> float:
    started = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - started


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Site:
    def __init__(self, home: Path) -> None:
        self.environment = os.environ | {"COPYLIFT_HOME": str(home), "COPYLIFT_CACHED_ANSWERS": "0"}
        self.key = json.loads(self.run("keys", "create", "--role", "admin", "--json"))["key"]
        self.processes: list[psutil.Popen] = []

    def run(self, *arguments: str) -> bytes:
        command = [COMMAND, *arguments]
        return subprocess.run(command, env=self.environment, check=True, capture_output=True).stdout

    @contextmanager
    def serving(self, *, celery: bool = False) -> Iterator[httpx.Client]:
        """`processes[-1]` is then the one that holds the models."""
        port, environment = free_port(), dict(self.environment)
        commands = [[COMMAND, "serve", "--port", str(port)]]
        if celery:
            redis = str(free_port())
            environment["COPYLIFT_REDIS_URL"] = f"redis://127.0.0.1:{redis}"
            commands.insert(
                0, ["redis-server", "--bind", "127.0.0.1", "--port", redis, "--save", ""]
            )
            commands.append([COMMAND, "worker"])
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        with ExitStack() as stack:
            self.processes = [psutil.Popen(each, env=environment, **quiet) for each in commands]
            for process in self.processes:
                stack.callback(process.wait)
                stack.callback(process.terminate)
            client = httpx.Client(
                base_url=f"http://127.0.0.1:{port}",
                headers={"Authorization": f"Bearer {self.key}"},
                timeout=120,
                trust_env=False,
                limits=httpx.Limits(max_connections=None),
            )
            while all(process.poll() is None for process in self.processes):
                with suppress(httpx.TransportError):
                    if client.get("/readyz").is_success:
                        break
                time.sleep(0.2)
            stack.callback(client.close)
            yield client

    def megabytes(self) -> list[int]:
        return [process.memory_info().rss >> 20 for process in self.processes]
