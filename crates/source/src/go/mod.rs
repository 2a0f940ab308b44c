//! Go, with models of mark3labs/mcp-go and modelcontextprotocol/go-sdk.

mod builtins;
mod fix;
mod lower;
mod runtime;
mod sdk;
mod types;

use std::path::{Path, PathBuf};
use std::rc::Rc;

use toolvet_core::fault::{Fault, go};
use toolvet_core::{Files, Reading};

use crate::Language;
use crate::compiled::{self, Sources, Writer};
use crate::eval::Machine;
use crate::package::Package;

pub(crate) const LANGUAGE: Language = Language { extensions: &["go"], manifests: &["go.mod"], read };

/// What `go.mod` says.
#[derive(Default)]
struct Manifest {
    module: String,
    /// Each requirement's path, its major and minor version, and whether the code imports it.
    requirements: Vec<(String, (u32, u32), bool)>,
}

struct Go {
    root: PathBuf,
    manifest: Manifest,
    sources: Sources,
}

fn read(packages: &[Package], files: &dyn Files) -> Vec<Reading> {
    packages.iter().filter_map(|package| read_package(package, files)).collect()
}

fn read_package(package: &Package, files: &dyn Files) -> Option<Reading> {
    let sources = Sources::new(package, files, &|path| folder(path).into(), lower::module);
    if ![sdk::COMMUNITY, sdk::OFFICIAL].iter().any(|sdk| sources.mentions(sdk)) {
        return None;
    }
    let roots = sources.roots(sdk::may_declare);
    let uses_stdio = ["ServeStdio", "StdioTransport", "NewStdioServer"].iter().any(|it| sources.mentions(it));
    let manifest =
        files.read(&package.root.join("go.mod")).map(|file| Manifest::parse(file.text())).unwrap_or_default();
    let go = Rc::new(Go { root: package.root.clone(), manifest, sources });
    let mut machine = Machine::new(Rc::clone(&go) as _, files);
    let roots = machine.search(roots.iter().map(|file| file.path()));
    machine.refuel();
    sdk::convert_all(&mut machine);
    machine.refuel();
    let mut writer = Writer::new(&mut machine, sdk::special_json);
    let definitions = sdk::definitions(&mut writer, &go.manifest);
    compiled::reading(
        writer,
        package,
        &roots,
        definitions,
        uses_stdio.then_some(|call| Fault::Go(go::Fault::Prints { call })),
    )
}

fn folder(file: &Path) -> &Path {
    file.parent().unwrap_or(file)
}

impl Manifest {
    fn parse(text: &str) -> Self {
        let mut manifest = Self::default();
        for line in text.lines() {
            match line.trim().trim_start_matches("require ").split_whitespace().collect::<Vec<_>>()[..] {
                ["module", name, ..] => manifest.module = name.trim_matches('"').into(),
                [path, version, ref rest @ ..] if let Some(version) = version.strip_prefix('v') => {
                    let mut numbers = version.split('.').map(|number| number.parse().unwrap_or(0));
                    let version = (numbers.next().unwrap_or(0), numbers.next().unwrap_or(0));
                    manifest.requirements.push((path.into(), version, !rest.contains(&"indirect")));
                }
                _ => {}
            }
        }
        manifest
    }

    fn version(&self, path: &str) -> Option<(u32, u32)> {
        self.requirements.iter().find(|it| it.0 == path).map(|it| it.1)
    }

    fn imports(&self, path: &str) -> bool {
        self.requirements.iter().any(|it| it.0 == path && it.2)
    }
}
