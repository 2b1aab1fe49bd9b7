"""The real program as a fixture, for the tests that are scripts."""
import atexit
import json
import os
import re
import socket
import subprocess
import tempfile
import time
from pathlib import Path
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import HTTPSHandler, ProxyHandler, Request, build_opener

PROGRAM = Path(os.environ["HEADWAY"]).resolve()
SOURCE = Path(__file__).resolve().parents[2]
PATIENCE_S = 60


def wait_for(what, look):
    """Returns the first true value of `look()`."""
    deadline = time.monotonic() + PATIENCE_S
    while not (found := look()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.05)
    return found


def free_port():
    """It stays bound, so the system gives it to no other test, not even while its program is restarted."""
    holder = socket.socket()
    atexit.register(holder.close)
    holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)  # So that the program may listen on it.
    holder.bind(("127.0.0.1", 0))
    return holder.getsockname()[1]


def require(test, present, how_to_get):
    """Skips a test for want of a program, except in CI."""
    if not present:
        test.assertNotIn("CI", os.environ, how_to_get)
        test.skipTest(how_to_get)


def fetch(url, method="GET", body=None, headers=None, tls=None):
    """Returns the status, the media type and the body, also of a refusal."""
    opener = build_opener(ProxyHandler({}), HTTPSHandler(context=tls))
    try:
        reply = opener.open(Request(url, body, headers or {}, method=method), None, PATIENCE_S)
    except HTTPError as refusal:
        reply = refusal
    with reply:
        return reply.status, reply.headers.get_content_type(), reply.read()


class Server:
    """Runs on free loopback ports and in a temporary folder, until the test ends."""

    def __init__(self, test, settings, program=PROGRAM, variables=None, start=True):
        self.folder = Path(test.enterContext(tempfile.TemporaryDirectory()))
        (self.folder / "headway.toml").write_text(settings)
        self.program, self.variables = program, os.environ | (variables or {})
        self.hooks, self.api = (f"http://127.0.0.1:{free_port()}" for _ in range(2))
        self.process = None
        test.addCleanup(self.stop)
        if start:
            self.launch()
            self.await_start()

    def launch(self, *launcher, **options):
        """After a stop, it has the same data and ports. A launcher is a command that execs its last arguments."""
        with (self.folder / "log").open("w") as sink:
            self.process = subprocess.Popen(
                [*launcher, self.program, "serve", "--config", "headway.toml", "--data", "data",
                 "--listen", urlsplit(self.hooks).netloc, "--api-listen", urlsplit(self.api).netloc],
                cwd=self.folder, env=self.variables, stderr=sink, **options)

    def await_start(self):
        def addresses():
            assert self.process.poll() is None, self.log()
            return re.search(r"webhooks on (\S+)\n.*API on (\S+)\n", self.log(), re.DOTALL)

        self.hooks, self.api = wait_for("the server", addresses).groups()
        self.token = (self.folder / "data/api.token").read_text().strip()

    def log(self):
        return (self.folder / "log").read_text()

    def await_log(self, pattern):
        """A thread of its own writes the log, which may lag behind the replies."""
        wait_for(f"{pattern!r} in the log", lambda: re.search(pattern, self.log()))

    def command(self, *arguments):
        """Runs a command of the program against this server, requires success, and returns what it printed."""
        done = subprocess.run([self.program, *arguments], capture_output=True, text=True, timeout=PATIENCE_S,
                              env=self.variables | {"HEADWAY_API": self.api, "HEADWAY_TOKEN": self.token})
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def reload(self, settings):
        (self.folder / "headway.toml").write_text(settings)
        return self.command("reload")

    def ask(self, path, body=None):
        """GETs a path, or POSTs a body to it, and requires success."""
        data = None if body is None else json.dumps(body).encode()
        status, _, reply = fetch(self.api + path, "POST" if data else "GET", data,
                                 {"Authorization": f"Bearer {self.token}"})
        assert status < 300, reply
        return json.loads(reply)

    def metrics(self):
        return fetch(self.api + "/metrics", headers={"Authorization": f"Bearer {self.token}"})[2].decode()

    def stop(self):
        if self.process:
            self.process.terminate()
            assert self.process.wait(PATIENCE_S) == 0, self.log()
