"""Work that outlives its evaluation stays silent, and nothing else does."""

import asyncio
import logging
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from eval_metrics.files.user_code import Interrupted, diverted_output


def directly(work, pool):
    return work


def to_thread(work, pool):
    async def route(item):
        await asyncio.to_thread(work, item)

    return route


def in_the_loops_executor(work, pool):
    async def route(item):
        await asyncio.get_running_loop().run_in_executor(None, work, item)

    return route


def in_its_own_pool(work, pool):
    return lambda item: pool.submit(work, item).result()


def in_its_own_thread(work, pool):
    def route(item):
        thread = threading.Thread(target=work, args=[item])
        thread.start()
        thread.join()

    return route


@pytest.mark.parametrize("ending", ["timeout", "interrupt"])
@pytest.mark.parametrize(
    "way", [directly, to_thread, in_the_loops_executor, in_its_own_pool, in_its_own_thread]
)
def test_an_abandoned_call_prints_and_logs_nothing(run, capfd, caplog, way, ending):
    release, done = threading.Event(), threading.Event()

    def work(item):
        try:
            if ending == "interrupt":
                signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
            release.wait(30)
        finally:
            logging.getLogger("application").error(item)
            print(item)
            print(item, file=sys.stderr)
            subprocess.run(["echo", item])
            done.set()

    with ThreadPoolExecutor(1) as pool:
        pool.submit(int).result()
        with suppress(Interrupted):
            run(way(work, pool), ["private"], timeout=0.2 if ending == "timeout" else 30)
        print("ours")
        release.set()
        assert done.wait(30)
        pool.submit(logging.getLogger("application").error, "later work").result()
    assert capfd.readouterr() == ("ours\n", "")
    assert caplog.messages == ["later work"]


def test_a_thread_that_other_code_starts_meanwhile_is_heard(capfd):
    started, release = threading.Event(), threading.Event()
    theirs = threading.Thread(target=lambda: release.wait(30) and print("theirs"))
    starter = threading.Thread(target=lambda: started.wait(30) and theirs.start())
    starter.start()
    with diverted_output(show=False):
        started.set()
        starter.join()
    release.set()
    theirs.join()
    assert capfd.readouterr().out == "theirs\n"


def test_calls_that_hang_in_threads_do_not_hold_up_the_others(run):
    all_under_way = threading.Barrier(41)

    async def route(item):
        await asyncio.to_thread(all_under_way.wait, 30)
        return item

    assert run(route, range(41), concurrency=41).values == list(range(41))


def test_after_a_run_that_abandoned_nothing_the_applications_thread_is_heard(run, capfd):
    release, start = threading.Event(), threading.Thread.start
    worker = threading.Thread(target=lambda: release.wait(30) and print("its own job"))
    run(lambda item: worker.start(), [0], timeout=30)
    assert threading.Thread.start is start
    release.set()
    worker.join()
    assert capfd.readouterr().out == "its own job\n"
