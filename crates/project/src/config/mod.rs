//! `toolvet.toml`, and the command-line flags that override it.

mod document;
mod file;
mod ignore;
mod init;
mod probing;
mod rules;
mod schema;
mod selector;
mod start;
mod tooltest;
mod variables;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use globset::{GlobBuilder, GlobSet};
use toolvet_core::engine::Settings;
use toolvet_core::{Level, Revision, SourceFile};
use toolvet_lints::store;

use self::document::Document;
use self::file::ConfigFile;
pub use self::file::{FailOn, Probe, Server};
pub(crate) use self::ignore::{Ignore, IgnoreIndex};
pub use self::init::{Initialized, init};
use self::rules::RuleState;
pub use self::schema::json_schema;
pub(crate) use self::selector::Selector;
use crate::suppress::Earlier;
use crate::{Error, paths, read_text};

pub const FILE_NAME: &str = "toolvet.toml";

/// All its paths are absolute.
#[derive(Clone, Debug)]
pub struct Config {
    /// The file that it was read from.
    pub path: Option<PathBuf>,
    /// What server names and globs are relative to: the file's folder, else the top of the
    /// checkout, else the current folder.
    pub root: PathBuf,
    /// The paths on the command line.
    #[doc(hidden)]
    pub named_paths: Vec<PathBuf>,
    #[doc(hidden)]
    pub fail_on: FailOn,
    #[doc(hidden)]
    pub protocol: Option<Revision>,
    pub baseline: Option<PathBuf>,
    #[doc(hidden)]
    pub server: Option<Server>,
    #[doc(hidden)]
    pub probe: Probe,
    exclude: GlobSet,
    include: GlobSet,
    /// Another version of a folder, whose `exclude` and `include` hold here too.
    twin: Option<Arc<Twin>>,
    pub(crate) ignores: Vec<Ignore>,
    /// A plain check leaves manifests alone; a checklist, or naming the rules, has them read.
    pub(crate) reads_manifests: bool,
    /// A checklist judges a package as its users install it, and they get no lock file.
    pub(crate) reads_locks: bool,
    /// The findings of an earlier commit, which are left out.
    pub(crate) earlier: Option<Arc<Earlier>>,
    rules: Vec<RuleState>,
    targets: Option<Vec<String>>,
}

#[derive(Debug)]
struct Twin {
    own_folder: PathBuf,
    folder: PathBuf,
    config: Config,
}

impl Default for Config {
    fn default() -> Self {
        Self::at(paths::current())
    }
}

impl Config {
    fn at(root: PathBuf) -> Self {
        Self {
            path: None,
            root,
            named_paths: Vec::new(),
            fail_on: FailOn::default(),
            protocol: None,
            baseline: None,
            server: None,
            probe: Probe::default(),
            exclude: GlobSet::empty(),
            include: GlobSet::empty(),
            twin: None,
            ignores: Vec::new(),
            reads_manifests: false,
            reads_locks: true,
            earlier: None,
            rules: rules::defaults(),
            targets: None,
        }
    }

    /// The nearest `toolvet.toml` at or above `start`.
    pub fn find(start: &Path) -> Option<PathBuf> {
        paths::absolute(start).ancestors().map(|folder| folder.join(FILE_NAME)).find(|path| path.is_file())
    }

    /// The nearest configuration at or above `start`, else the defaults.
    pub fn discover(start: &Path) -> Result<Self, Error> {
        let defaults =
            || Self::at(paths::repository_root(&paths::absolute(start)).unwrap_or_else(paths::current));
        Self::find(start).map_or_else(|| Ok(defaults()), |path| Self::load(&path))
    }

    pub fn load(path: &Path) -> Result<Self, Error> {
        let parsed = Self::parse(&read_text(&paths::absolute(path))?);
        // A link in a checkout may lead to any file, so its lines are not shown.
        parsed.map_err(|error| match &error.span {
            Some(span) if path.is_symlink() => {
                let message =
                    format!("{}, line {}: {}", paths::shown(path), span.start().line, error.message);
                Error { message, span: None, ..error }
            }
            _ => error,
        })
    }

    #[doc(hidden)]
    pub fn parse(file: &Arc<SourceFile>) -> Result<Self, Error> {
        let (document, written) = Document::parse::<ConfigFile>(file)?;
        let mut config = Self::at(file.path().parent().map_or_else(paths::current, Path::to_path_buf));
        let resolve = |path: PathBuf| paths::absolute(&config.root.join(path));
        config.path = Some(file.path().into());
        config.fail_on = written.fail_on.unwrap_or_default();
        config.baseline = written.baseline.map(resolve);
        config.probe = Probe { dictionary: written.probe.dictionary.map(resolve), ..written.probe };
        config.server = written
            .server
            .map(|server| Server { cwd: Some(resolve(server.cwd.unwrap_or_default())), ..server });
        config.check_live_tables(&document)?;
        config.check_files(&document)?;
        let revision =
            |text: String| text.parse().map_err(|cause| Error::new(cause).at(document.value(&["protocol"])));
        config.protocol = written.protocol.map(revision).transpose()?;
        let exclude = path_globs(written.exclude.iter().map(String::as_str));
        config.exclude = exclude.map_err(|error| error.at(document.value(&["exclude"])))?;
        let include = path_globs(written.include.iter().map(String::as_str));
        config.include = include.map_err(|error| error.at(document.value(&["include"])))?;
        for (position, target) in written.targets.iter().flatten().enumerate() {
            check_target(target)
                .map_err(|error| error.at(document.value(&["targets", &position.to_string()])))?;
        }
        config.targets = written.targets;
        config.set_stores(written.stores).map_err(|error| error.at(document.value(&["stores"])))?;
        rules::configure(&mut config.rules, &written.rules, &document)?;
        for (position, entry) in written.ignore.into_iter().enumerate() {
            config.ignores.push(Ignore::new(entry, position, &document)?);
        }
        Ok(config)
    }

    /// Reading a device or a pipe might never end.
    fn check_files(&self, document: &Document<'_>) -> Result<(), Error> {
        for (place, path) in
            [(&["baseline"][..], &self.baseline), (&["probe", "dictionary"], &self.probe.dictionary)]
        {
            if path.as_ref().is_some_and(|path| path.exists() && !path.is_file()) {
                return Err(Error::new("this is not a plain file").at(document.value(place)));
            }
        }
        Ok(())
    }

    fn check_live_tables(&self, document: &Document<'_>) -> Result<(), Error> {
        if self.server.as_ref().is_some_and(|server| server.command.is_empty() == server.url.is_none()) {
            return Err(
                Error::new("`[server]` needs either `command` or `url`").at(document.key(&["server"]))
            );
        }
        let timeout = self.server.as_ref().and_then(|server| server.timeout);
        for (place, number) in [(["server", "timeout"], timeout), (["probe", "rps"], self.probe.rps)] {
            if number.is_some_and(|number| !(0.001..=1e6).contains(&number)) {
                return Err(Error::new("expected a number from 0.001 to 1000000").at(document.value(&place)));
            }
        }
        Ok(())
    }

    /// Runs only these rules, families or phases, even those that are off.
    pub fn select(&mut self, names: &[impl AsRef<str>]) -> Result<(), Error> {
        self.reads_manifests = true;
        self.switch(names, |enabled, is_named| *enabled = is_named)
    }

    /// Adds what only a checklist asks for, unless the file turns it off.
    #[doc(hidden)]
    pub fn widen_for_checklist(&mut self) {
        (self.reads_manifests, self.reads_locks) = (true, false);
        for state in self.rules.iter_mut().filter(|state| !state.configured) {
            state.enabled |=
                matches!(state.settings.rule.id, "incomplete-description" | "missing-output-schema");
        }
    }

    pub fn ignore(&mut self, names: &[impl AsRef<str>]) -> Result<(), Error> {
        self.switch(names, |enabled, is_named| *enabled &= !is_named)
    }

    fn switch(&mut self, names: &[impl AsRef<str>], change: fn(&mut bool, bool)) -> Result<(), Error> {
        let selectors =
            names.iter().map(|name| Selector::parse(name.as_ref())).collect::<Result<Vec<_>, _>>()?;
        for state in &mut self.rules {
            change(
                &mut state.enabled,
                selectors.iter().any(|selector| selector.matches(state.settings.rule)),
            );
        }
        Ok(())
    }

    /// Replaces the clients that the tools must work with.
    pub fn set_targets(&mut self, targets: Vec<String>) -> Result<(), Error> {
        targets.iter().try_for_each(|target| check_target(target))?;
        self.targets = Some(targets);
        Ok(())
    }

    /// Replaces the stores that the server is to be listed in.
    #[doc(hidden)]
    pub fn set_stores(&mut self, stores: Vec<String>) -> Result<(), Error> {
        let known = store::STORES.each_ref().map(|store| store.id);
        if let Some(name) = stores.iter().find(|name| !known.contains(&name.as_str())) {
            return Err(Error::unknown(
                "store",
                name,
                known,
                &format!("the stores are {}", known.join(", ")),
            ));
        }
        for state in self.rules.iter_mut().filter(|state| state.settings.rule.family == store::FAMILY) {
            store::choose(&mut state.settings, stores.clone());
        }
        Ok(())
    }

    /// The rules that are on, with their levels and options.
    #[doc(hidden)]
    pub fn settings(&self) -> Settings {
        let rules = self.rules.iter().filter(|state| state.enabled).map(|state| state.settings.clone());
        Settings { rules: rules.collect(), targets: self.targets.clone() }
    }

    /// Whether `exclude` leaves this file out of a folder's check.
    #[doc(hidden)]
    pub fn excludes(&self, path: &Path) -> bool {
        self.matches(path, |config| &config.exclude)
    }

    pub(crate) fn includes(&self, path: &Path) -> bool {
        self.matches(path, |config| &config.include)
    }

    /// The same, but passing nothing over.
    pub(crate) fn including_all(&self) -> Self {
        Self { include: path_globs(["*"]).unwrap_or_default(), ..self.clone() }
    }

    fn matches(&self, path: &Path, globs: fn(&Self) -> &GlobSet) -> bool {
        path.strip_prefix(&self.root).is_ok_and(|relative| globs(self).is_match(relative))
            || self.twin.as_ref().is_some_and(|twin| {
                let relative = path.strip_prefix(&twin.own_folder);
                relative.is_ok_and(|relative| twin.config.matches(&twin.folder.join(relative), globs))
            })
    }

    /// The same, for a copy of the project.
    pub(crate) fn relocated(&self, in_copy: impl Fn(&Path) -> PathBuf) -> Self {
        let twin = self.twin.as_deref().map(|Twin { own_folder, folder, config }| {
            Arc::new(Twin { own_folder: in_copy(own_folder), folder: folder.clone(), config: config.clone() })
        });
        Self { root: in_copy(&self.root), path: self.path.as_deref().map(&in_copy), twin, ..self.clone() }
    }

    /// Chooses the files of `own_folder` as `config` chooses those of `folder`, its other version.
    #[doc(hidden)]
    pub fn choose_files_like(&mut self, own_folder: &Path, config: &Self, folder: &Path) {
        // A checkout of the old version inside the new one is excluded from it as a whole.
        if self.excludes(own_folder) {
            self.exclude = GlobSet::empty();
        }
        let twin = Twin { own_folder: own_folder.into(), folder: folder.into(), config: config.clone() };
        self.twin = Some(Arc::new(twin));
    }
}

impl FailOn {
    pub fn level(self) -> Option<Level> {
        match self {
            Self::Error => Some(Level::Error),
            Self::Warning => Some(Level::Warning),
            Self::Info => Some(Level::Info),
            Self::Never => None,
        }
    }
}

fn check_target(name: &str) -> Result<(), Error> {
    let known = toolvet_lints::target_names;
    if known().any(|target| target == name) {
        return Ok(());
    }
    Err(Error::unknown(
        "target",
        name,
        known(),
        &format!("the targets are {}", known().collect::<Vec<_>>().join(", ")),
    ))
}

/// As in `.gitignore`, a glob without a slash matches at any depth, and a folder covers what is in it.
fn path_globs<'a>(globs: impl IntoIterator<Item = &'a str>) -> Result<GlobSet, Error> {
    let invalid = |cause: globset::Error| Error::new(cause.to_string());
    let mut set = GlobSet::builder();
    for glob in globs {
        let glob = glob.trim_end_matches('/');
        let anywhere = if glob.contains('/') { "" } else { "**/" };
        for inside in ["", "/**"] {
            let whole = [anywhere, glob.trim_start_matches("./").trim_start_matches('/'), inside].concat();
            set.add(GlobBuilder::new(&whole).literal_separator(true).build().map_err(invalid)?);
        }
    }
    set.build().map_err(invalid)
}
