"""Files as people, Windows and spreadsheets save them give the clean file's result, for all three kinds of dataset."""

import csv
import gzip
import io
import subprocess
import sys

import openpyxl
import pytest
from helpers import column, label_lists, rows

import mlsql

TABLE = [
    ["id", "text", "tags", "actual", "predicted", "weight"],
    ["1", "Ação e emoção, não é só isso", "ação|comédia", "maçã", "maçã", "0.5"],
    ["2", 'A "irmã" do coração; a avó', "comédia", "pêra", "maçã", "1.25"],
    ["3", "Uma canção à noite", "", "pêra", "pêra", "2"],
]


def saved(table=TABLE, delimiter=",", end="\n", **options):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator=end, **options).writerows(table)
    return text.getvalue()


def workbook(*sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for table in sheets:
        sheet = book.create_sheet()
        for row in table:
            sheet.append([float(cell) if cell[:1].isdigit() else cell or None for cell in row])
    book.save(file)
    return file.getvalue()


COMMAS = [[*row[:-1], row[-1].replace(".", ",")] for row in TABLE]
VARIANTS = {
    "semicolons.csv": saved(COMMAS, ";").encode(),
    "quoted decimal commas.csv": saved(COMMAS).encode(),
    "tabs.txt.csv": saved(delimiter="\t").encode(),
    "sep line.csv": ("sep=;\r\n" + saved(COMMAS, ";", "\r\n")).encode("utf-8-sig"),
    "unicode text.tsv": saved(delimiter="\t", end="\r\n").encode("utf-16"),
    "windows.csv": saved(end="\r\n").encode("cp1252"),
    "old mac.csv": saved(end="\r").encode(),
    "all quoted.csv": saved(quoting=csv.QUOTE_ALL).encode(),
    "title.csv": ("Export of March, 2024\n\n" + saved()).encode(),
    "padded title.csv": saved([["Export", *[""] * 5], [""] * 6, *TABLE], ";").encode(),
    "gaps.csv": saved([["", *row, ""] for row in [*TABLE[:2], [""] * 6, *TABLE[2:], [""] * 6]]).encode() + b"\n \n",
    "totals.csv": saved([*TABLE, ["Total", "", "", "", "", "3.75"]]).encode(),
    "loud header.csv": saved([[f" {name.upper()} " for name in TABLE[0]], *TABLE[1:]]).encode(),
    "no last newline [é].csv.gz": gzip.compress(saved().rstrip().encode()),
    "sheets.xlsx": workbook([["Read me first"]], [["Export"], [], *TABLE]),
}


def results(path):
    return (
        rows(mlsql.load_labels(path, id="id", weight="weight").label_stats()),
        rows(mlsql.load_corpus(path, id="id").tfidf().ordered()),
        rows(mlsql.load_predictions(path, id="id", weight="weight").confusion_matrix()),
    )


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    path = tmp_path_factory.mktemp("clean") / "clean.csv"
    path.write_text(saved(), "utf-8")
    return results(path)


@pytest.mark.parametrize("name", VARIANTS)
def test_the_result_is_the_clean_files(write, clean, name):
    assert results(write(name, VARIANTS[name])) == clean


def test_shift_jis(write):
    path = write("t.csv", "題名,tags\r\n羅生門,小説|古典\r\n走れメロス,小説\r\n", "cp932")
    assert label_lists(mlsql.load_labels(path)) == [["古典", "小説"], ["小説"]]


def test_a_byte_far_into_the_file_decides_its_encoding(write):
    path = write("t.csv", "n,tags\n" + "1,plain\n" * 100_000 + "2,café\n3,ação\n", "cp1252")
    assert column(mlsql.load_labels(path).label_stats(), "label") == ["plain", "ação", "café"]


def test_ambiguous_files_get_a_message(write):
    with pytest.raises(mlsql.Error, match='line 2: "n" is "1,234", where the comma may mark decimals or thousands'):
        mlsql.load_labels(write("t.tsv", "tags\tn\na\t1,234\nb\t2\n"), weight="n")
    path = write("two.xlsx", workbook(TABLE, TABLE[:2]))
    with pytest.raises(mlsql.Error, match="several sheets.*--sheet"):
        mlsql.load_labels(path)
    assert mlsql.load_labels(path, sheet="Sheet2").row_count() == 1


def test_an_unquoted_tab_file_loses_no_row(write):
    path = write("t.tsv", 'text\ttags\n"Hello\ta\nhe said" twice\tb\n"Bye\tc\n')
    assert label_lists(mlsql.load_labels(path)) == [["a"], ["b"], ["c"]]


@pytest.mark.parametrize(("command", "expected"), [("profile", b"\n3,"), ("tfidf", b"noite"), ("evaluate", b"\n3,")])
def test_standard_input(command, expected):
    line = [sys.executable, "-m", "mlsql", command, "-", "--format", "csv"]
    assert expected in subprocess.run(line, input=VARIANTS["sep line.csv"], capture_output=True, check=True).stdout
