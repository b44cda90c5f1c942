import gzip
import json
import os
import resource
import signal
import subprocess
import sys
import time

import duckdb
import pytest
from helpers import column, label_lists

import mlsql

MLSQL = [sys.executable, "-m", "mlsql"]
# Loads a million rows, says so from inside the transaction, and waits there.
SLOW_LOAD = """
import sys, time, pyarrow as pa, mlsql
from mlsql.readers.table import Table
rows = pa.table({"tags": ["new"] * 1_000_000})
def read(_):
    yield from [rows] * 4
    print("midway", flush=True)
    time.sleep(60)
mlsql.connect(sys.argv[1]).load_labels(Table("slow", rows, read), "tags", name="t", **{sys.argv[2]: True})
"""


@pytest.fixture
def stored(tmp_path):
    """A database that must still hold its one dataset when the test is over."""
    path = tmp_path / "work.duckdb"
    with mlsql.connect(path) as db:
        db.load_labels([["a"], ["b"]], name="t")
    yield path
    with mlsql.connect(path) as db:
        assert column(db.sql("FROM ml_t.label_stats"), "label") == ["a", "b"]
        assert db["t"].row_count() == 2


def heed_ctrl_c():
    """A shell's background jobs ignore it, and pass that on."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def fails(*arguments, **options):
    done = subprocess.run([*MLSQL, *map(str, arguments)], capture_output=True, text=True, timeout=120, **options)
    assert done.returncode == 1 and "Traceback" not in done.stderr, done.stderr
    return done.stderr


@pytest.mark.parametrize(
    ("mode", "stop"), [("replace", signal.SIGKILL), ("append", signal.SIGKILL), ("replace", signal.SIGINT)]
)
def test_a_load_that_is_stopped_loses_nothing(stored, mode, stop):
    with subprocess.Popen(
        [sys.executable, "-c", SLOW_LOAD, stored, mode],
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        preexec_fn=heed_ctrl_c,
    ) as load:
        assert load.stdout.readline() == b"midway\n"
        assert "in use by another process" in fails("list", "--db", stored)
        load.send_signal(stop)
    assert load.returncode != 0


def test_ctrl_c_ends_a_command_quietly(stored, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe.csv")
    with (
        subprocess.Popen(
            [*MLSQL, "load", "labels", pipe, "--db", stored, "--name", "t", "--replace"],
            stderr=subprocess.PIPE,
            text=True,
            preexec_fn=heed_ctrl_c,
        ) as load,
        pipe.open("w"),
    ):
        time.sleep(0.2)
        load.send_signal(signal.SIGINT)
        assert load.stderr.read() == "mlsql: interrupted.\n"
    assert load.returncode == 130


@pytest.mark.parametrize("mode", ["--replace", "--append"])
def test_a_full_disk_loses_nothing(stored, write, mode):
    source = write("big.csv", "note,tags\n" + "".join(f"{os.urandom(16).hex()},x\n" for _ in range(400_000)))
    room = stored.stat().st_size + 1_000_000
    message = fails(
        "load",
        "labels",
        source,
        "--db",
        stored,
        "--name",
        "t",
        mode,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
    )
    assert "File too large" in message


def test_a_read_only_database_can_be_read_and_says_why_it_cannot_be_written(stored):
    with mlsql.connect(stored, read_only=True) as db:
        assert db["t"].similarity().count() == 4
        with pytest.raises(mlsql.Error, match="read-only"):
            db.load_labels([["c"]])


def test_a_file_that_is_no_database_is_left_alone(write):
    path = write("data.csv", "tags\na\n")
    with pytest.raises(mlsql.Error, match="not a DuckDB database"):
        mlsql.connect(path)
    assert path.read_text() == "tags\na\n"


def test_a_closed_pipe_is_a_quiet_exit():
    with subprocess.Popen(
        [*MLSQL, "query", "FROM range(300000)", "--format", "csv"], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as query:
        query.stdout.readline()
        query.stdout.close()
        assert query.stderr.read() == b""


def test_names_and_labels_stay_text(cli, write, tmp_path):
    odd = ["x'); DROP TABLE t; --", 'a"b', "select", "a.b", "\x1b[31mred", "=1+1", "ml_labels(", "{}"]
    name, path = 'order by"; .x', tmp_path / "it's [é].duckdb"
    with mlsql.connect(path) as db:
        dataset = db.load_labels({name: [[label] for label in odd], "from'": odd}, name, name="select.from 'x'")
        assert label_lists(dataset) == [[label] for label in odd]
        assert sorted(column(dataset.summary(by="from'"), "from'")) == sorted(odd)
    printed = cli("profile", path) + cli("similarity", path) + cli("cluster", path)
    assert "\x1b" not in printed and r"\x1b[31mred" in printed
    assert "\n'=1+1," in cli("profile", path, "--show", "label_stats", "--format", "csv")
    assert {
        row["label"] for row in json.loads(cli("profile", path, "--show", "label_stats", "--format", "json"))
    } == set(odd)
    with duckdb.connect(str(path)) as stock:
        assert stock.sql("SELECT labels FROM ml_select_from_x.summary").fetchall() == [(8,)]


ARFF = "@relation r\n@attribute a {0,1}\n@data\n1\n"
PAST_LIMITS = {
    "entities": (
        lambda: '<!DOCTYPE l [<!ENTITY e "a">]><labels><label name="&e;"/></labels>',
        "t.xml",
        "does not expand",
    ),
    "xml depth": (lambda: '<label name="a">' * 100_000, "t.xml", "nests more than 200"),
    "line length": (
        lambda: "__label__a ok\n__label__a " + "x" * (70 << 20),
        "t.txt",
        "line 2: a line may hold at most 64 MB",
    ),
    "cell length": (lambda: "n,tags\n1,a\n2," + "x" * (140 << 20), "t.csv", "at most 64 MB"),
    "attributes": (
        lambda: "@relation r\n" + "@attribute a real\n" * 5_000_001,
        "t.arff",
        "more than 5,000,000 attributes",
    ),
    "labels": (lambda: "1 1 999999999999\n0 1:1\n", "t.svm", "the limit is 5,000,000"),
    "columns": (lambda: ",".join(map("c{}".format, range(100_001))), "t.csv", "the limit is 100,000"),
    "expansion": (lambda: gzip.compress(b"a,b\n" * (1 << 22), 9) * 200, "t.csv.gz", "expands to more than"),
}


@pytest.mark.parametrize("limit", PAST_LIMITS)
def test_input_past_a_limit_is_refused_within_a_cap_on_memory_and_processor_time(write, limit):
    content, name, message = PAST_LIMITS[limit]
    path = write(name, content())

    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (3 << 30, 3 << 30))
        resource.setrlimit(resource.RLIMIT_CPU, (30, 30))

    assert message in fails("profile", write("t.arff", ARFF) if name == "t.xml" else path, preexec_fn=cap)
    path.unlink()
