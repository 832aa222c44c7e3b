import pytest
import rispy

from docsort import DocsortError, read

FIRST = "Fire and nesting birds\nNest counts rose in burned forest."


@pytest.mark.parametrize("name", ["papers.ris", "papers.bib", "savedrecs.txt"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("renamed", [False, True])
def test_a_reference_is_its_title_and_abstract(saved, inputs, name, encoding, renamed):
    content = (inputs / name).read_text().replace("\n", "\r\n")
    docs = read(saved("export.txt" if renamed else name, content, encoding))
    assert (len(docs), docs[0]) == (6, FIRST)
    assert docs.column("year") == [str(year) for year in range(2020, 2026)]


def test_ris_agrees_with_rispy(inputs):
    docs, peer = read(inputs / "papers.ris"), rispy.load(inputs / "papers.ris")
    assert docs.texts == [f"{one['title']}\n{one['abstract']}" for one in peer]
    assert docs.column("authors") == ["; ".join(one["authors"]) for one in peer]


def test_ris_keeps_repeats_wrapped_lines_and_a_last_record_cut_short(saved, notices):
    content = (
        "Provider: a database\n\nTY  - JOUR\nT1  - Fire\nTI  - Fire\nAB  - One\nline.\nN2  - Two.\n"
        "KW  - ash\nsmoke\nZZ  - other\nER  -\n\nTY  - BOOK\nTI  - Soil\n"
    )
    docs = read(saved("a.ris", content))
    assert docs.texts == ["Fire\nOne line.\nTwo.", "Soil"]
    assert (docs.column("keywords"), docs.column("ZZ")) == (["ash; smoke", ""], ["other", ""])
    assert "cut short" in notices[0]


def test_a_title_outside_any_record_is_refused(saved):
    with pytest.raises(DocsortError, match="Line 4 is in no record"):
        read(saved("a.ris", "TY  - JOUR\nTI  - Fire\nER  - \nTI  - Soil\nER  - \n"))


def test_pubmed(saved):
    content = (
        "\nPMID- 101\nOWN - NLM\nTI  - Fire and\n      birds\nAB  - Counts rose in\n"
        "      DNA - tested nests.\nMH  - Birds\nMH  - Fires\n\nPMID- 102\nTI  - Soil\n"
    )
    docs = read(saved("pubmed-fire-set.txt", content))
    assert docs.texts == ["Fire and birds\nCounts rose in DNA - tested nests.", "Soil"]
    assert (docs.ids, docs.column("mesh")) == (["101", "102"], ["Birds; Fires", ""])


def test_web_of_science_lists_and_ids(saved):
    content = "FN x\nVR 1.0\nPT J\nAU A, B\n   C, D\nTI Fire\n   again\nID ASH\nUT WOS:1\nER\n\nEF"
    docs = read(saved("savedrecs.txt", content))
    assert (docs.texts, docs.ids, docs.column("authors")) == (
        ["Fire again"],
        ["WOS:1"],
        ["A, B; C, D"],
    )


@pytest.mark.parametrize("header", ["PT\tTI\tAB\tCR\tUT", "Year\tTitle\tAbstract\tReferences\tEID"])
def test_references_in_a_table(saved, header):
    row = "J\t" + FIRST.replace("\n", "\t") + "\t" + "a long list of cited works " * 9 + "\t1"
    assert read(saved("savedrecs.txt", f"{header}\n{row}\n", "utf-16")).texts == [FIRST]


def test_bibtex_is_plain_text_with_nothing_lost(saved):
    content = r"""@string{eco = "Ecology"}
    @Article{a, TITLE = {{DNA} in M{\"u}ller's \emph{caf\'e}s}, journal = eco,
      abstract = "Up 5% for $3 \& more,
                  na\"{\i}vely", url = {http://example.org/~a_b}}
    @book{a, title = {Same key}, note = {x}, note = {y}}"""
    docs = read(saved("a.bib", content))
    assert docs.texts == ["DNA in Müller's cafés\nUp 5% for $3 & more, naïvely", "Same key"]
    assert docs.table.select("journal", "url", "note").rows() == [
        ("Ecology", "http://example.org/~a_b", None),
        (None, None, "x; y"),
    ]


def test_broken_bibtex_names_the_line(saved):
    with pytest.raises(DocsortError, match="entry on line 2"):
        read(saved("a.bib", "@book{a, title={x}}\n@book{b, title={cut sho"))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.ris", "TY  - JOUR\nTI  - Fire\nPY  - 2019///\nER  - \n"),
        ("a.ris", "TY  - JOUR\nTI  - Fire\nY1  - 2019/03/15/\nER  - \n"),
        ("a.ris", "TY  - JOUR\nTI  - Fire\nPY  - 2019\nY1  - 2018/12/01\nER  - \n"),
        ("a.ris", "TY  - JOUR\nTI  - Fire\nDA  - Mar 15\nY1  - 2019\nER  - \n"),
        ("a.nbib", "PMID- 1\nDP  - 2019 Spring\nTI  - Fire\n"),
        ("a.bib", "@article{a, title={Fire}, date={2019-03}}"),
        ("a.tsv", "PT\tTI\tAB\tPY\tUT\nJ\tFire\tIt burns\t2019\tWOS:1\n"),
        ("a.csv", "Key,Publication Year,Title,Abstract Note\nA1,2019,Fire,It burns\n"),
        ("a.csv", "PMID,Title,Citation,Publication Year\n1,Fire,J Ecol,2019\n"),
    ],
)
def test_every_export_has_a_plain_year(saved, name, content):
    docs = read(saved(name, content))
    assert (docs.column("year"), docs[0][:4]) == (["2019"], "Fire")


def test_a_full_date_and_a_journals_other_name_are_kept_apart(saved):
    content = "TY  - JOUR\nPY  - 2019/03/15/\nJO  - J Ecol\nJF  - Journal of Ecology\nER  - \n"
    table = read(saved("a.ris", content + "TY  - JOUR\nJO  - Oikos\nER  - \n")).table
    assert table.select("year", "date", "journal", "JO").rows() == [
        ("2019", "2019/03/15/", "Journal of Ecology", "J Ecol"),
        (None, None, "Oikos", None),
    ]
