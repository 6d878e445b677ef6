"""psql, as a person or a script uses it."""

import signal
import subprocess


def psql(url, *commands):
    arguments = [argument for command in commands for argument in ("--command", command)]
    flags = ["--no-psqlrc", "--no-align", "--tuples-only", "--quiet"]
    return subprocess.run(["psql", *flags, url, *arguments], capture_output=True, text=True, timeout=120)


def test_several_statements_give_several_results(url):
    done = psql(url, "SELECT count(*) FROM trips; SET search_path = sales; SELECT b FROM orders ORDER BY b")
    assert (done.stdout, done.stderr) == ("12\nx\ny\n", "")


def test_copy_writes_a_file(url, tmp_path):
    done = psql(url, rf"\copy (SELECT id, rider, 'a,b' AS note FROM trips WHERE id IN (6, 9) ORDER BY id) TO '{tmp_path}/some.csv' CSV HEADER",
                rf"\copy sales.orders (a, b) TO '{tmp_path}/all.tsv'")
    assert done.stderr == ""
    assert (tmp_path / "some.csv").read_text() == 'id,rider,note\n6,r6,"a,b"\n9,r9,"a,b"\n'
    assert sorted((tmp_path / "all.tsv").read_text().splitlines()) == ["1\tx", "1\ty"]


def test_copy_into_a_table_is_refused(url, tmp_path):
    (tmp_path / "rows").write_text("1\n")
    done = psql(url, r"\set VERBOSITY verbose", rf"\copy trips (id) FROM '{tmp_path}/rows'", "SELECT 'still here'")
    assert "25006" in done.stderr
    assert done.stdout == "still here\n"


def test_fetch_count_reads_through_a_cursor(url):
    done = psql(url, r"\set FETCH_COUNT 700", "SELECT * FROM range(5000)")
    assert done.stdout.split() == [str(n) for n in range(5000)]


def test_ctrl_c_cancels_the_query(url):
    command = ["psql", "--no-psqlrc", url, "--command", "COPY (FROM range(1000000000000000)) TO STDOUT"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as client:
        assert client.stdout.readline() == "0\n"
        client.send_signal(signal.SIGINT)
        _, errors = client.communicate(timeout=120)
    assert "the client cancelled the statement" in errors
