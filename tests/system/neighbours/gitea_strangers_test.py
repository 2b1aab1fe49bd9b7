"""Forks, pushes to refs/for/ and comments on a real Gitea, where mate may push and guest may only read."""
import json
import unittest

from gitea import Gitea, Repository
from served import Server, wait_for

SECRET = "test-secret-0123456789"
NOTE = 'echo "$HEADWAY_EVENT.$HEADWAY_ACTION $HEADWAY_HEAD $HEADWAY_REF" >>notes'


class Strangers(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        owner = unittest.TestCase()
        cls.addClassCleanup(owner.doCleanups)
        cls.gitea = Gitea(owner)
        for name in "mate", "guest", "bot":
            cls.gitea.add_user(name)

    def setUp(self):
        self.server = Server(self, self.settings("dev"))
        self.repo = Repository(self.gitea, self._testMethodName[5:30], self.server.hooks + "/hooks/gitea", SECRET)
        for name in "mate", "bot":
            self.repo.ask("PUT", f"/collaborators/{name}", {"permission": "write"})

    def settings(self, asker, more=""):
        token = self.gitea.token("read:repository", user=asker)
        return (f'[sources.gitea]\nsecret = "{SECRET}"\napi = {{ url = "{self.gitea.url}", token = "{token}" }}\n'
                f'{more}\n[lanes.webhooks]\ncommand = {json.dumps(["sh", "-c", NOTE])}\n')

    def push_to_fork(self, user, message):
        head = self.repo.commit(message)
        self.repo.git("push", self.repo.remote(user, user), "HEAD:refs/heads/topic")
        return head

    def open_from_fork(self, user):
        self.repo.ask("POST", "/forks", {"name": self.repo.name}, user)
        head = self.push_to_fork(user, user)
        return self.repo.open_pull(f"{user}:topic", user=user), head

    def open_by_push(self, user):
        head = self.repo.commit(user)
        self.repo.git("push", self.repo.remote(user), "HEAD:refs/for/main/topic")
        return head

    def ended(self, head, action, sender=None):
        """Waits for the latest such item to end."""
        def look():
            items = self.server.ask(f"/v1/items?head={head}")["items"]
            fitting = [x for x in items if x.get("action") == action and sender in (None, x["sender"])]
            return [x for x in fitting[:1] if x["state"] in ("completed", "skipped")]

        return wait_for(f"{action} to end", look)[0]

    def fate(self, head, action, sender=None):
        item = self.ended(head, action, sender)
        return item.get("reason", item["state"])

    def runs(self):
        notes = self.server.folder / "notes"
        return [line.split() for line in notes.read_text().splitlines()] if notes.exists() else []

    def test_a_fork_runs_only_on_the_head_that_was_allowed(self):
        number, first = self.open_from_fork("guest")
        opened = self.ended(first, "opened")
        self.assertEqual((opened["state"], opened["reason"], opened["fork"]), ("skipped", "untrusted", True))
        remedy = f"headway retry {opened['id']} --force"
        self.assertIn(remedy, " ".join(self.server.command("explain", opened["id"]).split()))
        self.server.await_log(remedy)
        self.server.command("retry", opened["id"], "--force")
        self.assertEqual(self.fate(first, "opened"), "completed")

        second = self.push_to_fork("guest", "unread")
        self.assertEqual(self.fate(second, "synchronized"), "untrusted")
        self.repo.ask("POST", f"/issues/{number}/comments", {"body": "apply"})
        self.assertEqual(self.fate(second, "created"), "untrusted")
        self.repo.ask("PATCH", f"/pulls/{number}", {"state": "closed"})
        self.assertEqual(self.fate(second, "closed"), "completed")
        self.assertEqual(self.runs(), [["pull_request.opened", first, "topic"], ["pull_request.closed", first]])

    def test_only_a_writers_push_to_refs_for_runs(self):
        self.assertEqual(self.fate(self.open_by_push("guest"), "opened"), "untrusted")
        self.repo.git("reset", "--hard", "HEAD~")
        head = self.open_by_push("mate")
        self.assertEqual(self.fate(head, "opened"), "completed")
        self.assertEqual({run[1] for run in self.runs()}, {head})
        self.repo.ask("PATCH", "/pulls/1", {"state": "closed"})
        self.assertEqual(self.fate(self.repo.ask("GET", "/pulls/1")["head"]["sha"], "closed"), "untrusted")

    def test_comments_need_a_writer_and_a_merged_branch_is_no_fork(self):
        self.repo.push("topic", "own")
        head = self.repo.true_head("topic")
        self.repo.open_pull("topic")
        for user, fate in ("guest", "untrusted"), ("mate", "completed"):
            self.repo.ask("POST", "/issues/1/comments", {"body": "apply"}, user)
            self.assertEqual(self.fate(head, "created", user), fate)
        self.repo.git("push", self.repo.remote(), ":refs/heads/topic")
        closed = self.ended(head, "closed")
        self.assertEqual((closed["state"], closed["fork"], closed["ref"]), ("completed", False, "topic"))

    def test_an_account_that_is_no_admin_may_not_ask_and_status_says_so(self):
        self.server.reload(self.settings("bot"))
        _, head = self.open_from_fork("mate")
        opened = self.ended(head, "opened")
        self.assertEqual(opened["state"], "skipped")
        self.assertRegex(self.server.command("status"), r"refuses to say who may push.*403")

        for settings in self.settings("bot", 'trusted = ["Mate"]'), self.settings("dev"):
            self.server.reload(settings)
            self.assertEqual(self.fate(self.push_to_fork("mate", settings), "synchronized"), "completed")
        self.assertNotIn("who may push", self.server.command("status"))


if __name__ == "__main__":
    unittest.main()
