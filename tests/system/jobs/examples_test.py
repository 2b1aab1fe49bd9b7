"""Runs the jobs of the manual as they are written, but for their paths and the repository's name."""
import json
import os
import re
import shutil
import unittest
from pathlib import Path

from bot import WithBot
from served import SOURCE, require, wait_for

RESOURCE = 'resource "terraform_data" "{}" {{}}\n'


class Examples(WithBot):
    def example(self, name):
        manual = (SOURCE / "docs/jobs.md").read_text()
        found = re.search(rf"^\[jobs\.{name}\]\n.*?(?=^```)", manual, re.DOTALL | re.MULTILINE)
        text = found[0].replace("acme/infra", f"acme/{self.repo.name}")
        return re.sub("/srv/previews|/srv/state|/opt/reviewer", str(self.shared), text)

    def serve_with_tofu(self, name):
        cache = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))
        tofu = shutil.which("tofu", path=f"{cache}/headway/opentofu/bin:{os.environ['PATH']}")
        require(self, tofu, "it needs tofu on the PATH; with micromamba there, `tools/setup test` installs it")
        self.serve(self.example(name) + f'readable = ["{tofu}"]', PATH=f"{Path(tofu).parent}:{os.environ['PATH']}")

    def test_a_plan_is_one_comment_that_follows_the_pushes(self):
        self.serve_with_tofu("plan")
        number, head = self.repo.open("topic", {"main.tf": RESOURCE.format("first")})
        self.shows(head, "plan", "Passed")
        plan = self.posts(number, "1 to add")
        self.assertIn("# terraform_data.first will be created", plan)
        self.assertNotIn("\x1b", plan)

        self.shows(self.repo.send("topic", {"main.tf": "resource {"}), "plan", "Failed")
        self.assertIn("exit status 1", self.posts(number, "Error"))
        self.repo.git("rm", "main.tf")
        self.shows(self.repo.send("topic", {"notes.md": "1"}), "plan", "Skipped")
        self.posts(number, "was skipped")
        self.assertEqual(len(self.comments(number)), 1)

        other, head = self.repo.open("other", {"notes.md": "2"})
        self.shows(head, "plan", "Skipped")
        self.comes_to_rest("job-comments", 4)
        self.assertEqual(self.comments(other), [])

    def test_a_reviewer_gets_the_diff_once_it_is_ready(self):
        reviewer = self.shared / "review"
        reviewer.write_text('#!/bin/sh\necho "## Review with $REVIEWER_API_KEY"; grep "^+[^+]"; echo thinking >&2\n')
        reviewer.chmod(0o755)
        self.serve(self.example("review") + f'readable = ["{self.shared}"]', REVIEWER_API_KEY="made-up-reviewer-key")
        number, head = self.repo.open("topic", {"a": "own line\n"}, "WIP: Title")
        self.repo.git("checkout", "main")
        self.repo.send("main", {"b": "line of main\n"})
        self.assertEqual(self.items("review"), [])
        self.repo.ask("PATCH", f"/pulls/{number}", {"title": "Title"})
        self.shows(head, "review", "Passed")
        review = self.posts(number, "## Review with ***\n+own line")
        self.assertEqual([each for each in ("line of main", "thinking", "```") if each in review], [])

    def test_a_preview_is_torn_down_at_the_close(self):
        self.serve(self.example("preview"))
        number, _ = self.repo.open("topic", {"public/index.html": "Hello"})
        self.posts(number, f"https://previews.example.com/{number}/")
        self.assertEqual((self.shared / f"{number}/public/index.html").read_text(), "Hello")
        self.repo.ask("POST", f"/pulls/{number}/merge", {"Do": "squash", "delete_branch_after_merge": True})
        self.posts(number, "The preview is gone.")
        self.assertEqual((list(self.shared.iterdir()), len(self.comments(number))), ([], 1))

    def test_a_deploy_of_main_waits_for_its_lock(self):
        self.serve_with_tofu("deploy")
        self.server.reload((self.server.folder / "headway.toml").read_text() + "\n[lanes.by-hand]")
        self.server.ask("/v1/lanes/by-hand/items", {"payload": 1, "lock": "production"})
        lease = self.server.ask("/v1/lanes/by-hand/claim", {"worker": "test"})["lease"]

        head = self.repo.send("main", {"main.tf": RESOURCE.format("web")})
        [waiting] = wait_for("the push", lambda: self.items("deploy"))
        wait_for("the lock", lambda: "production" in self.server.command("explain", waiting["id"]))
        self.assertEqual(self.items("deploy")[0]["attempts"], 0)
        self.server.ask(f"/v1/lanes/by-hand/leases/{lease}/finish", {"outcome": "completed"})
        self.shows(head, "deploy/push", "Passed")
        state = json.loads((self.shared / "infra.tfstate").read_text())
        self.assertEqual([each["name"] for each in state["resources"]], ["web"])


if __name__ == "__main__":
    unittest.main()
