"""Webhooks as GitHub sends them."""
import hmac
import json
import uuid
from datetime import datetime, timezone

from served import fetch


def head_of(version):
    return f"{version:040x}"


def send_pull(hooks, secret, number, version, action="synchronize", title="Tidy", tls=None, owner="acme"):
    """Tells of a pull request whose head and time follow from `version`. Returns the item's id."""
    updated = datetime.fromtimestamp(1_700_000_000 + version, timezone.utc).isoformat()
    body = json.dumps({
        "action": action, "number": number,
        "repository": {"full_name": f"{owner}/app", "name": "app", "owner": {"login": owner}},
        "pull_request": {"number": number, "title": title, "updated_at": updated, "head": {"sha": head_of(version)}},
    }).encode()
    status, _, reply = fetch(hooks + "/hooks/github", "POST", body, {
        "Content-Type": "application/json", "X-GitHub-Event": "pull_request", "X-GitHub-Delivery": str(uuid.uuid4()),
        "X-Hub-Signature-256": "sha256=" + hmac.new(secret.encode(), body, "sha256").hexdigest()}, tls)
    assert status == 202, (status, reply)
    return json.loads(reply)["id"]
