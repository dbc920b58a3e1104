"""Drives tests/programs/small_app.c."""

from subprocess import PIPE

BYTES_IN, WORK_QUEUE, LATENCY, TEMPERATURE, EVENTS, CONNECTIONS, BATCH, HITS, BUSY = range(9)


class App:
    """`start` is spawn, or the like. It has opened its instance, or failed to, on return."""

    def __init__(self, start, *args, **options):
        self.process = start(*args, stdin=PIPE, **options)
        self.process.wait_for_line("^ok")

    def do(self, call, counter, number=0):
        self.process.answer_to(f"{call} {counter} {number}")
        return self

    def end(self):
        self.process.finish()

    def kill(self):
        self.process.popen.kill()
        self.process.wait()
