use serde_json::json;

use crate::{NONE, Scratch, fixed, rules, tools};

fn module(requirement: &str, package: &str, code: &str) -> Scratch {
    let head = format!(
        "package main\n\nimport (\n\t\"fmt\"\n\t\"net/http\"\n\n\t\"example.invalid/harbour/text\"\n\t\"{package}/mcp\"\n)\n\n"
    );
    Scratch::new()
        .with("go.mod", format!("module example.invalid/harbour\n\nrequire {package} {requirement}\n"))
        .with("main.go", head + code)
}

fn community(version: &str, code: &str) -> Scratch {
    module(version, "github.com/mark3labs/mcp-go", code)
}

fn official(fields: &str) -> Scratch {
    let code = format!(
        "type In struct {{\n{fields}\n}}\n\n\
         func moor(ctx context.Context, _ *mcp.CallToolRequest, in In) (*mcp.CallToolResult, any, error) {{\n\treturn nil, in.Pier, nil\n}}\n\n\
         func main() {{\n\tmcp.AddTool(server, &mcp.Tool{{Name: \"get_berth\", Description: \"Gives a berth.\"}}, moor)\n}}\n"
    );
    module("v1.7.0", "github.com/modelcontextprotocol/go-sdk", &code)
}

fn with_handler(options: &str, body: &str) -> Scratch {
    let code = format!(
        "func main() {{\n\ts.AddTool(mcp.NewTool(\"moor\", {options}), func(ctx context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {{\n\
         {body}\n\t}})\n}}\n"
    );
    community("v0.58.0", &code)
}

#[test]
fn options_give_what_mcp_go_sends() {
    let code = "func paged() mcp.ToolOption {\n\treturn func(tool *mcp.Tool) { mcp.WithNumber(\"page\", mcp.Min(1))(tool) }\n}\n\n\
        func Moor(t func(string, string) string) mcp.Tool {\n\treturn mcp.NewTool(\"moor\", mcp.WithDescription(t(\"MOOR\", \"Moors a boat.\")), paged(),\n\
        \t\tmcp.WithString(\"side\", mcp.Required(), mcp.Enum(text.Sides...), mcp.Description(fmt.Sprintf(\"One of %d\", len(text.Sides)))))\n}\n";
    let scratch = community("v0.58.0", code)
        .with("text/sides.go", "package text\n\nvar Sides = []string{\"port\", \"aft\"}\n");
    let side = json!({ "type": "string", "enum": ["port", "aft"], "description": "One of 2" });
    let expected = json!({
        "name": "moor",
        "description": "Moors a boat.",
        "inputSchema": { "type": "object", "properties": { "page": { "type": "number", "minimum": 1 }, "side": side }, "required": ["side"] },
        "annotations": { "readOnlyHint": false, "destructiveHint": true, "idempotentHint": false, "openWorldHint": true },
    });
    assert_eq!(tools(&scratch), [expected]);
}

#[test]
fn a_struct_gives_what_the_official_sdk_sends() {
    let fields = "\tPier string `json:\"pier\" jsonschema:\"the pier, such as A\"`\n\tTags []uint8 `json:\"tags,omitempty\"`\n\
        \tTidal *bool\n\tSkip string `json:\"-\"`\n\tsecret string\n\tPaging\n}\n\ntype Paging struct {\n\tPage any `json:\"page,omitzero\"`";
    let properties = json!({
        "pier": { "type": "string", "description": "the pier, such as A" },
        "tags": { "type": ["null", "array"], "items": { "type": "integer", "minimum": 0, "maximum": 255 } },
        "Tidal": { "type": ["null", "boolean"] },
        "page": true,
    });
    let expected = json!({ "type": "object", "properties": properties, "required": ["pier", "Tidal"], "additionalProperties": false });
    assert_eq!(tools(&official(fields))[0]["inputSchema"], expected);
}

#[test]
fn a_tag_that_a_library_misreads_is_reported() {
    assert_eq!(
        rules(&official("\tPier string `jsonschema:\"description=The pier\"`"), "source"),
        ["registration-fails"]
    );
    let code = "type In struct {\n\tPier string `json:\"pier\" jsonschema:\"description=The pier, by its letter\"`\n}\n\n\
        var tool = mcp.NewTool(\"moor\", mcp.WithInputSchema[In]())\n";
    assert_eq!(rules(&community("v0.43.0", code), "source"), ["description-lost"]);
    assert_eq!(rules(&community("v0.58.0", code), "source"), ["schema-lost"]);
}

#[test]
fn a_handler_is_held_to_its_schema() {
    let (options, result) = (
        "mcp.WithString(\"pier\"), mcp.WithReadOnlyHintAnnotation(true)",
        "return mcp.NewToolResultText(pier), nil",
    );
    for (body, rule) in [
        ("pier := request.GetString(\"port\", \"\")", "undeclared-param"),
        ("pier := \"A\"", "unused-param"),
        (
            "pier, err := request.RequireString(\"pier\")\nif err != nil {\nreturn nil, err\n}",
            "hidden-required",
        ),
        (
            "pier, _ := request.GetArguments()[\"pier\"].(string)\nhttp.Get(\"https://harbour.example/piers/\" + pier)",
            "unescaped-argument",
        ),
        (
            "pier := request.GetString(\"pier\", \"\")\nhttp.NewRequest(http.MethodDelete, \"/piers\", nil)",
            "read-only-writes",
        ),
    ] {
        assert_eq!(rules(&with_handler(options, &format!("{body}\n{result}")), rule), [rule], "{body}");
    }
    let clean = with_handler(options, &format!("pier := request.GetString(\"pier\", \"\")\n{result}"));
    assert_eq!(rules(&clean, "handler,hidden-required,read-only-writes"), NONE);
    assert_eq!(rules(&official("\tPier string\n\tSide string"), "unused-param"), ["unused-param"]);
}

#[test]
fn fixes_are_options_and_fields() {
    let code = "var tool = mcp.NewTool(\"moor\",\n\tmcp.WithString(\"side\",\n\t\tmcp.Description(\"One of: port, aft\"),\n\t),\n)\n";
    assert!(
        fixed(&community("v0.58.0", code), "prose-enum", "main.go")
            .contains("aft\"),\n\t\tmcp.Enum(\"port\", \"aft\"),\n\t),")
    );
    let code = fixed(&official("\tPier string"), "missing-effect-hint", "main.go");
    assert!(code.contains("berth.\", Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true}}"), "{code}");
}

#[test]
fn a_comment_ignores_the_next_item() {
    let fields = "\t// toolvet-ignore: missing-param-description\n\tZq string\n\tZr string";
    assert_eq!(rules(&official(fields), "missing-param-description").len(), 1);
}

#[test]
fn a_half_typed_file_keeps_its_other_tools_and_deep_nesting_is_refused() {
    let tool = "var tool = mcp.NewTool(\"moor\")\n\n";
    let run = community("v0.58.0", &format!("{tool}func half( {{\n"))
        .toolvet("check . --format json --select syntax-error")
        .exits(1);
    assert_eq!(run.json()["summary"]["tools"], 1);
    for unit in ["(", "[]", "f(", "-"] {
        let deep = format!(
            "{tool}var x = {}a{}\n",
            unit.repeat(20_000),
            if unit.ends_with('(') { ")".repeat(20_000) } else { String::new() }
        );
        assert_eq!(rules(&community("v0.58.0", &deep), "syntax-error"), ["syntax-error"], "{unit}");
    }
}

#[test]
fn a_field_of_a_librarys_struct_is_used_by_its_methods() {
    let body = "span := http.Cookie{Value: request.GetString(\"pier\", \"\")}\n\
                return mcp.NewToolResultText(span.String()), nil";
    assert_eq!(rules(&with_handler("mcp.WithString(\"pier\")", body), "unused-param"), NONE);
}

fn official_with(code: &str) -> Scratch {
    let scratch = official("\tPier string");
    let head = scratch.read("main.go").split("func main").next().unwrap().to_owned();
    scratch.with("main.go", head + code)
}

#[test]
fn a_generic_middleware_keeps_its_handlers_types() {
    let code = "func safely[T any](next func(context.Context, *mcp.CallToolRequest, T) (*mcp.CallToolResult, any, error)) any {\n\
        return func(ctx context.Context, r *mcp.CallToolRequest, in T) (*mcp.CallToolResult, any, error) { return next(ctx, r, in) }\n}\n\
        func main() { mcp.AddTool(server, &mcp.Tool{Name: \"moor\"}, safely(moor)) }\n";
    assert_eq!(tools(&official_with(code))[0]["inputSchema"]["required"], json!(["Pier"]));
}

#[test]
fn a_struct_of_the_projects_own_goes_through_its_converter() {
    let own = "type Spec struct{ name, text string }\nfunc NewTool(name, text string) Spec { return Spec{name, text} }\n\
        func moorTool() Spec { return NewTool(\"moor\", \"Moors a boat.\") }\n";
    for head in ["func (it Spec) wire()", "func wire(verbose bool, it *Spec)"] {
        let code =
            format!("{own}{head} *mcp.Tool {{ return &mcp.Tool{{Name: it.name, Description: it.text}} }}\n");
        let scratch = official_with(&code);
        assert_eq!(tools(&scratch)[0]["description"], "Moors a boat.");
        assert_eq!(rules(&scratch, "unread-definitions"), NONE);
    }
}

#[test]
fn an_enum_that_no_tag_can_hold_is_advice() {
    let scratch = official("\tPier string `json:\"pier\" jsonschema:\"One of 'north' or 'south'\"`");
    let found = scratch.toolvet("check . --format json --select prose-enum").findings();
    assert_eq!(found.iter().map(|it| &it["level"]).collect::<Vec<_>>(), ["info"]);
}
