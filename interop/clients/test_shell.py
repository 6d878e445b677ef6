"""flightd sql at a terminal."""

import fcntl
import os
import pty
import select
import struct
import subprocess
import termios

import pytest

LINES, COLUMNS = 24, 100


@pytest.fixture
def shell(pytestconfig, address, tmp_path):
    """Types a line, and returns the lines that are printed before the next prompt."""
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("HHHH", LINES, COLUMNS, 0, 0))
    environment = {**os.environ, "XDG_CACHE_HOME": str(tmp_path), "TERM": "dumb"}  # With no echo from the line editor.

    def answer():
        printed = b""
        while not printed.endswith(b"hudi> "):
            assert select.select([ours], [], [], 60)[0], printed
            printed += os.read(ours, 1 << 16)
        return printed.decode().splitlines()[1:-1]

    def type_line(line):
        os.write(ours, line.encode() + b"\n")
        return answer()

    command = [pytestconfig.getoption("flightd"), "sql", f"grpc://{address}"]
    with subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs, env=environment) as process:
        os.close(theirs)
        try:
            answer()
            yield type_line
            os.write(ours, b"\\q\n")
            assert process.wait(60) == 0
        finally:
            process.kill()
            os.close(ours)


def test_a_table_is_cut_to_the_screen(shell):
    lines = shell("FROM range(2000);")
    assert len(lines) < LINES
    assert lines[-1] == r"(19 of 2,000 rows; \all shows them all)"
    assert shell(r"\all")[-1] == "(2000 rows)"
    assert "of over 1,000,000 rows" in shell("FROM range(1000000000000);")[-1]


@pytest.mark.parametrize("dialect", ["duckdb", "spark"])
def test_commands_need_no_semicolon(shell, dialect):
    shell(f"SET dialect = {dialect};")
    for command, expected in [(r"\dt", "(4 rows)"), (r"\d", "trips"), (".tables sales.*", "(1 row)"), (r"\d trips", "fare"), (r"\dn", "sales"),
                              (r"\dv", "(0 rows)"), ("help", r"\all"), (r"\nonsense", "no command")]:
        assert expected in "\n".join(shell(command)), command
