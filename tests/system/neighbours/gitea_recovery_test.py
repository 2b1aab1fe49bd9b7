"""What Headway makes of webhooks that a real Gitea sent in vain."""
import re
import unittest

from gitea import Gitea, Repository
from served import Server, wait_for

SECRET = "test-secret-0123456789"
RECONCILER = '[sources.gitea.head_reconciler]\nrepositories = ["dev/*"]\ninterval = "200ms"\ngrace = "0s"\n'
SCOPES = "read:repository", "read:organization", "read:user"


class MissedByHeadway(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        owner = unittest.TestCase()
        cls.addClassCleanup(owner.doCleanups)
        cls.gitea = Gitea(owner)
        # Gitea has no list of pull requests for these two, and that is no fault.
        cls.gitea.ask("POST", "/user/repos", {"name": "empty"})
        cls.gitea.ask("POST", "/user/repos", {"name": "closed-to-pulls", "auto_init": True})
        cls.gitea.ask("PATCH", "/repos/dev/closed-to-pulls", {"has_pull_requests": False})

    def setUp(self):
        self.server = Server(self, f'sources.gitea.secret = "{SECRET}"')
        self.repo = Repository(self.gitea, "app", self.server.hooks + "/hooks/gitea", SECRET)
        self.addCleanup(self.repo.ask, "DELETE", "")

    def settings(self, token, more, secret=SECRET):
        return (f'[sources.gitea]\nsecret = "{secret}"\nignore = ["push"]\n'
                f'api = {{ url = "{self.gitea.url}", token = "{token}" }}\n{more}')

    def open_pull(self, branch):
        self.repo.push(branch, branch)
        return self.repo.open_pull(branch)

    def push(self, number, branch, message):
        """Returns the new head, once the pull request has it."""
        self.repo.push(branch, message)
        head = self.repo.true_head(branch)
        wait_for("the pull request's head", lambda: self.repo.ask("GET", f"/pulls/{number}")["head"]["sha"] == head)
        return head

    def arrived(self, number, head, action):
        def look():
            items = self.server.ask(f"/v1/items?head={head}")["items"]
            return [item for item in items if (item.get("number"), item.get("action")) == (number, action)]

        return wait_for(f"{action} {number}", look)[0]

    def drain(self):
        runs = []
        while (claim := self.server.ask("/v1/lanes/webhooks/claim", {}))["items"]:
            runs += [(x["number"], x["action"], x["head"]) for x in claim["items"] if x["event"] == "pull_request"]
            self.server.ask(f"/v1/lanes/webhooks/leases/{claim['lease']}/finish", {"outcome": "completed"})
        return runs

    def recovery(self):
        [chore] = self.server.ask("/v1/server")["sources"][0]["recovery"]
        return chore

    def await_a_whole_pass(self):
        for _ in range(2):
            last = self.recovery().get("succeeded_at")
            wait_for("a pass", lambda: self.recovery().get("succeeded_at") != last)

    def metric(self, name):
        return float(re.search(rf'^{name}{{.*source="gitea".*}} (\S+)$', self.server.metrics(), re.MULTILINE)[1])

    def start_again(self, settings):
        (self.server.folder / "headway.toml").write_text(settings)
        self.server.launch()
        self.server.await_start()

    def test_the_reconciler_makes_up_for_a_stop_and_runs_nothing_twice(self):
        pulls = {branch: self.open_pull(branch) for branch in ("pushed", "closed", "idle")}
        for branch, number in pulls.items():
            self.arrived(number, self.repo.true_head(branch), "opened")
        self.drain()

        self.server.stop()
        head = self.push(pulls["pushed"], "pushed", "unheard")
        opened = self.open_pull("opened")
        self.repo.ask("PATCH", f"/pulls/{pulls['closed']}", {"state": "closed"})
        self.gitea.await_failed_webhooks("synchronized", "opened", "closed")
        closed_at = self.repo.true_head("closed")
        self.repo.push("closed", "after the close")
        settings = self.settings(self.gitea.token(*SCOPES), RECONCILER)
        self.start_again(settings)

        self.await_a_whole_pass()
        self.assertCountEqual(self.drain(), [(pulls["pushed"], "synchronized", head),
                                             (opened, "synchronized", self.repo.true_head("opened")),
                                             (pulls["closed"], "closed", closed_at)])
        self.assertEqual((self.recovery()["recovered"], self.metric("headway_recovered_total")), (3, 3))
        self.assertIn("has recovered 3", self.server.command("status"))
        self.assertRaisesRegex(AssertionError, "The server was down", self.server.command, "explain", "dev/app#99")

        # A comment moves a pull request's time, and a restart forgets what has been made up for.
        for number in *pulls.values(), opened:
            self.repo.ask("POST", f"/issues/{number}/comments", {"body": "Seen"})
        self.server.stop()
        self.start_again(settings)
        self.await_a_whole_pass()
        self.assertEqual((self.drain(), self.recovery()["recovered"]), ([], 0))

    def test_verify_head_keeps_a_head_that_an_unheard_push_went_back_to(self):
        self.server.reload(self.settings(self.gitea.token("read:repository"), "verify_head = true"))
        number = self.open_pull("topic")
        first = self.repo.true_head("topic")
        self.arrived(number, first, "opened")
        second = self.push(number, "topic", "second")
        self.arrived(number, second, "synchronized")
        self.assertEqual(self.drain(), [(number, "synchronized", second)])

        kept = self.push(number, "topic", "third")
        self.arrived(number, kept, "synchronized")
        self.arrived(number, self.push(number, "topic", "withdrawn"), "synchronized")
        self.repo.ask("PATCH", f"/hooks/{self.repo.ask('GET', '/hooks')[0]['id']}", {"active": False})
        self.repo.git("push", "--force", self.repo.remote(), f"{kept}:refs/heads/topic")
        wait_for("the old head", lambda: self.repo.ask("GET", f"/pulls/{number}")["head"]["sha"] == kept)
        self.assertIn((number, "synchronized", kept), self.drain())

    def test_a_bad_token_and_a_wrong_secret_show_until_they_are_mended(self):
        self.server.reload(self.settings("0" * 40, RECONCILER, secret="another-secret-0123456789"))
        number = self.open_pull("topic")

        [refused] = wait_for("a refusal", lambda: self.server.ask("/v1/turned-away")["events"])
        self.assertEqual((refused["source"], refused["code"]), ("gitea", "bad_signature"))
        self.assertIn("401", wait_for("a fault", lambda: self.recovery().get("error")))
        self.assertGreater(self.metric("headway_recovery_failing_seconds"), 0)
        status = self.server.command("status")
        self.assertRegex(status, r"recovery of heads for source gitea began to fail .*401")
        self.assertRegex(status, r"Refused \d+ webhooks? for /hooks/gitea")

        self.server.reload(self.settings(self.gitea.token(*SCOPES), RECONCILER))
        self.await_a_whole_pass()
        self.assertEqual(self.metric("headway_recovery_failing_seconds"), 0)
        self.assertNotIn("began to fail", self.server.command("status"))
        self.assertEqual([(n, head) for n, _, head in self.drain()], [(number, self.repo.true_head("topic"))])


if __name__ == "__main__":
    unittest.main()
