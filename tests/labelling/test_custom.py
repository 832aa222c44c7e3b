import pytest

from docsort.errors import DocsortError
from docsort.labelling.custom import renamed
from docsort.labelling.names import GroupName
from docsort.progress import collect_notices

NAMES = [GroupName("refund", ["refund", "money"], ["refund"]), GroupName("login", ["login"], [])]
TEXTS = [["I want a refund"], ["cannot log in", "login fails"]]


def rename(namer, taken=()):
    with collect_notices() as notices:
        return [name.label for name in renamed(NAMES, TEXTS, namer, taken)], notices


def test_the_function_gets_terms_and_texts_and_changes_only_labels():
    def namer(terms, texts):
        assert (terms, texts) == ([["refund", "money"], ["login"]], TEXTS)
        terms[0].clear()
        return (f" Theme  {number}\n" for number in (1, 2))

    first, second = renamed(NAMES, TEXTS, namer)
    assert first == GroupName("Theme 1", ["refund", "money"], ["refund"])
    assert second.label == "Theme 2"


@pytest.mark.parametrize(
    "answer",
    [
        None,
        7,
        "",
        " ",
        "...",
        "two\nlines",
        "x" * 81,
        "a " * 13,
        "\x1b[2Jred",
        "a\u202eb",
        "\ud800",
    ],
)
def test_an_unfit_answer_keeps_the_built_in_name(answer):
    labels, notices = rename(lambda *_: [answer, "Signing in"])
    assert labels == ["refund", "Signing in"] and "1 group" in notices[0]


@pytest.mark.parametrize("answer", ["退款", "می\u200cخواهم", "=SUM(A1)", "<b>Refunds</b>"])
def test_any_short_line_is_taken_as_text(answer):
    assert rename(lambda *_: [answer, "Signing in"]) == ([answer, "Signing in"], [])


def test_names_stay_distinct():
    assert rename(lambda *_: ["Problems", "problems"])[0] == ["Problems", "login"]
    assert rename(lambda *_: ["Billing", "Access"], ["billing"])[0] == ["refund", "Access"]
    assert rename(lambda *_: [None, "Refund"])[0] == ["refund (2)", "Refund"]


@pytest.mark.parametrize(
    ("namer", "cause"),
    [
        (lambda *_: 1 / 0, "division by zero"),
        (lambda *_: next(iter([])), "StopIteration"),
        (lambda groups: groups, "argument"),
        (lambda *_: ["one"], "1 name for 2 groups"),
        (lambda *_: "ab", "list of names"),
        (lambda *_: None, "list of names"),
    ],
)
def test_a_failing_function_keeps_every_name_and_says_why(namer, cause):
    labels, (message,) = rename(namer)
    assert labels == ["refund", "login"] and cause in message


def test_a_namer_must_be_a_function():
    with pytest.raises(DocsortError, match="namer must be a function"):
        rename("llama3")
