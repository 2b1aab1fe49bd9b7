"""Runs the workers in docs/examples as a reader would."""
import json
import os
import subprocess
import unittest

from served import SOURCE, Server, wait_for

# Fails its first attempt. Its second lasts until the test lets it go.
COMMAND = "cat >payload; test -e tried || { touch tried; exit 1; }; until test -e go; do sleep 0.1; done"


class Workers(unittest.TestCase):
    def check(self, name):
        server = Server(self, '[lanes.webhooks]\nlease = "6s"\nretry_delay = "1ms"\n')
        payload = {"text": "it's $(not) \"run\" é"}
        item = "/v1/items/" + server.ask("/v1/lanes/webhooks/items", {"payload": payload})["id"]
        worker = subprocess.Popen(
            [SOURCE / "docs/examples" / name, "sh", "-c", COMMAND], cwd=server.folder,
            env=os.environ | {"HEADWAY_API": server.api, "HEADWAY_TOKEN": server.token, "no_proxy": "127.0.0.1"},
            start_new_session=True)
        self.addCleanup(worker.wait)
        self.addCleanup(os.killpg, worker.pid, 9)

        def renewed():
            """Only a heartbeat moves a lease's end, relative to the end of its longest runtime."""
            state = server.ask("/v1/actors?kind=supervisor&detail=true")["actors"][0]["state"]
            gaps.extend(x["runtime_left_ms"] - x["expires_in_ms"] for x in state["leased_items"] if x["attempt"] == 2)
            return gaps and gaps[0] - gaps[-1] > 1000

        gaps = []
        wait_for("a heartbeat", renewed)
        (server.folder / "go").touch()
        wait_for("the report", lambda: server.ask(item)["state"] == "completed")
        self.assertEqual([change["state"] for change in server.ask(item)["history"]],
                         ["pending", "processing", "retryable", "processing", "completed"])
        self.assertNotIn("expired", [change["cause"] for change in server.ask(item)["history"]])
        self.assertEqual(json.loads((server.folder / "payload").read_text()), payload)

    def test_shell(self):
        self.check("worker.sh")

    def test_python(self):
        self.check("worker.py")


if __name__ == "__main__":
    unittest.main()
