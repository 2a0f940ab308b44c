//! Each expected schema is what the real library gave.

use serde_json::{Value, json};

use crate::support::Scratch;
use crate::{tools, with_shape};

/// The schema of a listed tool, without its dialect.
fn listed(imports: &str, schema: &str) -> Value {
    let code = format!(
        "import {{ Server }} from '@modelcontextprotocol/server'; {imports}
        new Server({{}}).setRequestHandler('tools/list', () => ({{ tools: [{{ name: 'moor', inputSchema: {schema} }}] }}));"
    );
    let mut tool = tools(&Scratch::new().with("server.ts", code)).remove(0);
    assert_eq!(tool.get("_meta"), None, "{schema}");
    tool["inputSchema"].as_object_mut().unwrap().remove("$schema");
    tool["inputSchema"].take()
}

#[test]
fn each_library_gives_its_own_json_schema() {
    let libraries: Value = serde_json::from_str(include_str!("libraries.json")).unwrap();
    for (imports, cases) in libraries.as_object().unwrap() {
        for (schema, expected) in cases.as_object().unwrap() {
            assert_eq!(&listed(imports, schema), expected, "{schema}");
        }
    }
}

#[test]
fn an_sdk_converts_a_standard_schema_itself() {
    let code =
        "import { FastMCP } from 'fastmcp'; import { type } from 'arktype'; import * as v from 'valibot';
        new FastMCP({}).addTools([
            { name: 'a', parameters: type({ boat: 'string' }) },
            { name: 'b', parameters: v.object({ boat: v.string() }) },
        ]);";
    let expected = json!({
        "type": "object", "properties": {"boat": {"type": "string"}}, "required": ["boat"], "additionalProperties": false,
    });
    let tools = tools(&Scratch::new().with("server.ts", code));
    assert_eq!([&tools[0]["inputSchema"], &tools[1]["inputSchema"]], [&expected; 2]);
}

#[test]
fn a_format_with_a_pattern_of_zod_s_making_is_still_named() {
    let schema = &tools(&with_shape("4", "{ a: z.base64() }"))[0]["inputSchema"]["properties"]["a"];
    assert_eq!([&schema["format"], &schema["contentEncoding"]], ["base64", "base64"]);
}

#[test]
fn a_schema_that_is_converted_under_a_name_moves_into_definitions() {
    let code = r#"import { zodToJsonSchema } from "zod-to-json-schema";
        const { definitions } = zodToJsonSchema(z.object({ pier: z.string() }), { name: "moor" });
        server.server.setRequestHandler("tools/list", () => ({ tools: [{ name: "moor", inputSchema: definitions.moor }] }));"#;
    let exported = crate::package("3", code).toolvet("export .").exits(0).json();
    assert_eq!(exported["tools"][0]["inputSchema"]["properties"]["pier"]["type"], "string");
}
