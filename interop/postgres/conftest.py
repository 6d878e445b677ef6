"""Starts the servers that PostgreSQL's clients are tried against."""

import subprocess
import tarfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

import pytest

CASES = Path(__file__).resolve().parents[2] / "testdata/cases"
TABLES = {"trips": "sql_h12", "types": "types_avro_h12", "sales/orders": "composite_key_h12"}

Serve = Callable[..., AbstractContextManager[str]]


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--flightd", help="the binary")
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
