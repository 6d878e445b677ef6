"""Starts the servers that PostgreSQL's clients are tried against."""

import json
import subprocess
import tarfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import NamedTuple

import pytest

CASES = Path(__file__).resolve().parents[2] / "testdata/cases"
TABLES = {"trips": "sql_h12", "types": "types_avro_h12", "sales/orders": "composite_key_h12"}

Serve = Callable[..., AbstractContextManager[str]]


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--flightd", help="the binary")
    parser.addoption("--jdbc", help="the JDBC driver's jar")
    parser.addoption("--cases", type=Path, default=CASES, help="the directory of conformance cases")


@pytest.fixture(scope="session")
def serve(pytestconfig: pytest.Config) -> Serve:
    """Serves a lake with some flags, and yields its postgresql://HOST:PORT/hudi. The server must then stop cleanly."""

    @contextmanager
    def serving(lake: Path, *flags: str) -> Iterator[str]:
        command = [pytestconfig.getoption("flightd"), "serve", str(lake), "--listen", "127.0.0.1:0", "--postgres", "127.0.0.1:0", *flags]
        with subprocess.Popen([*command, "--log-level", "warn"], stdout=subprocess.PIPE, text=True) as server:
            try:
                assert server.stdout
                url = next((line.split()[-1] for line in server.stdout if line.startswith("PostgreSQL:")), None)
                assert url, "flightd did not start"
                yield url
            finally:
                server.terminate()
        assert server.returncode == 0

    return serving


@pytest.fixture(scope="session")
def lake(tmp_path_factory: pytest.TempPathFactory) -> Path:
    root = tmp_path_factory.mktemp("lake")
    for path, case in TABLES.items():
        with tarfile.open(CASES / case / "table.tar.gz") as archive:
            archive.extractall(root / path, filter="data")
    return root


@pytest.fixture(scope="session")
def url(serve: Serve, lake: Path) -> Iterator[str]:
    """A server of TABLES with default settings, which takes any user's name and no password."""
    with serve(lake) as served:
        yield served


class Users(NamedTuple):
    """The addresses at which two users sign in. ann may read TABLES and the view fares, and bob only trips, without rider."""

    ann: str
    bob: str


@pytest.fixture(scope="session")
def users(serve: Serve, lake: Path, tmp_path_factory: pytest.TempPathFactory) -> Iterator[Users]:
    tokens = {name: f"{name}-0123456789-0123456789" for name in Users._fields}
    config = tmp_path_factory.mktemp("users") / "flightd.yaml"
    config.write_text(json.dumps({
        "views": {"fares": {"sql": "SELECT city, sum(fare) AS total FROM trips GROUP BY city", "comment": "By city"}},
        "users": {"ann": {"token": tokens["ann"]}, "bob": {"token": tokens["bob"], "tables": ["trips"], "policies": {"trips": {"hide": ["rider"]}}}},
    }))
    with serve(lake, "--config", str(config)) as served:
        yield Users(*(served.replace("://", f"://{name}:{token}@") for name, token in tokens.items()))
