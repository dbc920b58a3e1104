"""Headless Chromium, driven through its DevTools protocol on a pair of pipes."""

import json
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from bench.harness.programs import started

# Chromium reads commands from descriptor 3, and answers on 4.
COMMAND = ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", "chromium",
           "--headless", "--no-sandbox", "--remote-debugging-pipe", "--window-size=1400,900",
           "--disable-background-networking", "--disable-component-update", "--no-first-run",
           "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]

WAIT_FOR_MARK = """new Promise((resolve, reject) => {
  setTimeout(() => reject(new Error("no mark")), 60000);
  new PerformanceObserver(() => {
    for (const mark of performance.getEntriesByName(NAME)) resolve(mark.startTime);
  }).observe({type: "mark", buffered: true});
})"""


class Browser:
    def __init__(self, commands: IO[bytes], answers: IO[bytes]) -> None:
        self._commands, self._answers = commands, answers
        self._unread = b""
        self._calls = 0

    def call(self, method: str, session: str = "", **parameters: Any) -> Any:
        self._calls += 1
        request = {"id": self._calls, "method": method, "params": parameters}
        self._commands.write(
            json.dumps(request | ({"sessionId": session} if session else {})).encode() + b"\0")
        while (message := self._next_message()).get("id") != self._calls:
            pass
        if "error" in message or "exceptionDetails" in message["result"]:
            raise SystemExit(f"Chromium: {method}: {message}")
        return message["result"]

    def _next_message(self) -> Any:
        while b"\0" not in self._unread:
            if not (more := self._answers.read(1 << 16)):
                raise SystemExit("Chromium has ended")
            self._unread += more
        message, _, self._unread = self._unread.partition(b"\0")
        return json.loads(message)

    @contextmanager
    def tab(self, url: str) -> Iterator["Tab"]:
        """In a window of its own, so that it is visible, with nothing cached."""
        context = self.call("Target.createBrowserContext")
        target = self.call("Target.createTarget", url="about:blank", **context)
        session = self.call("Target.attachToTarget", flatten=True, **target)["sessionId"]
        self.call("Page.navigate", session, url=url)
        yield Tab(self, session)
        self.call("Target.disposeBrowserContext", **context)


class Tab:
    def __init__(self, browser: Browser, session: str) -> None:
        self._browser, self._session = browser, session

    def evaluate(self, expression: str) -> Any:
        return self._browser.call("Runtime.evaluate", self._session, expression=expression,
                                  awaitPromise=True, returnByValue=True)["result"].get("value")

    def mark_ms(self, name: str) -> float:
        """Waits for the page's performance.mark, and gives its time since the navigation began."""
        return float(self.evaluate(WAIT_FOR_MARK.replace("NAME", json.dumps(name))))


@contextmanager
def chromium(folder: Path) -> Iterator[Browser]:
    with started([*COMMAND, f"--user-data-dir={folder / 'chromium'}"], bufsize=0,
                 stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdin and process.stdout
        yield Browser(process.stdin, process.stdout)
