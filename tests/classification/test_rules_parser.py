import pickle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from docsort.classification.rules.parser import MAX_CHARACTERS, parse
from docsort.classification.rules.syntax import (
    MAX_DEPTH,
    Accrue,
    And,
    Near,
    Not,
    Or,
    Phrase,
    Reference,
    RuleError,
    Weighted,
)
from docsort.errors import DocsortError

phrases = st.builds(
    Phrase,
    st.sampled_from(["a", "AND", "class", "credit card", "# (x)", "退款", "0.5"]),
    st.sampled_from(["word", "stem", "prefix"]),
)
sides = phrases | st.just(Reference("t")) | st.builds(Or, st.tuples(phrases, phrases))


def operators(nodes):
    several = st.lists(nodes, min_size=2, max_size=3).map(tuple)
    weighted = st.builds(Weighted, st.tuples(nodes), st.sampled_from([0.25, 0.5, 1.0]))
    accrued = st.builds(Accrue, st.lists(weighted, min_size=1, max_size=3).map(tuple))
    negated = st.builds(Not, st.tuples(nodes))
    return st.builds(And, several) | st.builds(Or, several) | negated | weighted | accrued


trees = st.recursive(
    sides | st.builds(Near, st.tuples(sides, sides), st.integers(1, 99)), operators, max_leaves=8
)


def write(node, gap):
    parts = [f"({write(child, gap)})" for child in node.children]
    match node:
        case Phrase(text, how):
            return f'{"~" * (how == "stem")}"{text}"{"*" * (how == "prefix")}'
        case Reference(name):
            return f"@{name}"
        case And() | Or():
            return f"{gap}{type(node).__name__.upper()}{gap}".join(parts)
        case Near():
            return f"{gap}NEAR/{node.distance}{gap}".join(parts)
        case Not():
            return f"NOT{gap}{parts[0]}"
        case Weighted():
            return f"[{node.weight}]{gap}{parts[0]}"
    return f"ACCRUE({f',{gap}'.join(parts)})"


def clause(text):
    return parse(f"class c = {text}\ntopic t = x").topics["c"]


@given(trees, st.sampled_from([" ", "\r\n\t", ' # a "comment\n']))
def test_any_tree_survives_writing_and_parsing(tree, gap):
    assert clause(write(tree, gap)) == tree


PIECES = ["\nclass d", "\ntopic t", "\nlanguage", "threshold", "NEAR/2", "NEAR", "ACCRUE", "0.5"]
PIECES += ["AND", "OR", "NOT", "c", "t", *'()[],=@~*"#\n']


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=10))
def test_any_text_parses_or_fails_at_a_place_within_it(pieces):
    source = "class c = " + " ".join(pieces)
    try:
        assert "c" in parse(source).thresholds
    except RuleError as error:
        assert 1 <= error.column <= len(source.split("\n")[error.line - 1]) + 1


def test_precedence():
    assert clause("a OR NOT b NEAR/2 c AND [0.5] d OR e") == clause(
        "a OR ((NOT (b NEAR/2 c)) AND ([0.5] d)) OR e"
    )


def test_accrue_weighs_half_by_default_and_allows_a_last_comma():
    assert clause("ACCRUE(a, [.9] b,)") == clause("ACCRUE([0.5] a, [0.9] b)")


def test_statements():
    program = parse(
        '\ufefflanguage = id\nclass “First class” threshold 0.8 = class OR topic\nclass 007 = "OR"'
    )
    assert program.language == "id"
    assert program.thresholds == {"First class": 0.8, "007": 0.5}
    assert program.topics["First class"] == Or((Phrase("class"), Phrase("topic")))


@pytest.mark.parametrize(
    ("source", "line", "column", "message"),
    [
        ("", 1, 1, "no class"),
        ("topic t = a", 1, 12, "no class"),
        ("refund OR invoice", 1, 1, "starts with class"),
        ("class c = credit card", 1, 18, "Expected AND, OR"),
        ("class c = a and b", 1, 13, "found 'and'"),
        ("class c = a OR\nclass d = b", 2, 1, "found 'class'"),
        ("class c = (a OR b\n", 1, 18, r"Expected '\)'"),
        ('# note\nclass c = "a b\n"', 2, 11, "quotation mark"),
        ('class c = ""', 1, 11, "Expected a word"),
        ("class c = a\nclass c = b", 2, 7, "already defined"),
        ("language = en\nlanguage = id", 2, 1, "already set"),
        ("language = elvish", 1, 12, "Unknown language"),
        ("class c threshold 2 = a", 1, 19, "threshold above 0"),
        ("class c = [0] a", 1, 12, "weight above 0"),
        ("class c = a NEAR b", 1, 13, "needs a distance"),
        ("class c = a NEAR/0 b", 1, 13, "needs a distance"),
        ("class c = a NEAR/2 b NEAR/2 d", 1, 22, "two sides"),
        ("class c = a NEAR/2 @t\ntopic t = b AND d", 1, 20, "NEAR joins words"),
        ("class c = ~a*", 1, 13, "not both"),
        ('class c = "a b*"', 1, 11, "after the closing quote"),
        ("topic money = a\nclass c = @mony", 2, 11, "Did you mean 'money'"),
        ("class c = a OR @c", 1, 16, "c -> c"),
        ("class c = @d\ntopic d = @e\ntopic e = NOT @c", 1, 11, "c -> d -> e -> c"),
    ],
)
def test_mistakes_are_placed(source, line, column, message):
    with pytest.raises(RuleError, match=f"line {line}, column {column}: .*{message}") as caught:
        parse(source)
    copy = pickle.loads(pickle.dumps(caught.value))  # As when it leaves a worker process.
    assert (copy.line, copy.column) == (line, column)


@pytest.mark.parametrize("opening", ["(", "NOT ", "[1] ", "ACCRUE("])
def test_nesting_is_limited(opening):
    with pytest.raises(RuleError, match=f"limit of {MAX_DEPTH}"):
        clause(opening * 5000 + "a")


def test_nesting_through_topics_is_limited():
    chain = "".join(f"topic t{n} = @t{n + 1}\n" for n in range(3000))
    with pytest.raises(RuleError, match=f"limit of {MAX_DEPTH}"):
        parse(f"class c = @t0\n{chain}topic t3000 = a")


def test_long_lists_are_not_nesting():
    assert len(clause(" OR ".join(["a"] * 3000)).operands) == 3000


def test_length_is_limited():
    with pytest.raises(DocsortError, match="longer than"):
        parse(" " * (MAX_CHARACTERS + 1))
