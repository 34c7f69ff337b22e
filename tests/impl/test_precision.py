"""python-flint's precision is a global that other threads can change."""

import os
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from random import Random

import pytest
from flint import arb, ctx

import dpcondorcet as dpc
from dpcondorcet.sampling import precision
from dpcondorcet.sampling.weights import WeightIntervals, round_weight_intervals
from support import generate_margins


def compute_cells(tally, **arguments):
    return dpc.law(tally, **arguments).table.cells


@pytest.mark.parametrize(
    ("m", "arguments"),
    [
        (4, {"mechanism": "exp", "beta": 3000}),
        (52, {"mechanism": "lap", "beta": 1}),
        (4, {"epsilon": 1}),
        (4, {"epsilon": 1, "seats": 2}),
    ],
)
@pytest.mark.parametrize("duration", [1, 10**9], ids=["one line", "permanent"])
def test_foreign_precision_change_at_any_line_gives_the_same_cells(m, arguments, duration):
    tally = dpc.Tally(range(m), generate_margins(Random(m), m, 9), 9)
    expected = compute_cells(tally, precision=256, **arguments)

    def compute_with_change(start):
        """Returns whether execution reached line event `start`."""
        line_numbers, saved = count(), []

        def trace_line(frame, event, argument):
            if "dpcondorcet" not in frame.f_code.co_filename:
                return None
            number = next(line_numbers)
            if number == start:
                saved.append(ctx.prec)
                ctx.prec = 53
            elif number == start + duration and ctx.prec == 53:
                ctx.prec = saved[0]
            return trace_line

        previous_trace = sys.gettrace()
        with ctx.workprec(53):
            sys.settrace(trace_line)
            try:
                cells = compute_cells(tally, precision=256, **arguments)
            finally:
                sys.settrace(previous_trace)
        assert cells == expected
        return bool(saved)

    starts = count(0, 1 if m < 10 else 11)
    assert next(start for start in starts if not compute_with_change(start)) > 100


def test_persistent_interference_falls_back_to_a_subprocess(monkeypatch):
    tally = dpc.Tally(range(5), generate_margins(Random(5), 5, 9), 9)
    expected = compute_cells(tally, epsilon=1)
    monkeypatch.setattr("dpcondorcet.mechanisms.decay.set_precision", lambda bits: None)
    assert compute_cells(tally, epsilon=1) == expected


def test_failure_in_the_subprocess_raises():
    with pytest.raises(ArithmeticError, match=r"isolated process: .*TypeError"):
        precision._run_in_subprocess(round_weight_intervals, ())


def test_threads_do_not_affect_each_other_or_the_global_precision():
    tally, initial_precision = dpc.Tally(range(3), generate_margins(Random(1), 3, 9), 9), ctx.prec

    def compute_at_precision(bits):
        return compute_cells(tally, beta="1e-30", precision=bits)

    precisions = [4, 3000] * 200
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(compute_at_precision, precisions))
    assert results == list(map(compute_at_precision, precisions))
    assert ctx.prec == initial_precision


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_child_forked_during_a_computation_does_not_deadlock():
    started, released = threading.Event(), threading.Event()

    def hold_lock():
        started.set()
        released.wait()

    thread = threading.Thread(target=precision.run_interval_computation, args=(hold_lock,))
    thread.start()
    started.wait()
    if (pid := os.fork()) == 0:
        try:
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
            signal.alarm(30)
            os._exit(dpc.select([0, 10**6], epsilon=1, sensitivity=1) + 10)
        finally:
            os._exit(1)
    released.set()
    thread.join()
    assert os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]) == 11


def test_scale_computed_at_a_foreign_precision_is_rejected():
    class InterferingList(list):
        """Lowers the precision for the first pass over it, which computes the scale."""

        pass_count = 0

        def __iter__(self):
            self.pass_count += 1
            ctx.prec = 53 if self.pass_count == 1 else 200
            return super().__iter__()

    with ctx.workprec(200), pytest.raises(precision.PrecisionError):
        round_weight_intervals(WeightIntervals(InterferingList([arb(1), arb(2)])), 100, 110)
