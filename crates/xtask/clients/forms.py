"""The tools that each client is shown. Each differs from `plain` in one way, and a row names the one that shows it."""

import json
from dataclasses import dataclass, field
from typing import Any

Json = Any
TEXT: Json = {"type": "string"}
NUMBER: Json = {"type": "number"}
DRAFT_7 = "http://json-schema.org/draft-07/schema#"
NARROWER: Json = {"type": "object", "properties": {"a": TEXT | {"enum": ["x"]}}}
CYCLE: Json = {"$ref": "#/$defs/Node"}


@dataclass
class Form:
    # Replaces members of the plain tool.
    tool: Json = field(default_factory=dict)
    # Fit the input and the output schema.
    arguments: Json = field(default_factory=lambda: {"a": "x"})
    result: Json = None
    instructions: str | None = None

    def definition(self, mark: str) -> Json:
        """`mark` is in the name and the description, so that the tool is found again when a client changes one."""
        plain = {"name": "", "description": ".", "inputSchema": closed(a=TEXT), "annotations": {"readOnlyHint": True}}
        tool = plain | self.tool
        marked = {key: mark + tool[key][len(mark) :] for key in ("name", "description")}
        return tool | marked | ({} if tool["description"] else {"description": ""})


def closed(**properties: Json) -> Json:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def root(**keywords: Json) -> Form:
    return Form({"inputSchema": closed(a=TEXT) | keywords})


def parameter(schema: Json, value: Json = "x", beside: Json = None) -> Form:
    return Form({"inputSchema": closed(a=schema) | (beside or {})}, {"a": value})


def named(name: str) -> Form:
    return Form({"inputSchema": closed(**{name: TEXT})}, {name: "x"})


def output(schema: Json, value: Json = "x", beside: Json = None) -> Form:
    return Form({"outputSchema": closed(a=schema) | (beside or {})}, result={"a": value})


def text(value: str = "x", **keywords: Json) -> Form:
    return parameter(TEXT | keywords, value)


def array(**keywords: Json) -> Form:
    return parameter({"type": "array"} | keywords, ["x", "y"])


def nested(**keywords: Json) -> Form:
    return parameter(closed(b=TEXT) | keywords, {"b": "x"})


def words(length: int) -> str:
    return ("word " * length)[: length - 1] + "."


# A limit has a form on each side of it. Servers have names of one letter, which leaves the most room.
NAME_LENGTHS = [57, 58, 62, 63, 64, 65, 120, 121, 128, 129]
TEXT_LENGTHS = [2048, 2049, 4096, 4097]
PLAIN_BYTES = len(json.dumps(closed(a=TEXT | {"description": ""}), separators=(",", ":")))

FORMS: dict[str, Form] = {
    "plain": Form(),
    "name-dot": Form({"name": "mark_get.note"}),
    "name-dash": Form({"name": "mark_get-note"}),
    **{f"name-{length}": Form({"name": "n" * length}) for length in NAME_LENGTHS},
    "description-empty": Form({"description": ""}),
    **{f"description-{length}": Form({"description": words(length)}) for length in TEXT_LENGTHS},
    **{f"instructions-{length}": Form(instructions=words(length)) for length in TEXT_LENGTHS},
    "root-no-properties": Form({"inputSchema": {"type": "object", "additionalProperties": False}}, {}),
    "root-no-type": Form({"inputSchema": {"properties": {"a": TEXT}}}),
    "root-any-of": root(anyOf=[NARROWER]),
    "root-one-of": root(oneOf=[NARROWER]),
    "root-all-of": root(allOf=[NARROWER]),
    "root-not": root(**{"not": {"required": ["b"]}}),
    "root-if": root(**{"if": {"required": ["a"]}, "then": {"required": ["a"]}}),
    "root-enum": root(enum=[{"a": "x"}]),
    "root-draft-07": root(**{"$schema": DRAFT_7}),
    "root-dialect-not-url": root(**{"$schema": "draft-07"}),
    "root-properties-list": Form({"inputSchema": {"type": "object", "properties": []}}, {}),
    "root-dependent-schemas": root(dependentSchemas={"a": NARROWER}),
    "root-dependencies": root(dependencies={"a": ["a"]}),
    "root-dependent-required": root(dependentRequired={"a": ["a"]}),
    "optional": root(required=[]),
    "open": root(additionalProperties=True),
    "parameter-brackets": named("filter[a]"),
    "parameter-64": named("p" * 64),
    "parameter-65": named("p" * 65),
    "parameter-wait": named("wait_for_previous"),
    "parameter-true": parameter(True),
    "nested-true": parameter(closed(b=True), {"b": "x"}),
    "untyped": parameter({"description": "Any value."}),
    "untyped-bounded": parameter({"description": "A size.", "minimum": 1}, 1),
    "untyped-empty": parameter({}),
    "type-int": parameter({"type": "int"}, 1),
    "type-int-draft-07": parameter({"type": "int"}, 1, {"$schema": DRAFT_7}),
    "type-list": parameter({"type": ["string", "null"]}),
    "required-true": text(required=True),
    "nullable": text(nullable=True),
    "enum": text(enum=["x", "y"]),
    "enum-untyped": parameter({"enum": ["x", "y"]}),
    "enum-untyped-numbers": parameter({"enum": [1, 2]}, 1),
    "enum-numbers": parameter({"type": "integer", "enum": [1, 2]}, 1),
    "enum-repeat": text(enum=["x", "x"]),
    "enum-empty-string": text(enum=["x", ""]),
    "const": text(const="x"),
    "const-untyped-number": parameter({"const": 3}, 3),
    "any-of": parameter({"anyOf": [TEXT, NUMBER]}),
    "one-of": parameter({"oneOf": [TEXT, NUMBER]}),
    "all-of": parameter({"allOf": [TEXT, {"type": "string", "description": "Text."}]}),
    "not": text(**{"not": {"type": "number"}}),
    "default": text(default="x"),
    "examples": text(examples=["x"]),
    "length": text(minLength=1, maxLength=9),
    "pattern": text(pattern="^x$"),
    "pattern-lookahead": text(pattern="^(?!y).$"),
    "pattern-property": text(pattern=r"^\p{L}$"),
    "pattern-not-unicode": text(":", pattern=r"^\:$"),
    "pattern-invalid": text(pattern="(?P<a>x)"),
    "format-date": text("2026-01-01", format="date"),
    "format-unknown": text(format="colour"),
    "content-encoding": text("eA==", contentEncoding="base64"),
    "content-media-type": text(contentMediaType="text/plain"),
    "bounds": parameter(NUMBER | {"minimum": 0, "maximum": 9}, 1),
    "exclusive-bound": parameter(NUMBER | {"exclusiveMinimum": 0}, 1),
    "exclusive-boolean": parameter(NUMBER | {"minimum": 0, "exclusiveMinimum": True}, 1),
    "multiple-of": parameter(NUMBER | {"multipleOf": 2}, 2),
    "array": array(items=TEXT),
    "array-no-items": array(),
    "array-or-null-no-items": array(type=["array", "null"]),
    "array-min-items": array(items=TEXT, minItems=2),
    "array-max-items": array(items=TEXT, maxItems=2),
    "array-unique": array(items=TEXT, uniqueItems=True),
    "array-contains": array(items=TEXT, contains=TEXT),
    "tuple": array(prefixItems=[TEXT, TEXT], items=TEXT),
    "tuple-no-items": array(prefixItems=[TEXT, TEXT]),
    "tuple-draft-07": parameter({"type": "array", "items": [TEXT, NUMBER]}, ["x", 1], {"$schema": DRAFT_7}),
    "tuple-undeclared": parameter({"type": "array", "items": [TEXT, NUMBER]}, ["x", 1]),
    "nested": nested(),
    "map": nested(additionalProperties=TEXT),
    "pattern-properties": nested(patternProperties={"^c$": TEXT}),
    "property-names": nested(propertyNames=TEXT),
    "property-count": nested(minProperties=1),
    "ref": parameter({"$ref": "#/$defs/Text"}, "x", {"$defs": {"Text": TEXT}}),
    "ref-described": parameter({"$ref": "#/$defs/Text", "description": "Text."}, "x", {"$defs": {"Text": TEXT}}),
    "ref-broken": parameter({"$ref": "#/$defs/None"}),
    "ref-cycle": parameter(CYCLE, {"b": []}, {"$defs": {"Node": closed(b={"type": "array", "items": CYCLE})}}),
    "schema-5000-bytes": text(description=words(5000 - PLAIN_BYTES)),
    "schema-5001-bytes": text(description=words(5001 - PLAIN_BYTES)),
    "unused-definition": root(**{"$defs": {"Spare": TEXT | {"description": words(5100)}}}),
    "output": output(TEXT),
    "output-array": Form({"outputSchema": {"type": "array", "items": TEXT}}, result=["x"]),
    "output-true": output(True),
    "output-nested-true": output(closed(b=True), {"b": "x"}),
    "output-ref-broken": output({"$ref": "#/$defs/None"}),
    "output-type-int": output({"type": "int"}, 1),
    "output-required-true": output(TEXT | {"required": True}),
    "output-exclusive-boolean": output(NUMBER | {"minimum": 0, "exclusiveMinimum": True}, 1),
    "output-pattern-invalid": output(TEXT | {"pattern": "(x"}),
    "output-pattern-python": output(TEXT | {"pattern": "(?P<a>x)"}),
    "output-pattern-not-unicode": output(TEXT | {"pattern": r"^\:$"}, ":"),
    "output-pattern-property": output(TEXT | {"pattern": r"^\p{L}$"}),
    "output-format-unknown": output(TEXT | {"format": "colour"}),
    "output-id": output(TEXT, beside={"id": "note"}),
    "output-nullable-untyped": output({"anyOf": [TEXT], "nullable": True}),
    "output-nullable-false": output({"type": ["string", "null"], "nullable": False}),
    "output-tuple-closed": output({"type": "array", "prefixItems": [TEXT], "items": False}, ["x"]),
    "output-tuple-undeclared": output({"type": "array", "items": [TEXT]}, ["x"]),
    "output-draft-07": output(TEXT, beside={"$schema": DRAFT_7}),
    "output-draft-04": output(TEXT, beside={"$schema": "http://json-schema.org/draft-04/schema#"}),
}
