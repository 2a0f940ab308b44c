use crate::{FASTMCP, OFFICIAL, server};

fn fixed(head: &str, body: &str, rule: &str) -> String {
    let scratch = server(head, body);
    scratch.toolvet(&format!("check . --fix --unsafe-fixes --select {rule}"));
    scratch.read("server.py")
}

#[test]
fn docstring_text_moves_into_fields_and_line_ends_are_kept() {
    let before = r#"@mcp.tool()
def get(pier: str, limit: int = 5) -> str:
    """Gets a berth.

    Args:
        pier: Which "pier"
        limit: How many
            to try

    Returns:
        A berth.
    """
"#;
    let after = r#"from typing import Annotated

from mcp.server.fastmcp import FastMCP
from pydantic import Field

mcp = FastMCP("harbour")
@mcp.tool()
def get(
    pier: Annotated[str, Field(description='Which "pier"')],
    limit: Annotated[int, Field(description="How many to try")] = 5,
) -> str:
    """Gets a berth.

    Returns:
        A berth.
    """
"#;
    for newline in ["\n", "\r\n"] {
        let [head, before, after] = [OFFICIAL, before, after].map(|text| text.replace('\n', newline));
        assert_eq!(fixed(&head, &before, "description-lost"), after);
    }
}

#[test]
fn an_enum_becomes_a_literal_with_its_import() {
    let body = "@mcp.tool\ndef get(side: Annotated[str | None, \"One of 'port' or 'aft'\"] = None): ...\n";
    let text = fixed(&format!("from typing import Annotated\n{FASTMCP}"), body, "prose-enum");
    assert!(text.starts_with("from typing import Annotated, Literal\n"), "{text}");
    assert!(text.contains("Annotated[Literal[\"port\", \"aft\"] | None,"), "{text}");
}

#[test]
fn what_is_written_is_laid_out_as_a_formatter_would() {
    let field = r#"Field(description="The side as seen from the bridge. One of: port, aft")"#;
    let tool =
        |types: &str| format!("@mcp.tool\ndef get(\n    side: Annotated[\n        {types}\n    ],\n): ...\n");
    let head = format!("from typing import Annotated\nfrom pydantic import Field\n{FASTMCP}");
    let text = fixed(&head, &tool(&format!("str, {field}")), "prose-enum");
    assert!(text.ends_with(&tool(&format!("Literal[\"port\", \"aft\"],\n        {field},"))), "{text}");

    // The import goes right in front of a name that has many uses, and the tool is called elsewhere too.
    let body = "def get(pier: str):\n    \"\"\"Gets.\n\n    Args:\n        pier: Which one\n    \"\"\"\n\
                mcp.add_tool(get, name='get_berth')\nget('a')\nmcp.run()\n";
    let text = fixed(&OFFICIAL.replace("\n\n", "\n"), body, "description-lost");
    assert!(text.contains("Field(description=\"Which one\")]):\n    \"\"\"Gets.\"\"\"\nmcp"), "{text}");
}

#[test]
fn code_that_serves_several_tools_is_left_alone() {
    let body = "for name in ['get_a', 'delete_b']:\n    @mcp.tool(name=name)\n    def run(): ...\n";
    assert_eq!(fixed(FASTMCP, body, "missing-effect-hint"), format!("{FASTMCP}{body}"));
}

#[test]
fn a_name_that_the_file_uses_for_something_else_is_not_imported() {
    for own in ["Field = dict", "def Field(): ...", "from pydantic import Field\nfrom forms import Field"] {
        let body = format!(
            "{own}\n@mcp.tool()\ndef get(pier: str):\n    \"\"\"Gets.\n\n    Args:\n        pier: Which one\n    \"\"\"\n"
        );
        assert_eq!(fixed(OFFICIAL, &body, "description-lost"), format!("{OFFICIAL}{body}"));
    }
}

#[test]
fn text_inside_a_union_moves_to_where_it_is_read() {
    let body = "@mcp.tool\ndef get(side: Annotated[str, \"Which side\"] | None = None): ...\n";
    let head = format!("from typing import Annotated\nfrom pydantic import Field\n{FASTMCP}");
    let expected = "def get(side: Annotated[str | None, Field(description=\"Which side\")] = None): ...\n";
    assert!(fixed(&head, body, "description-lost").ends_with(expected));
}
