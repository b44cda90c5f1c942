"""A throwaway PostgreSQL server on loopback, for the tests and benchmarks of publishing."""

import os
import secrets
import shutil
import socket
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def programs() -> Path | None:
    """The folder that holds initdb, pg_ctl and psql."""
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    return Path(found).resolve().parent if found else None


@contextmanager
def server() -> Iterator[str]:
    """The URL of a new server, without a database name. It asks for the password in that URL."""
    folder, password = programs(), secrets.token_hex(8)
    if folder is None:
        raise SystemExit("PostgreSQL is not installed: there is no initdb on PATH or under /usr/lib/postgresql.")
    user = "postgres" if os.geteuid() == 0 else None  # PostgreSQL will not run as root
    with tempfile.TemporaryDirectory(prefix="mlsql-postgres-") as home, socket.socket() as probe:

        def run(program: str, *arguments: str) -> None:
            subprocess.run(
                [folder / program, "-D", "data", *arguments], check=True, cwd=home, user=user, capture_output=True
            )

        Path(home, "password").write_text(password)
        if user:
            shutil.chown(home, user)
            shutil.chown(Path(home, "password"), user)
        run(
            "initdb",
            "--username=postgres",
            "--auth=scram-sha-256",
            "--pwfile=password",
            "-EUTF8",
            "--no-locale",
            "--no-sync",
        )
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
        probe.close()
        run("pg_ctl", "start", "--wait", "--log=log", "-o", f"-h 127.0.0.1 -p {port} -k ''")
        try:
            yield f"postgresql://postgres:{password}@127.0.0.1:{port}"
        finally:
            run("pg_ctl", "stop", "--wait", "--mode=immediate")
