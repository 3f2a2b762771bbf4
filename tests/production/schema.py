"""The OpenAPI schema, and what in it would break a client that was written against an earlier one."""

import json

from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.renderers import OpenApiJsonRenderer


def current_schema():
    return json.loads(
        OpenApiJsonRenderer().render(SchemaGenerator().get_schema(public=True), renderer_context={})
    )


def breaking_changes(old, new):
    changes = []
    for path, operations in _inlined(old["paths"], old).items():
        for method, was in operations.items():
            now = _inlined(new["paths"].get(path, {}).get(method), new)
            found = _operation(was, now) if now else ["is gone"]
            changes += [f"{method.upper()} {path} {change}" for change in found]
    return changes


def _inlined(value, schema, within=()):
    """With references, and the `allOf` that wraps a described one, replaced by what they stand for."""
    if isinstance(value, list):
        return [_inlined(item, schema, within) for item in value]
    if not isinstance(value, dict):
        return value
    if name := value.get("$ref", "").rpartition("/")[2]:
        return (
            {} if name in within else _inlined(schema["components"]["schemas"][name], schema, (*within, name))
        )
    inlined = {key: _inlined(item, schema, within) for key, item in value.items()}
    for part in inlined.pop("allOf", []):
        inlined = part | inlined
    return inlined


def _operation(was, now):
    yield from _value(_parameters(was), _parameters(now), "parameters", sent=True)
    if now.get("requestBody", {}).get("required") and not was.get("requestBody", {}).get("required"):
        yield "needs a body"
    yield from _content(was.get("requestBody", {}), now.get("requestBody", {}), "request", sent=True)
    for status, response in was["responses"].items():
        if status not in now["responses"]:
            yield f"no longer answers {status}"
        else:
            yield from _content(response, now["responses"][status], "response", sent=False)


def _parameters(operation):
    parameters = operation.get("parameters", [])
    return {
        "properties": {parameter["name"]: parameter["schema"] for parameter in parameters},
        "required": [parameter["name"] for parameter in parameters if parameter.get("required")],
    }


def _content(was, now, place, sent):
    for media_type, body in was.get("content", {}).items():
        if media_type not in now.get("content", {}):
            yield f"{place} is no longer {media_type}"
        else:
            yield from _value(body["schema"], now["content"][media_type]["schema"], place, sent)


def _value(was, now, place, sent):
    """What a client sends may only be accepted more widely, and what it receives may only be narrower."""
    narrow, wide = (was, now) if sent else (now, was)
    if wide.get("type") and (wide["type"], wide.get("format")) != (narrow.get("type"), narrow.get("format")):
        yield f"{place} has another type"
    if narrow.get("nullable") and not wide.get("nullable"):
        yield f"{place} differs in whether it can be null"
    for name in sorted(set(wide.get("required", [])) - set(narrow.get("required", []))):
        yield f"{place}.{name} is {'now required' if sent else 'no longer certain'}"
    if sent:
        if "enum" in now and not set(was.get("enum", [...])) <= set(now["enum"]):
            yield f"{place} has fewer choices"
        for limit, sign in {
            "maximum": 1,
            "maxLength": 1,
            "maxItems": 1,
            "minimum": -1,
            "minLength": -1,
        }.items():
            if limit in now and (limit not in was or sign * now[limit] < sign * was[limit]):
                yield f"{place} has a tighter {limit}"
    for name, value in was.get("properties", {}).items():
        if name not in now.get("properties", {}):
            yield f"{place}.{name} is gone"
        else:
            yield from _value(value, now["properties"][name], f"{place}.{name}", sent)
    for key in ("items", "additionalProperties"):
        if isinstance(was.get(key), dict) and isinstance(now.get(key), dict):
            yield from _value(was[key], now[key], f"{place}[]", sent)
    for before, after in zip(was.get("oneOf", []), now.get("oneOf", []), strict=False):
        yield from _value(before, after, place, sent)
