"""A tool's schema as a model service takes it."""

import json
from typing import Any

_COMBINATIONS = ("oneOf", "anyOf", "allOf")


def as_one_object(schema: dict[str, Any]) -> dict[str, Any]:
    """Anthropic refuses a whole request for one schema that has alternatives at its top.

    So their properties are pooled, and the description tells the model how they go together.
    The tool still validates what it is given.
    """
    combined = {key: schema[key] for key in _COMBINATIONS if key in schema}
    if not combined:
        return schema
    flat = {key: value for key, value in schema.items() if key not in combined}
    options: dict[str, list[Any]] = {}
    for part in (part for parts in combined.values() if isinstance(parts, list) for part in parts):
        for name, option in _properties(part, schema).items():
            options.setdefault(name, []).append(option)
    pooled = {
        name: one if not more else {"anyOf": [one, *more]} for name, (one, *more) in options.items()
    }
    told = f"{flat.get('description', '')} The arguments must also fit: {json.dumps(combined)}"
    properties = pooled | flat.get("properties", {})
    return flat | {"type": "object", "properties": properties, "description": told.strip()}


def _properties(part: Any, schema: dict[str, Any]) -> dict[str, Any]:
    """A part may be only a reference to one of the schema's own definitions."""
    match part:
        case {"properties": dict(properties)}:
            return properties
        case {"$ref": str(reference)}:
            *_, table, name = ["", *reference.split("/")]
            match schema.get(table):
                case dict(definitions) if isinstance(definitions.get(name), dict):
                    return _properties({"properties": definitions[name].get("properties")}, schema)
    return {}
