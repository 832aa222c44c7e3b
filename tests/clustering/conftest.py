from pathlib import Path

import pytest

import docsort


@pytest.fixture(scope="session")
def tickets():
    return docsort.read(Path(__file__).parents[2] / "examples" / "tickets.csv", label="team")
