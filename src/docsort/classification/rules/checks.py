"""Mistakes that show only once every topic is known: names, cycles, depth and what NEAR joins."""

from collections.abc import Iterator
from difflib import get_close_matches
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from docsort.classification.rules.syntax import (
    MAX_DEPTH,
    Near,
    Node,
    Or,
    Phrase,
    Reference,
    RuleError,
)


class _Shape(NamedTuple):
    depth: int
    has_positions: bool  # It matches at places in a text, so NEAR can measure from it.


def walk(node: Node) -> Iterator[Node]:
    """A clause and all within it, without following references."""
    yield node
    for child in node.children:
        yield from walk(child)


def check_topics(topics: dict[str, Node], source: str) -> None:
    shapes: dict[str, _Shape] = {}

    def shape_of(node: Node) -> _Shape:
        parts = [shapes[node.name]] if isinstance(node, Reference) else []
        parts += map(shape_of, node.children)
        if isinstance(node, Near):
            for side, part in zip(node.operands, parts, strict=True):
                if not part.has_positions:
                    problem = "NEAR joins words, phrases, and ORs of them without weights."
                    raise RuleError.at(source, side.start, problem)
        depth = 1 + max((part.depth for part in parts), default=0)
        if depth > MAX_DEPTH:
            problem = f"Clauses and the topics they use nest deeper than the limit of {MAX_DEPTH}."
            raise RuleError.at(source, node.start, problem)
        passes_positions = isinstance(node, Phrase | Or | Reference)
        return _Shape(depth, passes_positions and all(part.has_positions for part in parts))

    for name in _in_order_of_use(topics, source):
        shapes[name] = shape_of(topics[name])


def _in_order_of_use(topics: dict[str, Node], source: str) -> list[str]:
    """Topic names, each after those that it refers to."""
    uses = {
        name: {node.name: node for node in walk(topic) if isinstance(node, Reference)}
        for name, topic in topics.items()
    }
    for references in uses.values():
        for name, reference in references.items():
            if name not in topics:
                hint = "".join(f" Did you mean {c!r}?" for c in get_close_matches(name, topics, 1))
                raise RuleError.at(source, reference.start, f"No topic is named {name!r}.{hint}")
    try:
        return list(TopologicalSorter(uses).static_order())
    except CycleError as error:
        cycle = error.args[1][::-1]
        problem = f"A topic depends on itself: {' -> '.join(cycle)}."
        raise RuleError.at(source, uses[cycle[0]][cycle[1]].start, problem) from None
