//! What a folder holds besides its server.

use crate::support::Scratch;
use crate::{list, undescribed};

const MANIFEST: &str = "[project]\nname = 'harbour'\ndependencies = ['mcp>=1.25,<2']\n";

fn server(tool: &str) -> String {
    format!(
        "from mcp.server.fastmcp import FastMCP\nmcp = FastMCP('h')\n@mcp.tool()\ndef {tool}():\n    'Lists.'\n"
    )
}

fn project() -> Scratch {
    Scratch::new().with("pyproject.toml", MANIFEST).with("server.py", server("list_berths"))
}

fn names(scratch: &Scratch, line: &str) -> String {
    let exported = scratch.toolvet(line).exits(0).json();
    let mut names: Vec<_> =
        exported["tools"].as_array().unwrap().iter().flat_map(|it| it["name"].as_str()).collect();
    names.sort_unstable();
    names.join(" ")
}

#[test]
fn lists_and_examples_beside_a_server_are_passed_over_in_one_line() {
    let scratch = project()
        .with("site/data/tools.json", list([undescribed("get_site", "id")]))
        .with("saved.json", list([undescribed("get_saved", "id")]))
        .with("examples/demo.py", server("list_demos"));
    assert_eq!(names(&scratch, "export"), "list_berths");
    let notices = scratch.toolvet("check --format json").exits(0).json()["notices"].clone();
    assert!(notices[0].as_str().unwrap().contains("`examples`, `saved.json` and `site`"), "{notices}");
    assert_eq!(names(&scratch, "export . examples saved.json"), "get_saved list_berths list_demos");
    let scratch = scratch.with("toolvet.toml", "include = ['site']");
    assert_eq!(names(&scratch, "export"), "get_site list_berths");
}

#[test]
fn a_list_that_ships_or_is_loaded_is_the_servers() {
    let scratch = project()
        .with("manifest.json", list([undescribed("get_shipped", "id")]))
        .with("data/extra.json", list([undescribed("get_loaded", "id")]))
        .with("load.py", "TOOLS = open('data/extra.json')\n");
    assert_eq!(names(&scratch, "export"), "get_loaded get_shipped list_berths");
}

#[test]
fn a_copy_of_the_package_inside_it_is_passed_over() {
    let nested = |manifest: &str, file: &str| {
        let scratch = project().with("skill/pyproject.toml", manifest).with(file, server("list_old"));
        names(&scratch, "export")
    };
    assert_eq!(nested(MANIFEST, "skill/server.py"), "list_berths");
    assert_eq!(nested(MANIFEST, "skill/other.py"), "list_berths list_old");
    assert_eq!(nested(&MANIFEST.replace("harbour", "skill"), "skill/server.py"), "list_berths list_old");
}

#[test]
fn examples_alone_are_linted() {
    let scratch =
        Scratch::new().with("examples/a/pyproject.toml", MANIFEST).with("examples/a/s.py", server("list_a"));
    assert_eq!(names(&scratch, "export"), "list_a");
}

#[test]
fn a_stray_list_does_not_stand_in_for_a_server_that_was_not_read() {
    let scratch = Scratch::new()
        .with("Harbour.csproj", r#"<PackageReference Include="ModelContextProtocol" />"#)
        .with("reply.json", list([undescribed("get_a", "id")]));
    scratch.toolvet("check").refuses(&["`Harbour.csproj` names an MCP SDK", "`reply.json`"]);
}

#[test]
fn a_nested_configuration_is_named() {
    let run = project().with("pots/toolvet.toml", "").toolvet("check");
    assert!(run.stdout.contains("`pots/toolvet.toml`"), "{}", run.stdout);
}

#[test]
fn a_parameter_that_many_tools_repeat_is_reported_once() {
    let tools = ["get_a", "get_b", "get_c"].map(|name| undescribed(name, "tbs"));
    let scratch = Scratch::new().with("t.json", list(tools));
    let found = scratch.toolvet("check --format json").findings_of("missing-param-description");
    assert!(found.len() == 1 && found[0]["message"].as_str().unwrap().ends_with("in 2 other places"));
    scratch.toolvet("check --baseline b.json --update-baseline").exits(0);
    assert_eq!(scratch.read("b.json").matches("missing-param-description").count(), 3);
}

#[test]
fn a_checklist_goes_by_the_versions_that_users_get() {
    let scratch = project()
        .with("pyproject.toml", MANIFEST.replace(",<2", ""))
        .with("uv.lock", "[[package]]\nname = \"mcp\"\nversion = \"1.25.0\"\n");
    let fails = |line| scratch.toolvet(line).findings_of("registration-fails").len();
    assert_eq!((fails("check --format json"), fails("checklist --format json")), (0, 1));
}

#[test]
fn text_that_reaches_the_model_anyway_is_advice() {
    let levels = |options: &str| {
        let docstring = "'''Moors.\n\n    Args:\n        tbs: A tide code\n    '''";
        let source = format!("{}@mcp.tool({options})\ndef moor(tbs: str):\n    {docstring}\n", server("a"));
        let run = project().with("server.py", source).toolvet("check --format json");
        run.findings_of("description-lost").iter().map(|found| found["level"].clone()).collect::<Vec<_>>()
    };
    assert_eq!(levels(""), ["info"]);
    assert_eq!(levels("description='Moors.'"), ["warning"]);
    assert!(levels("description=input()").is_empty());
}

#[test]
fn a_language_without_a_reader_is_named_with_the_command_that_lints_its_server() {
    for (build_file, text, source, language, start) in [
        ("A.csproj", "Include=\"ModelContextProtocol\"", "A.cs", "C#", "dotnet run --project A.csproj"),
        ("pom.xml", "<groupId>io.modelcontextprotocol.sdk</groupId>", "A.java", "Java", "java -jar target/"),
        ("build.gradle.kts", "implementation(libs.sdk)", "A.kt", "Kotlin", "java -jar build/libs/"),
    ] {
        let scratch = Scratch::new().with(build_file, text).with(source, "class McpTools {}");
        let said = [format!("does not read {language} source yet"), format!("`toolvet check . -- {start}")];
        scratch.toolvet("check").refuses(&[&said[0], &said[1]]);
    }
}

#[test]
fn words_that_are_gathered_from_elsewhere_are_shown_on_the_parameter() {
    let tool = "\
from pydantic import Field
PARTS = ['coils', 'door']
@mcp.tool()
def inspect(part: str = Field(description=f'Valid values are: {\", \".join(PARTS)}.')):
    'Inspects.'
";
    let run = project().with("server.py", server("a") + tool).toolvet("check --format json");
    assert_eq!(run.findings_of("prose-enum")[0]["location"]["line"], 9);
}
