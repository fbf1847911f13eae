"""The JSON schema of config.yaml, for editors. `make reference` writes it from the settings.

It has the spelling that the manual uses. The settings forgive more, such as a word in capitals, and
also check the keys that go together.
"""

import json
import re
from typing import Any

from pydantic.json_schema import GenerateJsonSchema, models_json_schema

from termkernel.config.schema import Settings
from termkernel.home import HOME
from termkernel.methods.keys import Definition

# pydantic leaves its own names on a bound that follows a validator.
BOUNDS = {"ge": "minimum", "gt": "exclusiveMinimum", "le": "maximum", "lt": "exclusiveMaximum"}


class _Generator(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def generate_inner(self, schema: Any) -> dict[str, Any]:
        made = super().generate_inner(schema)
        for ours in BOUNDS.keys() & made.keys():
            made[BOUNDS[ours]] = made.pop(ours)
        return made


def config_schema() -> dict[str, Any]:
    models: Any = [(Settings, "validation"), (Definition, "validation")]
    sections = models_json_schema(models, schema_generator=_Generator)[1]["$defs"]
    for section in sections.values():
        # A section whose lines are all commented out is null.
        section |= {"type": ["object", "null"], "additionalProperties": False}
        for key in section["properties"].values():
            if "$ref" in key:  # its own keys have the defaults
                key.pop("default", None)
    top = sections.pop("Settings")
    named_methods = {"additionalProperties": {"$ref": "#/$defs/Definition"}}
    top["properties"]["definitions"] = {"type": ["object", "null"], **named_methods}
    for (section, key), comment in comments().items():
        owner = top["properties"][section] if section else {}
        within = sections[owner["$ref"].rpartition("/")[2]] if section else top
        within["properties"][key]["description"] = comment
    title = {"$schema": _Generator.schema_dialect, "title": "termkernel's config.yaml"}
    del top["title"]
    return title | top | {"$defs": sections}


def comments() -> dict[tuple[str, str], str]:
    """What config.yaml says beside each key, by its section, which is "" at the top."""
    text = (HOME / "config.yaml").read_text(encoding="utf-8")
    text = re.sub(r"\n {8,}#", "", text)  # a comment that goes on in the next line
    found = {}
    section = ""
    for indent, key, comment in re.findall(r"(?m)^( *)(\w+):(?:.*? # (.*))?", text):
        if not indent:
            section = key
        if comment and section != "definitions":
            found[section if indent else "", key] = comment
    return found


if __name__ == "__main__":
    print(json.dumps(config_schema(), indent=2))
