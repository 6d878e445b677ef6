"""Has Apache Superset chart a table of flightd's, through its REST API. It is too heavy for CI.

    python3 -m venv VENV && VENV/bin/pip install apache-superset==6.1.0 psycopg2-binary flask-caching==2.3.1 rich cachetools
    VENV/bin/python check_superset.py FLIGHTD
"""

import json
import os
import secrets
import socket
import subprocess
import sys
import tarfile
import tempfile
import urllib.error
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

CASES = Path(__file__).resolve().parents[2] / "testdata/cases"
BIN = Path(sys.executable).parent
GRAINS = ["PT1S", "PT30S", "PT5M", "PT1H", "P1D", "P1W", "P1M", "P3M", "P1Y"]


@contextmanager
def flightd(binary: str, home: Path) -> Iterator[str]:
    """Serves a table, and yields the address."""
    with tarfile.open(CASES / "types_avro_h12/table.tar.gz") as archive:
        archive.extractall(home / "lake/types", filter="data")
    command = [binary, "serve", str(home / "lake"), "--listen", "127.0.0.1:0", "--postgres", "127.0.0.1:0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            yield next(line.split()[-1] for line in server.stdout if line.startswith("PostgreSQL:"))
        finally:
            server.terminate()


@contextmanager
def superset(home: Path, password: str) -> Iterator[str]:
    """Starts a new Superset whose administrator is admin, and yields the address."""
    (home / "superset_config.py").write_text(f"SECRET_KEY = {secrets.token_hex()!r}\nWTF_CSRF_ENABLED = False\nTALISMAN_ENABLED = False\n")
    environment = os.environ | {"SUPERSET_HOME": str(home), "SUPERSET_CONFIG_PATH": str(home / "superset_config.py"), "SCARF_ANALYTICS": "false"}
    account = ["--username", "admin", "--password", password, "--firstname", "A", "--lastname", "B", "--email", "admin@example.com"]
    for arguments in (["db", "upgrade"], ["fab", "create-admin", *account], ["init"]):
        subprocess.run([BIN / "superset", *arguments], env=environment, check=True)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        command = [str(BIN / "gunicorn"), "--bind", f"fd://{listener.fileno()}", "--timeout", "600", "superset.app:create_app()"]
        with subprocess.Popen(command, env=environment, pass_fds=[listener.fileno()]) as server:
            try:
                yield f"http://127.0.0.1:{listener.getsockname()[1]}"
            finally:
                server.terminate()


class Client:
    def __init__(self, address: str, password: str) -> None:
        self.address = address
        self.headers: dict[str, str] = {}
        token = self.call("security/login", {"username": "admin", "password": password, "provider": "db"})["access_token"]
        self.headers["Authorization"] = f"Bearer {token}"

    def call(self, path: str, body: object = None) -> Any:
        request = urllib.request.Request(f"{self.address}/api/v1/{path}", None if body is None else json.dumps(body).encode(), self.headers)
        if body is not None:
            request.add_header("Content-Type", "application/json")
        try:
            with urllib.request.urlopen(request, timeout=600) as response:
                return json.load(response)
        except urllib.error.HTTPError as error:
            raise SystemExit(f"{path}: {error.read().decode()}") from None


def check(api: Client, url: str) -> None:
    connection = {"database_name": "flightd", "sqlalchemy_uri": url.replace("postgresql://", "postgresql+psycopg2://ann@")}
    api.call("database/test_connection/", connection)
    database = api.call("database/", connection)["id"]
    assert "main" in api.call(f"database/{database}/schemas/")["result"]
    assert [table["value"] for table in api.call(f"database/{database}/tables/?q=(schema_name:main)")["result"]] == ["types"]
    assert "moment" in [column["name"] for column in api.call(f"database/{database}/table_metadata/?name=types&schema=main")["columns"]]

    dataset = api.call("dataset/", {"database": database, "schema": "main", "table_name": "types"})["id"]
    times = {column["column_name"] for column in api.call(f"dataset/{dataset}")["result"]["columns"] if column["is_dttm"]}
    assert times == {"day", "moment", "wall"}, times

    for column in sorted(times):
        sql = f"SELECT count(*) AS n FROM types WHERE {column} >= '1900-01-01' AND {column} < '2100-01-01'"
        want = api.call("sqllab/execute/", {"database_id": database, "schema": "main", "sql": sql})["data"][0]["n"]
        for grain in GRAINS:
            result = chart(api, dataset, column, grain)
            assert sum(row["count"] for row in result["data"]) == want > 0, result
        print(result["query"], result["data"], sep="\n")


def chart(api: Client, dataset: int, column: str, grain: str) -> Any:
    """Saves a line chart of rows over time, and returns its data."""
    axis = {"columnType": "BASE_AXIS", "expressionType": "SQL", "label": column, "sqlExpression": column, "timeGrain": grain}
    period = {"col": column, "op": "TEMPORAL_RANGE", "val": "1900-01-01 : 2100-01-01"}
    context = {"datasource": {"id": dataset, "type": "table"},
               "queries": [{"columns": [axis], "metrics": ["count"], "filters": [period], "orderby": [["count", False]], "row_limit": 1000}]}
    saved = api.call("chart/", {"slice_name": f"{column} by {grain}", "viz_type": "echarts_timeseries_line", "datasource_id": dataset,
                                "datasource_type": "table", "query_context": json.dumps(context)})
    return api.call(f"chart/{saved['id']}/data/")["result"][0]


def main() -> None:
    password = secrets.token_hex()
    with tempfile.TemporaryDirectory() as home, flightd(sys.argv[1], Path(home)) as url, superset(Path(home), password) as address:
        check(Client(address, password), url)
    print("Superset works")


if __name__ == "__main__":
    main()
