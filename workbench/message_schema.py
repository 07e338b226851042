"""Prints the JSON Schema of the panel's messages. `make workbench` turns it into their types."""

import json

from pydantic import BaseModel, ConfigDict
from pydantic.json_schema import GenerateJsonSchema

from agent_drills.panel.messages import Reply, Request


class Exchange(BaseModel):
    """A request may leave out a field that has a default. A reply has every field."""

    model_config = ConfigDict(
        json_schema_serialization_defaults_required=True, use_attribute_docstrings=True
    )

    request: Request
    reply: Reply


class WithoutFieldTitles(GenerateJsonSchema):
    """Each title would become a type of its own."""

    def field_title_should_be_set(self, schema: object) -> bool:
        return False


schema = Exchange.model_json_schema(mode="serialization", schema_generator=WithoutFieldTitles)
print(json.dumps(schema))
