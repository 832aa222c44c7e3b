"""A rules file, ready to score texts."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np

from docsort.classification.reasons import Reason
from docsort.classification.rules.checks import walk
from docsort.classification.rules.parser import parse
from docsort.classification.rules.positions import Positions, split_phrases
from docsort.classification.rules.scorer import Scorer
from docsort.classification.rules.syntax import Phrase, Reference, RuleError
from docsort.errors import DocsortError, check_choice
from docsort.files.store import from_version_1, stored
from docsort.text.language import language_code
from docsort.text.settings import TextSettings
from docsort.threads import blocks, thread_map

_TEXTS_PER_BLOCK = 8192
# Scores are rounded so that one which equals a threshold on paper also reaches it in floats.
_DECIMALS = 12


@stored("rules")
@dataclass(eq=False)
class RuleSet:
    """Classes defined by rules. The language is fixed here, never detected from the texts.

    classes: the names, in the order of the file.
    thresholds: the score that each class needs.
    version: of the way texts are cut and stemmed, as in `TextSettings`.
    stems: those of the `~` words when the rules were first read, to notice another stemmer.
    """

    source: str
    language: str | None = None
    version: int = 2
    stems: tuple[str, ...] | None = None

    def __post_init__(self) -> None:
        program = parse(self.source, self.version)
        self.language = program.language or language_code(self.language) or "en"
        self._settings = TextSettings(self.language, stop_words=False, version=self.version)
        self.classes = list(program.thresholds)
        self.thresholds = np.array(list(program.thresholds.values()))
        self._topics = program.topics
        nodes = (node for topic in program.topics.values() for node in walk(topic))
        phrases = [node for node in nodes if isinstance(node, Phrase)]
        self._words = split_phrases(phrases, self._settings)
        words = chain(*self._words.values())
        self._stems = tuple(sorted({word.text for word in words if word.match == "stem"}))
        self.stems = self._stems if self.stems is None else self.stems
        for phrase in phrases:
            if not self._words[phrase]:
                problem = f"{phrase.text!r} has no letter or digit, so it can never match."
                raise RuleError.at(self.source, phrase.start, problem)

    @classmethod
    def parse(cls, source: str, language: str | None = None) -> Self:
        """Read rules. Their own `language` line comes first, then `language`, then English."""
        return cls(source, language)

    def scores(self, texts: Sequence[str]) -> np.ndarray:
        """(texts, classes) scores from 0 to 1. Each text is scored alone; a blank one gets 0."""
        scores = np.empty((len(texts), len(self.classes)))

        def score(block: slice) -> None:
            scorer = self._scorer(texts[block])
            for column, name in enumerate(self.classes):
                scores[block, column] = scorer.score(Reference(name))

        thread_map(score, blocks(len(texts), _TEXTS_PER_BLOCK))
        scores[[not text.strip() for text in texts]] = 0  # Or NOT would claim them.
        return scores.round(_DECIMALS)

    def winners(self, scores: np.ndarray) -> np.ndarray:
        """Each text's best class that reaches its threshold (the first on a tie), or else -1."""
        reached = scores >= self.thresholds
        return np.where(reached.any(axis=1), (scores * reached).argmax(axis=1), -1)

    def explain(self, text: str, class_name: str) -> list[Reason]:
        """The clauses that spoke for or against a class, as "topic: clause", strongest first."""
        check_choice("class", class_name, self.classes)
        reasons = dict.fromkeys(
            Reason("rule", f"{topic}: {' '.join(self.source[at.start : at.end].split())}", weight)
            for topic, at, weight in self._scorer([text]).grounds(class_name)
        )
        return sorted(reasons, key=lambda reason: -abs(reason.weight))

    def _scorer(self, texts: Sequence[str]) -> Scorer:
        if self.stems != self._stems:
            raise DocsortError(
                "These rules were saved with another stemmer, which gave other stems for their ~ "
                "words. Install the PyStemmer that made the model, or make the model again."
            )
        positions = Positions(texts, chain(*self._words.values()), self._settings)
        return Scorer(self._topics, self._words, positions)


@from_version_1("rules")
def _with_old_words(source: str, language: str | None) -> RuleSet:
    return RuleSet(source, language, version=1)


def as_rules(rules: Any, language: str | None = None) -> RuleSet:
    """Rules from their text or their file. A rule always has an "=", which tells the two apart."""
    if isinstance(rules, RuleSet):
        return rules
    if isinstance(rules, str) and ("=" in rules or "\n" in rules):
        return RuleSet.parse(rules, language)
    if not isinstance(rules, str | PathLike):
        raise DocsortError(f"rules must be text or a file's path, not {type(rules).__name__}.")
    try:
        return RuleSet.parse(Path(rules).read_text(encoding="utf-8-sig"), language)
    except OSError as error:
        raise DocsortError(f"Cannot read the rules file {rules}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise DocsortError(f"The rules file {rules} is not UTF-8 text.") from error
