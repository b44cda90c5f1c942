import pytest
from helpers import column
from playwright.sync_api import expect

import mlsql

HOSTILE = "</script><b>x"


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    """The page of a whole database."""
    db = mlsql.connect()
    db.load_labels(mlsql.sample("recipes"))
    db.load_labels([[HOSTILE, "ação"], [HOSTILE], ["<!--", "日本語"]], name="odd")
    db.load_corpus(mlsql.sample("documents"))
    db.load_predictions(mlsql.sample("iris"))
    db.load_predictions(mlsql.sample("recipes"), name="tagger")
    path = tmp_path_factory.mktemp("report") / "report.html"
    db.report(path)
    return db, path.as_uri()


def section(page, report, name):
    page.goto(report[1])
    expect(page.locator(".chart:not(.drawn)")).to_have_count(0, timeout=30_000)
    return page.locator(f"#section-{list(report[0]).index(name) + 1}")


def test_label_panels_and_dendrogram_menus(page, report):
    recipes = section(page, report, "recipes")
    expect(recipes.locator(".findings")).to_contain_text("Findings")
    expect(recipes.locator("figure")).to_have_count(8)
    expect(recipes.locator("[data-panel=frequencies] .mark-rect.role-mark path")).to_have_count(10)
    tree = recipes.locator("[data-panel=tree]")
    tree.locator("select[name=distance]").select_option("cosine")
    tree.locator("select[name=linkage]").select_option("ward.D")
    tree.locator("select[name=k]").select_option("4")
    expect(tree).to_contain_text("10 items, cosine distance, ward.D linkage, 4 clusters.")
    expected = report[0]["recipes"].cluster("cosine", "ward.D")
    numbers, names = (layer.locator("text").all_text_contents() for layer in tree.locator(".mark-text.role-mark").all())
    assert dict(zip(names, map(int, numbers), strict=True)) == dict(
        zip(expected.items, column(expected.cut(4), "cluster"), strict=True)
    )


def test_the_confusion_switch_changes_cells_and_caption(page, report):
    matrix = section(page, report, "iris").locator("[data-panel=confusion]")
    cells = matrix.locator(".mark-text.role-mark text")
    expect(cells).to_have_text(["16", "0", "0", "0", "11", "7", "0", "0", "11"])
    matrix.get_by_label("Share of actual").last.check()
    expect(cells.nth(5)).to_have_text("39%")
    expect(matrix).to_contain_text("Each row adds up to 100%")
    expect(page.locator("[data-panel=roc] .mark-line.role-mark path")).to_have_count(9)


def test_labels_stay_text(page, report):
    odd = section(page, report, "odd")
    for text in (HOSTILE, "日本語", "ação"):
        expect(odd.locator("[data-panel=frequencies] svg")).to_contain_text(text)
    odd.locator("[data-panel=frequencies] .mark-rect.role-mark path").first.hover()
    expect(page.locator("#vg-tooltip-element")).to_contain_text(HOSTILE)
    expect(page.locator("b")).to_have_count(0)


def test_the_sql_behind_each_chart_runs(page, report):
    section(page, report, "recipes")
    queries = page.locator("pre").all_text_contents()
    assert len(queries) == page.locator("figure").count()
    for query in queries:
        assert report[0].sql(query).count() > 0
