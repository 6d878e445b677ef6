"""The options that run.sh gives."""

import pytest

from interop.catalogs.commands import Flightd


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--flightd", help="the binary")
    parser.addoption("--hudi", help="Hudi's bundle for Spark")
    parser.addoption("--tools", help="the directory that holds krb5")


@pytest.fixture(scope="session")
def flightd(pytestconfig: pytest.Config, tmp_path_factory: pytest.TempPathFactory) -> Flightd:
    return Flightd(pytestconfig.getoption("flightd"), tmp_path_factory.mktemp("flightd"))
