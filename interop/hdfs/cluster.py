"""A real HDFS cluster and a real Kerberos KDC, on loopback."""

from __future__ import annotations

import contextlib
import dataclasses
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from interop.stores.servers import HOST, free_ports, listening, running

REALM = "TEST.LOCAL"
SERVICE = f"hdfs/localhost@{REALM}"
TICKET_SECONDS = 10  # The life of a reader's ticket.


@dataclasses.dataclass
class Kdc:
    tools: Path
    folder: Path

    @property
    def config(self) -> Path:
        return self.folder / "krb5.conf"

    @property
    def variables(self) -> dict[str, str]:
        return {"KRB5_CONFIG": str(self.config), "KRB5_KDC_PROFILE": str(self.config)}

    def run(self, program: str, *arguments: str | Path) -> None:
        subprocess.run([self.tools / "krb5" / program, *arguments], env=os.environ | self.variables, check=True, stdout=subprocess.DEVNULL)

    def admin(self, *command: str | Path) -> None:
        self.run("sbin/kadmin.local", "-p", "admin", *command)

    def export(self, principal: str, name: str) -> Path:
        """Gives a principal a new key, and returns a keytab of it."""
        self.admin("ktadd", "-k", keytab := self.folder / name, principal)
        return keytab


@contextlib.contextmanager
def kerberos(tools: Path, scratch: Path) -> Iterator[Kdc]:
    """A realm with the principals of HDFS and of `reader`."""
    [port], kdc = free_ports(1), Kdc(tools, scratch)
    kdc.config.write_text(f"""
[libdefaults]
default_realm = {REALM}
udp_preference_limit = 1
dns_lookup_kdc = false
[kdcdefaults]
kdc_listen = {HOST}:{port}
kdc_tcp_listen = {HOST}:{port}
[realms]
{REALM} = {{
  kdc = {HOST}:{port}
  database_name = {scratch}/principals
  key_stash_file = {scratch}/stash
  max_renewable_life = 1h
}}
""")
    kdc.run("sbin/kdb5_util", "create", "-s", "-P", "only for this test")
    kdc.admin("addprinc", "-randkey", SERVICE)
    kdc.admin("addprinc", "-randkey", "+requires_preauth", "-maxlife", f"{TICKET_SECONDS}s", "reader")
    with running([str(tools / "krb5/sbin/krb5kdc"), "-n"], scratch / "kdc.log", lambda: listening(port), kdc.variables):
        yield kdc


def security(kdc: Kdc) -> dict[str, object]:
    """Hadoop's settings for Kerberos, with encryption on the wire."""
    keytab = kdc.export(SERVICE, "hdfs.keytab")
    return {
        "hadoop.security.authentication": "kerberos", "hadoop.security.auth_to_local": "RULE:[2:$1] DEFAULT",
        "hadoop.rpc.protection": "privacy", "dfs.data.transfer.protection": "privacy",
        "dfs.encrypt.data.transfer.cipher.suites": "AES/CTR/NoPadding",
        "dfs.block.access.token.enable": "true", "ignore.secure.ports.for.testing": "true",
        **{f"dfs.{node}.kerberos.principal": SERVICE for node in ("namenode", "datanode", "web.authentication")},
        "dfs.namenode.keytab.file": keytab, "dfs.datanode.keytab.file": keytab, "dfs.web.authentication.kerberos.keytab": keytab,
    }


@dataclasses.dataclass
class Cluster:
    """The nameservice `lake`. Name node 0 is active at first."""

    process: subprocess.Popen[str]
    config: Path
    ports: list[int]

    def answer(self) -> str:
        assert self.process.stdout
        if not (line := self.process.stdout.readline()):
            sys.exit(f"HDFS ended:\n{(self.config / 'hdfs.log').read_text()[:6000]}")
        return line.strip()

    def do(self, *command: object) -> str:
        """Runs one of Cluster.java's commands."""
        print(*command, sep="\t", file=self.process.stdin, flush=True)
        return self.answer()


@contextlib.contextmanager
def hdfs(tools: Path, scratch: Path, kdc: Kdc | None = None) -> Iterator[Cluster]:
    ports, config = free_ports(2), scratch / "hadoop"
    settings = {
        "fs.defaultFS": "hdfs://lake", "dfs.nameservices": "lake", "dfs.ha.namenodes.lake": "a,b",
        "dfs.namenode.rpc-address.lake.a": f"{HOST}:{ports[0]}", "dfs.namenode.rpc-address.lake.b": f"{HOST}:{ports[1]}",
        "dfs.client.failover.proxy.provider.lake": "org.apache.hadoop.hdfs.server.namenode.ha.ConfiguredFailoverProxyProvider",
        "dfs.replication": 1, "dfs.blocksize": 16384, "dfs.namenode.fs-limits.min-block-size": 0,  # Many files then have several blocks.
        "dfs.namenode.file.close.num-committed-allowed": 1, "dfs.datanode.du.reserved": 0, "dfs.namenode.resource.du.reserved": 0,
        "dfs.ls.limit": 25,  # Many listings then have several pages.
        "dfs.namenode.redundancy.considerLoad": "false", "dfs.datanode.scan.period.hours": -1, "hadoop.tmp.dir": scratch / "tmp",
        "hadoop.security.group.mapping": "org.apache.hadoop.security.NullGroupsMapping",
        **(security(kdc) if kdc else {}),
    }
    config.mkdir()
    properties = "".join(f"<property><name>{name}</name><value>{value}</value></property>\n" for name, value in settings.items())
    for name in ("core-site.xml", "hdfs-site.xml"):
        (config / name).write_text(f"<configuration>\n{properties}</configuration>\n")
    command = ["java", "-Xmx1g", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "--add-opens=java.base/java.lang=ALL-UNNAMED",
               "--add-opens=java.security.jgss/sun.security.krb5=ALL-UNNAMED", *([f"-Djava.security.krb5.conf={kdc.config}"] if kdc else []),
               "-cp", f"{config}:{tools}/jars/*", str(Path(__file__).with_name("Cluster.java")), str(scratch / "data"), *map(str, ports)]
    with ((config / "hdfs.log").open("wb") as log,
          subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log, cwd=scratch, text=True,
                           env=os.environ | {"LC_ALL": "C.UTF-8"}) as process):
        try:
            cluster = Cluster(process, config, ports)
            cluster.answer()
            yield cluster
        finally:
            process.kill()
