//! The note for a server in C#, Java or Kotlin, which no reader understands.

use std::path::Path;

use toolvet_core::Reading;
use toolvet_core::text::{printable, relative_path};

use crate::clutter::Folder;
use crate::files::Overlay;
use crate::paths;

const LANGUAGES: [(&str, &str); 3] = [("cs", "C#"), ("java", "Java"), ("kt", "Kotlin")];

pub fn is_build_file(path: &Path) -> bool {
    has_extension(path, "csproj")
        || ["pom.xml", "build.gradle", "build.gradle.kts"].iter().any(|name| path.ends_with(name))
}

/// Says so where a build file names an SDK, or where nothing was read and the code speaks of MCP.
pub fn language(folder: &Folder, readings: &[Reading], overlay: &Overlay) -> Option<String> {
    let named = folder.sdk_manifests.iter().find(|path| is_build_file(path));
    if named.is_none() && !readings.is_empty() {
        return None;
    }
    let speaks_of_mcp = |extension: &str| {
        folder.own_files().filter(|file| has_extension(file, extension) && overlay.mentions_mcp(file)).count()
    };
    let counts = LANGUAGES.map(|(extension, name)| (speaks_of_mcp(extension), name));
    let build_file = named.or_else(|| folder.own_files().find(|path| is_build_file(path)));
    let language = match (counts.into_iter().max().filter(|(files, _)| *files > 0), named) {
        (_, Some(path)) if has_extension(path, "csproj") => "C#",
        (Some((_, name)), _) => name,
        (None, Some(_)) => "Java or Kotlin",
        (None, None) => return None,
    };
    let shown = |path: &Path| printable(&relative_path(path, &paths::current())).into_owned();
    let start = match build_file {
        Some(path) if has_extension(path, "csproj") => format!("dotnet run --project {}", shown(path)),
        _ if language == "C#" => "dotnet run".into(),
        Some(path) if path.ends_with("pom.xml") => "java -jar target/SERVER.jar".into(),
        _ => "java -jar build/libs/SERVER.jar".into(),
    };
    let package = named.map(|path| format!("{} names an MCP SDK, but ", paths::shown(path)));
    Some(format!(
        "{}toolvet does not read {language} source yet; lint the running server: `toolvet check {} -- {start}`",
        package.unwrap_or_default(),
        shown(&folder.root)
    ))
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own == extension)
}
