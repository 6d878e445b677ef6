"""flightsql-dbapi through SQLAlchemy, which is how Superset connects."""

import re
from urllib.parse import quote

import flightsql.sqlalchemy  # noqa: F401 (registers the dialect)
import pytest
import sqlalchemy as sa
from conftest import REPOSITORY


def test_reflection(address):
    inspector = sa.inspect(sa.create_engine(f"datafusion+flightsql://{address}?insecure=true&feature-sqlalchemy-primary-keys=on"))
    assert inspector.get_schema_names() == ["main", "sales"]
    assert inspector.get_table_names("main") == ["broken", "trips", "types"]
    types = {column["name"]: str(column["type"]) for column in inspector.get_columns("types", "main")}
    assert [types[name] for name in ("id", "text", "small", "moment")] == ["INTEGER", "TEXT", "DECIMAL", "TIMESTAMP"]
    assert inspector.get_columns("broken", "main") == []
    assert inspector.get_pk_constraint("orders", "sales")["constrained_columns"] == ["a", "b"]


@pytest.mark.parametrize("prepared", ["off", "on"])
def test_query(address, prepared):
    engine = sa.create_engine(f"datafusion+flightsql://{address}?insecure=true&feature-sqlalchemy-prepared-statements={prepared}")
    trips = sa.Table("trips", sa.MetaData(), schema="main", autoload_with=engine)
    query = sa.select(trips.c.rider, trips.c.fare).where(trips.c.city == "pune", trips.c.id > 2, trips.c.fare < 15.5).order_by(trips.c.id).limit(5)
    with engine.connect() as connection:
        assert connection.execute(query).all() == [("r5", 7.5), ("r8", 12.0)]


def test_parameters_with_the_manuals_address(address):
    [uri] = re.findall(r"^datafusion\+flightsql://\S+", (REPOSITORY / "docs/clients.md").read_text(), re.MULTILINE)
    query = sa.text("SELECT rider FROM trips WHERE city = :city AND id > :id AND fare < :fare ORDER BY id")
    with sa.create_engine(uri.replace("127.0.0.1:31337", address)).connect() as connection:
        assert connection.execute(query, {"city": "pune", "id": 2, "fare": 15.5}).all() == [("r5",), ("r8",)]


def test_password_and_token(secured):
    def tables(user, settings=""):
        url = f"datafusion+flightsql://{user}{secured.address}?disable_server_verification=true{settings}"
        return sa.inspect(sa.create_engine(url)).get_table_names()

    assert tables(f"ann:{quote(secured.password)}@") == ["broken", "trips", "types", "orders"]
    assert tables("", f"&token={secured.token}") == ["orders"]
