"""validate.py FILE...: check JSON documents, or lines of them, against the schema."""

import json
import sys
from pathlib import Path

import jsonschema


def closed(node):
    """The schema lets later releases add fields. Ours must all be in it."""
    if isinstance(node, list):
        return [closed(item) for item in node]
    if not isinstance(node, dict):
        return node
    node = {key: closed(value) for key, value in node.items()}
    return node | {"additionalProperties": False} if "required" in node and "type" in node else node


def documents(text):
    try:
        return [json.loads(text)]
    except json.JSONDecodeError:
        return [json.loads(line) for line in text.splitlines()]


schema = json.loads((Path(__file__).parents[2] / "schema/hwcount.schema.json").read_text())
jsonschema.Draft202012Validator.check_schema(schema)
validator = jsonschema.Draft202012Validator(closed(schema))
faults = [f"{path}: {error.json_path}: {error.message}"
          for path in sys.argv[1:]
          for document in documents(Path(path).read_text(encoding="utf-8"))
          for error in validator.iter_errors(document)]
sys.exit("\n".join(faults[:10]) or None)
