//! The open documents, and what is known about them.

mod index;
mod live;
mod scope;
mod settings;
mod unit;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use toolvet_core::{Diagnostic, Outcome};
use toolvet_project::config::FILE_NAME;
use toolvet_project::{Config, Error, Inputs};
use tower_lsp::ls_types::{self as lsp, FileChangeType, FileEvent, Uri};

use self::index::Entry;
use self::live::Live;
pub use self::live::Run;
pub use self::scope::Kind;
use self::scope::Scope;
use self::settings::Settings;
pub use self::unit::Unit;
use crate::features::Features;
use crate::text::Text;
use crate::uri;

pub type Cancellation = Arc<dyn Fn() -> bool + Send + Sync>;

static DEFAULTS: LazyLock<Arc<Config>> = LazyLock::new(Arc::default);

#[derive(Default)]
pub struct Workspace {
    pub features: Features,
    /// Tells the job in hand that it may stop.
    pub cancellation: Option<Cancellation>,
    folders: Vec<PathBuf>,
    documents: BTreeMap<PathBuf, Document>,
    /// One for each scope that has an open document.
    units: BTreeMap<Scope, Unit>,
    /// These two are by the path of the configuration.
    settings: BTreeMap<PathBuf, Settings>,
    probes: BTreeMap<PathBuf, Live>,
    /// Made when it is first asked for, and dropped when a file on disk may have changed.
    index: Option<Vec<Entry>>,
    clock: u64,
    has_changed: bool,
}

struct Document {
    text: Arc<Text>,
    scope: Option<Scope>,
    edited_at: u64,
    /// What a client that pulls was last told about this text.
    pulled: Option<Vec<lsp::Diagnostic>>,
}

/// What the client reports.
impl Workspace {
    pub fn configure(&mut self, settings: &serde_json::Value) {
        self.features.configure(settings);
        self.has_changed = true;
    }

    pub fn change_folders(&mut self, added: &[Uri], removed: &[Uri]) {
        for folder in removed.iter().filter_map(uri::to_path) {
            self.folders.retain(|kept| *kept != folder);
            self.probes.retain(|config, _| !config.starts_with(&folder));
        }
        self.folders.extend(added.iter().filter_map(uri::to_path));
        self.regroup();
    }

    /// Opens a document, or replaces its text.
    pub fn set_text(&mut self, uri: Uri, version: i32, text: String) {
        let Some(path) = uri::to_path(&uri) else { return };
        let text = Arc::new(Text::open(uri, version, &path, text, self.features.encoding));
        self.clock += 1;
        let Some(document) = self.documents.get_mut(&path) else {
            self.documents
                .insert(path.clone(), Document { text, scope: None, edited_at: self.clock, pulled: None });
            return self.touch(&path);
        };
        (document.text, document.edited_at, document.pulled) = (text, self.clock, None);
        for unit in self.units.values_mut() {
            if document.scope.as_ref() == Some(&unit.scope) {
                unit.note_edit(&path, self.clock);
            } else if unit.scope.is_source() {
                unit.note_edit(&path, 0);
            }
        }
        self.has_changed = true;
    }

    pub fn save(&mut self, uri: &Uri) {
        uri::to_path(uri).inspect(|path| self.touch(path));
    }

    pub fn close(&mut self, uri: &Uri) {
        let Some(path) = uri::to_path(uri) else { return };
        self.documents.remove(&path);
        self.touch(&path);
    }

    pub fn change_files(&mut self, events: &[FileEvent]) {
        let files = events.iter().filter_map(|event| Some((uri::to_path(&event.uri)?, event.typ)));
        let files: Vec<_> = files
            .filter(|(path, _)| !scope::is_foreign(path, &self.folders) && !scope::is_cached(path))
            .collect();
        if files.is_empty() {
            return;
        }
        let has_other_files = files
            .iter()
            .any(|(path, change)| *change != FileChangeType::CHANGED || path.ends_with(".gitignore"));
        for unit in self.units.values_mut() {
            // An open list is read from its buffer, so only its baseline matters.
            let is_baseline = |(path, _): &(PathBuf, _)| Some(path) == unit.config.baseline.as_ref();
            if unit.scope.kind != Kind::List || files.iter().any(is_baseline) {
                unit.note_disk_change(has_other_files);
            }
        }
        self.regroup();
    }

    /// Not every client watches files, so each open, save and close is a time to look at the disk.
    fn touch(&mut self, path: &Path) {
        for unit in
            self.units.values_mut().filter(|unit| unit.scope.kind != Kind::List || unit.scope.path == path)
        {
            unit.note_disk_change(path.starts_with(&unit.scope.path) && !unit.lists(path));
        }
        self.regroup();
    }

    /// Gives each document its scope, and forgets what no document needs.
    fn regroup(&mut self) {
        let mut earlier = std::mem::take(&mut self.units);
        for (path, document) in &mut self.documents {
            document.scope = Scope::of(path, &self.folders);
            let Some(scope) = document.scope.clone() else { continue };
            let new = || Unit::new(scope.clone(), Arc::clone(&DEFAULTS), self.clock);
            self.units.entry(scope.clone()).or_insert_with(|| earlier.remove(&scope).unwrap_or_else(new));
        }
        self.probes.retain(|config, _| config.is_file());
        let used = self.units.keys().filter_map(|scope| scope.config.as_ref()).chain(self.probes.keys());
        let mut earlier = std::mem::take(&mut self.settings);
        for path in used {
            let known = || earlier.remove(path).unwrap_or_else(|| Settings::new(&DEFAULTS));
            self.settings.entry(path.clone()).or_insert_with(known);
        }
        (self.index, self.has_changed) = (None, true);
    }
}

/// Linting.
impl Workspace {
    /// Lints the scope that was edited last. Says whether any was out of date.
    pub fn lint_next(&mut self) -> bool {
        self.reload_settings();
        let stale = self.units.values().filter(|unit| unit.stale_since.is_some());
        let next = stale.max_by_key(|unit| unit.stale_since).map(|unit| unit.scope.clone());
        next.inspect(|scope| self.lint(scope)).is_some()
    }

    /// Whether there is work left, and all of it is to follow handlers after findings that are already out.
    pub fn awaits_only_handlers(&self) -> bool {
        let mut stale = self.units.values().filter(|unit| unit.stale_since.is_some()).peekable();
        !self.has_changed && stale.peek().is_some() && stale.all(|unit| unit.awaits_handlers)
    }

    /// An open document, with its findings up to date unless the job is cancelled. A job that can be
    /// cancelled does not wait for handlers either.
    pub fn linted(&mut self, uri: &Uri) -> Option<Arc<Text>> {
        self.reload_settings();
        let document = self.documents.get(&uri::to_path(uri)?)?;
        let text = Arc::clone(&document.text);
        let can_wait = |scope: &Scope| {
            self.cancellation.is_some() && self.units.get(scope).is_some_and(|unit| unit.awaits_handlers)
        };
        document.scope.clone().filter(|scope| !can_wait(scope)).inspect(|scope| self.lint(scope));
        Some(text)
    }

    /// Whether there may be something new to publish.
    pub fn take_changed(&mut self) -> bool {
        std::mem::take(&mut self.has_changed)
    }

    fn lint(&mut self, scope: &Scope) {
        let buffers = self.inputs();
        let is_cancelled = || self.cancellation.as_ref().is_some_and(|is_cancelled| is_cancelled());
        let Some(unit) = self.units.get_mut(scope).filter(|unit| unit.stale_since.is_some()) else { return };
        let own = self.documents.values().filter(|document| document.scope.as_ref() == Some(scope));
        unit.lint(&buffers, &own.map(|document| &document.text.file).collect::<Vec<_>>(), &is_cancelled);
        if unit.stale_since.is_some() && !unit.awaits_handlers {
            return;
        }
        for live in self.probes.values_mut() {
            unit.readings.iter().for_each(|reading| live.expire(reading));
        }
        self.has_changed = true;
    }

    /// Configurations are small, so they are read again each time, and need no watcher.
    fn reload_settings(&mut self) {
        let buffers = self.buffers();
        for (path, settings) in &mut self.settings {
            let open = self.documents.get(path).map(|document| Arc::clone(&document.text.file));
            let before = Arc::clone(&settings.config);
            self.has_changed |= settings.update(open.map_or_else(|| toolvet_project::read_text(path), Ok));
            if let Some(live) = self.probes.get_mut(path).filter(|_| !Arc::ptr_eq(&before, &settings.config))
            {
                live.reconfigure(&buffers, &settings.config);
            }
            for unit in self.units.values_mut().filter(|unit| unit.scope.config.as_ref() == Some(path)) {
                if !Arc::ptr_eq(&unit.config, &settings.config) {
                    let since = unit.stale_since.unwrap_or_default();
                    *unit = Unit::new(unit.scope.clone(), Arc::clone(&settings.config), since);
                }
            }
        }
    }

    fn buffers(&self) -> Inputs {
        self.texts().map(|text| Arc::clone(&text.file)).fold(Inputs::default(), Inputs::buffer)
    }

    /// The open documents, for a lint that stops when the job is cancelled.
    pub fn inputs(&self) -> Inputs {
        self.buffers().until(self.cancellation.clone())
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancellation.as_ref().is_some_and(|is_cancelled| is_cancelled())
    }

    /// Takes in a probe of this configuration's server.
    pub fn add_probe(&mut self, config: &Config, run: Run) -> Result<Outcome, Error> {
        let outcome = run.lint(self.buffers(), config)?;
        if let Some(path) = &config.path {
            self.probes.entry(path.clone()).or_default().add(run, outcome.diagnostics.clone());
        }
        self.regroup();
        Ok(outcome)
    }

    /// Those of the open documents' packages, then those of the workspace folders. They may repeat.
    pub fn definitions(&mut self) -> Vec<Entry> {
        while !self.is_cancelled() && self.lint_next() {}
        if self.index.is_none() {
            self.index = Some(index::build(&self.folders, &self.inputs())).filter(|_| !self.is_cancelled());
        }
        let readings = || self.units().flat_map(|unit| &unit.readings);
        // An open document may have been edited since the index was made.
        let is_closed =
            |entry: &&Entry| self.unit_of(entry.span.file.path()).is_none_or(|it| it.readings.is_empty());
        let indexed = self.index.iter().flatten().filter(is_closed).cloned();
        readings().flat_map(|reading| index::entries(reading)).chain(indexed).collect()
    }
}

/// What is known.
impl Workspace {
    pub fn texts(&self) -> impl Iterator<Item = &Arc<Text>> {
        self.documents.values().map(|document| &document.text)
    }

    pub fn text(&self, path: &Path) -> Option<&Arc<Text>> {
        Some(&self.documents.get(path)?.text)
    }

    pub fn units(&self) -> impl Iterator<Item = &Unit> {
        self.units.values()
    }

    pub fn pulled(&mut self, document: &Path) -> Option<&mut Option<Vec<lsp::Diagnostic>>> {
        Some(&mut self.documents.get_mut(document)?.pulled)
    }

    pub fn unit_of(&self, document: &Path) -> Option<&Unit> {
        self.units.get(self.documents.get(document)?.scope.as_ref()?)
    }

    /// Whether a file that `importer` reaches is open, and has its definitions judged by another configuration.
    pub fn is_judged_apart(&self, file: &Path, importer: &Unit) -> bool {
        self.unit_of(file)
            .is_some_and(|own| own.scope.config != importer.scope.config && own.has_subject_in(file))
    }

    /// Each with the path of its configuration.
    pub fn live_findings(&self) -> impl Iterator<Item = (&Path, &Diagnostic)> {
        self.probes.iter().flat_map(|(path, live)| live.findings.iter().map(|found| (path.as_path(), found)))
    }

    /// Each with the file to show it in, should it have no span.
    pub fn problems(&self) -> impl Iterator<Item = (&Path, &Error)> {
        let in_settings = self
            .settings
            .iter()
            .filter_map(|(path, settings)| Some((path.as_path(), settings.error.as_ref()?)));
        in_settings.chain(self.units().flat_map(|unit| {
            let path = unit.scope.config.as_deref().unwrap_or(&unit.scope.path);
            unit.problems.iter().map(move |problem| (path, problem))
        }))
    }

    /// The configuration that applies to a file, or where a new one belongs.
    pub fn config_path(&self, file: &Path) -> Option<PathBuf> {
        Config::find(file).or_else(|| {
            let package = self.unit_of(file).filter(|unit| matches!(unit.scope.kind, Kind::Package(_)));
            let folder = scope::folder_of(file, &self.folders).or(package.map(|unit| &*unit.scope.path));
            Some(folder.or(file.parent())?.join(FILE_NAME))
        })
    }

    pub fn is_broken(&self, file: &Path) -> bool {
        self.units().any(|unit| unit.is_broken(file))
    }

    /// Where to look for a configuration when a command names no file, best first.
    pub fn places_of_interest(&self) -> Vec<PathBuf> {
        let last_edited = self.documents.values().max_by_key(|document| document.edited_at);
        last_edited
            .map(|document| document.text.path().into())
            .into_iter()
            .chain(self.folders.clone())
            .collect()
    }
}
