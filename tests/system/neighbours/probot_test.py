"""A real Probot app behind Headway, with the manual's configuration. Most tests put Caddy and TLS between them."""
import itertools
import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

from caddy import Caddy
from github import head_of, send_pull
from served import SOURCE, Server, free_port, require, wait_for

HERE = Path(__file__).resolve().parent
EXAMPLE = (SOURCE / "docs/examples/probot.toml").read_text()
OLD, NEW, BOT_OLD, BOT_NEW, PASS = (f"{name}-0123456789abcdef" for name in ("old", "new", "own", "next", "pass"))


def install_probot(test):
    node = subprocess.run(["node", "--version"], capture_output=True, text=True, check=True).stdout
    require(test, [int(part) for part in node[1:].split(".")] >= [20, 18, 1], "Probot needs Node.js 20.18.1 or later")
    installed = HERE / "node_modules/.package-lock.json"
    if not installed.exists() or installed.stat().st_mtime < (HERE / "package-lock.json").stat().st_mtime:
        subprocess.run(["npm", "ci", "--no-audit", "--no-fund", "--ignore-scripts"], cwd=HERE, check=True)


class Probot:
    """Runs app.js until the test ends. It is its own GitHub, which answers everything with 404."""

    def __init__(self, test, secret):
        install_probot(test)
        self.folder = Path(test.enterContext(tempfile.TemporaryDirectory()))
        self.port = free_port()
        subprocess.run(["openssl", "genrsa", "-out", self.folder / "app.pem", "2048"], check=True)
        (self.folder / "handled").touch()
        self.start(secret)
        test.addCleanup(self.stop)

    def start(self, secret):
        log = self.folder / "log"
        with log.open("w") as sink:
            self.process = subprocess.Popen(
                ["node", HERE / "node_modules/probot/bin/probot.js", "run", HERE / "app.js"], cwd=self.folder,
                stdout=sink, stderr=sink,
                env={"PATH": os.environ["PATH"], "NODE_ENV": "production", "PORT": str(self.port), "APP_ID": "1",
                     "PRIVATE_KEY_PATH": "app.pem", "WEBHOOK_SECRET": secret, "GHE_PROTOCOL": "http",
                     "GHE_HOST": f"localhost:{self.port}"})

        def listens():
            assert self.process.poll() is None, log.read_text()
            return "Listening on" in log.read_text()

        wait_for("Probot", listens)

    def stop(self):
        self.process.kill()
        self.process.wait()

    def handled(self):
        return (self.folder / "handled").read_text().splitlines()


class BeforeProbot(unittest.TestCase):
    def start_bot(self, secret=OLD, guard=""):
        self.bot = Probot(self, secret)
        self.proxy = Caddy(self, f"{guard}\nreverse_proxy localhost:{self.bot.port} {{\nlb_try_duration 20s\n}}")

    def settings(self, forward="", secrets=(OLD,)):
        """The example, through the proxy and without its waits. `forward` is added to its last table."""
        return (EXAMPLE.replace("http://localhost:3000", self.proxy.url)
                .replace('"env:WEBHOOK_SECRET"', json.dumps(secrets))
                .replace('debounce = "10s"', 'retry_delay = "50ms"\nretry_delay_max = "200ms"')
                + f'ca_file = "{self.proxy.certificate}"\n{forward}\n')

    def ended(self, server, item, state):
        def look():
            found = server.ask(f"/v1/items/{item}")
            return found["state"] in ("completed", "failed", "superseded") and found

        found = wait_for(f"item {item} to end", look)
        self.assertEqual(found["state"], state, found)
        return found

    def test_the_example_skips_pushes_but_not_the_opening(self):
        bot = Probot(self, OLD)
        server = Server(self, EXAMPLE.replace(":3000", f":{bot.port}").replace('"10s"', '"0s"'),
                        variables={"WEBHOOK_SECRET": OLD})
        server.command("pause", "probot")
        send_pull(server.hooks, OLD, 7, 1, "opened")
        newest, late = (send_pull(server.hooks, OLD, 7, version) for version in (3, 2))
        server.command("resume", "probot")
        self.ended(server, newest, "completed")
        self.ended(server, late, "superseded")
        self.assertEqual(bot.handled(), [f"opened 7 {head_of(1)}", f"synchronize 7 {head_of(3)}"])
        self.assertEqual(server.command("logs", newest).split(), "The bot answered 200. ok".split())

    def test_a_slow_handler_is_not_overtaken(self):
        self.start_bot()
        server = Server(self, self.settings('timeout = "1h"'))
        slow = send_pull(server.hooks, OLD, 7, 1, title="Slow")
        behind = send_pull(server.hooks, OLD, 7, 2, "edited")
        wait_for("the answer", lambda: "202 while its handler was still running" in server.command("logs", slow))
        self.assertEqual([server.ask(f"/v1/items/{item}")["state"] for item in (slow, behind)],
                         ["processing", "pending"])

    def test_a_proxy_before_a_bot_that_is_down_fails_nothing(self):
        self.bot = Probot(self, OLD)
        self.proxy = Caddy(self, f"reverse_proxy localhost:{self.bot.port}")
        self.bot.stop()
        server = Server(self, self.settings())
        item = send_pull(server.hooks, OLD, 7, 1)
        wait_for("the outage", lambda: "(it answered 502); trying again in 200ms" in server.log())
        self.bot.start(OLD)
        self.assertEqual(self.ended(server, item, "completed")["attempts"], 2)

    def test_a_handlers_own_404_is_retried_and_a_wrong_path_is_not(self):
        self.start_bot()
        server = Server(self, self.settings())
        item = send_pull(server.hooks, OLD, 7, 1, title="Missing at first")
        self.assertEqual(self.ended(server, item, "completed")["attempts"], 2)
        self.assertRegex(server.command("logs", item, "--attempt", "1"), "answered 404.\n.*HttpError")
        self.assertEqual(self.bot.handled(), [f"synchronize 7 {head_of(1)}"])

        server.reload(self.settings("fail_on = [404]"))
        failed = self.ended(server, send_pull(server.hooks, OLD, 8, 1, title="Missing at first"), "failed")
        self.assertIn("404, which is its handler's own error", failed["error"])

        server.reload(self.settings().replace("/api/github/webhooks", "/events"))
        failed = self.ended(server, send_pull(server.hooks, OLD, 9, 1), "failed")
        self.assertEqual(failed["attempts"], 1)
        self.assertIn("is the path of forward.url right?", failed["error"])

    def test_a_bad_secret_is_named_and_a_retry_works_once_it_is_mended(self):
        self.start_bot(BOT_OLD)
        server = Server(self, self.settings())
        item = send_pull(server.hooks, OLD, 7, 1)
        self.assertIn("400; has it the secret", self.ended(server, item, "failed")["error"])

        server.reload(self.settings(f'secret = "{BOT_OLD}"'))
        server.command("retry", item)
        self.ended(server, item, "completed")
        self.assertEqual(self.bot.handled(), [f"synchronize 7 {head_of(1)}"])

    def test_either_secret_rotates_with_no_pause_and_nothing_lost(self):
        self.start_bot(BOT_OLD)
        server = Server(self, self.settings(f'secret = "{BOT_OLD}"'))
        numbers, items = itertools.count(1), []

        def send(secret):
            items.extend(send_pull(server.hooks, secret, next(numbers), 1) for _ in range(5))

        def reload(bots, *forges):
            return server.reload(self.settings(f'secret = "{bots}"', forges))

        send(OLD)
        self.assertIn("sources.github.secret", reload(BOT_OLD, NEW, OLD))
        send(OLD)
        send(NEW)

        self.bot.stop()
        send(OLD)
        self.bot.start(BOT_NEW)
        send(OLD)
        wait_for("the outage", lambda: "secret in forward.secret" in server.command("status"))
        reload(BOT_OLD, NEW)
        self.assertRaisesRegex(AssertionError, "401", send_pull, server.hooks, OLD, 1, 2)
        send(NEW)
        self.assertIn("lanes.probot.forward.secret", reload(BOT_NEW, NEW))
        send(NEW)

        for item in items:
            self.ended(server, item, "completed")
        self.assertEqual(set(self.bot.handled()), {f"synchronize {n + 1} {head_of(1)}" for n in range(len(items))})
        self.assertNotIn("0123456789abcdef", server.log())

    def test_an_added_header_passes_the_proxy_and_is_kept_nowhere(self):
        self.start_bot(guard=f"""@stranger not header Authorization "Bearer {PASS}"
                                 respond @stranger "who is {{header.Authorization}}?" 401""")
        server = Server(self, self.settings())
        item = send_pull(server.hooks, OLD, 7, 1)
        self.assertIn("set forward.headers", self.ended(server, item, "failed")["error"])

        shown = []
        for value, state in (f"Bearer {PASS}-mistyped", "failed"), (f"Bearer {PASS}", "completed"):
            shown.append(server.reload(self.settings(f'headers.Authorization = "{value}"')))
            server.command("retry", item)
            shown += [json.dumps(self.ended(server, item, state)), server.command("logs", item)]
        self.assertEqual(self.bot.handled(), [f"synchronize 7 {head_of(1)}"])
        self.assertNotIn(PASS, "".join(shown) + server.log())


if __name__ == "__main__":
    unittest.main()
