//! From paths, text and live servers to readings.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use toolvet_core::behaviour::Behaviour;
use toolvet_core::text::{list, relative_path};
use toolvet_core::{Catalog, Origin, Reading, SourceFile, Transcript, Unchecked, transcript};
use toolvet_readers::{ErrorKind, Search};

use crate::clutter::Folder;
use crate::config::FILE_NAME;
use crate::files::{self, MAX_LIST_BYTES, MAX_SOURCE_BYTES, Overlay};
use crate::{Config, Error, discover, join, paths, unread};

/// Fewer files than this are read faster than threads start.
const PARALLEL_FROM: usize = 16;

/// What to lint.
#[derive(Clone, Default)]
pub struct Inputs {
    named: Vec<PathBuf>,
    found: Vec<PathBuf>,
    pub(crate) overlay: Overlay,
    pub(crate) live: Option<(Catalog, Option<Transcript>)>,
    pub(crate) is_excerpt: bool,
    /// Present where all servers are judged as one list, with those of them that are running.
    pub(crate) together: Option<Vec<Catalog>>,
}

impl Inputs {
    /// A folder, or a file that must hold definitions. Beside a live server, it is that server's source.
    #[must_use]
    pub fn path(mut self, path: impl AsRef<Path>) -> Self {
        self.named.push(paths::absolute(path.as_ref()));
        self
    }

    /// A file that is passed over if it holds no definitions, as it would be in a folder.
    #[must_use]
    #[doc(hidden)]
    pub fn candidate(mut self, path: impl AsRef<Path>) -> Self {
        self.found.push(paths::absolute(path.as_ref()));
        self
    }

    /// Text to read in place of the file at its path, should that file be read.
    #[must_use]
    #[doc(hidden)]
    pub fn buffer(mut self, file: Arc<SourceFile>) -> Self {
        self.overlay.buffers.insert(file.path().into(), file);
        self
    }

    /// A tool list that is in no file.
    #[must_use]
    pub fn text(mut self, name: &str, text: impl Into<String>) -> Self {
        self.named.push(name.into());
        self.buffer(SourceFile::unsaved(name, text))
    }

    /// Reads no file outside `root`, be it through a link or an import. `root` has its links resolved.
    #[must_use]
    #[doc(hidden)]
    pub fn confined_to(mut self, root: &Path) -> Self {
        self.overlay.fence = Some(root.into());
        self
    }

    /// For when only the definitions are wanted.
    #[must_use]
    #[doc(hidden)]
    pub fn without_handlers(mut self) -> Self {
        self.overlay.skips_handlers = true;
        self
    }

    /// Takes each handler to do what it did in these readings. Findings about handlers then have no right place.
    #[must_use]
    #[doc(hidden)]
    pub fn with_handlers_of(mut self, readings: &[Arc<Reading>]) -> Self {
        self.overlay.behaviours = Arc::new(behaviours(readings));
        self.without_handlers()
    }

    pub fn standard_input(self) -> Result<Self, Error> {
        let decoded = files::decode(io::stdin().lock(), 0, MAX_LIST_BYTES);
        let (text, _) =
            decoded.map_err(|cause| Error::new(format!("cannot read standard input: {cause}")))?;
        Ok(self.text("<stdin>", text))
    }

    /// What a running server listed, and what it did when it was probed.
    #[must_use]
    #[doc(hidden)]
    pub fn live(mut self, catalog: Catalog, transcript: Option<Transcript>) -> Self {
        self.live = Some((catalog, transcript));
        self
    }

    /// Judges every catalog, and those of these running servers, as one client's list.
    #[must_use]
    #[doc(hidden)]
    pub fn together(mut self, running: Vec<Catalog>) -> Self {
        self.together = Some(running);
        self
    }

    /// Leaves the rest of the project unread, so no `[[ignore]]` entry is reported as unused.
    #[must_use]
    #[doc(hidden)]
    pub fn excerpt(mut self) -> Self {
        self.is_excerpt = true;
        self
    }

    pub(crate) fn named(&self) -> impl Iterator<Item = &Path> {
        self.named.iter().map(PathBuf::as_path)
    }

    pub(crate) fn folders(&self) -> impl Iterator<Item = &Path> {
        self.named().filter(|path| path.is_dir())
    }

    /// Whether nothing under `root` is left out.
    pub(crate) fn covers(&self, root: &Path) -> bool {
        self.named.iter().any(|path| root.starts_with(path))
    }
}

#[derive(Default)]
#[non_exhaustive]
pub struct Read {
    /// What is to be checked.
    pub readings: Vec<Arc<Reading>>,
    /// Where the live server's definitions are written, best first.
    pub sources: Vec<Arc<Reading>>,
    pub notices: Vec<String>,
    pub unchecked: Vec<Unchecked>,
}

pub fn read(inputs: &Inputs, config: &Config) -> Result<Read, Error> {
    let (mut notices, mut unchecked) = (Vec::new(), Vec::new());
    let overlay = &Overlay { hides_locks: !config.reads_locks, ..inputs.overlay.clone() };
    let (files, folders) = list_files(inputs, config, &mut notices)?;
    let spare: FxHashSet<&PathBuf> = folders.iter().flat_map(Folder::spare_files).collect();
    let (mut readings, mut code) = (Vec::new(), Vec::new());
    let read_one = |(path, search): &(PathBuf, Search)| read_file(path, *search, inputs);
    let results: Vec<_> = if files.len() < PARALLEL_FROM {
        files.iter().map(read_one).collect()
    } else {
        files.par_iter().map(read_one).collect()
    };
    for ((path, search), result) in files.into_iter().zip(results) {
        match result {
            Ok(Content::Lists(lists)) => readings.extend(lists),
            Ok(Content::Code) => code.push(path),
            Err(error) if search == Search::Generous => return Err(error),
            Err(_) if spare.contains(&path) => {}
            Err(error) => unchecked.push(Unchecked { path, reason: format!("{error}; it was skipped") }),
        }
    }
    notices.extend(unchecked.iter().map(|file| file.reason.clone()));
    let (from_source, servers) = read_source(&mut code, &folders, overlay);
    readings.extend(from_source);
    let passed_over: Vec<String> =
        servers.iter().filter_map(|folder| folder.pass_over(&mut readings, config, overlay)).collect();
    notices.extend(other_configurations(&folders, config));
    readings.iter_mut().for_each(|reading| settle(reading, config));

    let running = inputs.together.iter().flatten();
    readings.extend(running.map(|catalog| toolvet_readers::with_listing(catalog.clone(), None)));
    let live = match inputs.live.clone() {
        Some((catalog, transcript)) => Some(toolvet_readers::with_listing(catalog, transcript)),
        None if inputs.together.is_some() => None,
        None => only_transcript(&mut readings, &code),
    };
    let Some(mut live) = live else {
        notices.extend(passed_over);
        notices.extend(servers.iter().filter_map(|folder| folder.unread_packages(&readings)));
        notices.extend(folders.iter().filter_map(|folder| unread::language(folder, &readings, overlay)));
        return Ok(Read {
            readings: readings.into_iter().map(Arc::new).collect(),
            sources: Vec::new(),
            notices,
            unchecked,
        });
    };
    let by_name =
        (!code.is_empty()).then(|| toolvet_source::locate_by_name(&live.catalog, &code, &inputs.overlay));
    let sources = join::rank(&live.catalog, readings, by_name.flatten());
    if let Some(source) = sources.first().filter(|source| source.catalog.origin == Origin::Source) {
        let lost = toolvet_source::lost_descriptions(&source.catalog, &live.catalog);
        live.catalog.facts.extend(lost);
    }
    Ok(Read {
        readings: vec![Arc::new(live)],
        sources: sources.into_iter().map(Arc::new).collect(),
        notices,
        unchecked,
    })
}

pub(crate) fn behaviours(readings: &[Arc<Reading>]) -> FxHashMap<String, Arc<Behaviour>> {
    let tools = readings.iter().flat_map(|reading| reading.catalog.tools());
    tools.filter_map(|(_, tool)| Some((tool.name().into(), tool.behaviour.clone()?))).collect()
}

/// The tools whose code writes: in the paths that were named, or else in the package at the root.
pub fn writers(config: &Config) -> Vec<String> {
    let root =
        Some(&config.root).filter(|root| config.named_paths.is_empty() && toolvet_source::is_package(root));
    let inputs = config.named_paths.iter().chain(root).fold(Inputs::default(), Inputs::path);
    // What cannot be read is reported when it is checked.
    let readings = read(&inputs, config).unwrap_or_default().readings;
    let tools = readings.iter().flat_map(|reading| reading.catalog.tools()).map(|(_, tool)| tool);
    let writers = tools.filter(|tool| tool.behaviour.as_ref().is_some_and(|code| code.write().is_some()));
    writers.map(|tool| tool.name().into()).collect()
}

/// A transcript that is given with source code stands for the live server.
fn only_transcript(readings: &mut Vec<Reading>, code: &[PathBuf]) -> Option<Reading> {
    let mut transcripts = (0..readings.len()).filter(|&index| readings[index].transcript.is_some());
    let only = transcripts.next().filter(|_| transcripts.next().is_none() && !code.is_empty())?;
    Some(readings.remove(only))
}

/// Returns the folders that have a server too, and takes their spare files out of `code`.
fn read_source<'a>(
    code: &mut Vec<PathBuf>,
    folders: &'a [Folder],
    overlay: &Overlay,
) -> (Vec<Reading>, Vec<&'a Folder>) {
    let without_spares = |folders: &[&Folder]| -> Vec<PathBuf> {
        let spare: FxHashSet<&PathBuf> = folders.iter().flat_map(|folder| folder.spare_files()).collect();
        code.iter().filter(|path| !spare.contains(path)).cloned().collect()
    };
    let read = |paths: &[PathBuf]| {
        let readable: Vec<_> = paths.iter().filter(|path| toolvet_source::is_source(path)).cloned().collect();
        if readable.is_empty() { Vec::new() } else { toolvet_source::read(&readable, overlay) }
    };
    let mut servers: Vec<&Folder> = folders.iter().collect();
    let own = without_spares(&servers);
    let readings = read(&own);
    // In a folder with no server, the examples are all that there is to lint.
    servers.retain(|folder| folder.has_server(&readings));
    *code = without_spares(&servers);
    (if *code == own { readings } else { read(code) }, servers)
}

fn other_configurations(folders: &[Folder], config: &Config) -> Option<String> {
    let files = folders.iter().flat_map(Folder::own_files);
    let others = files.filter(|file| {
        file.ends_with(FILE_NAME)
            && file.parent() != Some(&config.root)
            && Some(*file) != config.path.as_ref()
    });
    let shown: Vec<String> = others.map(|file| paths::shown(file)).collect();
    (!shown.is_empty()).then(|| {
        format!(
            "passed over {}: a run has one configuration, so check such a folder on its own",
            list(shown, "and")
        )
    })
}

type Listed = (Vec<(PathBuf, Search)>, Vec<Folder>);

fn list_files(inputs: &Inputs, config: &Config, notices: &mut Vec<String>) -> Result<Listed, Error> {
    let (mut files, mut roots) = (Vec::new(), Vec::new());
    for path in &inputs.named {
        let is_buffer = inputs.overlay.buffers.contains_key(path);
        if !is_buffer && path.metadata().map_err(|cause| Error::file("read", path, cause))?.is_dir() {
            roots.push(path);
        } else {
            files.push((path.clone(), Search::Generous));
        }
    }
    files.extend(inputs.found.iter().map(|path| (path.clone(), Search::Certain)));
    let mut seen = FxHashSet::default();
    files.retain(|(path, _)| seen.insert(path.clone()));
    // A file belongs to the innermost folder that was named.
    let all_roots = roots.clone();
    roots.sort_by_cached_key(|root| all_roots.iter().filter(|other| other.starts_with(root)).count());
    let mut folders = Vec::new();
    for root in roots {
        let mut found = discover::files_under(root, config, notices);
        found.retain(|path| seen.insert(path.clone()));
        files.extend(found.iter().map(|path| (path.clone(), Search::Certain)));
        folders.push(Folder::new(root, found, config, &inputs.overlay));
    }
    Ok((files, folders))
}

enum Content {
    Lists(Vec<Reading>),
    Code,
}

fn read_file(path: &Path, search: Search, inputs: &Inputs) -> Result<Content, Error> {
    let is_source = toolvet_source::is_source(path);
    if is_source || toolvet_source::is_searchable(path) {
        // The source reader reports an unreadable file as an error, which only a likely server deserves.
        if is_source
            && let Err(error) = inputs.overlay.open(path, MAX_SOURCE_BYTES)
            && (search == Search::Generous || !inputs.overlay.mentions_mcp(path))
        {
            return Err(error);
        }
        return Ok(Content::Code);
    }
    if search == Search::Certain && !toolvet_readers::is_data(path) {
        return Ok(Content::Lists(Vec::new()));
    }
    let file = inputs.overlay.open(path, MAX_LIST_BYTES)?;
    if transcript::is_transcript(file.text()) {
        // A recording is of the server as it once was, so it is judged only when it is named.
        let recorded = (search == Search::Generous).then(|| read_transcript(&file)).transpose()?;
        return Ok(Content::Lists(recorded.into_iter().collect()));
    }
    match toolvet_readers::read(&file, search) {
        Ok(readings) => Ok(Content::Lists(readings)),
        Err(error) if error.kind == ErrorKind::PastLimit => {
            Err(Error::file("read", path, &error).at(error.span))
        }
        Err(_) if search == Search::Certain => Ok(Content::Lists(Vec::new())),
        Err(error) => Err(Error::new(format!("{} is not a tool list: {error}", paths::shown(path)))
            .help("toolvet reads a saved `tools/list` result; `toolvet export -- COMMAND` writes one")
            .at(error.span)),
    }
}

fn read_transcript(file: &SourceFile) -> Result<Reading, Error> {
    let (catalog, transcript) =
        transcript::parse(file.text()).map_err(|cause| Error::file("read", file.path(), cause))?;
    let path = file.is_on_disk().then(|| file.path().into());
    Ok(Reading { path, ..toolvet_readers::with_listing(catalog, Some(transcript)) })
}

/// Gives a catalog its name in the project, and the revision that the user asked for.
fn settle(reading: &mut Reading, config: &Config) {
    let catalog = &mut reading.catalog;
    if reading.transcript.is_some() {
        return;
    }
    catalog.revision = config.protocol.unwrap_or(catalog.revision);
    let place = reading.path.as_ref().map_or("<stdin>".into(), |path| relative_path(path, &config.root));
    let is_labelled = catalog.origin == Origin::Saved && !catalog.name.is_empty();
    catalog.name = if is_labelled { format!("{place}#{}", catalog.name) } else { place };
}
