"""Let the user's own function name the groups, and check what it answers."""

import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace

from docsort.errors import DocsortError
from docsort.labelling.names import GroupName, name_key, unused_name
from docsort.progress import counted, notice

# From each group's key terms, and each group's typical texts, to a name or None for each group.
NamingFunction = Callable[[list[list[str]], list[list[str]]], Iterable[str | None]]

LONGEST_NAME = 80
_MOST_WORDS = 12
# Control characters, lone surrogates, and the marks that reverse the direction of what follows.
_HIDDEN_CATEGORIES = {"Cc", "Cs"}
_DIRECTION_MARKS = {"LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI"}


def check_namer(namer: object) -> None:
    if namer is not None and not callable(namer):
        raise DocsortError(
            "namer must be a function from the groups' terms and typical texts to their names, "
            f"such as docsort.ChatNamer(model, url), not {type(namer).__name__}."
        )


def renamed(
    names: list[GroupName],
    typical_texts: list[list[str]],
    namer: NamingFunction,
    taken: Iterable[str] = (),
) -> list[GroupName]:
    """`names` with the labels that `namer` gives, unlike each other and unlike `taken`.

    A group keeps its built-in label if its answer is missing, unfit for a name or already in use.
    """
    check_namer(namer)
    if not names:
        return []
    try:
        answers = _answers(namer, names, typical_texts)
    except Exception as error:  # The groups are still good, whatever the user's function did.
        notice(f"Kept the built-in names, because the namer failed: {str(error) or repr(error)}")
        return names
    used = set(map(name_key, taken))
    labels: list[str | None] = []
    for label in map(_as_label, answers):
        if label is None or name_key(label) in used:
            labels.append(None)
        else:
            labels.append(label)
            used.add(name_key(label))
    if n_kept := labels.count(None):
        notice(
            f"Kept the built-in name of {counted(n_kept, 'group')}, for which the namer gave "
            "no name, more than one short line, or another group's name."
        )
    return [
        replace(name, label=label or unused_name(name.label, used))
        for name, label in zip(names, labels, strict=True)
    ]


def _answers(
    namer: NamingFunction, names: list[GroupName], typical_texts: Sequence[Sequence[str]]
) -> list[object]:
    given = namer([list(name.terms) for name in names], [list(texts) for texts in typical_texts])
    if isinstance(given, str | Mapping) or not isinstance(given, Iterable):
        raise TypeError(f"it must return a list of names, not {type(given).__name__}.")
    answers: list[object] = list(given)
    if len(answers) != len(names):
        raise ValueError(
            f"it returned {counted(len(answers), 'name')} for {counted(len(names), 'group')}."
        )
    return answers


def _as_label(answer: object) -> str | None:
    """The answer, if it is one short line that holds a letter or digit and nothing hidden."""
    if not isinstance(answer, str) or len(answer.strip().splitlines()) != 1:
        return None
    label = " ".join(answer.split())
    if len(label) > LONGEST_NAME or label.count(" ") >= _MOST_WORDS:
        return None
    return label if any(map(str.isalnum, label)) and not any(map(_is_hidden, label)) else None


def _is_hidden(character: str) -> bool:
    return (
        unicodedata.category(character) in _HIDDEN_CATEGORIES
        or unicodedata.bidirectional(character) in _DIRECTION_MARKS
    )
