"""The manual's `/deploy` recipe, with the real OpenTofu behind a real Gitea."""
import json
import os
import re
import shutil
import time
import unittest
from pathlib import Path

from gitea import Gitea, Repository
from served import PATIENCE_S, SOURCE, Server, require, wait_for

SECRET = "test-secret-0123456789"
RECIPE = re.search(r"## A `/deploy`.*?```toml\n(.*?)```", (SOURCE / "docs/rules.md").read_text(), re.S)[1]

# A commit's `file` says how many servers there should be. Making one takes as long as the test likes.
MODULE = """
variable "servers" { type = number }
resource "terraform_data" "server" {
  count = var.servers
  provisioner "local-exec" { command = "echo made >>made; while [ -e hold-apply ]; do sleep 0.05; done" }
}
"""
DEPLOYER = """#!/bin/sh -e
[ "$1" = plan ] || exec tofu apply -no-color "$HEADWAY_HEAD.plan"
while [ -e hold-plan ]; do sleep 0.05; done
git -C mirror fetch -q "$HEADWAY_CLONE_URL" "$HEADWAY_HEAD"
tofu plan -no-color -lock=false -out "$HEADWAY_HEAD.plan" -var "servers=$(git -C mirror show "$HEADWAY_HEAD:file")"
"""


class Deploy(unittest.TestCase):
    def setUp(self):
        cache = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))
        path = f"{cache}/headway/opentofu/bin:{os.environ['PATH']}"
        require(self, shutil.which("tofu", path=path),
                "it needs tofu on the PATH; with micromamba there, `tools/setup test` installs it")
        gitea = Gitea(self)
        gitea.add_user("guest")
        settings = RECIPE.replace("[sources.github]", f'[sources.github]\nsecret = "{SECRET}"\napi.url = "{gitea.url}"')
        token = gitea.token("read:repository", "write:issue", "read:user")
        self.server = Server(self, settings.replace("github", "gitea").replace("docs/", f"{SOURCE}/docs/"),
                             variables={"PATH": path, "FORGE_TOKEN": token})
        self.folder = self.server.folder
        self.addCleanup((self.folder / "hold-apply").unlink, missing_ok=True)
        self.repo = Repository(gitea, "infra", self.server.hooks + "/hooks/gitea", SECRET)
        self.repo.git("init", "--bare", self.folder / "mirror")
        (self.folder / "main.tf").write_text(MODULE)
        (self.folder / "deployer").write_text(DEPLOYER)
        (self.folder / "deployer").chmod(0o755)

    def open(self, branch, servers):
        self.repo.push(branch, str(servers))
        return self.repo.open_pull(branch)

    def read(self, number, text):
        """Waits for a comment, and then for Gitea's clock to reach the next second."""
        wait_for(text, lambda: any(text in x["body"] for x in self.repo.ask("GET", f"/issues/{number}/comments")))
        time.sleep(1)

    def deploy(self, number, user="dev"):
        def commands():
            return [x["id"] for x in self.server.ask("/v1/items?lane=webhooks")["items"] if x.get("once")]

        before = commands()
        self.repo.ask("POST", f"/issues/{number}/comments", {"body": "/deploy"}, user)
        return wait_for("the command", lambda: set(commands()) - set(before)).pop()

    def becomes(self, item, state):
        wait_for(state, lambda: self.server.ask(f"/v1/items/{item}")["state"] == state)

    def servers(self):
        state = json.loads((self.folder / "terraform.tfstate").read_text())
        return [each.get("status", "up") for each in state["resources"][0]["instances"]]

    def test_a_pull_requests_life(self):
        first = self.open("first", 1)
        self.read(first, "1 to add")
        self.becomes(self.deploy(first, "guest"), "skipped")

        # Written under the old plan, while the new one is being made.
        (self.folder / "hold-plan").touch()
        self.repo.push("first", "2")
        wait_for("the plan", lambda: [x for x in self.server.ask("/v1/items?lane=webhooks&state=processing")["items"]
                                      if x.get("action") == "synchronized"])
        self.deploy(first)
        (self.folder / "hold-plan").unlink()
        self.read(first, "Not deployed")
        self.read(first, "2 to add")
        self.assertFalse((self.folder / "made").exists())

        # Another pull request is planned beside the apply, but its own apply waits.
        (self.folder / "hold-apply").touch()
        applying = self.deploy(first)
        wait_for("the apply", (self.folder / "made").exists)
        second = self.open("second", 3)
        self.read(second, "The plan passed")
        waiting = self.deploy(second)
        self.assertIn(f'the lock "deploy:dev/infra", which item {applying}', self.server.command("explain", waiting))

        self.server.process.terminate()
        self.server.await_log("a second signal")
        (self.folder / "hold-apply").unlink()
        self.assertEqual(self.server.process.wait(PATIENCE_S), 0)
        self.server.launch()
        self.server.await_start()
        self.read(first, "Apply complete! Resources: 2 added")
        self.read(second, "Saved plan is stale")
        self.becomes(waiting, "failed")

        self.repo.ask("POST", f"/pulls/{first}/merge", {"Do": "merge"})
        self.becomes(self.deploy(first), "skipped")
        self.assertEqual((self.servers(), (self.folder / "made").read_text().split()), (["up", "up"], ["made", "made"]))


if __name__ == "__main__":
    unittest.main()
