//! The release of a package that a project installs.

use std::path::Path;

use toolvet_core::json::{self, Syntax};
use toolvet_core::{Files, Json};

pub type Release = [u32; 3];

/// What is installed or locked for code in `folder`, else the newest that its manifest allows.
/// `None` where nothing holds it back.
pub fn release(package: &str, folder: &Path, files: &dyn Files) -> Option<Release> {
    let manifest = |path: &Path| json::parse(files.read(path)?.text(), Syntax::Strict).ok()?.values.pop();
    let tables = ["dependencies", "devDependencies", "peerDependencies"];
    let asked = |it: Json| tables.iter().find_map(|table| Some(it.get(table)?.get_str(package)?.to_owned()));
    let range = folder.ancestors().find_map(|folder| asked(manifest(&folder.join("package.json"))?));
    let allowed = range.and_then(|range| newest(&range));
    let installed = folder.ancestors().find_map(|folder| {
        let own = manifest(&folder.join("node_modules").join(package).join("package.json"));
        own.and_then(|own| numbers(own.get_str("version")?)).or_else(|| locked(package, folder, files))
    });
    installed.into_iter().chain(allowed).min()
}

/// The oldest, where a workspace locks several.
fn locked(package: &str, folder: &Path, files: &dyn Files) -> Option<Release> {
    let marks = [
        ("package-lock.json", format!("\"node_modules/{package}\":"), "\"version\": \""),
        ("pnpm-lock.yaml", format!("{package}@"), ""),
        ("yarn.lock", format!("\n\"{package}@"), "version"),
        ("bun.lock", format!("[\"{package}@"), ""),
        ("deno.json", format!("npm:{package}@"), ""),
    ];
    marks.iter().find_map(|(name, entry, field)| {
        let file = files.read(&folder.join(name))?;
        let versions = file.text().split(entry.as_str()).skip(1).filter_map(|rest| rest.split_once(field));
        versions.filter_map(|(_, rest)| numbers(rest.trim_start_matches([':', ' ', '"']))).min()
    })
}

fn newest(range: &str) -> Option<Release> {
    if range.contains('|') {
        return None;
    }
    if let Some((_, bound)) = range.split_once('<') {
        let [major, minor, patch] = numbers(bound.trim_start_matches(['=', ' ']))?;
        return match (bound.starts_with('='), minor, patch) {
            (true, ..) => Some([major, minor, patch]),
            (_, 0 | u32::MAX, 0 | u32::MAX) => Some([major.checked_sub(1)?, u32::MAX, u32::MAX]),
            (_, _, 0 | u32::MAX) => Some([major, minor - 1, u32::MAX]),
            _ => Some([major, minor, patch - 1]),
        };
    }
    let [major, minor, patch] = numbers(range.trim_start_matches(['^', '~', '=', 'v']))?;
    Some(match range.chars().next()? {
        '^' if major > 0 => [major, u32::MAX, u32::MAX],
        '^' | '~' => [major, minor, u32::MAX],
        _ => [major, minor, patch],
    })
}

/// A part that is left open, as in `1.x`, is as high as can be.
fn numbers(version: &str) -> Option<Release> {
    let version = version.split(|it: char| !it.is_ascii_digit() && it != '.').next()?;
    let mut parts = version.split('.').map(|part| part.parse().ok());
    let major = parts.next()??;
    let mut next = || parts.next().flatten().unwrap_or(u32::MAX);
    Some([major, next(), next()])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_range_stands_for_its_newest_release() {
        let is_old = |range| newest(range).is_some_and(|release| release < [1, 11, 0]);
        assert!(["1.5.0", "~1.10.2", "^0.6.0", "1.4.x", ">=1.2 <1.11", "<=1.10.9"].into_iter().all(is_old));
        assert!(
            !["1.11.0", "^1.5.0", "1.x", ">=1.2", ">=1 <2", "latest", "1.5.0 || ^2"].into_iter().any(is_old)
        );
    }
}
