use toolvet_core::engine::{Context, Report};
use toolvet_core::manifest::ManifestKind;
use toolvet_core::text::code;
use toolvet_core::{Catalog, Check, Json, Level, Pointer, Rule};

use super::{Package, lists};

pub static RULE: Rule = Rule::new(
    "package",
    "version-mismatch",
    Level::Error,
    include_str!("version_mismatch.md"),
    Check::Catalog(check),
);

/// Two statements of one version.
struct Pair<'a> {
    pointer: Pointer,
    /// The package's own manifest, and the version there.
    published: (ManifestKind, &'a str),
    /// In server.json, or from the running server.
    other: &'a str,
}

fn check(context: &Context<'_>, report: &mut Report<'_>) {
    for Pair { pointer, published: (kind, version), other } in pairs(context.catalog) {
        if same_version(version, other)
            || is_placeholder(version)
            || pointer.is_within("/packages") && is_placeholder(other)
        {
            continue;
        }
        let (file, version, other) = (kind.file_name(), code(version), code(other));
        if pointer.is_within("/packages") {
            let message = format!(
                "server.json lists version {other} but {file} has {version}, so clients install another release"
            );
            report.at(pointer, message).help(format!("set it to {version}"));
        } else {
            let message = format!(
                "the server calls itself {other} but {file} has {version}, so bug reports name the wrong release"
            );
            report
                .at(pointer, message)
                .level(Level::Warning)
                .help("have the server read its version from package.json");
        }
    }
}

/// Whether `version-mismatch` has anything to compare for this manifest.
pub fn compares_versions(catalog: &Catalog) -> bool {
    !pairs(catalog).is_empty()
}

fn pairs(catalog: &Catalog) -> Vec<Pair<'_>> {
    let Some(Package { manifest, tree, metadata, .. }) = Package::of(catalog) else { return Vec::new() };
    let served = || {
        let published = (manifest.kind, metadata.get_str("version")?);
        Some(Pair { pointer: "/version".into(), published, other: manifest.served_version.as_deref()? })
    };
    match manifest.kind {
        ManifestKind::Npm => served().into_iter().collect(),
        // Unless told otherwise, the SDKs for Python and Rust give their own version as the server's.
        ManifestKind::Python | ManifestKind::Cargo | ManifestKind::Go => Vec::new(),
        ManifestKind::Registry => {
            let listings = tree.get("packages").map_or(&[][..], Json::items).iter().enumerate();
            let pairs = listings.filter_map(|(index, listing)| {
                let published = manifest.siblings.iter().find_map(|(kind, tree)| {
                    let (_, metadata) =
                        kind.metadata(tree).filter(|(_, found)| lists(listing, *kind, found))?;
                    Some((*kind, metadata.get_str("version")?))
                })?;
                let pointer = Pointer::from("/packages").index(index).key("version");
                Some(Pair { pointer, published, other: listing.get_str("version")? })
            });
            pairs.collect()
        }
    }
}

/// `{{VERSION}}`, `$TAG` and `0.0.0-development` are filled in by a release job.
fn is_placeholder(version: &str) -> bool {
    version.contains(['{', '$', '<', '%']) || version.starts_with("__") || version.starts_with("0.0.0")
}

/// `1.0.0-rc.1` and `1.0.0rc1` are one version to PyPI.
fn same_version(a: &str, b: &str) -> bool {
    let parts = |version: &str| {
        let version = version.trim_start_matches('v');
        let (release, rest) = version.split_at(
            version.find(|part: char| !part.is_ascii_digit() && part != '.').unwrap_or(version.len()),
        );
        (release.trim_end_matches('.').to_owned(), rest.replace(['-', '.', '_'], ""))
    };
    parts(a) == parts(b)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_template_is_no_version() {
        assert!(is_placeholder("{{RELEASE}}") && is_placeholder("${VERSION}") && !is_placeholder("0.0.1"));
    }

    #[test]
    fn spellings_of_one_version_agree() {
        assert!(same_version("1.0.0-rc.1", "v1.0.0rc1"));
        assert!(!same_version("1.11.0", "11.1.0"));
    }
}
