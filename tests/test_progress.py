import pytest

import docsort
from docsort.progress import Cancelled, cancel_when, check_cancelled
from docsort.threads import thread_map, use_threads


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_cancelling_stops_work_on_threads_between_items(n_jobs):
    done = []
    with pytest.raises(Cancelled), use_threads(n_jobs), cancel_when(lambda: len(done) >= 3):
        thread_map(done.append, range(1000))
    assert len(done) <= 3 + n_jobs
    check_cancelled()


def test_an_outer_cancellation_reaches_a_task(tickets):
    with pytest.raises(Cancelled), cancel_when(lambda: True), cancel_when(lambda: False):
        docsort.cluster(tickets, encoder=None)
