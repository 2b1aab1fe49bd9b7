"""Holds the exchanges on standard input against GitHub's own description of its API, and prints what disagrees.

The stand-in gives only the fields that Headway reads. So none is required here, and none may be undescribed.
"""
import json
import re
import sys
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

from jsonschema import Draft4Validator

PACKAGE = Path(__file__).parents[2] / "node_modules/@octokit/openapi"
API = json.loads((PACKAGE / "generated/api.github.com.json").read_bytes())


def resolved(node):
    while "$ref" in node:
        _, _, kind, name = node["$ref"].split("/")
        node = API["components"][kind][name]
    return node


def closed(schema, value):
    """As much of an OpenAPI 3.0 schema as the value reaches, as a JSON Schema that allows no other field."""
    schema = {key: each for key, each in resolved(schema).items() if key != "required"}
    if value is None and schema.get("nullable"):
        return {}
    if choices := schema.get("anyOf") or schema.get("oneOf") or schema.get("allOf"):
        return {"anyOf": [closed(each, value) for each in choices]}
    if isinstance(value, list) and "items" in schema:
        schema["items"] = [closed(schema["items"], each) for each in value]
    if isinstance(value, dict) and "properties" in schema:
        schema["properties"] = {name: closed(each, value[name])
                                for name, each in schema["properties"].items() if name in value}
        schema["additionalProperties"] = False
    return schema


def faults_of(schema, value):
    return [fault.message for fault in Draft4Validator(closed(schema, value)).iter_errors(value)]


def faults_in(method, target, status, body, sent=None):
    url = urlsplit(target.removeprefix("/api/v3"))
    paths = [path for path in API["paths"] if re.fullmatch(re.sub(r"{\w+}", "[^/]+", path), url.path)]
    if not (operation := paths and API["paths"][min(paths, key=lambda path: path.count("{"))].get(method.lower())):
        return ["there is no such operation"]
    faults = []
    described = {each["name"]: each["schema"] for each in map(resolved, operation.get("parameters", []))}
    for name, text in parse_qsl(url.query):
        value = int(text) if text.isdigit() else text
        faults += faults_of(described[name], value) if name in described else [f"there is no parameter {name}"]
    if sent is not None:
        schema = resolved(operation["requestBody"]["content"]["application/json"]["schema"])
        faults += faults_of(schema, sent)
        faults += [f"it lacks {name}" for name in schema.get("required", []) if name not in sent]
    # It leaves out the refusals that any operation may give.
    if status >= 400:
        return faults
    if not (response := operation["responses"].get(str(status))):
        return [*faults, f"it never answers {status}"]
    content = resolved(response).get("content")
    return faults + (faults_of(content["application/json"]["schema"], json.loads(body)) if content else [])


for exchange in json.load(sys.stdin):
    for fault in faults_in(**exchange):
        print(f"{exchange['method']} {exchange['target']}: {fault}")
