import asyncio

from docsort.server.batches import Batches
from docsort.server.limits import LIGHT_QUEUE


def together(*coroutines):
    async def gathered():
        return await asyncio.gather(*coroutines, return_exceptions=True)

    return asyncio.run(gathered())


def test_requests_that_arrive_together_share_a_call_and_get_their_own_answers():
    calls = []

    def repeat(texts, times):
        calls.append(texts)
        return {"repeated": [text * times for text in texts]}

    run = Batches(repeat).run
    answers = together(
        run(["a", "b"], 2), run([], 2), run(["c"], 3), run(["d"], 2), run(["e"], "!")
    )
    assert [answer["repeated"] for answer in answers[:4]] == [["aa", "bb"], [], ["ccc"], ["dd"]]
    assert isinstance(answers[4], TypeError)
    assert sorted(calls) == [["a", "b", "d"], ["c"], ["e"]]


def test_a_full_batch_refuses_work_and_then_recovers():
    run = Batches(lambda texts: {"same": texts}).run
    *done, refused = together(*(run([number]) for number in range(LIGHT_QUEUE + 1)))
    assert done == [{"same": [number]} for number in range(LIGHT_QUEUE)]
    assert refused.status_code == 429
    assert together(run(["more"])) == [{"same": ["more"]}]
