//! The command that starts a project's server, from its manifests. Nothing is run to find it.

use std::path::Path;
use std::sync::Arc;

use toolvet_core::manifest::{EntryPoint, ManifestKind};
use toolvet_core::text::relative_path;
use toolvet_core::{Files, Json, SourceFile};

use crate::files::Overlay;
use crate::manifest::{self, entry_point, sdk};

#[derive(Default)]
pub struct Start {
    pub command: Vec<String>,
    /// What has to be run before the command works.
    pub preparation: Option<String>,
    pub compiles: bool,
}

/// The arguments with which a program that does other things too is told to serve.
const MODES: [&str; 8] =
    ["stdio", "mcp", "serve", "--stdio", "--mcp", "-t", "--transport", "--transport=stdio"];
const ENVIRONMENTS: [&str; 4] = [".venv/bin", "venv/bin", ".venv/Scripts", "venv/Scripts"];

pub fn find(folder: &Path, code: &[Arc<SourceFile>]) -> Option<Start> {
    let mut kinds = ManifestKind::PACKAGES;
    // A package.json may only wrap a server in another language.
    kinds.sort_by_cached_key(|kind| !sdk::is_named_by(&folder.join(kind.file_name()), &Overlay::default()));
    let from_manifest = kinds.into_iter().find_map(|kind| {
        let tree = manifest::tree_in(kind, folder)?;
        let name = [
            "/name",
            "/project/name",
            "/tool/poetry/name",
            "/package/default-run",
            "/package/name",
            "/module",
        ]
        .iter()
        .find_map(|pointer| tree.pointer(pointer)?.as_str()?.rsplit('/').next());
        let entry = likeliest(entry_point::all(kind, &tree, folder), name.unwrap_or_default());
        let compiled = |words: &[&str]| Start { compiles: true, ..Start::of(words) };
        match kind {
            ManifestKind::Npm => node(&tree, entry, folder),
            ManifestKind::Python => Some(python(&entry?.name, &[], folder)),
            ManifestKind::Cargo => Some(compiled(&["cargo", "run", "--quiet", "--bin", &entry?.name])),
            ManifestKind::Go => Some(compiled(&["go", "run", &entry?.target])),
            ManifestKind::Registry => None,
        }
    });
    let mut start = from_manifest.or_else(|| python_script(folder, code))?;
    let mut arguments = registry_arguments(folder);
    if arguments.is_empty() {
        arguments = readme_arguments(folder).unwrap_or_default();
    }
    arguments.retain(|word| !start.command.contains(word));
    if !arguments.is_empty() && start.command[0] == "cargo" {
        start.command.push("--".into());
    }
    start.command.extend(arguments);
    Some(start)
}

impl Start {
    fn of(words: &[&str]) -> Self {
        Self { command: words.iter().map(|word| (*word).to_owned()).collect(), ..Self::default() }
    }
}

/// The one with the package's name, else one that sounds like a server, else the first.
fn likeliest(entries: Vec<EntryPoint>, package: &str) -> Option<EntryPoint> {
    entries.into_iter().min_by_key(|entry| {
        let name = entry.name.to_lowercase().replace('_', "-");
        let is_own = name == package.to_lowercase().replace('_', "-") || entry.target == ".";
        (!is_own, !name.contains("server"), !name.contains("mcp"))
    })
}

fn node(tree: &Json, entry: Option<EntryPoint>, folder: &Path) -> Option<Start> {
    let script = |name: &str| tree.get("scripts")?.get_str(name);
    // `npm start` prints a banner where the protocol is spoken, so the script's own words are taken.
    let started = script("start").filter(|line| !line.contains(['&', '|', ';', '$', '=', '"', '\'', '>']));
    let mut start = match (entry, started.map(|line| line.split_whitespace().collect::<Vec<_>>())) {
        (Some(entry), _) => {
            Start::of(&runner_for(entry.target.trim_start_matches('/'), entry.start.as_deref()))
        }
        (None, Some(words)) if matches!(words.first(), Some(&("node" | "bun" | "deno" | "npx"))) => {
            Start::of(&words)
        }
        (None, Some(words)) if !words.is_empty() => {
            Start::of(&[&["npx", "--no-install"][..], &words[..]].concat())
        }
        (None, _) => Start::of(&runner_for(tree.get_str("main")?, None)),
    };
    let is_missing = |word: &String| word.ends_with("js") && !folder.join(word).exists();
    let locks =
        [("pnpm-lock.yaml", "pnpm"), ("yarn.lock", "yarn"), ("bun.lock", "bun"), ("bun.lockb", "bun")];
    let manager = locks.iter().find(|(lock, _)| folder.join(lock).is_file()).map_or("npm", |(_, name)| *name);
    let is_installed = folder.ancestors().any(|above| above.join("node_modules").is_dir());
    let steps = [
        (!is_installed && tree.get("dependencies").is_some()).then(|| format!("{manager} install")),
        (script("build").is_some() && start.command.iter().any(is_missing))
            .then(|| format!("{manager} run build")),
    ];
    let steps: Vec<String> = steps.into_iter().flatten().collect();
    start.preparation = (!steps.is_empty()).then(|| steps.join(" && "));
    Some(start)
}

fn runner_for<'a>(file: &'a str, first_bytes: Option<&[u8]>) -> Vec<&'a str> {
    let start = String::from_utf8_lossy(first_bytes.unwrap_or_default());
    if start.lines().next().is_some_and(|line| line.starts_with("#!") && line.ends_with("bun")) {
        vec!["bun", file]
    } else if file.ends_with("ts") {
        vec!["npx", "--no-install", "tsx", file]
    } else {
        vec!["node", file]
    }
}

/// `program` as the project's own environment has it.
fn python(program: &str, arguments: &[&str], folder: &Path) -> Start {
    let is_there =
        |path: &String| folder.join(path).is_file() || folder.join(format!("{path}.exe")).is_file();
    let installed = ENVIRONMENTS.iter().map(|scripts| format!("{scripts}/{program}")).find(is_there);
    let has = |name: &str| folder.join(name).is_file();
    let (words, preparation) = match &installed {
        Some(path) => (vec![path.as_str()], None),
        None if has("uv.lock") => (vec!["uv", "run", program], Some("uv sync")),
        None if has("poetry.lock") => (vec!["poetry", "run", program], Some("poetry install")),
        None if program != "python" => (vec![program], Some("pip install -e .")),
        None => (
            vec![if cfg!(windows) { "python" } else { "python3" }],
            has("requirements.txt").then_some("pip install -r requirements.txt"),
        ),
    };
    Start { preparation: preparation.map(String::from), ..Start::of(&[&words[..], arguments].concat()) }
}

/// The topmost file that runs a server when it is run itself.
fn python_script(folder: &Path, code: &[Arc<SourceFile>]) -> Option<Start> {
    let serves = |file: &&Arc<SourceFile>| {
        let has = |words: &[&str]| words.iter().any(|word| file.text().contains(word));
        file.path().extension().is_some_and(|extension| extension == "py")
            && has(&["from mcp", "import mcp", "fastmcp"])
            && has(&["__main__"])
            && has(&[".run("])
            && !has(&["ClientSession"])
    };
    let path = code.iter().filter(serves).map(|file| file.path()).min_by_key(|path| path.iter().count())?;
    let file = relative_path(path, folder);
    // As a module, its relative imports work.
    let is_module =
        file.split_once('/').is_some_and(|(top, _)| folder.join(top).join("__init__.py").is_file());
    let module = file.trim_end_matches(".py").replace('/', ".");
    let arguments = if is_module { vec!["-m", module.as_str()] } else { vec![file.as_str()] };
    Some(python("python", &arguments, folder))
}

/// The fixed arguments of the first package in server.json that speaks stdio, such as `stdio`.
fn registry_arguments(folder: &Path) -> Vec<String> {
    let entry = manifest::tree_in(ManifestKind::Registry, folder).unwrap_or_default();
    let is_stdio =
        |package: &&Json| package.pointer("/transport/type").and_then(Json::as_str) == Some("stdio");
    let package = entry.get("packages").and_then(|packages| packages.items().iter().find(is_stdio));
    let arguments = package.and_then(|package| package.get("packageArguments")).map_or(&[][..], Json::items);
    let words = arguments.iter().filter_map(|argument| {
        let value = argument.get_str("value").filter(|value| !value.contains('{'))?;
        let name = argument.get_str("name").filter(|_| argument.get_str("type") == Some("named"));
        Some(name.into_iter().chain([value]).map(String::from))
    });
    words.flatten().collect()
}

/// The words of [`MODES`] that end the `args` of a client's configuration in the README.
fn readme_arguments(folder: &Path) -> Option<Vec<String>> {
    let readme = Overlay::default().read(&folder.join("README.md"))?;
    readme.text().split("\"args\":").skip(1).find_map(|rest| {
        let mut words: Vec<String> = serde_json::from_str(rest.split_inclusive(']').next()?).ok()?;
        let modes = words.iter().rev().take_while(|word| MODES.contains(&word.as_str())).count();
        (modes > 0).then(|| words.split_off(words.len() - modes))
    })
}
