import json
import os
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from dask.distributed import Client, LocalCluster
from helpers import assert_same_rows, random_label_lists

import mlsql

FILES = 12


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder, chance = tmp_path_factory.mktemp("parts"), np.random.default_rng(0)
    for part in range(FILES):
        lists = random_label_lists(part, 200, 4 + part)
        columns = {
            "tags": lists,
            "text": [" ".join(labels * 2) for labels in lists],
            "n": chance.integers(0, 4, 200),
            "month": part % 3,
        }
        pd.DataFrame(columns | {name: chance.choice(list("abc"), 200) for name in ("actual", "predicted")}).to_parquet(
            folder / f"{part}.parquet"
        )
    return str(folder / "*.parquet")


@pytest.fixture(scope="module")
def client():
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster,
        Client(cluster) as client,
    ):
        yield client


def assert_same_labels(merged, alone):
    for view in ("summary", "labelsets", "label_stats"):
        assert_same_rows(merged.view(view), alone.view(view))
    assert_same_rows(merged.contingency().ordered(), alone.contingency().ordered())


def test_merged_counts_equal_one_machines(files, client):
    executor = client.get_executor(pure=False)
    merged, alone = (
        mlsql.load_labels(files, weight="n", executor=executor, keep="month"),
        mlsql.load_labels(files, weight="n"),
    )
    assert_same_labels(merged, alone)
    assert_same_rows(merged.summary(by="month"), alone.summary(by="month"))
    merged, alone = (mlsql.load_predictions(files, executor=route) for route in (executor, None))
    assert_same_rows(merged.confusion_matrix(), alone.confusion_matrix())
    assert_same_rows(merged.summary(), alone.summary())
    merged, alone = (mlsql.load_corpus(files, min_df=100, executor=route) for route in (executor, None))
    assert_same_rows(merged.document_frequencies(), alone.document_frequencies())
    assert_same_rows(merged.summary(), alone.summary())


def test_the_scheduler_flag(files, client, cli):
    printed = [
        json.loads(cli("profile", files, "--format", "json", *flags))
        for flags in (["--scheduler", client.scheduler.address], [])
    ]
    assert printed[0][0] == pytest.approx(printed[1][0])


def test_a_worker_killed_midway_changes_nothing(files, client):
    executor, victim = client.get_executor(pure=False), min(client.run(os.getpid).values())
    submitted, killed = [], threading.Event()

    class Saboteur:
        def submit(self, *call):
            submitted.append(future := executor.submit(*call))
            if len(submitted) == FILES:
                while sum(earlier.done() for earlier in submitted) < 3:
                    time.sleep(0.001)
                assert not all(earlier.done() for earlier in submitted)
                os.kill(victim, signal.SIGKILL)
                killed.set()
            return future

    assert_same_labels(mlsql.load_labels(files, executor=Saboteur()), mlsql.load_labels(files))
    assert killed.is_set()


def test_views_of_single_instances_say_that_they_were_not_kept(files, tmp_path):
    with ThreadPoolExecutor(2) as executor, mlsql.connect(tmp_path / "t.duckdb") as db:
        labels = db.load_labels(files, name="tags", executor=executor)
        corpus = db.load_corpus(files, name="texts", executor=executor)
        predictions = db.load_predictions(files, name="runs", executor=executor)
        in_sql = db.sql("SELECT count(*) FROM ml_tags.instance_labels")
        for request in (labels.instances, labels.split, corpus.tfidf, predictions.instances, in_sql.rows):
            with pytest.raises(mlsql.Error, match="not kept"):
                request()
        assert labels.append(files, executor=executor).summary().rows()[0]["instances"] == 2 * 200 * FILES
        with pytest.raises(mlsql.Error, match="cannot be mixed"):
            labels.append([["a"]])
