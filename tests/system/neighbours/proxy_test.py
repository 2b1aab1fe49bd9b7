"""Headway behind a real Caddy, with TLS and under a sub-path, as the manual sets it up."""
import os
import subprocess
import unittest
from pathlib import Path

from caddy import Caddy, manuals_site
from github import head_of, send_pull
from served import PATIENCE_S, PROGRAM, SOURCE, Server, fetch

SECRET = "test-secret-0123456789"


class BehindCaddy(unittest.TestCase):
    def setUp(self):
        self.server = Server(self, f'sources.github.secret = "{SECRET}"')

    def start_proxy(self, without=""):
        self.proxy = Caddy(self, manuals_site(self.server.hooks, self.server.api).replace(without, ""))
        self.base = self.proxy.url + "/headway"

    def run_ok(self, *command):
        done = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE_S, env=os.environ | {
            "HEADWAY_API": self.base, "HEADWAY_TOKEN": self.server.token, "SSL_CERT_FILE": self.proxy.certificate})
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return done.stdout

    def test_webhooks_a_worker_and_the_command_line(self):
        self.start_proxy()
        newest, _ = (send_pull(self.base, SECRET, 7, version, tls=self.proxy.tls) for version in (2, 1))
        said = self.run_ok(PROGRAM, "work", "--drain", "--", "sh", "-c",
                           'echo "planned $HEADWAY_HEAD"; echo {} >"$HEADWAY_PUBLISH_FILE"')
        self.assertEqual(said, f"planned {head_of(2)}\n")
        self.assertEqual(self.run_ok(PROGRAM, "logs", newest), said)
        self.assertIn(f"Superseded by item {newest}", self.run_ok(PROGRAM, "explain", "acme/app#7"))
        self.assertEqual(self.server.ask("/v1/lanes/publications")["totals"]["queued"], 1)
        self.assertRegex(self.run_ok(PROGRAM, "reload"), "(?i)nothing")
        self.assertIn('"id"', self.run_ok(PROGRAM, "send", "--to", self.base + "/hooks/github", "--secret", SECRET,
                                          SOURCE / "docs/examples/push-1.json"))
        self.assertEqual(fetch(self.base + "/v1/lanes", tls=self.proxy.tls)[0], 401)

    def test_the_console_keeps_to_the_sub_path(self):
        self.start_proxy()
        item = send_pull(self.base, SECRET, 7, 1, tls=self.proxy.tls)
        self.run_ok(PROGRAM, "cancel", item)
        link = f"{self.base}#token={self.server.token}"
        redirect, *replies = self.run_ok("node", Path(__file__).with_name("visit.js"), link, item).splitlines()
        self.assertEqual(redirect, f"302 {self.base}")
        self.assertIn(f"200 {self.base}/console/main.js", replies)
        self.assertEqual([line for line in replies if not line.startswith(f"200 {self.base}/")], [])
        self.assertEqual(self.server.ask(f"/v1/items/{item}")["state"], "pending")

    def test_a_prefix_that_is_left_on_shows_in_the_status(self):
        self.start_proxy(without="uri strip_prefix /headway")
        self.assertRaisesRegex(AssertionError, "404", send_pull, self.base, SECRET, 7, 1, tls=self.proxy.tls)
        self.assertIn("Refused 1 webhook for /headway/hooks/github", self.run_ok(PROGRAM, "status"))
        self.server.await_log("refused a webhook for /headway/hooks/github")


if __name__ == "__main__":
    unittest.main()
