"""A process with a known load. It takes the name given to it, and then obeys one command a line,
answering each with the CPU time that it has used."""

import mmap
import os
import select
import sys
import threading
import time

SHARED = 100
held = []


def spin(seconds):
    end = time.process_time() + seconds
    while time.process_time() < end:
        sum(range(10000))


def hold(size):
    memory = mmap.mmap(-1, size, flags=mmap.MAP_PRIVATE)
    memory[::mmap.PAGESIZE] = b"x" * (size // mmap.PAGESIZE)
    held.append(memory)


def write(size):
    with open("written", "wb", buffering=0) as file:
        file.write(bytes(size))


def share(size):
    """Holds a file in memory, which others can open as its descriptor SHARED."""
    os.dup2(os.memfd_create("shared"), SHARED)
    os.truncate(SHARED, size)
    held.append(memory := mmap.mmap(SHARED, size))
    memory[::mmap.PAGESIZE] = b"x" * (size // mmap.PAGESIZE)


def write_when_told(size):
    """On another thread, once the pipe `go` has been opened."""
    def wait_and_write():
        open("go").close()
        write(size)
        threading.Event().wait()

    os.mkfifo("go")
    threading.Thread(target=wait_and_write, daemon=True).start()


def children(count):
    """They sleep until no more commands can come."""
    for _ in range(count):
        if os.fork() == 0:
            hangup = select.poll()
            hangup.register(sys.stdin, 0)
            hangup.poll()
            os._exit(0)


def delegate(size):
    """Has a child write, and reaps it."""
    if (child := os.fork()) == 0:
        write(size)
        os._exit(0)
    os.waitpid(child, 0)


def handles(count):
    held.extend(os.open(os.devnull, os.O_RDONLY) for _ in range(count))


def threads(count):
    for _ in range(count):
        threading.Thread(target=threading.Event().wait, daemon=True).start()


def main():
    with open("/proc/self/comm", "wb") as comm:
        comm.write(os.fsencode(sys.argv[1]))
    commands = {each.__name__: each for each in (
        spin, hold, share, write, write_when_told, children, delegate, handles, threads)}
    print(time.process_time(), flush=True)
    for line in sys.stdin:
        command, amount = line.split()
        commands[command](int(amount))
        print(time.process_time(), flush=True)


if __name__ == "__main__":
    main()
