import itertools
import signal
import subprocess
import sys

import pytest

import mlsql
from benchmarks import postgres

_serial = itertools.count()

# Publishes new data, and is killed outright when it comes to run the query of its sixth table.
_DYING_PUBLISH = """
import itertools, os, signal, sys, mlsql

tables, runnable = itertools.count(1), mlsql.Result.runnable

def fatal(result):
    if '::BIGINT AS "' in result.sql and next(tables) == 6:
        os.kill(os.getpid(), signal.SIGKILL)
    return runnable(result)

mlsql.Result.runnable = fatal
database = mlsql.load_labels([["new"], ["new", "newer"]], name="pets").database
database.publish(sys.argv[1], skip="cluster_cuts,cluster_merges")
"""


@pytest.fixture(scope="session")
def samples(tmp_path_factory):
    """A file with the bundled samples and a saved result."""
    path = tmp_path_factory.mktemp("samples") / "analytics.duckdb"
    with mlsql.connect(path) as database:
        database.load_labels(mlsql.sample("recipes"), id="id").label_stats("language").save("by_language")
        database.load_corpus(mlsql.sample("documents"))
        database.load_predictions(mlsql.sample("iris"))
        database.load_predictions(mlsql.sample("recipes"), name="runs")
    return path


@pytest.fixture
def pets(db):
    """A small dataset in the database `db`."""
    db.sql(
        "CREATE TABLE source AS FROM (VALUES (['cat', 'dog'], 'SECRET one', 7), (['cat'], 'SECRET two', 8), "
        "(['=1+1', 'dog'], 'SECRET two', 9)) AS t(tags, remark, size)"
    )
    return db.load_labels(db.sql("FROM source"), "tags", name="pets")


@pytest.fixture
def kill_a_publish():
    def publish_and_die(target):
        child = subprocess.run([sys.executable, "-c", _DYING_PUBLISH, str(target)], capture_output=True, text=True)
        assert child.returncode == -signal.SIGKILL, child.stderr

    return publish_and_die


@pytest.fixture
def hold():
    """Opens a file in another process, and gives a function that asks that process for one value."""
    script = (
        "import duckdb, sys\n"
        "connection = duckdb.connect(sys.argv[1], read_only=sys.argv[2] == 'True')\n"
        "for query in sys.stdin: print(connection.execute(query).fetchone()[0], flush=True)"
    )
    children = []

    def open_elsewhere(path, read_only):
        command = [sys.executable, "-c", script, str(path), str(read_only)]
        children.append(child := subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True))

        def ask(query):
            print(query, file=child.stdin, flush=True)
            return child.stdout.readline().strip()

        assert ask("SELECT 1") == "1"
        return ask

    yield open_elsewhere
    for child in children:
        child.communicate()


@pytest.fixture(scope="session")
def _postgres_server():
    if postgres.programs() is None:
        pytest.skip("PostgreSQL is not installed")
    with postgres.server() as url:
        yield url


def _psql(url, statements):
    command = [postgres.programs() / "psql", url, "-XAtq", "--set=ON_ERROR_STOP=1", "-c", statements]
    child = subprocess.run(command, capture_output=True, text=True)
    assert child.returncode == 0, child.stderr
    return child.stdout.splitlines()


@pytest.fixture
def url(_postgres_server):
    """An empty PostgreSQL database."""
    name = f"test_{next(_serial)}"
    _psql(f"{_postgres_server}/postgres", f"CREATE DATABASE {name}")
    return f"{_postgres_server}/{name}"


@pytest.fixture
def psql(url):
    return lambda statements: _psql(url, statements)
