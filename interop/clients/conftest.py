"""Starts the servers that the clients are tried against."""

import json
import subprocess
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest

REPOSITORY = Path(__file__).resolve().parents[2]
CASES = REPOSITORY / "testdata/cases"
TABLES = {"trips": "sql_h12", "types": "types_avro_h12", "broken": "future_version_h12", "sales/orders": "composite_key_h12"}


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--flightd", help="the binary")
    parser.addoption("--jdbc", help="the JDBC driver's jar")


@contextmanager
def serving(config: pytest.Config, lake: Path, *flags: str) -> Iterator[str]:
    """Yields the HOST:PORT of a server, which must then stop cleanly."""
    command = [config.getoption("flightd"), "serve", str(lake), "--listen", "127.0.0.1:0", *flags]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            _, started, address = server.stdout.readline().strip().partition("://")
            assert started, "flightd did not start"
            yield address
        finally:
            server.terminate()
    assert server.returncode == 0


@pytest.fixture(scope="session")
def lake(tmp_path_factory: pytest.TempPathFactory) -> Path:
    root = tmp_path_factory.mktemp("lake")
    for path, case in TABLES.items():
        with tarfile.open(CASES / case / "table.tar.gz") as archive:
            archive.extractall(root / path, filter="data")
    return root


@pytest.fixture(scope="session")
def address(pytestconfig: pytest.Config, lake: Path) -> Iterator[str]:
    """A server of TABLES with default settings."""
    with serving(pytestconfig, lake) as served:
        yield served


@pytest.fixture(scope="session")
def demo(pytestconfig: pytest.Config, tmp_path_factory: pytest.TempPathFactory) -> Iterator[str]:
    """A server of the demo's tables."""
    root = tmp_path_factory.mktemp("demo")
    with zipfile.ZipFile(REPOSITORY / "cmd/flightd/internal/demo/lake.zip") as archive:
        archive.extractall(root)
    with serving(pytestconfig, root) as served:
        yield served


@dataclass
class Secured:
    """A server with TLS, where ann has a password and may read everything, and bob has a token and may read sales."""

    address: str
    certificate: Path
    password: str = "a password"
    token: str = "bob-0123456789-0123456789"


@pytest.fixture(scope="session")
def secured(pytestconfig: pytest.Config, lake: Path, tmp_path_factory: pytest.TempPathFactory) -> Iterator[Secured]:
    home = tmp_path_factory.mktemp("secured")
    subprocess.run(["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-keyout", "key.pem", "-out", "cert.pem",
                    "-subj", "/CN=flightd", "-addext", "subjectAltName=IP:127.0.0.1"], cwd=home, check=True, capture_output=True)
    hashed = subprocess.check_output([pytestconfig.getoption("flightd"), "hash-password"], input=Secured.password, text=True).strip()
    (home / "flightd.yaml").write_text(json.dumps({
        "tls": {"cert": "cert.pem", "key": "key.pem"},
        "users": {"ann": {"password_hash": hashed}, "bob": {"token": Secured.token, "tables": ["sales.*"]}},
    }))
    with serving(pytestconfig, lake, "--config", str(home / "flightd.yaml")) as served:
        yield Secured(served, home / "cert.pem")


@pytest.fixture(scope="session")
def spark_types() -> dict[str, Any]:
    """A query of every column of the table types, and the rows that Spark gave for it."""
    check: dict[str, Any] = json.loads((CASES / TABLES["types"] / "case.json").read_text())["checks"][0]
    return {"sql": check["sql"].format(t="types"), "rows": check["rows"]}


@pytest.fixture(scope="session")
def java(pytestconfig: pytest.Config) -> Callable[..., str]:
    """Runs a Java source file, given from the repository's root, with the JDBC driver, and returns its output."""

    def run(source: str, *arguments: str) -> str:
        options = ["--add-opens=java.base/java.nio=ALL-UNNAMED", "-Duser.timezone=UTC", "-Dfile.encoding=UTF-8"]
        command = ["java", *options, "-cp", pytestconfig.getoption("jdbc"), source, *arguments]
        return subprocess.check_output(command, cwd=REPOSITORY, text=True, timeout=300)

    return run
