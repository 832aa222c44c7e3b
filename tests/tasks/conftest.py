import random

import pytest

_WORDS = {
    "wifi": "wifi slow signal router connection password network",
    "food": "food buffet cold soup sandwich tasty menu",
    "shower": "shower towel dirty water soap drain bathroom",
    "staff": "staff rude friendly reception waiter helpful manager",
    "parking": "parking garage barrier valet ramp ticket bay",
    "music": "music loud speaker playlist noise volume song",
}


@pytest.fixture(scope="session")
def remarks():
    """`count` short texts on each topic in turn: its name, and three of its other words."""

    def remarks(topics, count, seed=0):
        draw = random.Random(seed)
        return [
            " ".join([topic, *draw.sample(_WORDS[topic].split()[1:], 3)])
            for topic in topics.split()
            for _ in range(count)
        ]

    return remarks
