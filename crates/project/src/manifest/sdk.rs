//! Whether a package, in any language, builds on an MCP SDK.

use std::path::Path;

use toolvet_core::Files;

const MANIFESTS: &[&str] = &[
    "package.json",
    "deno.json",
    "pyproject.toml",
    "requirements.txt",
    "setup.py",
    "setup.cfg",
    "Pipfile",
    "go.mod",
    "Cargo.toml",
    "pom.xml",
    "build.gradle",
    "build.gradle.kts",
    "composer.json",
    "Gemfile",
    "Package.swift",
    "mix.exs",
    "pubspec.yaml",
];
const EXTENSIONS: &[&str] = &["csproj", "fsproj", "gemspec"];

/// How the names of SDKs start, or go on after a scope or a host. The protocol's own organisation
/// stands for every official one.
const SDKS: &[&str] = &[
    "modelcontextprotocol",
    "fastmcp",
    "fast-mcp",
    "mcp-framework",
    "mcp-handler",
    "xmcp",
    "mcp-nest",
    "mcp-go",
    "go-mcp",
    "rmcp",
    "rust-mcp-sdk",
    "spring-ai-starter-mcp",
    "spring-ai-mcp",
    "quarkus-mcp-server",
    "php-mcp",
];

pub fn is_manifest(path: &Path) -> bool {
    path.file_name().is_some_and(|name| MANIFESTS.iter().any(|known| name == *known))
        || path.extension().is_some_and(|extension| EXTENSIONS.iter().any(|known| extension == *known))
}

pub fn is_package(folder: &Path) -> bool {
    MANIFESTS.iter().any(|name| folder.join(name).is_file())
}

/// False for a file that is no manifest.
pub fn is_named_by(path: &Path, files: &dyn Files) -> bool {
    let file = is_manifest(path).then(|| files.read(path)).flatten();
    file.is_some_and(|file| {
        depends_on_sdk(&path.file_name().unwrap_or_default().to_string_lossy(), file.text())
    })
}

/// A keyword, a description or a development tool does not count, where the format sets them apart.
fn depends_on_sdk(name: &str, text: &str) -> bool {
    let tree = match name {
        _ if name.ends_with(".json") => serde_json::from_str(text).ok(),
        _ if name.ends_with(".toml") => toml::from_str::<serde_json::Value>(text).ok(),
        _ => None,
    };
    let Some(tree) = tree else {
        let is_remark = |line: &&str| line.starts_with(['#', '/']) || line.ends_with("// indirect");
        let lines =
            text.lines().map(str::trim).filter(|line| !is_remark(line) && !line.starts_with("module "));
        return lines.map(|line| line.trim_start_matches("gem ").trim_start_matches(['"', '\''])).any(is_sdk);
    };
    let tables = [
        "/dependencies",
        "/peerDependencies",
        "/imports",
        "/require",
        "/workspace/dependencies",
        "/project/dependencies",
        "/tool/poetry/dependencies",
    ];
    tables.iter().filter_map(|pointer| tree.pointer(pointer)).any(|table| {
        let keys = table.as_object().into_iter().flat_map(|table| table.keys().map(String::as_str));
        keys.chain(table.as_array().into_iter().flatten().filter_map(|item| item.as_str())).any(is_sdk)
    })
}

fn is_sdk(requirement: &str) -> bool {
    let requirement = requirement.to_ascii_lowercase();
    let mut names =
        requirement.split(|mark: char| !mark.is_ascii_alphanumeric() && !matches!(mark, '-' | '_'));
    // The official SDKs for Python, Ruby and PHP have the bare name.
    names.clone().next() == Some("mcp") || names.any(|name| SDKS.iter().any(|sdk| name.starts_with(sdk)))
}

#[cfg(test)]
mod tests {
    use super::depends_on_sdk;

    #[test]
    fn only_a_dependency_counts() {
        for (name, text, expected) in [
            ("package.json", r#"{"dependencies": {"@modelcontextprotocol/sdk": "^1"}}"#, true),
            ("package.json", r#"{"keywords": ["mcp"], "devDependencies": {"fastmcp": "1"}}"#, false),
            ("pyproject.toml", "[project]\ndependencies = ['mcp[cli]>=1']", true),
            ("pyproject.toml", "[project]\nname = 'mcp'\ndependencies = ['mcp-lists']", false),
            ("go.mod", "require github.com/mark3labs/mcp-go v0.58.0", true),
            ("go.mod", "module github.com/a/mcp-gold\nrequire github.com/b/mcp-go v1 // indirect", false),
            ("Cargo.toml", "[dependencies]\nrmcp = '1'", true),
            ("a.csproj", r#"<PackageReference Include="ModelContextProtocol.AspNetCore" />"#, true),
            ("Gemfile", "gem 'mcp'", true),
        ] {
            assert_eq!(depends_on_sdk(name, text), expected, "{text}");
        }
    }
}
