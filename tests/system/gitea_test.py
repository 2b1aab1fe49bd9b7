"""Real pushes to a real Gitea. What ran last is held against what git says."""
import unittest
from collections import defaultdict

from gitea import Gitea, Repository
from served import Server, wait_for

SECRET = "test-secret-0123456789"
PULL, BRANCH = "gitea:dev/app#1", "gitea:dev/app@refs/heads/topic"


class LiveGitea(unittest.TestCase):
    def setUp(self):
        self.gitea = Gitea(self)
        self.server = Server(self, f"""
            [sources.gitea]
            secret = "{SECRET}"
            replaceable = ["push", "pull_request.opened", "pull_request.synchronized", "pull_request.reopened"]
            drafts = "plain"
            [lanes.webhooks]
            [[lanes.webhooks.rules]]
            when = {{ text = "apply", title = "Tidy", labels = "infra", owner = "dev", sender = "dev", merged = false }}
            role = "barrier"
            [[lanes.webhooks.rules]]
            when = {{ branch = "topic", message = "amended*" }}
            name = "amended"
            ignore = false
            [[lanes.webhooks.rules]]
            when = {{ merged = true, base = "main", draft = false }}
            name = "merged"
            ignore = false
            """)
        hook = self.server.hooks.removesuffix("/hooks/gitea") + "/hooks/gitea"
        self.repo = Repository(self.gitea, "app", hook, SECRET)
        self.runs = defaultdict(list)

    def drain(self):
        while (claim := self.server.ask("/v1/lanes/webhooks/claim", {}))["items"]:
            item = claim["items"][0]
            if item["role"] != "plain":
                self.runs[item["key"]].append(item)
            self.server.ask(f"/v1/lanes/webhooks/leases/{claim['lease']}/finish", {"outcome": "completed"})

    def rests_on(self, key, role, head):
        """Works until that is the last run of the key."""
        def reached():
            self.drain()
            return [x for x in self.runs[key][-1:] if (x["role"], x.get("head", "")) == (role, head)]

        return wait_for(f"{key} to rest on {role} {head}", reached)[0]

    def rests_on_the_true_head(self):
        head = self.repo.true_head("topic")
        self.rests_on(BRANCH, "replaceable", head)
        return self.rests_on(PULL, "replaceable", head)

    def test_the_true_head_runs_last_and_once(self):
        repo = self.repo
        repo.push("topic", "first")
        repo.open_pull("topic", "WIP: tidy")
        repo.ask("PATCH", "/pulls/1", {"title": "Tidy"})
        label = repo.ask("POST", "/labels", {"name": "infra", "color": "#000000"})
        repo.ask("POST", "/issues/1/labels", {"labels": [label["id"]]})
        ready = self.rests_on_the_true_head()
        self.assertEqual((ready["action"], ready["ref"], ready["base"], ready["sender"], ready["clone_url"]),
                         ("edited", "topic", "main", "dev", f"{self.gitea.url}/dev/app.git"))

        for burst in range(3):
            for push in range(3):
                repo.push("topic", f"{burst}.{push}")
            self.rests_on_the_true_head()
        repo.push("topic", "amended", "--amend")
        self.rests_on_the_true_head()
        self.assertEqual(self.runs[BRANCH][-1]["rules"], ["amended"])
        repo.git("push", "--force", repo.remote(), "HEAD~2:refs/heads/topic")
        seen = self.rests_on_the_true_head()["head"]
        repo.ask("POST", "/issues/1/comments", {"body": "apply"})
        self.assertEqual(self.rests_on(PULL, "barrier", seen)["last_completed_head"], seen)

        repo.rename("shop")
        repo.push("topic", "renamed")
        self.assertEqual(self.rests_on_the_true_head()["repository"], "dev/shop")
        self.assertEqual(self.server.ask("/v1/lanes/webhooks/lineage?key=gitea:Dev/Shop%231")["key"], PULL)

        repo.ask("PATCH", "/pulls/1", {"state": "closed"})
        self.rests_on(PULL, "closing", repo.true_head("topic"))
        repo.ask("PATCH", "/pulls/1", {"state": "open"})
        self.rests_on_the_true_head()

        merged = repo.true_head("topic")
        repo.ask("POST", "/pulls/1/merge", {"Do": "merge"})
        self.assertEqual(self.rests_on(PULL, "closing", merged)["rules"], ["merged"])
        repo.git("push", repo.remote(), ":refs/heads/topic")
        self.rests_on(BRANCH, "closing", repo.true_head("topic"))
        self.rests_on("gitea:dev/app@refs/heads/main", "replaceable", repo.true_head("main"))

        self.rests_on(PULL, "closing", merged)
        for key in PULL, BRANCH:
            runs = [(x["role"], x.get("head")) for x in self.runs[key] if x["role"] != "barrier"]
            self.assertEqual([one for one, after in zip(runs, runs[1:]) if one == after], [], key)

    def test_another_repository_that_takes_a_name_has_keys_of_its_own(self):
        self.repo.push("topic", "of the first")
        self.rests_on(BRANCH, "replaceable", self.repo.true_head("topic"))
        self.repo.rename("old")
        second = Repository(self.gitea, "app", self.repo.ask("GET", "/hooks")[0]["config"]["url"], SECRET)
        second.push("topic", "of the second")
        self.rests_on(f"gitea:dev/app~{second.ask('GET', '')['id']}@refs/heads/topic", "replaceable",
                      second.true_head("topic"))


if __name__ == "__main__":
    unittest.main()
