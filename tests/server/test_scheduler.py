import asyncio
import json
import threading
import time
import weakref

import pytest

from docsort.progress import Cancelled, check_cancelled
from docsort.server import scheduler as module
from docsort.server.limits import Limits
from docsort.server.queues import Queue
from docsort.server.scheduler import LIGHT_SECONDS, MEDIUM_SECONDS, Scheduler

TEXT = "I was charged twice for my order, and would like the second payment refunded."


class Client:
    def __init__(self):
        self.gone = asyncio.Event()

    async def receive(self):
        await self.gone.wait()


class Endless:
    """Work that ends only by being cancelled."""

    def __init__(self):
        self.started, self.stopped = threading.Event(), threading.Event()

    def __call__(self):
        self.started.set()
        try:
            for _ in range(6000):
                check_cancelled()
                time.sleep(0.01)
        except Cancelled:
            self.stopped.set()
            raise


def test_the_cost_counts_groups_and_encoding():
    scheduler = Scheduler(Limits())
    assert scheduler.sorting_cost([TEXT] * 9, False) <= LIGHT_SECONDS
    assert scheduler.sorting_cost([TEXT] * 9, True) > LIGHT_SECONDS
    assert scheduler.clustering_cost([TEXT] * 1000, False, 10) <= MEDIUM_SECONDS
    assert scheduler.clustering_cost([TEXT] * 1000, False, 900) > MEDIUM_SECONDS
    assert scheduler.clustering_cost([TEXT] * 1000, True, 10) > MEDIUM_SECONDS


@pytest.mark.parametrize("cost", [0, 100])
def test_clustering_delays_no_answer_and_stops_when_its_client_leaves(cost):
    async def scene():
        scheduler, client, work = Scheduler(Limits(max_queue=1)), Client(), Endless()
        clustering = asyncio.create_task(scheduler.cluster(client, cost, work))
        await asyncio.to_thread(work.started.wait, 30)
        assert (await scheduler.sort(Client(), MEDIUM_SECONDS, lambda: 1)).body == b"1"
        assert not clustering.done()
        client.gone.set()
        await clustering
        assert await asyncio.to_thread(work.stopped.wait, 30)
        assert (await scheduler.cluster(Client(), cost, lambda: 2)).body == b"2"

    asyncio.run(scene())


def test_work_that_overruns_its_estimate_is_finished_in_the_heavy_queue(monkeypatch):
    monkeypatch.setattr(module, "MEDIUM_ALLOWANCE", -1)
    workers = set()

    def work():
        workers.add(threading.get_ident())
        check_cancelled()
        return "done"

    answer = asyncio.run(Scheduler(Limits()).cluster(Client(), 0, work))
    assert (json.loads(answer.body), len(workers)) == ("done", 2)


def test_abandoned_work_that_is_waiting_frees_its_memory_at_once():
    async def scene():
        queue, first, second = Queue(2), Endless(), Endless()
        started, held = second.started, weakref.ref(second)
        running, waiting = map(asyncio.create_task, [queue.run(first), queue.run(second)])
        del second
        await asyncio.to_thread(first.started.wait, 30)
        waiting.cancel()
        await asyncio.wait([waiting])
        del waiting
        await asyncio.sleep(0)
        assert held() is None
        running.cancel()
        await asyncio.wait([running])
        await queue.run(int)
        assert not started.is_set()

    asyncio.run(scene())
