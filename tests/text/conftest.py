from pathlib import Path

import pytest

from docsort.text.settings import TextSettings
from docsort.text.terms import terms_of, tokens_of


@pytest.fixture(scope="session")
def inputs():
    """Small model-written files on which release 0.1.0 was wrong."""
    return Path(__file__).parents[1] / "fixtures" / "words"


@pytest.fixture(scope="session")
def terms():
    """The terms of one text, in order and without its stop words."""

    def read(text, language="en", **options):
        settings = TextSettings(language, **options)
        tokens = tokens_of([text], settings)
        by_form = terms_of(tokens.forms, settings)
        return [by_form[form] for form in tokens.ids if by_form[form]]

    return read
