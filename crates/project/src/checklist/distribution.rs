//! Whether the items about manifests could be checked, and whether they apply.

use std::collections::BTreeSet;

use toolvet_core::Json;
use toolvet_core::manifest::Manifest;
use toolvet_core::manifest::ManifestKind::{self, Cargo, Go, Npm, Python, Registry};
use toolvet_core::text::list;

use super::measure::{Measure, Run};

impl Run<'_> {
    fn manifests_of(&self, kinds: &[ManifestKind]) -> Vec<(&Manifest, &Json)> {
        let catalogs = self.outcome.manifests.iter().map(|reading| &reading.catalog);
        let all = catalogs.filter_map(|catalog| Some((catalog.manifest.as_deref()?, &catalog.server)));
        all.filter(|(manifest, _)| kinds.contains(&manifest.kind)).collect()
    }

    /// `None` without a manifest of these kinds.
    fn publishes(&self, kinds: &[ManifestKind]) -> Option<Measure> {
        let found = self.manifests_of(kinds);
        if let Some((manifest, _)) = found.iter().find(|(manifest, _)| manifest.unreadable.is_some()) {
            return Some(Measure::gap(format!("{} cannot be read", manifest.kind.file_name())));
        }
        if found.iter().any(|(manifest, tree)| manifest.kind.metadata(tree).is_some()) {
            return Some(Measure::default());
        }
        Some(Measure::exempt(format!("{} publishes nothing", found.first()?.0.kind.file_name())))
    }

    pub fn manifests(&self) -> Measure {
        let names: BTreeSet<_> = self.outcome.manifests.iter().map(|reading| &reading.catalog.name).collect();
        if names.is_empty() {
            Measure::gap("no package.json, pyproject.toml, Cargo.toml, go.mod or server.json")
        } else {
            Measure::default().figures(list(names, "and"))
        }
    }

    pub fn published(&self) -> Measure {
        let in_go = || self.publishes(&[Go]).map(|_| Measure::exempt("go.mod has no such fields"));
        self.publishes(&[Npm, Python, Cargo, Registry]).or_else(in_go).unwrap_or_else(no_manifest)
    }

    pub fn packaged(&self) -> Measure {
        let is_hosted = |(_, entry): &(&Manifest, &Json)| {
            entry.get("remotes").is_some() && entry.pointer("/packages/0").is_none()
        };
        self.publishes(&ManifestKind::PACKAGES).unwrap_or_else(|| {
            if self.manifests_of(&[Registry]).iter().any(is_hosted) {
                Measure::exempt("the server is only hosted")
            } else {
                no_manifest()
            }
        })
    }

    pub fn registry(&self) -> Measure {
        self.publishes(&[Registry]).unwrap_or_else(|| Measure::exempt("no server.json"))
    }

    pub fn versions(&self) -> Measure {
        let published = self.published();
        let is_compared =
            self.outcome.manifests.iter().any(|reading| toolvet_lints::compares_versions(&reading.catalog));
        if published.gap.is_some() || is_compared {
            return published;
        }
        let awaits_server = |(manifest, tree): &(&Manifest, &Json)| {
            manifest.served_version.is_none() && Npm.metadata(tree).is_some() && self.probed().gap.is_some()
        };
        if self.manifests_of(&[Npm]).iter().any(awaits_server) {
            Measure::gap("needs the running server's version")
        } else {
            Measure::exempt("no second version to compare")
        }
    }
}

fn no_manifest() -> Measure {
    Measure::gap("no package's manifest")
}
