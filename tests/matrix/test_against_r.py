import pandas as pd
import pytest
from helpers import column

COUNTS = {"letters": ("letters_tfidf.csv", 3), "inaugural24": ("clustering/inaugural24_counts.csv", 24)}


@pytest.mark.parametrize("name", COUNTS)
@pytest.mark.parametrize("weight", ["count", "plain"])
def test_distances_trees_and_cuts(db, shared, name, weight):
    file, documents = COUNTS[name]
    value = "n" if weight == "count" else f"n * ln({documents} / count(*) OVER (PARTITION BY term))"
    db.sql(f"CREATE TABLE cells AS SELECT doc, term, {value} AS v FROM '{shared / 'reference' / file}'")
    cells = db.sql("FROM cells")
    dist, hclust, cutree, order = (
        pd.read_csv(shared / f"reference/clustering/{name}_{part}.csv").query(
            "weight == @weight", local_dict={"weight": weight}
        )
        for part in ("dist", "hclust", "cutree", "order")
    )
    compared = 0
    for distance, pairs in dist.groupby("distance"):
        options = {"distance": distance.rstrip("3"), "p": 3}
        square = cells.distances(**options).matrix()
        assert [square.loc[a, b] for a, b in zip(pairs.a, pairs.b, strict=True)] == pytest.approx(
            list(pairs.value), rel=1e-9
        )
        for expected in order[order.distance == distance].itertuples():
            if expected.tied_input and distance in ("maximum", "binary"):
                continue
            tree, compared = cells.cluster(linkage=expected.method, **options), compared + 1
            merges = hclust[(hclust.distance == distance) & (hclust.method == expected.method)]
            assert column(tree.merges(), "height") == pytest.approx(list(merges.height), rel=1e-9)
            assert tree.cophenetic_correlation() == pytest.approx(expected.cophenetic_cor)
            if not expected.tied_input:
                assert column(tree.merges(), "left_child") == list(merges.left)
                assert tree.order() == [tree.items[int(place) - 1] for place in expected.order.split()]
                for cut in cutree[(cutree.distance == distance) & (cutree.method == expected.method)].itertuples():
                    assert column(tree.cut(cut.k), "cluster") == list(map(int, cut.clusters.split()))
    assert compared >= 50
