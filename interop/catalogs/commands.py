"""Runs flightd's commands and servers."""

import json
import os
import subprocess
import time
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from interop.stores.servers import CLOUD_VARIABLES, HOST, free_ports, listening, running

AWS = {"AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "test", "AWS_EC2_METADATA_DISABLED": "true",
       "AWS_CONFIG_FILE": os.devnull, "AWS_SHARED_CREDENTIALS_FILE": os.devnull}


@dataclass
class Server:
    address: str
    console: str
    log: Path

    def metrics(self) -> str:
        with urllib.request.urlopen(f"{self.console}/metrics") as response:
            return str(response.read().decode())


@dataclass
class Flightd:
    binary: str
    scratch: Path

    def run(self, *arguments: object) -> subprocess.CompletedProcess[str]:
        variables = {name: value for name, value in os.environ.items() if not name.startswith(CLOUD_VARIABLES)} | AWS
        return subprocess.run([self.binary, *map(str, arguments)], capture_output=True, text=True, env=variables, timeout=120)

    def rows(self, where: str, sql: str, *flags: object) -> list[dict[str, Any]]:
        done = self.run("sql", where, sql, "--format", "json", *flags)
        assert done.returncode == 0, done.stderr
        return [json.loads(line) for line in done.stdout.splitlines()]

    def failure(self, *arguments: object) -> str:
        done = self.run(*arguments)
        assert done.returncode != 0, done.stdout
        return done.stderr

    @contextmanager
    def serve(self, *arguments: str) -> Iterator[Server]:
        port, console = free_ports(2)
        server = Server(f"grpc://{HOST}:{port}", f"http://{HOST}:{console}", self.scratch / f"{port}.log")
        command = [self.binary, "serve", *arguments, "--listen", f"{HOST}:{port}", "--console", f"{HOST}:{console}"]
        with running(command, server.log, lambda: listening(port), AWS):
            yield server


def eventually(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.5)
