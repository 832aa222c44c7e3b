import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from starlette.exceptions import HTTPException

from docsort.server.shape import ShapeCheck


@given(st.lists(st.text('\\",:[{aé\n'), min_size=1), st.integers(1, 9), st.booleans())
def test_punctuation_in_texts_is_not_counted_wherever_the_chunks_break(texts, size, as_ascii):
    body, shape = json.dumps({"texts": texts}, ensure_ascii=as_ascii).encode(), ShapeCheck(100)
    for start in range(0, len(body), size):
        shape.feed(body[start : start + size])
    assert (shape.commas, shape.structure) == (len(texts) - 1, 3)


@pytest.mark.parametrize(
    ("unit", "status"), [("[],", 422), ("{},", 422), ('"a":1,', 422), ('"",', 413), ("0,", 413)]
)
def test_a_wrong_shape_is_refused_from_its_start(unit, status):
    with pytest.raises(HTTPException) as refusal:
        ShapeCheck(20_000).feed(b'{"texts":[' + unit.encode() * 40_000)
    assert refusal.value.status_code == status


def test_utf16_is_refused_by_name():
    with pytest.raises(HTTPException, match="UTF-8"):
        ShapeCheck(10).feed('{"texts": []}'.encode("utf-16"))
