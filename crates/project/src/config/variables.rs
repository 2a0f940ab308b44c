//! The environment variables that a server reads, by their names alone. No value is ever looked at.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use toolvet_core::manifest::ManifestKind;
use toolvet_core::text::{Secrecy, secrecy};
use toolvet_core::{Json, SourceFile};

use crate::manifest;

/// Each name, and whether the server probably does not start without it.
pub type Variables = BTreeMap<String, bool>;

/// What comes before the name, in each language.
const READERS: [&str; 11] = [
    "process.env.",
    "process.env[",
    "Bun.env.",
    "Deno.env.get(",
    "getenv(",
    "environ.get(",
    "environ[",
    "os.Getenv(",
    "os.LookupEnv(",
    "env::var(",
    "env::var_os(",
];
/// What follows a name that has a fallback, or that is only set or compared.
const OPTIONAL: [&str; 6] = [",", "||", "??", "or ", "=", ".unwrap_or"];
/// These belong to the system, or would change how the server is reached.
const AMBIENT: &str = "HOME LOGNAME PATH SHELL TERM USER USERNAME USERPROFILE APPDATA LOCALAPPDATA PWD TMP TEMP \
                       TMPDIR LANG CI PORT HOST NODE_ENV NO_COLOR";

pub fn find(folder: &Path, code: &[Arc<SourceFile>]) -> Variables {
    let mut found = Variables::new();
    // A Go server does not run the scripts that build its web page.
    let has_manifest = |names: &[&str]| names.iter().any(|name| folder.join(name).is_file());
    let is_packaged = toolvet_source::is_package(folder);
    let own = code
        .iter()
        .filter(|file| !is_packaged || toolvet_source::manifests(file.path()).is_none_or(has_manifest));
    for (name, is_needed) in own.flat_map(|file| read_in(file.text())) {
        *found.entry(name.into()).or_default() |= is_needed;
    }
    let entry = manifest::tree_in(ManifestKind::Registry, folder).unwrap_or_default();
    let packages = entry.get("packages").map_or(&[][..], Json::items).iter();
    let declared: Vec<&Json> =
        packages.filter_map(|package| package.get("environmentVariables")).flat_map(Json::items).collect();
    // The author's own word beats a guess.
    if !declared.is_empty() {
        found.values_mut().for_each(|is_needed| *is_needed = false);
    }
    for variable in declared {
        let is_required = variable.get("isRequired").and_then(Json::as_bool) == Some(true);
        found.extend(variable.get_str("name").map(|name| (name.to_owned(), is_required)));
    }
    found.retain(|name, _| {
        name.starts_with(|first: char| first.is_ascii_uppercase())
            && name.chars().all(|letter| matches!(letter, 'A'..='Z' | '0'..='9' | '_'))
            && !AMBIENT.split(' ').any(|ambient| ambient == name)
            && !name.ends_with("_PROXY")
            && !name.starts_with("XDG_")
    });
    found
}

/// A value of the right form that leads nowhere.
pub fn made_up(name: &str) -> &'static str {
    match name.rsplit('_').next() {
        Some("URL" | "URI" | "ENDPOINT") => "https://example.invalid",
        Some("HOST" | "DOMAIN") => "example.invalid",
        Some("EMAIL") => "made-up@example.invalid",
        Some("PORT" | "TIMEOUT") => "1",
        _ => "made-up-by-toolvet",
    }
}

fn read_in(text: &str) -> Vec<(&str, bool)> {
    const QUOTES: [char; 3] = ['"', '\'', '`'];
    let mut found = Vec::new();
    for reader in READERS {
        for (at, _) in text.match_indices(reader) {
            let rest = text[at + reader.len()..].trim_start();
            let Some(rest) = (if reader.ends_with('.') { Some(rest) } else { rest.strip_prefix(QUOTES) })
            else {
                continue;
            };
            let end = rest.find(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_');
            let (name, after) = rest.split_at(end.unwrap_or(rest.len()));
            let after = after.trim_start_matches(QUOTES);
            let closed = after.strip_prefix([')', ']']);
            let next = closed.unwrap_or(after).trim_start();
            // After the closing bracket, or where there is none, a comma belongs to other code.
            let is_foreign_comma = next.starts_with(',') && (closed.is_some() || reader.ends_with('.'));
            let is_optional = !is_foreign_comma && OPTIONAL.iter().any(|mark| next.starts_with(mark));
            let raises =
                reader == "environ[" || next.starts_with(".expect(") || next.starts_with(".unwrap()");
            let last_word = name.rsplit('_').next().unwrap_or(name);
            let is_host = || {
                ["://{", "://${", "://${process.env."]
                    .iter()
                    .any(|it| text.contains(&format!("{it}{name}}}")))
            };
            found.push((name, !is_optional && (raises || secrecy(last_word) != Secrecy::None || is_host())));
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::read_in;

    #[test]
    fn a_variable_is_needed_if_it_is_a_bare_secret_or_host_or_its_absence_raises() {
        for (code, name, is_needed) in [
            ("{ key: process.env.API_KEY, a: 1 }", "API_KEY", true),
            ("process.env['API_KEY'] ?? ''", "API_KEY", false),
            ("process.env.TOKEN_LIMIT;", "TOKEN_LIMIT", false),
            ("os.getenv(\"API_TOKEN\", None)", "API_TOKEN", false),
            ("f(os.environ['REGION'], 1)", "REGION", true),
            ("os.environ['REGION'] = 'eu'", "REGION", false),
            ("SITE = os.getenv('SITE')\nf'https://{SITE}/a'", "SITE", true),
            ("os.Getenv(\"API_TOKEN\")", "API_TOKEN", true),
            ("env::var(\"REGION\").expect(\"set\")", "REGION", true),
        ] {
            assert_eq!(read_in(code), [(name, is_needed)], "{code}");
        }
        assert!(read_in("os.getenv(NAME)").is_empty());
    }
}
