use serde_json::json;

use crate::{NONE, Scratch, fixed, rules, tools};

fn rmcp(fields: &str, attribute: &str, body: &str) -> Scratch {
    let code = format!(
        "use rmcp::handler::server::wrapper::Parameters;\n\n#[derive(Deserialize, schemars::JsonSchema)]\nstruct Args {{\n{fields}\n}}\n\n\
         struct Harbour {{\n    http: reqwest::Client,\n}}\n\n#[tool_router]\nimpl Harbour {{\n    /// Gives a berth.\n    #[{attribute}]\n    \
         async fn get_berth(&self, Parameters(args): Parameters<Args>) -> Result<String, Error> {{\n{body}\n    }}\n}}\n"
    );
    Scratch::new().with("Cargo.toml", "[dependencies]\nrmcp = \"3\"\n").with("src/main.rs", code)
}

fn own_macro(attributes: &str, fields: &str) -> Scratch {
    let code = format!(
        "use rust_mcp_sdk::macros::{{JsonSchema, mcp_tool}};\n\n#[mcp_tool(name = \"moor\", description = concat!(\"Moors \", \"a boat.\"), read_only_hint = false)]\n\
         #[derive(Deserialize, JsonSchema)]\n{attributes}\nstruct Moor {{\n{fields}\n}}\n"
    );
    Scratch::new().with("Cargo.toml", "").with("src/main.rs", code)
}

#[test]
fn rmcp_gives_what_schemars_derives() {
    let fields = "    /// The pier.\n    #[serde(rename = \"pierId\")]\n    pier: String,\n    #[serde(default)]\n    tidal: bool,\n    \
        #[schemars(range(max = 9))]\n    depth: Option<u32>,\n    side: Side,\n}\n\n\
        #[derive(JsonSchema)]\n#[serde(rename_all = \"snake_case\")]\nenum Side {\n    PortSide,\n    Aft,";
    let input = json!({
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "type": "object",
        "properties": {
            "pierId": { "type": "string", "description": "The pier." },
            "tidal": { "type": "boolean", "default": false },
            "depth": { "type": ["integer", "null"], "format": "uint32", "minimum": 0, "maximum": 9 },
            "side": { "$ref": "#/$defs/Side" },
        },
        "required": ["pierId", "side"],
        "$defs": { "Side": { "type": "string", "enum": ["port_side", "aft"] } },
    });
    let expected = json!({ "name": "get_berth", "description": "Gives a berth.", "inputSchema": input, "annotations": { "readOnlyHint": true } });
    assert_eq!(tools(&rmcp(fields, "tool(annotations(read_only_hint = true))", "todo!()")), [expected]);
}

#[test]
fn rust_mcp_sdk_derives_its_own_schema_and_ignores_rename_all() {
    let fields =
        "    /// The pier.\n    pier_id: String,\n    #[json_schema(minimum = 1)]\n    depth: Option<u32>,";
    let properties = json!({ "pier_id": { "type": "string", "description": "The pier." }, "depth": { "type": ["integer", "null"], "minimum": 1 } });
    let tool = &tools(&own_macro("", fields))[0];
    assert_eq!(
        (&tool["description"], &tool["inputSchema"]["properties"]),
        (&json!("Moors a boat."), &properties)
    );
    assert_eq!(rules(&own_macro("", fields), "source"), NONE);
    assert_eq!(rules(&own_macro("#[serde(rename_all = \"camelCase\")]", fields), "source"), ["schema-lost"]);
}

#[test]
fn a_list_that_is_written_with_json_is_read() {
    let code = "const ABOUT: &str = \"Moors a boat.\";\nfn answer(method: &str) -> Value {\n    match method {\n        \
        \"tools/list\" => json!({ \"tools\": [{ \"name\": \"moor\", \"description\": ABOUT, \"inputSchema\": { \"type\": \"object\" } }] }),\n        _ => json!(null),\n    }\n}\n";
    let expected =
        json!({ "name": "moor", "description": "Moors a boat.", "inputSchema": { "type": "object" } });
    assert_eq!(tools(&Scratch::new().with("Cargo.toml", "").with("src/main.rs", code)), [expected]);
}

#[test]
fn a_handler_is_held_to_its_schema() {
    let server =
        |body: &str| rmcp("    pier: Option<String>,", "tool(annotations(read_only_hint = true))", body);
    for (body, rule) in [
        ("Ok(\"A1\".into())", "unused-param"),
        ("let Some(pier) = args.pier else { return Err(missing()) };\nOk(pier)", "hidden-required"),
        (
            "let pier = args.pier.unwrap_or_default();\nOk(self.http.get(format!(\"/piers/{pier}\")).send().await?)",
            "unescaped-argument",
        ),
        ("self.http.delete(\"/piers\").send().await?;\nOk(args.pier.unwrap())", "read-only-writes"),
        (
            "match find(args.pier) {\nOk(berth) => Ok(berth),\nErr(error) => Ok(format!(\"It failed: {error}\")),\n}",
            "error-as-success",
        ),
    ] {
        assert_eq!(rules(&server(body), rule), [rule], "{body}");
    }
    assert_eq!(
        rules(&server("Ok(format!(\"{:?}\", args.pier))"), "handler,hidden-required,error-as-success"),
        NONE
    );
}

#[test]
fn fixes_are_attributes() {
    let scratch = rmcp("    /// Between 1 and 9.\n    depth: i32,", "tool", "todo!()");
    let code = fixed(&scratch, "missing-effect-hint,prose-constraint", "src/main.rs");
    assert!(
        code.contains("#[tool(annotations(read_only_hint = true))]")
            && code.contains("    #[schemars(range(min = 1, max = 9))]\n    depth"),
        "{code}"
    );
}

#[test]
fn a_half_typed_file_keeps_its_other_tools_and_deep_nesting_is_refused() {
    let scratch = rmcp("    pier: String,", "tool", "let x = ;");
    assert_eq!(
        scratch.toolvet("check . --format json --select syntax-error").exits(1).json()["summary"]["tools"],
        1
    );
    let deep = format!("{}1{}", "(".repeat(20_000), ")".repeat(20_000));
    assert_eq!(rules(&rmcp("    pier: String,", "tool", &deep), "syntax-error"), ["syntax-error"]);
}

#[test]
fn a_match_on_a_variant_that_the_handler_made_takes_that_arm_alone() {
    let fields = "    pier: u32,\n}\n\nenum Order {\n    Look(u32),\n    Clear { pier: u32 },\n    Rest,";
    let writes = |order: &str| {
        let body = format!(
            "let order = {order};\nmatch order {{\nOrder::Clear {{ pier }} => self.http.delete(\"/piers\"),\n\
             Order::Rest => self.http.put(\"/piers\"),\nOrder::Look(pier) => self.http.get(\"/piers\"),\n}};\nOk(String::new())"
        );
        rules(&rmcp(fields, "tool(annotations(read_only_hint = true))", &body), "read-only-writes").len()
    };
    let orders = ["Order::Look(args.pier)", "Order::Clear { pier: args.pier }", "Order::Rest"];
    assert_eq!(orders.map(writes), [0, 1, 1]);
}
