//! The commands that a package installs, and the files that they lead to.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use toolvet_core::manifest::{EntryPoint, ManifestKind};
use toolvet_core::{Json, Pointer};

use super::compiled;

const START_BYTES: u64 = 64;
const SOURCE_FOLDERS: [&str; 4] = ["", "src", "python", "lib"];

pub fn all(kind: ManifestKind, tree: &Json, folder: &Path) -> Vec<EntryPoint> {
    let tables: &[&str] = match kind {
        ManifestKind::Npm => &["/bin"],
        ManifestKind::Python => &["/project/scripts", "/tool/poetry/scripts"],
        ManifestKind::Cargo => return compiled::binaries(tree, folder),
        ManifestKind::Go => return compiled::main_packages(folder),
        ManifestKind::Registry => &[],
    };
    let entry = |name: &str, pointer: Pointer, target: &str| {
        let files =
            if kind == ManifestKind::Npm { vec![folder.join(target)] } else { module_files(target, folder) };
        EntryPoint {
            name: name.into(),
            pointer,
            target: target.into(),
            start: files.iter().find_map(|file| start_of(file)),
        }
    };
    let mut entries = Vec::new();
    for (pointer, table) in
        tables.iter().filter_map(|pointer| Some((Pointer::from(*pointer), tree.pointer(pointer)?)))
    {
        // A lone path is installed under the package's own name.
        let own_name = tree.get_str("name").and_then(|name| name.rsplit('/').next()).unwrap_or_default();
        entries.extend(table.as_str().map(|target| entry(own_name, pointer.clone(), target)));
        for member in table.members() {
            let target = member.value.as_str().or_else(|| member.value.get_str("callable"));
            entries.extend(target.map(|target| entry(&member.key, pointer.clone().key(&member.key), target)));
        }
    }
    entries
}

/// Where the module of `package.module:function` may be.
fn module_files(target: &str, folder: &Path) -> Vec<PathBuf> {
    let module: PathBuf = target.split(':').next().unwrap_or(target).trim().split('.').collect();
    let in_folder = |source: &&str| {
        let module = folder.join(source).join(&module);
        [module.with_extension("py"), module.join("__init__.py")]
    };
    SOURCE_FOLDERS.iter().flat_map(in_folder).collect()
}

pub(super) fn start_of(path: &Path) -> Option<Vec<u8>> {
    let mut start = Vec::new();
    // Opening a pipe would never return.
    path.is_file().then(|| File::open(path))?.ok()?.take(START_BYTES).read_to_end(&mut start).ok()?;
    Some(start)
}
