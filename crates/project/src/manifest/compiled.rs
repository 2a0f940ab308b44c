//! The programs of a Rust crate or a Go module, which their manifests need not name.

use std::path::{Path, PathBuf};

use toolvet_core::manifest::EntryPoint;
use toolvet_core::text::relative_path;
use toolvet_core::{Files, Json, Pointer};

use super::entry_point::start_of;
use crate::files::Overlay;
use crate::{Config, discover};

/// The `[[bin]]` tables that give a path, then the files that Cargo finds by itself.
pub fn binaries(tree: &Json, folder: &Path) -> Vec<EntryPoint> {
    let entry = |name: &str, pointer: Pointer, target: &str| EntryPoint {
        name: name.into(),
        pointer,
        target: target.into(),
        start: start_of(&folder.join(target)),
    };
    let tables = tree.get("bin").map_or(&[][..], Json::items);
    let declared = tables.iter().enumerate().filter_map(|(index, table)| {
        let pointer = Pointer::from("/bin").index(index).key("path");
        Some(entry(table.get_str("name")?, pointer, table.get_str("path")?))
    });
    let mut entries: Vec<EntryPoint> = declared.collect();
    let own_name = tree.pointer("/package/name").and_then(Json::as_str).unwrap_or_default();
    let mut found = vec![entry(own_name, "/package".into(), "src/main.rs")];
    let listed = std::fs::read_dir(folder.join("src/bin")).into_iter().flatten().flatten();
    let mut listed: Vec<PathBuf> = listed.map(|file| file.path()).collect();
    listed.sort();
    for path in listed {
        let file = if path.is_dir() { path.join("main.rs") } else { path.clone() };
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        found.push(entry(&name, "/package".into(), &relative_path(&file, folder)));
    }
    let is_declared = |target: &str| entries.iter().any(|it| it.target.trim_start_matches("./") == target);
    found.retain(|it| it.start.is_some() && it.target.ends_with(".rs") && !is_declared(&it.target));
    entries.extend(found);
    entries
}

/// Each folder with a `func main`, as `go run` takes it.
pub fn main_packages(folder: &Path) -> Vec<EntryPoint> {
    let is_main = |path: &PathBuf| {
        let name = path.to_string_lossy();
        let file =
            (name.ends_with(".go") && !name.ends_with("_test.go")).then(|| Overlay::default().read(path));
        file.flatten().is_some_and(|file| {
            let has = |start| file.text().lines().any(|line| line.starts_with(start));
            has("package main") && has("func main()") && !has("//go:build ignore")
        })
    };
    let files = discover::files_under(folder, &Config::default(), &mut Vec::new());
    let entry = |file: PathBuf| {
        let package = file.parent()?;
        Some(EntryPoint {
            name: package.file_name()?.to_string_lossy().into(),
            pointer: "/module".into(),
            target: if package == folder {
                ".".into()
            } else {
                format!("./{}", relative_path(package, folder))
            },
            start: start_of(&file),
        })
    };
    files.into_iter().filter(is_main).filter_map(entry).collect()
}
