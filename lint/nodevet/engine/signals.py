"""Keeps a request to stop from ending a step that must not be left half done."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_STOPS = ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGALRM", "SIGXCPU", "SIGBREAK")


@contextmanager
def stops_postponed() -> Iterator[list[int]]:
    """Yield the signals that have come so far. Each takes its usual effect at the end."""
    received: list[int] = []
    is_main = threading.current_thread() is threading.main_thread()  # no other may set handlers
    stops = [getattr(signal, name) for name in _STOPS if is_main and hasattr(signal, name)]
    usual = {
        stop: signal.signal(stop, lambda number, _: received.append(number))
        for stop in stops
        if signal.getsignal(stop) not in (signal.SIG_IGN, None)
    }
    try:
        yield received
    finally:
        for stop, handler in usual.items():
            signal.signal(stop, handler)
        for number in received:
            signal.raise_signal(number)
