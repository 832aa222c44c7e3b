"""The tree that a rules file parses to."""

from dataclasses import dataclass, field
from typing import Literal

from docsort.errors import DocsortError

MAX_DEPTH = 50


class RuleError(DocsortError):
    """A mistake in a rules file, at a line and column counted from 1."""

    line: int
    column: int

    @classmethod
    def at(cls, source: str, offset: int, problem: str) -> "RuleError":
        line, column = source.count("\n", 0, offset) + 1, offset - source.rfind("\n", 0, offset)
        error = cls(f"Rules, line {line}, column {column}: {problem}")
        error.line, error.column = line, column
        return error


@dataclass(frozen=True)
class Node:
    """A clause. It stands at `start:end` in the source."""

    start: int = field(default=0, compare=False, kw_only=True)
    end: int = field(default=0, compare=False, kw_only=True)

    @property
    def children(self) -> tuple["Node", ...]:
        return ()


@dataclass(frozen=True)
class Phrase(Node):
    """One or more words in a row, matched as written, by their stems, or with an open end."""

    text: str
    match: Literal["word", "stem", "prefix"] = "word"


@dataclass(frozen=True)
class Reference(Node):
    name: str


@dataclass(frozen=True)
class Operator(Node):
    operands: tuple[Node, ...]

    @property
    def children(self) -> tuple[Node, ...]:
        return self.operands


class And(Operator):
    pass


class Or(Operator):
    pass


class Not(Operator):
    pass


class Accrue(Operator):
    """Every operand is `Weighted`."""


@dataclass(frozen=True)
class Near(Operator):
    distance: int


@dataclass(frozen=True)
class Weighted(Operator):
    weight: float


@dataclass(frozen=True)
class Program:
    """topics: every named clause, classes included. thresholds: the classes, in file order."""

    topics: dict[str, Node]
    thresholds: dict[str, float]
    language: str | None
