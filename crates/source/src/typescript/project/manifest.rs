//! What `package.json`, lock files and `tsconfig.json` say.

use std::path::Path;

use toolvet_core::Json;

use super::Project;

impl Project<'_> {
    /// The range that the nearest manifest to name `package` asks for.
    pub fn requirement(&self, folder: &Path, package: &str) -> Option<String> {
        folder.ancestors().find_map(|folder| {
            let manifest = self.json(&folder.join("package.json"))?;
            let tables = ["dependencies", "devDependencies", "peerDependencies"];
            tables.iter().find_map(|table| manifest.get(table)?.get_str(package)).map(String::from)
        })
    }

    /// The major version of a package that code in `folder` gets, where something tells it.
    pub fn major(&self, folder: &Path, package: &str) -> Option<u32> {
        let declared = self.requirement(folder, package).and_then(|range| only_major(&range));
        declared.or_else(|| folder.ancestors().find_map(|folder| self.major_in(folder, package)))
    }

    fn major_in(&self, folder: &Path, package: &str) -> Option<u32> {
        let installed = self.json(&folder.join("node_modules").join(package).join("package.json"));
        installed.and_then(|manifest| only_major(manifest.get_str("version")?)).or_else(|| {
            let marks = [
                ("pnpm-workspace.yaml", " *:", ""),
                ("package-lock.json", "\"node_modules/*\":", "\"version\""),
                ("pnpm-lock.yaml", "\n  *@", ""),
                ("yarn.lock", "\n*@", "version"),
                ("yarn.lock", "\n\"*@", "version"),
                ("bun.lock", "[\"*@", ""),
                ("deno.json", "npm:*@", ""),
                // Bun keeps its catalogs in the root manifest.
                ("package.json", "\"*\":", ""),
            ];
            marks.iter().find_map(|(name, entry, field)| {
                let file = self.file(&folder.join(name))?;
                only_major(
                    file.text()
                        .split_once(&entry.replace('*', package))?
                        .1
                        .split_once(field)?
                        .1
                        .lines()
                        .next()?,
                )
            })
        })
    }
}

/// The major version in a range that allows only one.
fn only_major(range: &str) -> Option<u32> {
    let range = range.split(',').next()?;
    if range.contains(['|', '>']) {
        return None;
    }
    range.split(|character: char| !character.is_ascii_digit()).find(|part| !part.is_empty())?.parse().ok()
}

/// The files that a manifest offers for a subpath such as `.` or `./tools`.
pub fn entry_points(manifest: &Json, subpath: &str) -> Vec<String> {
    let mut found = Vec::new();
    let exports = manifest.get("exports");
    for member in exports.map(Json::members).unwrap_or_default() {
        if let Some(star) = wildcard(&member.key, subpath) {
            found.extend(strings_in(&member.value).iter().map(|target| target.replace('*', star)));
        }
    }
    if subpath == "." && found.is_empty() {
        let fields = exports
            .into_iter()
            .chain(["source", "module", "main"].iter().filter_map(|key| manifest.get(key)));
        found.extend(fields.flat_map(strings_in).map(String::from));
    }
    found.extend([format!("src/{subpath}"), subpath.into()]);
    found
}

/// What the `*` of a pattern stands for in `text`; empty for a match without one.
pub fn wildcard<'t>(pattern: &str, text: &'t str) -> Option<&'t str> {
    match pattern.split_once('*') {
        Some((before, after)) => text.strip_prefix(before)?.strip_suffix(after),
        None => (pattern == text).then_some(""),
    }
}

/// The targets under any conditions or fallbacks.
pub fn strings_in(json: &Json) -> Vec<&str> {
    let children = json.items().iter().chain(json.members().iter().map(|member| &member.value));
    json.as_str().into_iter().chain(children.flat_map(strings_in)).collect()
}

#[cfg(test)]
mod tests {
    use super::only_major;

    #[test]
    fn a_range_over_two_majors_decides_nothing() {
        let majors = ["^3.25.76", "4", "npm:zod@4.1", "^3.25 || ^4", ">=3", "catalog:"].map(only_major);
        assert_eq!(majors, [Some(3), Some(4), Some(4), None, None, None]);
    }
}
