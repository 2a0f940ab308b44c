//! A look at a package's text, to tell which files are worth parsing.

use std::path::Path;

use memchr::memmem::Finder;

use super::find::Sdk;
use super::project::Project;
use crate::package::Package;

/// Any one of these makes a file worth parsing.
const MARKS: &[&str] = &[
    "@modelcontextprotocol/",
    "fastmcp",
    "McpServer",
    ".tool(",
    ".prompt(",
    ".resource(",
    "registerTool",
    "registerPrompt",
    "registerResource",
    "addTool",
    "addPrompt",
    "addResource",
    "setRequestHandler",
    "inputSchema",
];

#[derive(Default)]
pub struct Survey<'p> {
    pub paths: Vec<&'p Path>,
    /// The SDK that the package depends on.
    pub sdk: Option<Sdk>,
    /// Whether things that only look like tools are taken for them, where none is seen registered.
    pub guess: bool,
    /// Whether something redirects what is printed to standard output.
    pub redirects: bool,
    /// Whether `dotenv.config()` prints a banner.
    pub is_dotenv_loud: bool,
}

/// `None` for a package that has nothing to do with MCP. A file that `is_alone` was asked for by
/// name, so it is parsed whatever it holds.
pub fn survey<'p>(project: &Project<'_>, package: &'p Package, is_alone: bool) -> Option<Survey<'p>> {
    let marks: Vec<Finder> = MARKS.iter().map(Finder::new).collect();
    let (mut paths, mut imports_sdk, mut serves, mut quiets_dotenv, mut redirects) =
        (Vec::new(), false, false, false, false);
    let mut sdk = None;
    let sources = package.paths.iter().filter(|path| is_alone || !is_scaffolding(path, &package.root));
    for (path, file) in sources.filter_map(|path| Some((path, project.file(path)?))) {
        let text = file.text();
        let has = |part: &str| memchr::memmem::find(text.as_bytes(), part.as_bytes()).is_some();
        quiets_dotenv |= has("DOTENV_CONFIG_QUIET");
        redirects |=
            has("console.log =") || has("console.log=") || has(".console =") || has("stdout.write =");
        let is_marked = marks.iter().any(|mark| mark.find(text.as_bytes()).is_some());
        if is_marked {
            let imported = [
                "fastmcp\"",
                "fastmcp'",
                "@modelcontextprotocol/server\"",
                "@modelcontextprotocol/server'",
                "@modelcontextprotocol/sdk/server",
            ];
            let own = imported
                .into_iter()
                .find(|library| has(library))
                .and_then(|library| Sdk::of(library.trim_end_matches(['"', '\''])));
            (sdk, serves, imports_sdk) =
                (sdk.or(own), serves || own.is_some(), imports_sdk || has("@modelcontextprotocol/"));
        }
        let in_tools =
            || path.strip_prefix(&package.root).is_ok_and(|path| path.to_string_lossy().contains("tool"));
        if is_alone || is_marked || has("description") && (has("Tool") || has("tool(") || in_tools()) {
            paths.push(path.as_path());
        }
    }
    let manifest = project.json(&package.root.join("package.json"));
    let dependencies =
        manifest.iter().flat_map(|manifest| manifest.get("dependencies")).flat_map(|table| table.members());
    let names: Vec<&str> = dependencies.map(|member| member.key.as_str()).collect();
    let sdk = sdk.or_else(|| names.iter().find_map(|name| Sdk::of(name)));
    let has_framework = names.iter().any(|name| name.contains("mcp"));
    let is_named = manifest
        .as_ref()
        .and_then(|manifest| manifest.get_str("name"))
        .is_some_and(|name| name.contains("mcp"));
    let is_mcp = sdk.is_some() || imports_sdk || has_framework || is_named || manifest.is_none() || is_alone;
    // A package that imports only the SDK's client has a model's tools, not a server's.
    let is_client = imports_sdk && !serves && !has_framework;
    let guess = serves || !is_client && (has_framework || sdk.is_some());
    let is_dotenv_loud =
        !quiets_dotenv && project.major(&package.root, "dotenv").is_some_and(|major| major >= 17);
    is_mcp.then_some(Survey { paths, sdk, guess, redirects, is_dotenv_loud })
}

/// Whether a file can only be dead code: no other names it, and none loads files that it finds at run time.
pub fn is_orphan(project: &Project<'_>, package: &Package, path: &Path) -> bool {
    let Some(stem) = path.file_stem().and_then(|stem| stem.to_str()).filter(|&stem| stem != "index") else {
        return false;
    };
    let mut marks: Vec<_> = ["\"", "'", "`", "."].map(|end| format!("/{stem}{end}")).into();
    marks.extend(["readdir", "glob", "require.context", "import(`", "require(`", "/*\""].map(String::from));
    let (manifest, marks) =
        (package.root.join("package.json"), marks.iter().map(Finder::new).collect::<Vec<_>>());
    let mut others = package
        .paths
        .iter()
        .chain([&manifest])
        .filter(|&other| other != path)
        .filter_map(|it| project.file(it));
    others.all(|file| marks.iter().all(|mark| mark.find(file.text().as_bytes()).is_none()))
}

/// Declarations, and the helpers of tests that live among the sources.
fn is_scaffolding(path: &Path, root: &Path) -> bool {
    let mut parts = path.strip_prefix(root).unwrap_or(path).iter().filter_map(|part| part.to_str());
    parts.any(|part| {
        let stem = part.split('.').next().unwrap_or(part);
        part.ends_with(".d.ts") || matches!(stem, "mocks" | "test-utils" | "test-helpers" | "testUtils")
    })
}
