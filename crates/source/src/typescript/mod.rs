//! TypeScript and JavaScript: the evaluator runs a package as far as its text decides, and
//! what it registers is written out as the SDK would list it.

mod catalog;
mod emit;
mod find;
mod fix;
mod lower;
mod project;
mod runtime;
mod schemas;
mod survey;
mod vocabulary;
mod zod;

use std::rc::Rc;

use toolvet_core::{Files, Reading};

use crate::Language;
use crate::package::Package;
use project::Project;

pub(crate) const LANGUAGE: Language = Language {
    extensions: &["ts", "mts", "cts", "tsx", "js", "mjs", "cjs", "jsx"],
    manifests: &["package.json", "deno.json"],
    read,
};

fn read(packages: &[Package], files: &dyn Files) -> Vec<Reading> {
    let project = Rc::new(Project::new(files, packages.iter().map(|package| package.root.clone()).collect()));
    let is_alone = matches!(packages, [only] if only.paths.len() == 1);
    let drafts = packages.iter().filter_map(|package| catalog::draft(&project, package, is_alone)).collect();
    catalog::readings(drafts)
}
