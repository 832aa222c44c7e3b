import polars as pl
import pytest

from docsort import DocsortError
from docsort.classification.codebook import Theme
from docsort.classification.codebook_reading import read_themes


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.txt", "Late, or lost\n\nPrice\r\n007\n"),
        ("t.csv", '"Late, or lost"\nPrice\n007\n'),
        ("t.csv", 'Name\n"Late, or lost"\nPrice\n007\n'),
        ("t.txt", "name\nLate, or lost\nPrice\n007\n"),
        ("t.csv", "\ufeffOwner;Theme \nal;Late, or lost\njo;Price\n;\njo;007\n"),
    ],
)
def test_a_file_of_names(tmp_path, name, content):
    (tmp_path / name).write_text(content, encoding="utf-8")
    assert read_themes(tmp_path / name) == read_themes(["Late, or lost", "Price", "007"])


def test_a_table_has_a_row_for_each_example(tmp_path):
    table = pl.DataFrame(
        {
            "name": ["price", "staff", "price", "price"],
            "description": ["too dear", None, None, "too dear"],
            "example": [None, None, "costs a lot", "pricey"],
        }
    )
    table.write_csv(tmp_path / "t.csv")
    table.write_excel(tmp_path / "t.xlsx")
    expected = [Theme("price", "too dear", ("costs a lot", "pricey")), Theme("staff")]
    for source in (table, table.to_dicts(), tmp_path / "t.csv", str(tmp_path / "t.xlsx")):
        assert read_themes(source) == expected
    assert read_themes({"price": "too dear"}) == [Theme("price", "too dear")]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ([], "There are 0"),
        (["a", " "], "Theme 2 has a blank name"),
        (["a", None], "blank name"),
        (["Price", "price"], "'price' is listed twice, once as 'Price'"),
        ([1, 2], "must be text"),
        (7, "list of names"),
        ({"name": ["a", "a"]}, "listed twice"),
        ({"name": ["a", "a"], "description": ["x", "y"], "example": ["p", "q"]}, "listed twice"),
        ({"name": ["a", ""], "description": ["p", "q"]}, "blank name"),
        ({"name": ["", "a"], "example": ["p", "q"]}, "blank name"),
        ({"code": [1, 1], "name": ["a", "b"]}, "'a' and 'b' both have the code 1"),
        ({"code": [None, 1], "name": ["SERVICE", "Staff"]}, "'SERVICE' has no code"),
        ({"x": ["a"], "y": ["b"]}, "column called name"),
        ("missing.csv", "missing.csv"),
    ],
)
def test_a_bad_codebook_names_its_fault(source, message):
    with pytest.raises(DocsortError, match=message):
        read_themes(source)


PLAIN = [Theme("Delays"), Theme("Staff")]
CODED = [Theme("Delays", code=1), Theme("Staff", code=20)]
DESCRIBED = [Theme("Delays", "late", code=1), Theme("Staff", "rude", code=20)]
WITH_EXAMPLES = [Theme("Delays", "", ("so late", "we sat")), Theme("Staff", "", ("rude",))]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("Code,Label\n1,Delays\n20,Staff\n", CODED),
        ("Codeframe Q3,,\n,,\nCode,Code label,Count\n1,Delays,7\n20,Staff,7\n", CODED),
        ("Label,Code\nDelays,01\nStaff,20\n", CODED),
        ("Code,Description\n1,Delays\n20,Staff\n", CODED),
        ("1,Delays\n20,Staff\n", CODED),
        ("编号,主题\n1,Delays\n20,Staff\n", CODED),
        ("Q3 codes\n1. Delays\n\n20) Staff\n", CODED),
        ("1,Delays,late\n20,Staff,rude\n", DESCRIBED),
        ("Kode;Tema;Keterangan\n1;Delays;late\n20;Staff;rude\n", DESCRIBED),
        ("No,Code,Code definition\n1,Delays,late\n20,Staff,rude\n", DESCRIBED),
        ("Code,Label\nA1,Delays\nA2,Staff\n", [Theme("A1 Delays"), Theme("A2 Staff")]),
        ("Code,Label\n1.1,Delays\n2,Staff\n", [Theme("1.1 Delays"), Theme("2 Staff")]),
        ("Delays,Staff\n", PLAIN),
        ("Theme,Counter-examples\nDelays,on time\nStaff,robots\n", PLAIN),
        ("2 bedrooms\n3 bedrooms\n", [Theme("2 bedrooms"), Theme("3 bedrooms")]),
        ("Theme name,Example 1,Example 2\nDelays,so late,we sat\nStaff,rude,\n", WITH_EXAMPLES),
        ('Theme,Verbatims\nDelays,"so late\nwe sat"\nStaff,rude\n', WITH_EXAMPLES),
        ("Category,Theme,Example\nOps,Delays,so late\n,,we sat\n,Staff,rude\n", WITH_EXAMPLES),
    ],
)
def test_codebooks_as_analysts_type_them(tmp_path, content, expected):
    (tmp_path / "codes.csv").write_text(content, encoding="utf-8")
    assert read_themes(tmp_path / "codes.csv") == expected
