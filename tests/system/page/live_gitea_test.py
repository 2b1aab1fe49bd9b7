"""Statuses and comments on a real Gitea."""
import json
import subprocess
import threading
import unittest

from gitea import Gitea, Repository
from served import PATIENCE_S, PROGRAM, SOURCE, Server, fetch, wait_for
from stand_in import StandIn

SECRET = "test-secret-0123456789"
ALL_SCOPES = "write:repository", "write:issue", "read:user"


class Page(unittest.TestCase):
    def setUp(self):
        self.gitea = Gitea(self)

    def settings(self, scopes, api=None):
        return f"""
            console_url = "https://headway.example/"
            [sources.gitea]
            secret = "{SECRET}"
            api = {{ url = "{api or self.gitea.url}", token = "{self.gitea.token(*scopes)}" }}
            ignore = ["push"]
            [lanes.webhooks]
            status = true
            [lanes.publications]
            kind = "publication"
            post_to = "gitea"
            lease = "1h"
            """

    def begin(self, scopes=ALL_SCOPES, api=None):
        self.server = Server(self, self.settings(scopes, api))
        self.hook = self.server.hooks.removesuffix("/hooks/gitea") + "/hooks/gitea"
        self.repo = Repository(self.gitea, "app", self.hook, SECRET)
        self.repo.push("topic", "first")
        self.repo.open_pull("topic")
        return self.arrived()

    def arrived(self):
        head = self.repo.true_head("topic")
        wait_for("the push", lambda: self.server.ask(f"/v1/items?lane=webhooks&head={head}")["items"])
        return head

    def push(self, message):
        self.repo.push("topic", message)
        return self.arrived()

    def claim(self):
        return self.server.ask("/v1/lanes/webhooks/claim", {"wait_ms": 30_000})

    def finish(self, claim, result=None, **report):
        if result:
            report["publish"] = {"lane": "publications", "payload": result}
        self.server.ask(f"/v1/lanes/webhooks/leases/{claim['lease']}/finish", {"outcome": "completed"} | report)

    def shows(self, head, description):
        return wait_for(f"{description} on {head}", lambda: [
            x for x in self.repo.ask("GET", f"/commits/{head}/status")["statuses"] or []
            if x["context"] == "headway/webhooks" and x["description"].startswith(description)])[0]

    def comments(self):
        return self.repo.ask("GET", "/issues/1/comments")

    def published(self, count):
        wait_for("the result", lambda: self.server.ask("/v1/lanes/publications")["totals"]["completed"] == count)
        return self.comments()

    def merge(self):
        """Its refusal, or nothing."""
        headers = {"Authorization": "token " + self.gitea.token("write:repository"), "Content-Type": "application/json"}

        def attempt():
            status, _, reply = fetch(f"{self.gitea.url}/api/v1/repos/dev/app/pulls/1/merge", "POST", b'{"Do": "merge"}',
                                     headers)
            return b"try again later" not in reply and [reply.decode() if status != 200 else ""]

        return wait_for("Gitea's word on the merge", attempt)[0]

    def test_a_protected_branch_takes_only_what_has_passed(self):
        first = self.begin()
        self.repo.ask("POST", "/branch_protections", {"rule_name": "main", "enable_status_check": True,
                                                      "status_check_contexts": ["headway/webhooks"]})
        self.shows(first, "Queued")
        self.assertIn("status checks", self.merge())
        second = self.push("second")
        claim = self.claim()
        self.assertEqual(self.shows(second, "Running")["target_url"],
                         f"https://headway.example/#/item?id={claim['items'][0]['id']}")
        self.finish(claim, verdict="failed", url="https://ci.example/7")
        self.assertEqual(self.shows(second, "Failed")["target_url"], "https://ci.example/7")
        self.assertIn("status checks", self.merge())

        self.shows(first, "Skipped for a newer push")
        self.server.command("pause", "_statuses")
        self.repo.git("push", "--force", self.repo.remote(), f"{first}:refs/heads/topic")
        wait_for("the old head", lambda: self.repo.ask("GET", "/pulls/1")["head"]["sha"] == first)
        self.assertIn("status checks", self.merge())
        self.server.command("resume", "_statuses")

        self.shows(first, "Queued")
        variables = self.server.variables | {"HEADWAY_API": self.server.api, "HEADWAY_TOKEN": self.server.token}
        subprocess.run([PROGRAM, "work", "--drain", "--", SOURCE / "docs/examples/review.sh", "echo", '"Reviewed"'],
                       env=variables, check=True, capture_output=True)
        self.shows(first, "Passed")
        self.assertRegex(self.published(1)[0]["body"], f"commit {first}\n\nReviewed$")
        self.assertEqual(self.merge(), "")

    def test_a_kill_between_each_write_and_its_report_doubles_nothing(self):
        fatal, may_kill = ["Queued", "Passed", "First thoughts", "Second thoughts"], threading.Semaphore(0)

        def relay(call):
            headers = {name: call.headers[name] for name in ("Authorization", "Content-Type") if name in call.headers}
            status, _, reply = fetch(self.gitea.url + call.target, call.method,
                                     call.sent and json.dumps(call.sent).encode(), headers)
            if fatal and fatal[0] in str(call.sent):
                del fatal[0]
                may_kill.acquire(timeout=PATIENCE_S)  # Not while the test itself waits for a reply.
                self.server.process.kill()
            return status, json.loads(reply or "null")

        def restart():
            may_kill.release()
            self.server.process.wait(PATIENCE_S)
            self.server.launch()
            self.server.await_start()

        head = self.begin(api=StandIn(self, relay).url)
        restart()
        self.server.command("pause", "publications")
        self.finish(self.claim(), "First thoughts")
        restart()
        self.shows(head, "Passed")
        self.server.command("resume", "publications")
        restart()
        (made,) = self.published(1)

        self.server.command("pause", "_statuses")
        self.push("second")
        self.finish(self.claim(), "Second thoughts")
        restart()
        (edited,) = self.published(2)
        self.assertEqual((edited["id"], edited["body"].splitlines()[-1]), (made["id"], "Second thoughts"))

    def test_a_token_that_may_not_write_is_named_and_its_backlog_follows_the_mending(self):
        head = self.begin(["read:repository", "read:issue"])
        self.finish(self.claim(), "Waited")
        for scope in "write:repository", "write:issue":
            wait_for(scope, lambda scope=scope: f'needs="the scope {scope}' in self.server.metrics())
            self.assertIn(f"need the scope {scope}", " ".join(self.server.command("status").split()))
        self.server.reload(self.settings(ALL_SCOPES))
        self.shows(head, "Passed")
        self.assertEqual(len(self.published(1)), 1)
        self.assertNotIn('needs="the scope', self.server.metrics())

    def test_a_planted_marker_is_not_taken_for_ours_even_by_a_token_that_may_not_ask_whose_it_is(self):
        self.begin(["write:repository", "write:issue"])
        self.gitea.add_user("guest")
        self.finish(self.claim(), "First")
        (ours,) = self.published(1)
        self.repo.ask("DELETE", f"/issues/comments/{ours['id']}")
        planted = self.repo.ask("POST", "/issues/1/comments", {"body": ours["body"]}, user="guest")
        heard = self.claim()
        self.assertEqual(heard["items"][0]["sender"], "guest")
        self.finish(heard)

        for count, text in (2, "Second"), (3, "Third"):
            self.server.reload(self.settings(["write:repository", "write:issue"]))
            self.push(text)
            self.finish(self.claim(), text)
            self.assertEqual([(x["user"]["login"], x["body"].splitlines()[-1]) for x in self.published(count)],
                             [(planted["user"]["login"], "First"), ("dev", text)])

    def test_nothing_goes_to_another_repository_that_has_taken_the_name(self):
        head = self.begin()
        claim = self.claim()
        self.repo.rename("shop")
        self.gitea.ask("POST", "/user/repos", {"name": "app", "auto_init": True})
        self.gitea.ask("POST", "/repos/dev/app/issues", {"title": "Another"})
        self.finish(claim, "Private")
        self.shows(head, "Passed")
        self.assertEqual(len(self.published(1)), 1)
        self.assertEqual(self.gitea.ask("GET", "/repos/dev/app/issues/1/comments"), [])

    def test_a_result_closes_no_issue(self):
        self.begin()
        for _ in range(2):
            self.repo.ask("POST", "/issues", {"title": "Open"})
        self.repo.ask("POST", "/issues/1/comments", {"body": "closes #2"})
        self.finish(self.claim(), "closes #3")
        self.published(1)
        self.assertEqual(self.merge(), "")
        wait_for("a person's keyword to act", lambda: self.repo.ask("GET", "/issues/2")["state"] == "closed")
        self.assertEqual(self.repo.ask("GET", "/issues/3")["state"], "open")


if __name__ == "__main__":
    unittest.main()
