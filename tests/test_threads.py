import multiprocessing
import threading
import time

import pytest

from docsort.threads import thread_count, thread_map, together, use_threads


def meet(n_threads):
    """Ends only if that many threads work at once."""
    barrier = threading.Barrier(n_threads, timeout=20)
    with use_threads(n_threads):
        return sorted(thread_map(lambda _: barrier.wait(), range(n_threads)))


@pytest.mark.parametrize("n_jobs", [1, 2, 5])
def test_results_keep_their_order(n_jobs):
    with use_threads(n_jobs):
        assert thread_map(str, range(500)) == list(map(str, range(500)))
        assert thread_map(str, []) == []


def test_as_many_threads_work_as_were_asked_for():
    assert meet(4) == [0, 1, 2, 3]


def test_one_job_means_only_the_calling_thread():
    with use_threads(1):
        [seen] = together(lambda: thread_map(lambda _: threading.get_ident(), range(20)))
    assert set(seen) == {threading.get_ident()}


def test_nested_work_is_serial_except_in_jobs_run_together():
    with use_threads(3):
        assert thread_map(lambda _: thread_count(), range(4)) == [1] * 4
        assert thread_map(lambda _: thread_count(), [0]) == [3]
        assert together(thread_count, thread_count) == [3, 3]


def test_small_jobs_take_turns_but_keep_their_threads():
    with use_threads(3):
        found = together(*[lambda: (threading.get_ident(), thread_count())] * 3, n_entries=10)
    assert found == [(threading.get_ident(), 3)] * 3


def test_the_first_failure_is_raised_after_the_others_have_stopped():
    running = set()

    def work(item):
        running.add(item)
        try:
            if item >= 7:
                raise ValueError(item)
        finally:
            running.remove(item)

    with pytest.raises(ValueError, match=r"^7$"), use_threads(4):
        thread_map(work, range(1000))
    assert not running


def test_an_interrupt_stops_the_other_jobs_own_pieces():
    started, done = threading.Event(), []

    def interrupted():
        assert started.wait(20)
        raise KeyboardInterrupt

    def piece(item):
        started.set()
        time.sleep(0.002)
        done.append(item)

    with pytest.raises(KeyboardInterrupt), use_threads(2):
        together(interrupted, lambda: thread_map(piece, range(5000)))
    assert len(done) < 5000


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_gets_threads_of_its_own():
    meet(2)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply(meet, [2]) == [0, 1]
