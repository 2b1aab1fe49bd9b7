"""Sockets that are passed in, and the notice of readiness, by systemd's own protocols."""
import fcntl
import itertools
import re
import shlex
import signal
import socket
import subprocess
import threading
import unittest
from concurrent.futures import ThreadPoolExecutor

from caddy import Caddy, manuals_site
from github import head_of, send_pull
from served import PATIENCE_S, SOURCE, Server, fetch, free_port, wait_for

SECRET = "test-secret-0123456789"
RESTARTS, SENDERS, MOST_SENDS = 20, 4, 50_000


class UnderSystemd(unittest.TestCase):
    def setUp(self):
        self.server = Server(self, f'sources.github.secret = "{SECRET}"', start=False)
        self.notices = self.enterContext(socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM))
        self.notices.bind(str(self.server.folder / "notify"))
        self.notices.settimeout(PATIENCE_S)
        self.server.variables["NOTIFY_SOCKET"] = self.notices.getsockname()

    def hold_socket(self):
        """Listens until the test ends, on a descriptor that is clear of 3 and 4."""
        with socket.create_server(("127.0.0.1", 0), backlog=socket.SOMAXCONN) as made:
            return self.enterContext(socket.socket(fileno=fcntl.fcntl(made, fcntl.F_DUPFD_CLOEXEC, 10)))

    def launch_with(self, **sockets):
        """systemd-socket-activate becomes the server, so only this can hold the sockets over a restart."""
        held = [each.fileno() for each in sockets.values()]
        moves = " ".join(f"{to}<&{number}-" for to, number in enumerate(held, 3))
        variables = f"LISTEN_PID=$$ LISTEN_FDS={len(held)} LISTEN_FDNAMES={':'.join(sockets)}"
        self.server.launch("bash", "-c", f'{variables} exec "$@" {moves}', "bash", pass_fds=held)

    def test_the_first_webhook_starts_it_and_the_names_tell_the_sockets_apart(self):
        hooks, api = (f"127.0.0.1:{free_port()}" for _ in range(2))
        self.server.launch("systemd-socket-activate", "--listen", api, "--listen", hooks, "--fdname", "api:hooks",
                           "--setenv", "NOTIFY_SOCKET")
        wait_for("the sockets", lambda: self.server.log().count("Listening on") == 2)
        item = send_pull(f"http://{hooks}", SECRET, 7, 1)
        self.assertEqual(self.notices.recv(100), b"READY=1")
        self.server.await_start()
        self.assertEqual((self.server.hooks, self.server.api), (f"http://{hooks}", f"http://{api}"))
        self.assertEqual(self.server.ask(f"/v1/items/{item}")["head"], head_of(1))

    def test_twenty_restarts_under_load_refuse_nothing_and_lose_nothing(self):
        sockets = {"hooks": self.hold_socket(), "api": self.hold_socket()}
        hooks, api = ("http://{}:{}".format(*each.getsockname()) for each in sockets.values())
        proxy = Caddy(self, manuals_site(hooks, api))
        numbers, accepted, faults, over = itertools.count(1), {}, [], threading.Event()

        def send(address):
            while not over.is_set() and (number := next(numbers)) <= MOST_SENDS:
                try:
                    accepted[number] = send_pull(address, SECRET, number, 1, tls=proxy.tls)
                except (OSError, AssertionError) as fault:
                    faults.append(fault)

        def start():
            self.launch_with(**sockets)
            self.assertEqual(self.notices.recv(100), b"READY=1")
            self.server.await_start()
            enough = len(accepted) + 5 * SENDERS
            wait_for("more webhooks", lambda: len(accepted) >= enough)

        with ThreadPoolExecutor(SENDERS) as pool:
            senders = [pool.submit(send, address) for address in [hooks, proxy.url + "/headway"] * (SENDERS // 2)]
            try:
                start()
                for how in itertools.islice(itertools.cycle([signal.SIGTERM, signal.SIGHUP]), RESTARTS):
                    self.server.process.send_signal(how)
                    self.assertEqual(self.notices.recv(100), b"STOPPING=1")
                    self.assertEqual(self.server.process.wait(PATIENCE_S), 0)
                    start()
            finally:
                over.set()
        for sender in senders:
            sender.result()

        self.assertEqual(faults, [])
        stored, cursor = [], ""
        while cursor is not None:
            page = self.server.ask("/v1/items?limit=500" + (cursor and f"&cursor={cursor}"))
            stored += [(item["number"], item["id"]) for item in page["items"]]
            cursor = page["next"]
        self.assertEqual(sorted(stored), sorted(accepted.items()))

    def test_one_socket_works_without_the_other(self):
        hooks = self.hold_socket()
        self.launch_with(hooks=hooks)
        self.server.await_start()
        self.assertEqual(self.server.hooks, "http://{}:{}".format(*hooks.getsockname()))
        self.assertEqual(fetch(self.server.api + "/readyz")[0], 200)

    def test_the_units_reload_fails_if_the_server_refuses_it(self):
        unit = (SOURCE / "tools/packaging/headway.service").read_text().replace("\\\n", " ")
        [command] = re.findall(r"^ExecReload=(.*)", unit, re.MULTILINE)
        self.server.variables["RUNTIME_DIRECTORY"] = str(self.server.folder)
        self.server.launch()
        self.server.await_start()
        variables = self.server.variables | {"MAINPID": str(self.server.process.pid), "NEW_SECRET": SECRET}
        for settings, status in [('sources.github.secret = "env:NEW_SECRET"', 1), ('max_body = "1MiB"', 0),
                                 ('lanes.webhooks.command = ["./missing"]', 1)]:
            (self.server.folder / "headway.toml").write_text(settings)
            self.assertEqual(subprocess.run(shlex.split(command), env=variables, timeout=PATIENCE_S).returncode, status)

    def fails_unready(self, complaint):
        process, self.server.process = self.server.process, None
        self.addCleanup(process.kill)
        self.assertNotEqual(process.wait(PATIENCE_S), 0)
        self.assertIn(complaint, self.server.log())
        self.notices.setblocking(False)
        self.assertRaises(BlockingIOError, self.notices.recv, 100)

    def test_a_bad_file_is_never_ready(self):
        (self.server.folder / "headway.toml").write_text('lanes.webhooks.leese = "1m"')
        self.launch_with(hooks=self.hold_socket(), api=self.hold_socket())
        self.fails_unready("did you mean lease?")

    def test_a_socket_of_another_name_is_never_ready(self):
        self.launch_with(webhooks=self.hold_socket())
        self.fails_unready("FileDescriptorName=hooks")


if __name__ == "__main__":
    unittest.main()
