"""Waiting for something to happen, instead of sleeping."""

import time

# Long enough for a sanitized build on a loaded machine. Only a failing test waits it out.
TIMEOUT_S = 30
POLL_S = 0.02


def wait_for(condition, what="the condition", timeout=TIMEOUT_S):
    """Returns the first true result of condition(). `what` is text, or a function that gives it."""
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"waited {timeout} s for {what() if callable(what) else what}")
        time.sleep(POLL_S)
    return result
