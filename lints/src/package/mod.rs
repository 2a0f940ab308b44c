mod broken_entry_point;
mod invalid_registry_entry;
mod missing_package_metadata;
mod registry;
mod unreadable_manifest;
mod version_mismatch;

use toolvet_core::manifest::{Manifest, ManifestKind};
use toolvet_core::{Catalog, Json, Pointer};
pub use version_mismatch::compares_versions;

pub(crate) static RULES: &[&toolvet_core::Rule] = &[
    &unreadable_manifest::RULE,
    &missing_package_metadata::RULE,
    &broken_entry_point::RULE,
    &version_mismatch::RULE,
    &invalid_registry_entry::RULE,
];

/// A manifest that publishes something.
struct Package<'a> {
    manifest: &'a Manifest,
    tree: &'a Json,
    /// The object with its name and version.
    metadata: &'a Json,
    pointer: Pointer,
}

impl<'a> Package<'a> {
    fn of(catalog: &'a Catalog) -> Option<Self> {
        let (manifest, tree) = (catalog.manifest.as_deref()?, &catalog.server);
        let (pointer, metadata) = manifest.kind.metadata(tree).filter(|_| manifest.unreadable.is_none())?;
        Some(Self { manifest, tree, metadata, pointer: pointer.into() })
    }

    /// Whether a Python build backend or a Cargo workspace fills in this field.
    fn is_dynamic(&self, field: &str) -> bool {
        let dynamic = self.metadata.get("dynamic").map_or(&[][..], Json::items);
        dynamic.iter().any(|name| name.as_str() == Some(field))
            || self.metadata.get(field).is_some_and(|value| value.get("workspace").is_some())
    }

    /// Its entry among the `packages` of the server.json beside it.
    fn listing(&self) -> Option<&'a Json> {
        let listed = self.manifest.sibling(ManifestKind::Registry)?.get("packages")?.items();
        listed.iter().find(|listing| lists(listing, self.manifest.kind, self.metadata))
    }
}

/// Whether an entry of server.json's `packages` is the package with this metadata.
fn lists(listing: &Json, kind: ManifestKind, metadata: &Json) -> bool {
    let Some((identifier, name)) = listing.get_str("identifier").zip(metadata.get_str("name")) else {
        return false;
    };
    let normalised = |name: &str| name.to_lowercase().replace(['_', '.'], "-");
    match (kind, listing.get_str("registryType")) {
        (ManifestKind::Npm, Some("npm")) => identifier == name,
        (ManifestKind::Python, Some("pypi")) => normalised(identifier) == normalised(name),
        _ => false,
    }
}
