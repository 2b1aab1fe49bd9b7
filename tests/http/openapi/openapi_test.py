"""Holds docs/openapi.yaml to the source, and to what the real server says."""
import hmac
import json
import re
import unittest

from described import DESCRIPTION, OPERATIONS, TEXT, Client
from served import SOURCE, Server

# A token for each scope, so that every call also tries the scope that its operation names.
SETTINGS = '[sources.github]\nsecret = "hook-0123456789abcdef"\nignore = ["star"]\n' + "".join(
    f'[tokens.{scope}]\nsecret = "only-{scope}-0123456789"\nscopes = ["{scope}"]\n'
    for scope in ("enqueue", "work", "read", "metrics", "admin")
) + '[lanes.webhooks]\n[lanes.publications]\nkind = "publication"\n'
CODE = "".join(path.read_text() for folder in ("store", "actors", "http", "tools/headway/server")
               for path in (SOURCE / folder).rglob("*.?pp"))
WEBHOOKS = {"lane": "webhooks"}
PUBLICATIONS = {"lane": "publications"}


def deliver(call, event, body):
    signature = hmac.new(b"hook-0123456789abcdef", body, "sha256").hexdigest()
    return call("receiveWebhook", body, source="github", headers={
        "Content-Type": "application/json", "X-GitHub-Event": event, "X-GitHub-Delivery": signature,
        "X-Hub-Signature-256": "sha256=" + signature})


class Source(unittest.TestCase):
    def test_the_routes_with_a_token_are_those_of_the_router(self):
        routed = set(re.findall(r'"([A-Z]+)",[\s.a-z=]*"(/[^"]*)",[\s.a-z=]*(?:scope::(\w+)|std::nullopt)', CODE))
        # A node reloads by itself, so that request goes past the router.
        self.assertEqual(routed | {("POST", "/v1/reload", "admin")},
                         {(each["method"], each["path"], "".join(each["security"][0]["token"]))
                          for each in OPERATIONS.values() if each["security"]})

    def test_the_probes_are_described(self):
        probes = set(re.findall(r'path [!=]= "(/\w+)"', (SOURCE / "tools/headway/server/server.cpp").read_text()))
        self.assertTrue(probes)
        self.assertLessEqual(probes, DESCRIPTION["paths"].keys())

    def test_the_enumerations_are_whole(self):
        for schema, name in {"State": "item_state", "Role": "item_role", "Outcome": "outcome", "Total": "total",
                             "Reason": "supersede_reason", "Cause": "cause", "ProblemCode": "refusal_code",
                             "ExplanationCode": "explanation_code", "ActorKind": "actor_kind", "Scope": "scope",
                             "RecoveryKind": "recovery_kind"}.items():
            values = re.search(rf"ENUM_CLASS\({name},([^)]*)\)", re.sub(r"//.*", "", CODE))[1]
            self.assertCountEqual(DESCRIPTION["components"]["schemas"][schema]["enum"], re.findall(r"\w+", values))

    def test_no_shared_schema_has_a_default(self):
        """Generators of types would make its field required."""
        self.assertNotIn('"default":', json.dumps(DESCRIPTION["components"]["schemas"]))


class Replies(unittest.TestCase):
    def test_every_operation_answers_as_described(self):
        call = Client(Server(self, SETTINGS))
        for step in (self.work, self.stop_a_run, self.operate, self.publish, self.reload, self.refuse, self.inspect):
            step(call)
        description = call("getDescription")
        self.assertEqual(call.succeeded, OPERATIONS.keys())
        self.assertEqual(description, TEXT)

    def work(self, call):
        self.assertEqual(deliver(call, "ping", b"{}")["status"], "ignored")
        call("receiveWebhook", b"{}", source="github", refused="bad_signature")
        self.assertIsNone(call("claim", **WEBHOOKS)["lease"])
        first = deliver(call, "pull_request", (SOURCE / "docs/examples/push-1.json").read_bytes())
        lease = call("claim", {"worker": "w", "max_items": 2, "lease_ms": 600_000, "wait_ms": 10, "claim_id": "c"},
                     **WEBHOOKS)["lease"]
        deliver(call, "pull_request", (SOURCE / "docs/examples/push-2.json").read_bytes())
        self.assertEqual(call("heartbeat", {"wait_ms": 10}, lease=lease, **WEBHOOKS)["stale"], [first["id"]])
        call("listActors", detail=True, sort="key", limit=10)
        call("getCoverage", key=first["key"], head="1" * 40, **WEBHOOKS)
        reports = [{"id": first["id"], "outcome": "superseded"}, {"id": "999999", "outcome": "completed"}]
        call("finish", {"results": reports}, lease=lease, **WEBHOOKS)
        call("heartbeat", lease=lease, refused="lease_lost", **WEBHOOKS)
        lease = call("claim", **WEBHOOKS)["lease"]
        call("finish", {"outcome": "retry", "error": "busy", "retry_in_ms": 600_000}, lease=lease, **WEBHOOKS)
        self.assertEqual(len(call("getLineage", key=first["key"], item=first["id"], **WEBHOOKS)["items"]), 2)

    def stop_a_run(self, call):
        item = call("enqueueItem", {"payload": 1}, **WEBHOOKS)["id"]
        lease = call("claim", **WEBHOOKS)["lease"]
        call("heartbeat", {"id": item, "output": "é", "output_offset": 0, "url": "https://ci.example/1"},
             lease=lease, **WEBHOOKS)
        self.assertTrue(call("cancelItem", {"running": True}, id=item)["cancelled"])
        self.assertEqual(call("heartbeat", lease=lease, **WEBHOOKS)["cancelled"], [item])
        call("finish", {"outcome": "release", "output": "!", "output_offset": 2, "url": "https://ci.example/2"},
             lease=lease, **WEBHOOKS)
        self.assertEqual(call("getItemOutput", id=item, attempt=1).decode(), "é!")
        self.assertEqual(call("getItem", id=item)["output_attempts"], [1])
        self.assertEqual(call("retryLane", {"skip_cancelled": True}, **WEBHOOKS)["eligible"], 0)
        call("retryItem", {"state": "parked"}, id=item, refused="wrong_state")

    def reload(self, call):
        settings = call.server.folder / "headway.toml"
        settings.write_text(SETTINGS + "[lanes.old]\n")
        self.assertTrue(call("reload")["changed"])
        call("enqueueItem", {"payload": 1}, lane="old")
        settings.write_text(SETTINGS)
        call("reload")
        self.assertFalse(call("getLane", lane="old")["configured"])
        self.assertEqual(call("moveLane", {"to": "webhooks"}, lane="old")["changed"], 1)

    def refuse(self, call):
        call("getLane", method="DELETE", refused="method_not_allowed", **WEBHOOKS)
        call("receiveWebhook", b"{}", source="github", headers={"Content-Encoding": "gzip"}, refused="compressed")
        self.assertLessEqual({"Allow", "WWW-Authenticate", "Accept-Encoding"}, call.headers_seen)
        deliver(call, "star", (SOURCE / "docs/examples/push-1.json").read_bytes())
        self.assertLessEqual({"ignored", "bad_signature"}, {each["code"] for each in call("listTurnedAway")["events"]})

    def operate(self, call):
        item = call("enqueueItem", {"key": "site", "delivery_id": "d", "version": 41, "head": "b", "before": "a",
                                    "role": "replaceable", "delay_ms": 600_000, "payload": [1]}, **WEBHOOKS)["id"]
        self.assertEqual(call("getItemBody", id=item), [1])
        call("parkItem", id=item)
        call("cancelItem", id=item)
        self.assertTrue(call("retryLane", {"state": "failed", "since": "2020-01-01T00:00:00Z"}, **WEBHOOKS)["sample"])
        call("retryItem", {"force": True}, id=item)
        call("getItem", id=item)
        call("getItem", id=item, headers={}, refused="unauthorized")
        call("pauseLane", **WEBHOOKS)
        call("resumeLane", **WEBHOOKS)
        call("enqueueItem", {"group": "acme", "priority_ms": -5, "payload": 1}, **WEBHOOKS)
        call("overrideGroup", {"weight": 2, "max_running": 1, "rate": "2/1m", "burst": 2, "paused": True},
             name="acme", **WEBHOOKS)
        self.assertTrue(call("listGroups", sort="waiting", limit=5, **WEBHOOKS)["groups"])
        self.assertEqual(call("changeGroup", {"weight": 3, "rate": None, "burst": None}, name="acme", **WEBHOOKS)
                         ["overrides"], {"weight": 3, "max_running": 1, "paused": True})
        call("resetGroup", name="acme", **WEBHOOKS)
        self.assertEqual(call("cancelLane", {"group": "acme", "apply": True}, **WEBHOOKS)["changed"], 1)

    def publish(self, call):
        result = {"repository": "acme/app", "number": 7, "lease_revision": 5, "claim_generation": 1, "payload": {}}
        call("enqueuePublication", result | {"run_id": 1, "run_attempt": 1, "delivery_id": "p"}, **PUBLICATIONS)
        call("claim", **PUBLICATIONS)
        call("enqueuePublication", result | {"run_id": "2"}, **PUBLICATIONS)
        rows = "\n".join(json.dumps({"legacy_key": f"acme/app#8@publish:{run}:1", "lease_revision": run,
                                     "claim_generation": 1, "payload": {}}) for run in (1, 2))
        call("importRows", rows.encode(), dry_run=False, **PUBLICATIONS)
        self.assertTrue(call("reconcileLane", {"apply": True, "max_items": 5}, **PUBLICATIONS)["sample"])
        call("setFence", {"key": "acme/app#9", "lease_revision": 1, "claim_generation": 1}, **PUBLICATIONS)
        call("getLineage", key="acme/app#7", limit=5, **PUBLICATIONS)

    def inspect(self, call):
        call("listItems", cursor=call("listItems", limit=1)["next"])
        call("listItems", key="site", state="pending", delivery_id="d", head="b", **WEBHOOKS)
        self.assertTrue(call("search", q="acme/app#7")["matches"])
        self.assertTrue(call("search", q="acme/app/pull/7/files/ffff")["without_commit"])
        self.assertTrue(call("search", q="1" * 40)["ignored"])
        call("getLane", **WEBHOOKS)
        self.assertEqual(call("search", q="acme/none#1")["downtime"], [])
        call("getActivity", period="7d", **WEBHOOKS)
        call("tryBot", **WEBHOOKS)
        self.assertEqual(call("getServer").keys(), {"token"})
        self.assertTrue(call("getServer", headers={"Authorization": f"Bearer {call.server.token}"})["sources"])
        for name in ("listLanes", "listNodes", "getMetrics", "getHealth", "getReadiness"):
            call(name)


if __name__ == "__main__":
    unittest.main()
