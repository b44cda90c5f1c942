import pytest
from helpers import column, label_lists, one

import mlsql


def arff(declarations, data, labels=1):
    return (
        f"@relation 'test: -C {labels}'\n" + "".join(f"@attribute {line}\n" for line in declarations) + "@data\n" + data
    )


@pytest.mark.parametrize(
    ("values", "yes", "no"), [("no,yes", "yes", "no"), ("false,true", "true", "false"), ("1,0", 1, 0), ("-1,1", 1, -1)]
)
def test_presence_is_read_by_meaning_not_order(write, values, yes, no):
    dataset = mlsql.load_labels(write("t.arff", arff([f"l {{{values}}}", "x numeric"], f"{yes},1\n{no},2\n\n")))
    assert label_lists(dataset) == [["l"], []]


def test_an_omitted_label_takes_its_first_value(write):
    dataset = mlsql.load_labels(
        write("t.arff", arff(["l {no,yes}", "m {1,0}", "x numeric"], "{}\n{0 yes,1 0}\n{2 4.5}\n", 2))
    )
    assert label_lists(dataset) == [["m"], ["l"], ["m"]]
    assert column(dataset.instances().ordered(), "features") == [[], [], [("x", 4.5)]]
    assert one(dataset.filter("features['x'] > 4").summary())["instances"] == 1


def test_sparse_yes_or_no_features_stay_sparse(write):
    dataset = mlsql.load_labels(write("t.arff", arff(["l {0,1}", "w {no,yes}"], "{1 yes}\n{0 1}\n")))
    assert column(dataset.instances().ordered(), "features") == [[("w", 1)], []]


def test_quotes_comments_and_spacing_as_weka_reads_them(write):
    declarations = ["c1{0,1}", "k { a, 'b B' } % note", "s string", "t string"]
    dense = mlsql.load_labels(
        write("d.arff", arff(declarations, "% comment\n1, a,'a,b',\"e,f\" % why\n0,'b B',?,'?'\n1,a,x,y\n"))
    )
    assert [list(row.values())[1:] for row in dense.instances().ordered().rows()] == [
        [["c1"], "a", "a,b", "e,f"], [[], "b B", None, "?"], [["c1"], "a", "x", "y"],
    ]  # fmt: skip
    sparse = mlsql.load_labels(write("s.arff", arff(declarations, '{1 "b B"}\n{0 1, 2 x}\n1,a,p,q\n')))
    assert [(row["labels"], row["k"], row["s"]) for row in sparse.instances().ordered().rows()] == [
        ([], "b B", None), (["c1"], "a", "x"), (["c1"], "a", "p"),
    ]  # fmt: skip


def test_nested_xml_is_found_under_a_shorter_stem(write):
    write("birds.xml", '<labels xmlns="x"><label name="Swainson\'s Thrush"><label name="b"/></label></labels>')
    path = write(
        "birds-train.arff",
        "@RELATION r\n@ATTRIBUTE x REAL\n@attribute 'Swainson\\'s Thrush' {0,1}\n@attribute b {0,1}\n@DATA\n3,1,0\n",
    )
    dataset = mlsql.load_labels(path)
    assert [(row["label"], row["irlbl"]) for row in dataset.label_stats().rows()] == [
        ("Swainson's Thrush", 1),
        ("b", None),
    ]
    assert dataset.name == "birds_train"


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("1,1\n2,1\n", 'line 6: label "l" is "2"'),
        ("{0 ?}\n", r'line 5: label "l" is "\?"'),
        ("1\n", "line 5: 1 value, but 2 attributes"),
        ("1,abc\n", 'line 5: "x" is "abc"'),
        ("{0 1}\n{5 1}\n", "line 6: index 5"),
        ("{0 1,0 0}\n", "line 5: an index is repeated"),
        ("1,'2\n", "line 5: a quote is not closed"),
        ("1,2,{3}\n", "line 5: .*weights"),
    ],
)
def test_arff_errors_name_the_line(write, data, message):
    with pytest.raises(mlsql.Error, match="t.arff, " + message):
        mlsql.load_labels(write("t.arff", arff(["l {0,1}", "x numeric"], data)))


def test_arff_with_no_word_on_its_labels_lists_candidates(write):
    path = write("t.arff", "@relation r\n@attribute a {0,1}\n@attribute b {0,1}\n@data\n1,0\n")
    with pytest.raises(mlsql.Error, match='"a", "b"'):
        mlsql.load_labels(path)
    assert label_lists(mlsql.load_labels(path, "a..b")) == [["a"]]


def test_libsvm(write):
    lines = "0,2 1:0.5 7:1\n 3:1\n2\n"
    dataset = mlsql.load_labels(write("t.txt", lines))
    assert label_lists(dataset) == [["0", "2"], [], ["2"]]
    assert (one(dataset.summary())["features"], one(dataset.summary())["labels"]) == (7, 2)
    summary = one(mlsql.load_labels(write("x.txt", "3 10 4\n" + lines)).summary())
    assert (summary["instances"], summary["features"], summary["labels"]) == (3, 10, 4)
    with pytest.raises(mlsql.Error, match="5 instances are declared, but 3 follow"):
        mlsql.load_labels(write("x.txt", "5 10 4\n" + lines))
    with pytest.raises(mlsql.Error, match="line 4: expected"):
        mlsql.load_labels(write("x.txt", lines + "1 2:x\n"))
