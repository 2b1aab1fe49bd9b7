"""The real OpenTofu, stopped in the middle of an apply."""
import json
import os
import shutil
import signal
import subprocess
import unittest
from pathlib import Path

from served import PATIENCE_S, PROGRAM, Server, require, wait_for

# A provisioner is a plugin, which runs in a process of its own as a provider's does.
MODULE = """
resource "terraform_data" "first" {}
resource "terraform_data" "slow" {
  depends_on = [terraform_data.first]
  provisioner "local-exec" { command = "test -e begun || { touch begun; exec sleep 600; }" }
}
"""
APPLY = "tofu apply -auto-approve -input=false -no-color"


class Stopped(unittest.TestCase):
    def start(self, script, lease="1m", grace="1m"):
        cache = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))
        path = f"{cache}/headway/opentofu/bin:{os.environ['PATH']}"
        require(self, shutil.which("tofu", path=path),
                "it needs tofu on the PATH; with micromamba there, `tools/setup test` installs it")
        self.server = Server(self, f'[lanes.webhooks]\nlease = "{lease}"\nretry_delay = "1ms"')
        self.variables = os.environ | {"PATH": path, "HOME": str(self.server.folder), "HEADWAY_API": self.server.api,
                                       "HEADWAY_TOKEN": self.server.token}
        (self.server.folder / "main.tf").write_text(MODULE)
        self.item = self.server.ask("/v1/lanes/webhooks/items", {"key": "app", "payload": 1})["id"]
        worker = self.work(script, grace)
        wait_for("the apply", (self.server.folder / "begun").exists)
        return worker

    def work(self, script, grace="1m"):
        worker = subprocess.Popen([PROGRAM, "work", "--grace", grace, "--", "sh", "-c", script], env=self.variables,
                                  cwd=self.server.folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        self.addCleanup(worker.wait, PATIENCE_S)
        self.addCleanup(worker.kill)
        return worker

    def becomes(self, state):
        wait_for(state, lambda: self.server.ask(f"/v1/items/{self.item}")["state"] == state)

    def recorded(self):
        state = json.loads((self.server.folder / "terraform.tfstate").read_text())
        return {each["name"]: each["instances"][0].get("status") for each in state["resources"]}

    def test_a_cancel_lets_it_record_and_unlock_however_it_is_called(self):
        for script in (f"exec {APPLY}", f"{APPLY}; echo done", f"timeout 600 {APPLY} 2>&1 | tee apply.log"):
            with self.subTest(script):
                self.start(script)
                self.server.command("cancel", "--running", self.item)
                self.becomes("failed")
                output = self.server.command("logs", self.item)
                self.assertIn("Gracefully shutting down", output)
                self.assertNotIn("Two interrupts", output)
                self.assertEqual(self.recorded(), {"first": None, "slow": "tainted"})
                self.assertFalse((self.server.folder / ".terraform.tfstate.lock.info").exists())

    def test_the_next_apply_finds_the_state_unlocked_when_a_worker_is_frozen_or_killed(self):
        for fault in (signal.SIGSTOP, signal.SIGKILL):
            with self.subTest(fault):
                worker = self.start(APPLY, lease="4s", grace="8s")  # The next apply waits out both.
                self.work(f"cp terraform.tfstate found && {APPLY} || exit 65")
                worker.send_signal(fault)
                self.becomes("completed")
                self.assertIn("tainted", (self.server.folder / "found").read_text())
                self.assertEqual(self.recorded(), {"first": None, "slow": None})


if __name__ == "__main__":
    unittest.main()
