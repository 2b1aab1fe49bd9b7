"""Polling on a real Gitea: alone, beside a webhook, and as `headway init` sets it up."""
import hmac
import json
import os
import subprocess
import time
import unittest

from gitea import Gitea, Repository
from served import PATIENCE_S, PROGRAM, Server, fetch, wait_for
from stand_in import StandIn

SECRET = "test-secret-0123456789"
SCOPES = ("write:repository", "write:issue", "read:user")


class Polling(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        owner = unittest.TestCase()
        cls.addClassCleanup(owner.doCleanups)
        cls.gitea = Gitea(owner)
        cls.gitea.add_user("mate")
        cls.token = cls.gitea.token(*SCOPES)

    def begin(self, hook_url=None, interval="100ms"):
        name = self._testMethodName[5:40]
        self.server = Server(self, "[sources.gitea]")
        self.repo = Repository(self.gitea, name, hook_url, SECRET)
        self.notes = self.server.folder / "shared/notes"
        self.notes.parent.mkdir()
        self.notes.touch()
        run = f'echo "$HEADWAY_ON $(cat file) $HEADWAY_ARGUMENTS" >>{self.notes}'
        self.server.reload(f"""
            [sources.gitea]
            secret = "{SECRET}"
            api = {{ url = "{self.gitea.url}", token = "{self.token}" }}
            poll = ["dev/{name}"]
            head_reconciler.interval = "{interval}"
            [jobs.check]
            run = {json.dumps(run)}
            on = ["pull_request", "push", "close"]
            writable = ["{self.notes.parent}"]
            """)
        self.await_pass()

    def await_pass(self):
        """One that begins after this call."""
        def last():
            return self.server.ask("/v1/server")["sources"][0]["recovery"][0].get("succeeded_at")

        for _ in range(2):
            before = last()
            wait_for("a pass", lambda before=before: last() != before)

    def await_runs(self, *expected):
        def runs():
            return [line.strip() for line in self.notes.read_text().splitlines()]

        wait_for(expected[-1], lambda: len(runs()) >= len(expected))
        self.await_pass()
        wait_for("rest", lambda: not any(self.server.ask("/v1/lanes/check")["depth"][state]
                                         for state in ("pending", "processing")))
        self.assertEqual(runs(), list(expected))

    def open(self, message):
        self.repo.push("topic", message)
        self.repo.open_pull("topic")

    def say(self, text):
        self.repo.ask("POST", "/issues/1/comments", {"body": text})

    def start_again(self):
        self.server.launch()
        self.server.await_start()

    def test_webhooks_that_come_first_run_nothing_twice(self):
        self.live_through(interval="500ms", holds_webhooks=False)

    def test_late_webhooks_run_nothing_twice(self):
        self.live_through(interval="100ms", holds_webhooks=True)

    def live_through(self, interval, holds_webhooks):
        webhooks = []

        def pass_on(call):
            body = json.dumps(call.sent).encode()
            headers = {name: call.headers[name] for name in ("X-Gitea-Event", "X-Gitea-Event-Type", "X-Gitea-Delivery")}
            headers["X-Gitea-Signature"] = hmac.new(SECRET.encode(), body, "sha256").hexdigest()
            return fetch(self.server.hooks + "/hooks/gitea", "POST", body, headers)[0], {}

        def take(call):
            webhooks.append(call)
            return (202, {}) if holds_webhooks else pass_on(call)

        self.begin(StandIn(self, take).url, interval)
        runs = []
        for act, run in [(lambda: self.open("a"), "pull_request a"),
                         (lambda: self.repo.push("topic", "b"), "pull_request b"),
                         (lambda: self.say("/check again"), "comment b again"),
                         (lambda: self.repo.ask("PATCH", "/pulls/1", {"state": "closed"}), "close b"),
                         (lambda: self.repo.ask("PATCH", "/pulls/1", {"state": "open"}), "pull_request b"),
                         (lambda: self.repo.push("main", "c"), "push c")]:
            time.sleep(1)  # Gitea's times are whole seconds.
            act()
            runs.append(run)
            self.await_runs(*runs)
            if holds_webhooks:
                wait_for("a webhook", lambda: webhooks)
                while webhooks:
                    self.assertEqual(pass_on(webhooks.pop(0))[0], 202)
                self.await_runs(*runs)

    def test_what_happens_while_it_is_down_runs_once(self):
        self.begin()
        self.server.stop()
        self.open("a")
        for _ in range(55):
            self.say("More than a page of these")
        self.say("/check this")
        time.sleep(1)
        self.say("A later word makes the head look newer than the command")
        self.start_again()
        wait_for("the command", lambda: "comment a this" in self.notes.read_text())
        self.await_pass()
        runs = [line.strip() for line in self.notes.read_text().splitlines()]
        self.await_runs(*runs)
        self.server.stop()
        self.repo.push("main", "b")
        self.start_again()
        self.await_runs(*runs, "push b")
        status = " ".join(self.server.command("status").split())
        self.assertRegex(status, r"Polling for source gitea .* A pass takes \d")

    def test_a_command_is_not_repeated_after_a_restore(self):
        self.begin()
        self.open("a")
        self.await_runs("pull_request a")
        backup, data = self.server.folder / "backup", self.server.folder / "data"
        self.server.command("backup", backup, "--data", data)
        self.say("/check first")
        self.await_runs("pull_request a", "comment a first")
        self.server.stop()
        self.server.command("restore", backup, "--data", data, "--replace")
        self.start_again()
        self.await_pass()
        self.say("/check second")
        self.await_runs("pull_request a", "comment a first", "comment a second")

    def test_init_names_each_scope_and_changes_nothing(self):
        folder = Server(self, "", start=False).folder
        (folder / "headway.toml").unlink()
        self.repo = Repository(self.gitea, "app")
        self.open("a")

        def init(token, name="app"):
            done = subprocess.run([PROGRAM, "init", f"{self.gitea.url}/dev/{name}/pulls/1", "--", "true"], cwd=folder,
                                  env=os.environ | {"FORGE_TOKEN": token}, capture_output=True, text=True,
                                  timeout=PATIENCE_S)
            self.assertEqual(done.returncode == 0, (folder / "headway.toml").exists())
            return done.stdout + done.stderr

        for scope in SCOPES:
            weaker = {*SCOPES, scope.replace("write", "read")} - {scope}
            [said] = init(self.gitea.token(*weaker)).splitlines()
            self.assertIn(scope, said)
        self.assertIn("does not accept the token", init("0" * 40))
        self.assertIn("has no repository dev/other", init(self.token, "other"))
        mates = self.gitea.token(*SCOPES, user="mate")
        self.assertIn("may not push", init(mates))
        self.repo.ask("PUT", "/collaborators/mate", {"permission": "write"})
        self.assertRegex(init(mates), r"(?s)`trusted`.*1 open pull request will be run")
        self.assertEqual(self.repo.ask("GET", "/issues/1/comments"), [])
        self.assertEqual(self.repo.ask("GET", "/statuses/topic"), [])


if __name__ == "__main__":
    unittest.main()
