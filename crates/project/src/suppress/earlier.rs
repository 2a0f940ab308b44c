//! The findings of an earlier commit, which a run leaves out to show what a change brought.

use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use toolvet_core::{Diagnostic, Fingerprint, Outcome};

use super::{Baseline, Run, source_fingerprint};
use crate::lint::lint_against;
use crate::{Config, Error, Inputs, Snapshot, paths};

#[derive(Debug)]
pub struct Earlier {
    counts: FxHashMap<Fingerprint, usize>,
}

/// Has `config` leave out what the same paths gave where the current branch parted from `reference`.
pub fn since(reference: &str, inputs: &Inputs, config: &mut Config) -> Result<(), Error> {
    let Some(first) = inputs.named().next() else {
        return Err(Error::new("`--since` needs a path to compare")
            .help("name the server's source, as in `toolvet check . --since main -- COMMAND`"));
    };
    let snapshot = Snapshot::at_fork(reference, first)?;
    let top = paths::repository_root(first);
    let is_inside = |path: &Path| top.as_ref().is_some_and(|top| path.starts_with(top));
    if let Some(outside) = inputs.named().find(|path| !is_inside(path)) {
        return Err(Error::new(format!("{} is outside the Git checkout", paths::shown(outside))));
    }
    let old_paths = inputs.named().map(|path| snapshot.path(path)).filter(|path| path.exists());
    let mut old_inputs = old_paths.fold(Inputs::default(), Inputs::path);
    old_inputs.together = inputs.together.as_ref().map(|_| Vec::new());
    let baseline = config.baseline.as_deref().map(Baseline::load).transpose()?;
    // The change may be what made the files readable, and then all that they show is new.
    let old = lint_against(&old_inputs, &snapshot.config(config), baseline.as_ref()).unwrap_or_default();
    let mut counts = FxHashMap::default();
    old.diagnostics.iter().for_each(|found| *counts.entry(identity(found)).or_default() += 1);
    config.earlier = Some(Arc::new(Earlier { counts }));
    Ok(())
}

impl Earlier {
    pub fn apply(&self, outcome: &mut Outcome, run: &Run<'_>) {
        let (mut left, before) = (self.counts.clone(), outcome.diagnostics.len());
        let mut take = |print: Fingerprint| {
            left.get_mut(&print).filter(|number| **number > 0).map(|number| *number -= 1).is_some()
        };
        outcome.diagnostics.retain(|found| {
            !take(identity(found)) && !source_fingerprint(found, run.sources.first()).is_some_and(&mut take)
        });
        outcome.older = before - outcome.diagnostics.len();
    }
}

/// Both versions are judged with today's configuration and baseline, which lie outside the old one.
fn identity(found: &Diagnostic) -> Fingerprint {
    if found.finding.rule.id == "unused-ignore" { found.fingerprint_under("") } else { found.fingerprint() }
}
