import re
import subprocess
import sys
import urllib.error
import urllib.request

import pytest
from playwright.sync_api import expect

import mlsql

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    path = tmp_path_factory.mktemp("explorer") / "all.duckdb"
    with mlsql.connect(path) as db:
        db.load_labels(mlsql.sample("recipes"), name="a_recipes")
        db.load_labels([["</script><b>x", "y"], ["y"]], name="odd")
        db.load_corpus(mlsql.sample("documents"))
        db.load_predictions(mlsql.sample("iris"))
    with subprocess.Popen(
        [sys.executable, "-m", "mlsql", "explore", path, "--no-browser"], stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            yield re.search(r"http://\S+", server.stderr.readline())[0]
        finally:
            server.terminate()


def set_filter(page, condition):
    page.fill("#filter", condition)
    page.press("#filter", "Enter")


def test_labels(page, address, recipes):
    page.goto(address)
    page.select_option("#distance", "dice")
    page.select_option("#linkage", "ward.D2")
    page.fill("#k", "3")
    expect(page.locator("[data-panel=tree]")).to_contain_text("dice distance, ward.D2 linkage, 3 clusters")
    page.select_option("#distance", "confidence")
    expect(page.get_by_role("alert")).to_contain_text("makes no distance")
    set_filter(page, "nonsense > 1")
    expect(page.get_by_role("alert")).to_contain_text("The filter cannot be used")
    set_filter(page, "language = 'pt'")
    portuguese = recipes.filter("language = 'pt'")
    expect(page.locator(".figures dd").first).to_have_text(str(portuguese.row_count()))
    page.locator("[data-panel=labelsets] .mark-rect.role-mark path").first.click()
    expect(page.locator("#instances tbody tr")).to_have_count(portuguese.labelsets().rows()[0]["frequency"])
    page.select_option("#table", "label_stats")
    expect(page.locator("#rows h2")).to_have_text("label_stats")
    with page.expect_download() as download:
        page.click("#download")
    assert download.value.path().read_text().startswith("label,frequency,share")


def test_corpus_predictions_and_odd_labels(page, address):
    page.goto(address)
    page.select_option("#dataset", "documents")
    page.select_option("#scheme", "bm25")
    expect(page.locator("[data-panel=tree]")).to_contain_text("cosine distance on bm25 weights, ward.D2 linkage")
    page.select_option("#dataset", "iris")
    page.locator("[data-panel=confusion] .mark-text.role-mark text").nth(5).click()
    expect(page.locator("#instances h2")).to_have_text("Actual versicolor, predicted virginica")
    expect(page.locator("#instances tbody tr")).to_have_count(7)
    page.select_option("#dataset", "odd")
    expect(page.locator("[data-panel=frequencies] svg")).to_contain_text("</script><b>x")
    expect(page.locator(".explorer b")).to_have_count(0)


def test_a_filter_cannot_read_files(page, address):
    page.goto(address)
    expect(page.locator(".figures dd").first).to_have_text("240")
    set_filter(page, f"EXISTS (FROM '{mlsql.sample('iris')}')")
    expect(page.get_by_role("alert")).to_contain_text("The filter cannot be used")


def test_requests_from_other_sites_are_refused(address):
    with pytest.raises(urllib.error.HTTPError, match="403"):
        urllib.request.urlopen(urllib.request.Request(address, headers={"Origin": "http://localhost:1"}))
