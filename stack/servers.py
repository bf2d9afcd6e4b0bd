"""OpenSearch, Postgres, Redis and an S3 store, each empty and in a folder of its own."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from stack.service import HOST, Service, free_port, listens, serves

# Where `make servers` installs.
PREFIX = Path(os.environ.get("CPCORE_SERVERS", Path(__file__).parent.parent / "build/servers"))
# OpenSearch and Postgres refuse to run as root.
_USER = "nobody" if os.geteuid() == 0 else None


class NotInstalledError(Exception):
    pass


def program(name: str) -> Path:
    postgres = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    places = [PREFIX.absolute() / "bin", *postgres, os.environ["PATH"]]
    if found := shutil.which(name, path=os.pathsep.join(map(str, places))):
        return Path(found)
    raise NotInstalledError(f"{name} is not installed; see docs/architecture.md")


@contextmanager
def opensearch() -> Iterator[Service]:
    home = program("opensearch").resolve().parent.parent
    port = free_port()
    with _scratch() as folder:
        config = shutil.copytree(home / "config", folder / "config")
        # Its own options write a garbage-collection log into the installation.
        options = (config / "jvm.options").read_text().splitlines()
        (config / "jvm.options").write_text("\n".join(o for o in options if "logs/" not in o))
        _give_away(folder)
        settings = {
            "discovery.type": "single-node",
            "network.host": HOST,
            "http.port": port,
            "transport.port": free_port(),
            "path.data": folder / "data",
            "path.logs": folder / "logs",
            "cluster.routing.allocation.disk.threshold_enabled": "false",
        }
        environment = {
            "OPENSEARCH_PATH_CONF": str(config),
            "OPENSEARCH_JAVA_HOME": str(PREFIX.absolute() / "lib/jvm"),
            "OPENSEARCH_JAVA_OPTS": "-Xms512m -Xmx512m -XX:TieredStopAtLevel=1",
            "OPENSEARCH_TMPDIR": str(folder),
        }
        command = [home / "bin/opensearch", *(f"-E{k}={v}" for k, v in settings.items())]
        ready = serves(f"http://{HOST}:{port}/_cluster/health?wait_for_status=yellow&timeout=1s")
        with Service(command, folder / "log", ready, environment, _USER, port) as service:
            yield service


@contextmanager
def postgres(password: str) -> Iterator[Service]:
    """With the user `airflow` and the database `postgres`."""
    port = free_port()
    with _scratch() as folder:
        (folder / "password").write_text(password)
        _give_away(folder)
        login = ["--username=airflow", "--auth=scram-sha-256", f"--pwfile={folder}/password"]
        initdb = [str(program("initdb")), "--no-sync", "--encoding=UTF8", *login, "data"]
        subprocess.run(initdb, cwd=folder, user=_USER, check=True, stdout=subprocess.DEVNULL)
        command = [program("postgres"), "-D", "data", "-h", HOST, "-p", port, "-k", "", "-F"]
        probe = [str(program("pg_isready")), "--quiet", "-h", HOST, "-p", str(port)]

        def ready() -> bool:
            return subprocess.run(probe).returncode == 0

        with Service(command, folder / "log", ready, user=_USER, port=port) as service:
            yield service


@contextmanager
def redis(password: str) -> Iterator[Service]:
    port = free_port()
    with _scratch() as folder:
        lines = [f"bind {HOST}", f"port {port}", f"requirepass {password}", 'save ""']
        (folder / "redis.conf").write_text("\n".join(lines))
        command = [program("redis-server"), folder / "redis.conf"]
        with Service(command, folder / "log", listens(port), port=port) as service:
            yield service


@contextmanager
def s3(key: str, secret: str) -> Iterator[Service]:
    """SeaweedFS."""
    parts = ("master", "volume", "filer", "s3")
    ports = {f"{part}.port{kind}": free_port() for part in parts for kind in ("", ".grpc")}
    with _scratch() as folder:
        settings = ports | {
            "dir": folder,
            "ip": HOST,
            "ip.bind": HOST,
            "s3": "true",
            "s3.port.iceberg": 0,
            "s3.localSocket": folder / "s3.sock",
            "filer.localSocket": folder / "filer.sock",
            "master.telemetry": "false",
            "master.volumeSizeLimitMB": 256,
            "volume.max": 32,
        }
        command = [program("weed"), "server", *(f"-{k}={v}" for k, v in settings.items())]
        login = {"AWS_ACCESS_KEY_ID": key, "AWS_SECRET_ACCESS_KEY": secret}
        port = ports["s3.port"]
        with Service(command, folder / "log", listens(port), login, port=port) as service:
            yield service


@contextmanager
def _scratch() -> Iterator[Path]:
    with TemporaryDirectory(prefix="cpcore-server-") as folder:
        yield Path(folder)


def _give_away(folder: Path) -> None:
    if _USER:
        for path in (folder, *folder.rglob("*")):
            shutil.chown(path, _USER)
