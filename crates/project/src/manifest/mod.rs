//! Finds and reads the manifests of the servers that were read.

mod compiled;
pub mod entry_point;
pub mod sdk;
mod tree;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use toolvet_core::manifest::{Manifest, ManifestKind};
use toolvet_core::text::relative_path;
use toolvet_core::{Catalog, Files, Json, Origin, Reading};

use crate::{Config, Inputs, paths};

/// The rules that see manifests, and nothing else.
pub const FAMILY: &str = "package";

/// One reading for each file. It has no subjects, so it never counts as definitions found.
pub fn read(
    inputs: &Inputs,
    readings: &[Arc<Reading>],
    sources: &[Arc<Reading>],
    config: &Config,
) -> Vec<Arc<Reading>> {
    let served = readings.iter().find(|reading| reading.catalog.origin == Origin::Live);
    let served_version = served.and_then(|live| served_version(&live.catalog.server));
    // Beside a live server, only the best of the sources is its own.
    let owners = if served.is_some() { &sources[..sources.len().min(1)] } else { readings };
    let mut starts: Vec<PathBuf> = owners.iter().filter_map(|reading| reading.path.clone()).collect();
    if starts.is_empty() {
        starts.push(inputs.folders().next().map_or_else(paths::current, Path::to_path_buf));
    }
    let is_tool_list = |path: &Path| readings.iter().any(|reading| reading.path.as_deref() == Some(path));
    let mut groups: Vec<_> = starts.iter().map(|start| nearest(start, inputs, config)).collect();
    groups.sort_by(|a, b| a.iter().map(|found| &found.1).cmp(b.iter().map(|found| &found.1)));
    groups.dedup();
    let mut manifests: Vec<Arc<Reading>> = Vec::new();
    for group in groups {
        let documents = group
            .into_iter()
            .filter(|(_, path)| !is_tool_list(path) && inputs.overlay.allows(path))
            .map(|(kind, path)| (kind, tree::read(kind, &path, inputs), path));
        let documents: Vec<_> = documents
            .filter(|(kind, document, _)| *kind != ManifestKind::Registry || is_registry_entry(document))
            .collect();
        let trees: Vec<_> =
            documents.iter().map(|(kind, document, _)| (*kind, document.tree.clone())).collect();
        for (kind, document, path) in documents {
            let folder = path.parent().unwrap_or(&path);
            let mut catalog = Catalog::new(relative_path(&path, &config.root), Origin::Saved);
            catalog.manifest = Some(Box::new(Manifest {
                kind,
                unreadable: document.unreadable,
                entry_points: entry_point::all(kind, &document.tree, folder),
                is_workspace_member: kind == ManifestKind::Cargo
                    && folder.ancestors().skip(1).any(|above| above.join(kind.file_name()).is_file()),
                readme: readme(kind, &document.tree, folder, inputs),
                siblings: trees.iter().filter(|(other, _)| *other != kind).cloned().collect(),
                served_version: served_version.map(String::from),
            }));
            catalog.server = document.tree;
            manifests.push(Arc::new(Reading {
                catalog,
                path: Some(path),
                transcript: None,
                locator: document.locator,
                ignores: Vec::new(),
            }));
        }
    }
    manifests
}

/// The manifest of this kind in `folder`, if there is one that can be read.
pub fn tree_in(kind: ManifestKind, folder: &Path) -> Option<Json> {
    let document = tree::read(kind, &folder.join(kind.file_name()), &Inputs::default());
    document.unreadable.is_none().then_some(document.tree)
}

fn served_version(server: &Json) -> Option<&str> {
    let info =
        server.get("serverInfo").or_else(|| server.get("_meta")?.get("io.modelcontextprotocol/serverInfo"));
    info?.get_str("version")
}

/// The manifests of the nearest package at or above `start`, and the nearest server.json, within the project.
fn nearest(start: &Path, inputs: &Inputs, config: &Config) -> Vec<(ManifestKind, PathBuf)> {
    let own = if start.is_dir() { start } else { start.parent().unwrap_or(start) };
    let mut tops = inputs
        .folders()
        .chain([config.root.as_path()])
        .filter(|top| own.starts_with(top))
        .collect::<Vec<_>>();
    tops.sort();
    let top = paths::repository_root(own).unwrap_or_else(|| tops.first().unwrap_or(&own).to_path_buf());
    let find = |kinds: &[ManifestKind]| {
        let in_folder = |folder: &Path| {
            let candidates = kinds.iter().map(|kind| (*kind, folder.join(kind.file_name())));
            candidates
                .filter(|(_, path)| path.symlink_metadata().is_ok() && !config.excludes(path))
                .collect::<Vec<_>>()
        };
        own.ancestors()
            .take_while(|folder| folder.starts_with(&top))
            .map(in_folder)
            .find(|found| !found.is_empty())
    };
    let mut packages = find(&ManifestKind::PACKAGES).unwrap_or_default();
    // Beside another package, a crate or a module is often only its native part.
    let is_script = |kind: &ManifestKind| matches!(kind, ManifestKind::Npm | ManifestKind::Python);
    if packages.iter().any(|(kind, _)| is_script(kind)) {
        packages.retain(|(kind, path)| is_script(kind) || sdk::is_named_by(path, &inputs.overlay));
    }
    packages.into_iter().chain(find(&[ManifestKind::Registry]).unwrap_or_default()).collect()
}

/// Other programs have a server.json too. One that cannot be read gets the benefit of the doubt.
fn is_registry_entry(document: &tree::Document) -> bool {
    let tree = &document.tree;
    document.unreadable.is_some()
        || tree.get_str("$schema").is_some_and(|schema| schema.contains("modelcontextprotocol"))
        || tree.get_str("name").is_some_and(|name| name.contains('/'))
        || ["packages", "remotes"].iter().any(|key| tree.get(key).is_some())
}

fn readme(kind: ManifestKind, tree: &Json, folder: &Path, inputs: &Inputs) -> Option<String> {
    let named = kind.metadata(tree).filter(|_| kind == ManifestKind::Python)?.1.get("readme")?;
    if let Some(text) = named.get_str("text") {
        return Some(text.into());
    }
    let file =
        named.as_str().or_else(|| named.get_str("file")).or_else(|| named.items().first()?.as_str())?;
    Some(inputs.overlay.read(&folder.join(file))?.text().into())
}
