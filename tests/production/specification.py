"""Check a request against Elastic's published specification, for Elasticsearch 8 and 9."""

import json
import re
from functools import cache
from urllib.parse import parse_qsl, urlsplit

from stack.servers import PREFIX, NotInstalledError

_BUILT_IN = {"string": str, "boolean": bool, "number": int | float, "null": type(None)}


def faults_in(request):
    return [
        f"{each.release}: {fault}" for each in _specifications() for fault in each.faults(request)
    ]


@cache
def _specifications():
    if len(files := sorted(PREFIX.glob("elastic-*.json"))) < 2:
        raise NotInstalledError("Elastic's specifications are not installed; run `make servers`")
    return [Specification(path) for path in files]


def _key(name):
    return name["namespace"], name["name"]


class Specification:
    def __init__(self, path):
        schema, self.release = json.loads(path.read_bytes()), path.stem
        self._types = {_key(each["name"]): each for each in schema["types"]}
        self._routes = [
            (re.compile(re.sub(r"\{\w+\}", "[^/_][^/]*", url["path"])), url["methods"], endpoint)
            for endpoint in schema["endpoints"]
            for url in endpoint["urls"]
        ]

    def faults(self, request):
        url = urlsplit(request.path)
        found = (
            x
            for path, methods, x in self._routes
            if request.method in methods and path.fullmatch(url.path)
        )
        if not (endpoint := next(found, None)):
            return [f"no endpoint {request.method} {url.path}"]
        kind = self._types[_key(endpoint["request"])]
        known = {
            name for each in kind["query"] for name in (each["name"], *each.get("aliases", ()))
        }
        faults = [
            f"{url.path} takes no {name}" for name, _ in parse_qsl(url.query) if name not in known
        ]
        if request.body and not self._fits_body(kind["body"], request.body):
            faults.append(f"{url.path} takes no {request.body[:600]}")
        return faults

    def _fits_body(self, body, sent):
        if body["kind"] == "properties":
            return self._fits_properties(body["properties"], json.loads(sent))
        if body["kind"] != "value":
            return False
        lines = [json.loads(line) for line in sent.splitlines()]
        if body.get("codegenName") == "operations":  # A document would fit anywhere.
            action = self._types["_global.bulk", "OperationContainer"]
            update = self._types["_global.bulk", "UpdateAction"]
            pairs = list(zip(lines[::2], lines[1::2], strict=True))[:3]
            return all(
                self._fits_type(action, first)
                and ("update" not in first or self._fits_type(update, second))
                for first, second in pairs
            )
        return self._fits(body["value"], lines[:8])

    def _fits(self, wanted, value):
        match wanted["kind"]:
            case "instance_of" if wanted["type"]["namespace"] == "_builtins":
                return isinstance(value, _BUILT_IN.get(wanted["type"]["name"], object))
            case "instance_of":
                kind = self._types.get(_key(wanted["type"]))  # A type parameter has none.
                return not kind or self._fits_type(kind, value)
            case "array_of":
                return isinstance(value, list) and all(
                    self._fits(wanted["value"], x) for x in value[:20]
                )
            case "union_of":
                return any(self._fits(each, value) for each in wanted["items"])
            case "dictionary_of":
                return isinstance(value, dict) and all(
                    self._fits(wanted["value"], x) for x in value.values()
                )
            case "literal_value":
                return value == wanted["value"]
        return True

    def _fits_type(self, kind, value):
        if kind["kind"] == "type_alias":
            variants = kind.get("variants", {})
            if "defaultTag" in variants and isinstance(value, dict):
                value = {variants["tag"]: variants["defaultTag"]} | value
            return self._fits(kind["type"], value)
        if kind["kind"] == "enum":
            names = {
                x for each in kind["members"] for x in (each["name"], *each.get("aliases", ()))
            }
            return str(value).lower() in {name.lower() for name in names}
        if "shortcutProperty" in kind and not isinstance(value, dict):
            value = {kind["shortcutProperty"]: value}
        properties, extra = [], None
        while kind:
            properties += kind["properties"]
            for behaviour in kind.get("behaviors", ()):
                if behaviour["type"]["name"].startswith("AdditionalPropert"):
                    extra = behaviour["generics"][1]
            kind = "inherits" in kind and self._types[_key(kind["inherits"]["type"])]
        return self._fits_properties(properties, value, extra)

    def _fits_properties(self, properties, value, extra=None):
        types = {name: x["type"] for x in properties for name in (x["name"], *x.get("aliases", ()))}
        return (
            isinstance(value, dict)
            and all(
                (wanted := types.get(name, extra)) and self._fits(wanted, x)
                for name, x in value.items()
            )
            and all(each["name"] in value for each in properties if each["required"])
        )
