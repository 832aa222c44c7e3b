"""From the text of a rules file to its tree, by recursive descent.

statement = "language" "=" name
          | "topic" name "=" any
          | "class" name ["threshold" number] "=" any
any       = all {"OR" all}
all       = unary {"AND" unary}
unary     = "NOT" unary | "[" number "]" unary | atom ["NEAR/n" atom]
atom      = ["~"] name ["*"] | "@" name | "(" any ")" | "ACCRUE" "(" any {"," any} [","] ")"
name      = word | quoted text
"""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from docsort.classification.rules.checks import check_topics
from docsort.classification.rules.syntax import (
    MAX_DEPTH,
    Accrue,
    And,
    Near,
    Node,
    Not,
    Operator,
    Or,
    Phrase,
    Program,
    Reference,
    RuleError,
    Weighted,
)
from docsort.errors import DocsortError
from docsort.text.language import language_code

MAX_CHARACTERS = 1_000_000
DEFAULT_THRESHOLD = 0.5
ACCRUE_WEIGHT = 0.5

_STATEMENTS = ("class", "topic", "language")
_OPERATORS = ("AND", "OR", "NOT", "ACCRUE")
_LEXEME = re.compile(
    r"""(?P<blank> [\s\ufeff]+ | \#[^\n]* )
      | (?P<quoted> ["“] [^"”\n]* ["”] )
      | (?P<word> [^\s"“”\#()\[\],=@~*]+ )
      | (?P<mark> . )""",
    re.VERBOSE,
)
# The "#" of C# starts no comment, except in the rules of a version 1 model.
_LEXEME_OR_SHARP = re.compile(
    _LEXEME.pattern.replace("(?P<word>", r"(?P<word> [A-Za-z]\#(?![A-Za-z]) |"), re.VERBOSE
)


class _Lexeme(NamedTuple):
    kind: str  # "word", "quoted", "statement", "NEAR", "end", or the operator or mark itself.
    text: str
    start: int
    end: int


def parse(source: str, version: int = 2) -> Program:
    """The checked tree of a rules file. Raises `RuleError` at the first mistake."""
    if len(source) > MAX_CHARACTERS:
        raise DocsortError(f"The rules are longer than the limit of {MAX_CHARACTERS:,} characters.")
    program = _Parser(source, version).program()
    check_topics(program.topics, source)
    return program


def _lexemes(source: str, version: int) -> Iterator[_Lexeme]:
    last_end = 0
    for found in (_LEXEME if version == 1 else _LEXEME_OR_SHARP).finditer(source):
        kind, text, (start, end) = str(found.lastgroup), found.group(), found.span()
        if kind == "blank":
            continue
        if kind == "quoted":
            text = text[1:-1]
        elif text in ('"', "“", "”"):
            raise RuleError.at(source, start, "This quotation mark has no partner on its line.")
        elif kind == "mark" or text in _OPERATORS:
            kind = text
        elif text.partition("/")[0] == "NEAR":
            kind = "NEAR"
        elif text in _STATEMENTS and (not last_end or "\n" in source[last_end:start]):
            kind = "statement"
        last_end = end
        yield _Lexeme(kind, text, start, end)
    yield _Lexeme("end", "", last_end, last_end)


class _Parser:
    def __init__(self, source: str, version: int) -> None:
        self.source = source
        self.lexemes = _lexemes(source, version)
        self.next = self.last = next(self.lexemes)
        self.depth = 0

    def program(self) -> Program:
        topics: dict[str, Node] = {}
        thresholds: dict[str, float] = {}
        language = None
        while self.next.kind != "end":
            if not self.accept("statement"):
                operator = "AND, OR, NEAR/n or " if topics else ""
                raise self.expected(f"{operator}a line that starts with class, topic or language")
            keyword = self.last
            if keyword.text == "language":
                if language is not None:
                    raise self.error(keyword, "The language is already set.")
                language = self.language()
                continue
            name = self.name(f"a name for the {keyword.text}")
            if name in topics:
                raise self.error(self.last, f"{name!r} is already defined.")
            if keyword.text == "class":
                thresholds[name] = self.threshold()
            self.expect("=")
            topics[name] = self.any()
        if not thresholds:
            raise self.error(self.next, "There is no class. Write one as: class name = a OR b")
        return Program(topics, thresholds, language)

    def language(self) -> str | None:
        self.expect("=")
        name = self.name("a language")
        try:
            return language_code(name)
        except DocsortError as error:
            raise self.error(self.last, str(error)) from None

    def threshold(self) -> float:
        if self.next.text == "threshold" and self.accept("word"):
            return self.fraction("threshold")
        return DEFAULT_THRESHOLD

    def any(self) -> Node:
        return self.series("OR", Or, self.all)

    def all(self) -> Node:
        return self.series("AND", And, self.unary)

    def series(self, word: str, operator: type[Operator], operand: Callable[[], Node]) -> Node:
        start, operands = self.next.start, [operand()]
        while self.accept(word):
            operands.append(operand())
        if len(operands) == 1:
            return operands[0]
        return operator(tuple(operands), start=start, end=self.last.end)

    def unary(self) -> Node:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise self.error(self.next, f"Clauses nest deeper than the limit of {MAX_DEPTH}.")
        start = self.next.start
        node: Node
        if self.accept("NOT"):
            node = Not((self.unary(),), start=start, end=self.last.end)
        elif self.accept("["):
            weight = self.fraction("weight")
            self.expect("]")
            node = Weighted((self.unary(),), weight, start=start, end=self.last.end)
        else:
            node = self.near()
        self.depth -= 1
        return node

    def near(self) -> Node:
        start, left = self.next.start, self.atom()
        if not self.accept("NEAR"):
            return left
        written = re.fullmatch(r"NEAR/([1-9][0-9]{0,5})", self.last.text)
        if not written:
            raise self.error(self.last, "NEAR needs a distance from 1 to 999999, as in NEAR/5.")
        right = self.atom()
        if self.next.kind == "NEAR":
            raise self.error(self.next, "NEAR joins two sides. Join several NEARs with AND.")
        return Near((left, right), int(written[1]), start=start, end=self.last.end)

    def atom(self) -> Node:
        start = self.next.start
        if self.accept("("):
            node = self.any()
            self.expect(")")
            return node
        if self.accept("@"):
            return Reference(self.name("the name of a topic"), start=start, end=self.last.end)
        if self.accept("ACCRUE"):
            return Accrue(self.evidence(), start=start, end=self.last.end)
        return self.phrase()

    def evidence(self) -> tuple[Node, ...]:
        self.expect("(")
        operands = [self.any()]
        while self.accept(",") and self.next.kind != ")":
            operands.append(self.any())
        self.expect(")")
        return tuple(
            node
            if isinstance(node, Weighted)
            else Weighted((node,), ACCRUE_WEIGHT, start=node.start, end=node.end)
            for node in operands
        )

    def phrase(self) -> Phrase:
        start, by_stem = self.next.start, self.accept("~")
        text = self.name("a word, a phrase, @topic or an opening bracket")
        if "*" in text:
            raise self.error(self.last, 'Put * after the closing quote, as in "credit card"*.')
        if not self.accept("*"):
            return Phrase(text, "stem" if by_stem else "word", start=start, end=self.last.end)
        if by_stem:
            raise self.error(self.last, "A word takes ~ or *, not both.")
        return Phrase(text, "prefix", start=start, end=self.last.end)

    def name(self, what: str) -> str:
        if not self.next.text.strip() or not (self.accept("word") or self.accept("quoted")):
            raise self.expected(what)
        return self.last.text

    def fraction(self, what: str) -> float:
        text = self.next.text
        if not (re.fullmatch(r"[01]|[01]?\.[0-9]+", text) and 0 < float(text) <= 1):
            raise self.expected(f"a {what} above 0 and at most 1")
        self.accept(self.next.kind)
        return float(text)

    def accept(self, kind: str) -> bool:
        if self.next.kind != kind:
            return False
        self.last, self.next = self.next, next(self.lexemes)
        return True

    def expect(self, mark: str) -> None:
        if not self.accept(mark):
            raise self.expected(repr(mark))

    def expected(self, what: str) -> RuleError:
        found = "the end of the rules" if self.next.kind == "end" else repr(self.next.text[:40])
        return self.error(self.next, f"Expected {what}, but found {found}.")

    def error(self, lexeme: _Lexeme, problem: str) -> RuleError:
        return RuleError.at(self.source, lexeme.start, problem)
