//! Which SDK a server is built on, and which release of it the package installs.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use toolvet_core::{Files, SourceFile, Span};

use crate::python::MANIFESTS;
use crate::python::schema::{Style, Titles};

/// Major and minor.
pub type Version = (u32, u32);

pub const NEWEST: Version = (u32::MAX, u32::MAX);

#[derive(Clone, Copy, PartialEq)]
pub enum Sdk {
    /// `mcp`, the official one.
    Official(Version),
    Fastmcp(Version),
    /// A project's own, or an agent framework's: taken to describe a function as most do.
    Other,
}

impl Sdk {
    pub fn is_official(self) -> bool {
        matches!(self, Self::Official(_))
    }

    pub fn is_official_1(self) -> bool {
        matches!(self, Self::Official((..2, _)))
    }

    pub fn is_fastmcp_from(self, first: Version) -> bool {
        matches!(self, Self::Fastmcp(version) if version >= first)
    }

    /// Whether it is `mcp` 2, or is built on it.
    pub fn is_on_mcp_2(self) -> bool {
        self.is_official() && !self.is_official_1() || self.is_fastmcp_from((4, 0))
    }

    pub fn reads_docstrings(self) -> bool {
        self.is_fastmcp_from((3, 2))
    }

    pub fn has_hints(self) -> bool {
        matches!(self, Self::Official(version) if version >= (1, 7)) || self.is_fastmcp_from((2, 3))
    }

    pub fn has_output_schemas(self) -> bool {
        matches!(self, Self::Official(version) if version >= (1, 10)) || self.is_fastmcp_from((2, 10))
    }

    pub fn style(self) -> Style {
        let titles = match self {
            _ if self == Self::Other || self.is_fastmcp_from((2, 12)) => Titles::Nowhere,
            Self::Official((2.., _)) => Titles::OnClasses,
            _ => Titles::Everywhere,
        };
        Style {
            titles,
            inlines: self == Self::Other || self.is_fastmcp_from((3, 0)),
            uses_aliases: true,
            reads_strings: self == Self::Other || self.is_fastmcp_from((2, 11)),
        }
    }
}

/// What a package asks for of one dependency.
#[derive(Clone)]
pub struct Requirement {
    /// What an install gets.
    pub version: Version,
    pub span: Span,
}

/// From a lock file, the manifests, or a script's own header.
pub fn requirement(
    name: &str,
    root: &Path,
    script: Option<&Arc<SourceFile>>,
    files: &dyn Files,
) -> Option<Requirement> {
    // A workspace keeps one lock file at its top.
    let mut locks = root
        .ancestors()
        .take(3)
        .flat_map(|folder| ["uv.lock", "poetry.lock", "pdm.lock"].map(|it| folder.join(it)));
    let manifests = MANIFESTS.iter().filter_map(|manifest| files.read(&root.join(manifest)));
    let header = script.and_then(|script| {
        let start = script.text().find("# /// script")?;
        Some((script.clone(), start..start + 1 + script.text()[start + 1..].find("# ///")?))
    });
    let texts = manifests.map(|file| (file.clone(), 0..file.text().len())).chain(header);
    let declared =
        texts.filter_map(|(file, range)| declared(name, &file, range)).min_by_key(|found| found.version);
    let locked = locks.find_map(|path| locked(name, &files.read(&path)?));
    locked
        .filter(|locked| declared.as_ref().is_none_or(|declared| locked.version <= declared.version))
        .or(declared)
}

fn locked(name: &str, file: &Arc<SourceFile>) -> Option<Requirement> {
    let heading = format!("\nname = \"{name}\"");
    let start = memchr::memmem::find(file.text().as_bytes(), heading.as_bytes())? + 1;
    let (major, minor) = numbers(file.text()[start..].lines().nth(1)?.strip_prefix("version = \"")?)?;
    Some(Requirement { version: (major, minor?), span: Span::new(file, start..start + heading.len() - 1) })
}

/// Reads `mcp[cli]>=1.2,<2` and `mcp = "^1.2"` wherever they stand, which serves every manifest format.
fn declared(name: &str, file: &Arc<SourceFile>, range: Range<usize>) -> Option<Requirement> {
    let text = file.text();
    let found = text[range.clone()].match_indices(name).take(1_000).filter_map(|(offset, _)| {
        let start = range.start + offset;
        let line = file.line_range(file.line_of(start));
        let (before, after) = (&text[line.start..start], &text[start + name.len()..line.end]);
        let is_quoted = before.ends_with(['"', '\'']);
        let after = if after.starts_with('[') { after.split_once(']')?.1 } else { after };
        let is_version = |text: &&str| {
            text.trim_start().starts_with(|c: char| "<>=~^!(*".contains(c) || c.is_ascii_digit())
        };
        let specifiers = match after.trim_start().strip_prefix("= ") {
            _ if !is_quoted && !before.trim().is_empty() || after.starts_with(char::is_alphanumeric) => {
                return None;
            }
            Some(table) if !is_quoted => table.split('"').skip(1).step_by(2).find(is_version)?,
            _ => after.split(['"', '\'', ';', '#']).next()?,
        };
        // A bare quoted name is also how a keyword is written.
        let key =
            || text[..start].rsplit_once("= [").or(text[..start].rsplit_once("=[")).map(|it| it.0.trim_end());
        let is_dependency =
            || key().is_some_and(|key| key.ends_with("dependencies") || key.ends_with("requires"));
        let is_bare = specifiers.trim().is_empty() && (!is_quoted || is_dependency());
        let version = specifiers.split(',').filter_map(upper_bound).min().unwrap_or(NEWEST);
        (is_version(&specifiers) || is_bare)
            .then(|| Requirement { version, span: Span::new(file, start..start + name.len()) })
    });
    found.min_by_key(|found| found.version)
}

fn upper_bound(specifier: &str) -> Option<Version> {
    let specifier = specifier.trim_matches([' ', '(', ')']);
    let (operator, version) = specifier.split_at(specifier.find(|c: char| c.is_ascii_digit())?);
    let (major, minor) = numbers(version)?;
    let has_patch = version.split('.').nth(2).is_some_and(|patch| !patch.starts_with('0'));
    Some(match (operator.trim(), minor) {
        ("<", Some(0) | None) if !has_patch => (major.checked_sub(1)?, u32::MAX),
        ("<", Some(minor)) if !has_patch => (major, minor - 1),
        ("~=", _) if version.matches('.').count() < 2 => (major, u32::MAX),
        ("^", _) => (major, u32::MAX),
        ("==" | "===" | "<=" | "<" | "~=" | "~" | "", _) => (major, minor.unwrap_or(u32::MAX)),
        _ => return None,
    })
}

fn numbers(version: &str) -> Option<(u32, Option<u32>)> {
    let mut numbers = version.split(|c: char| !c.is_ascii_digit()).map(|number| number.parse().ok());
    Some((numbers.next()??, numbers.next().flatten()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Memory;

    fn version(files: &[(&str, &str)]) -> Option<Version> {
        requirement("mcp", &Memory::path(""), None, &Memory::new(files)).map(|found| found.version)
    }

    #[test]
    fn the_newest_release_that_is_allowed_is_assumed() {
        let of = |text| version(&[("pyproject.toml", text)]);
        assert_eq!(of("dependencies = [\"mcp[cli]>=1.2,<2\"]"), Some((1, u32::MAX)));
        assert_eq!(of("dependencies = [\n  'mcp == 1.9.4',\n]"), Some((1, 9)));
        assert_eq!(of("mcp = { extras = [\"cli\"], version = \"^1.6\" }"), Some((1, u32::MAX)));
        assert_eq!(of("dependencies = [\"httpx\", \"mcp\"]"), Some(NEWEST));
        assert_eq!(of("name = \"mcp-notes\"\nkeywords = [\"mcp\"]\ndependencies = [\"fastmcp<3\"]"), None);
    }

    #[test]
    fn a_lock_file_wins() {
        let lock = "[[package]]\nname = \"mcp\"\nversion = \"1.12.0\"\n";
        assert_eq!(version(&[("requirements.txt", "mcp>=1\n"), ("uv.lock", lock)]), Some((1, 12)));
    }
}
