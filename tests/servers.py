"""Real servers on this machine's loopback, started by the tests that use them."""

import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace
from uuid import uuid4

import httpx
import psycopg
import pytest
import redis

from data.settings import Settings
from data.store.database import open_database

COMMAND = str(Path(sys.executable).with_name("copylift"))


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def until(condition, seconds=120):
    """The limit only stops a broken test from hanging."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(httpx.TransportError, redis.ConnectionError):
            if found := condition():
                return found
        time.sleep(0.1)
    raise AssertionError("it never happened")


@pytest.fixture(scope="session")
def postgres_url():
    """Makes a new, empty database."""
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    programs, port = Path(found).resolve().parent, free_port()
    user = "postgres" if os.geteuid() == 0 else None  # It refuses to run as root.
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            command = [programs / program, "-D", f"{folder}/data", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        def new_database():
            server, name = f"postgresql://test@127.0.0.1:{port}", f"d{uuid4().hex}"
            with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
                connection.execute(f"CREATE DATABASE {name}")
            return f"{server}/{name}"

        run("initdb", "-U", "test", "-A", "trust", "-E", "UTF8", "--no-sync")
        run("pg_ctl", "-o", f"-p {port} -k {folder} -h 127.0.0.1 -F", "-l", "log", "start")
        yield new_database
        run("pg_ctl", "-m", "immediate", "stop")


@pytest.fixture(params=["sqlite", "postgresql"])
def either_engine(request, settings):
    url = request.getfixturevalue("postgres_url")() if request.param == "postgresql" else None
    engine = open_database(Settings(home=settings.home, database_url=url))
    yield engine
    engine.dispose()


class Processes:
    """The installed command. Each process has a home of its own unless given one."""

    def __init__(self, folder):
        self.folder, self.started, self.settings = folder, [], {}

    def spawn(self, *command, **settings):
        name = self.folder / f"process{len(self.started)}"
        given = {"home": name, "threads": 1} | self.settings | settings
        environment = os.environ | {f"COPYLIFT_{k.upper()}": str(v) for k, v in given.items()}
        with name.with_suffix(".log").open("w") as log:
            process = subprocess.Popen(
                command, env=environment, cwd=self.folder, stdout=log, stderr=subprocess.STDOUT
            )
        process.log = name.with_suffix(".log").read_text
        self.started.append(process)
        return process

    def copylift(self, *arguments, **settings):
        return self.spawn(COMMAND, *arguments, **settings)

    def serve(self, port, **settings):
        server = self.copylift("serve", "--port", str(port), **settings)
        probe = f"http://127.0.0.1:{port}/healthz"
        until(lambda: server.poll() is not None or httpx.get(probe, trust_env=False))
        assert server.poll() is None, server.log()
        return server

    def redis(self, port):
        server = self.spawn(
            "redis-server", "--port", str(port), "--bind", "127.0.0.1", "--save", ""
        )
        until(redis.Redis("127.0.0.1", port).ping)
        return server


@pytest.fixture
def processes(tmp_path):
    group = Processes(tmp_path)
    yield group
    for process in group.started:
        process.kill()
        process.wait()
        print(process.args, process.log()[-3000:])


@pytest.fixture
def receiver():
    """Starts an HTTP server; `answer` gives (status, JSON) or (status, JSON, headers)."""
    servers = []

    def start(answer=lambda _: (200, {}), port=0):
        calls = []

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers.get("content-length", 0)))
                calls.append(
                    call := SimpleNamespace(path=self.path, headers=self.headers, body=body)
                )
                status, content, *headers = answer(call)
                with suppress(OSError):
                    self.send_response(status)
                    for name, value in (headers[0] if headers else {}).items():
                        self.send_header(name, value)
                    self.end_headers()
                    self.wfile.write(b"" if content is None else json.dumps(content).encode())

            do_GET = do_POST

            def log_message(self, *_):
                pass

        servers.append(server := ThreadingHTTPServer(("127.0.0.1", port), Handler))
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        return SimpleNamespace(url=f"http://127.0.0.1:{server.server_port}", calls=calls)

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()
