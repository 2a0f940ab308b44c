//! A look at a package's text, to tell which files are worth running.

use std::path::PathBuf;
use std::sync::Arc;

use memchr::memmem;
use rustc_hash::FxHashSet;
use toolvet_core::SourceFile;

use super::lower::{self, Extra};
use crate::cache;
use crate::ir::Rank;

/// The decorators that are known to collect nothing.
const PLAIN_DECORATORS: &str = "abstractmethod asynccontextmanager cache cached_property classmethod click \
    contextlib contextmanager dataclass dataclasses field_validator functools lru_cache model_validator overload \
    override property pytest runtime_checkable staticmethod typing wraps";

/// The files that may declare something, those that start a program last.
pub fn roots(files: Vec<Arc<SourceFile>>) -> Vec<Arc<SourceFile>> {
    let disabled = disabled(&files);
    let files = files.into_iter().filter(|file| !disabled.contains(file.path()));
    let (mut roots, others): (Vec<_>, Vec<_>) = files.partition(|file| may_declare(file.text()));
    cache::prepare(&roots, lower::lower);
    if roots.iter().any(declares_in_a_loop) {
        let bases: FxHashSet<String> =
            roots.iter().chain(&others).flat_map(|it| collecting_classes(it.text())).collect();
        let is_part = |text: &str| !has(text, "__main__") && may_be_collected(text, &bases);
        roots.extend(others.into_iter().filter(|file| is_part(file.text())));
        cache::prepare(&roots, lower::lower);
    }
    roots.sort_by_cached_key(|file| has(file.text(), "__main__"));
    roots
}

/// The modules that other files name only in imports that are commented out.
fn disabled<'f>(files: &'f [Arc<SourceFile>]) -> FxHashSet<PathBuf> {
    let commented = files.iter().map(|file| file.text()).flat_map(|text| {
        let starts = memmem::find_iter(text.as_bytes(), "# from ")
            .chain(memmem::find_iter(text.as_bytes(), "# import "));
        starts.filter_map(|at| text[at..].lines().next()).filter(|line| line.contains(" import "))
    });
    let named: FxHashSet<&str> = commented.flat_map(words).collect();
    let stem = |file: &'f Arc<SourceFile>| {
        file.path().file_stem().and_then(|stem| stem.to_str()).unwrap_or_default()
    };
    let may_start = |text: &str| ["__main__", ".run(", "MCP(", "Server("].iter().any(|mark| has(text, mark));
    let mut suspects: Vec<_> = files
        .iter()
        .filter(|file| named.contains(stem(file)) && may_declare(file.text()) && !may_start(file.text()))
        .collect();
    if !suspects.is_empty() {
        let code = |file: &'f Arc<SourceFile>| {
            let lines = file.text().lines().filter(|line| !line.trim_start().starts_with('#'));
            lines.flat_map(words).filter(move |word| *word != stem(file))
        };
        let used: FxHashSet<&str> = files.iter().flat_map(code).filter(|word| named.contains(word)).collect();
        suspects.retain(|file| !used.contains(stem(file)));
    }
    suspects.into_iter().map(|file| file.path().into()).collect()
}

fn has(text: &str, part: &str) -> bool {
    memmem::find(text.as_bytes(), part.as_bytes()).is_some()
}

fn may_declare(text: &str) -> bool {
    let ends_word = |rest: &str| !rest.starts_with(|next: char| next.is_alphanumeric() || next == '_');
    let uses_sdk = memmem::find_iter(text.as_bytes(), "mcp").any(|at| {
        let (before, after) = (&text[..at], &text[at + "mcp".len()..]);
        let is_imported = ["import ", "from ", "fast"].iter().any(|word| before.ends_with(word));
        is_imported && ends_word(after) || [".run(", ".mount("].iter().any(|call| after.starts_with(call))
    });
    let has_word =
        |word: &str| memmem::find_iter(text.as_bytes(), word).any(|at| ends_word(&text[at + word.len()..]));
    uses_sdk
        || [".tool", ".add_tool", ".add_prompt", ".add_resource"].into_iter().any(has_word)
        || decorators(text)
            .any(|(name, _)| ["tool", "prompt", "resource", "mcp"].iter().any(|word| name.contains(word)))
}

/// The dotted name of each, and whether it is at the top of the module.
fn decorators(text: &str) -> impl Iterator<Item = (&str, bool)> {
    memchr::memchr_iter(b'@', text.as_bytes()).filter_map(|at| {
        let before = text[..at].trim_end_matches([' ', '\t']);
        let name = text[at + 1..].split(|it: char| !it.is_alphanumeric() && !"_.".contains(it)).next()?;
        (before.is_empty() || before.ends_with(['\n', '\r'])).then_some((name, before.len() == at))
    })
}

/// Whether its definitions may come from a list, which any other file may add to.
fn declares_in_a_loop(file: &Arc<SourceFile>) -> bool {
    let module = cache::lowered(Arc::clone(file), lower::lower);
    let mut sites = module.sites.iter().filter(|site| site.rank >= Rank::Definition);
    Extra::of(&module)
        .is_some_and(|extra| sites.any(|site| extra.regions_around(site.range).any(|it| it.is_loop)))
}

fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|it: char| !it.is_alphanumeric() && it != '_').filter(|word| !word.is_empty())
}

/// The classes whose subclasses this file may go through.
fn collecting_classes(text: &str) -> Vec<String> {
    let asked = memmem::find_iter(text.as_bytes(), ".__subclasses__()")
        .filter_map(|at| words(&text[..at]).next_back());
    let mut names: Vec<&str> = asked.collect();
    if !names.is_empty() || has(text, "def __init_subclass__") {
        names.extend(text.lines().filter_map(|line| words(line.strip_prefix("class ")?).next()));
    }
    names.into_iter().filter(|name| *name != "object").map(String::from).collect()
}

/// Whether running it may add to such a list.
fn may_be_collected(text: &str, bases: &FxHashSet<String>) -> bool {
    let is_plain =
        |name: &str| PLAIN_DECORATORS.split(' ').any(|plain| name.split('.').next() == Some(plain));
    let adds = |line: &str| {
        let (head, rest) =
            line.split_at(line.find(|it: char| !it.is_alphanumeric() && !"_.".contains(it)).unwrap_or(0));
        let verb = head.rsplit('.').next().unwrap_or_default();
        rest.starts_with('(')
            && ["register", "append", "extend", "add", "update"].iter().any(|it| verb.starts_with(it))
            || rest.starts_with('[') && !head.is_empty() && rest.contains("] = ")
            || head == "class" && words(rest).skip(1).any(|base| bases.contains(base))
    };
    decorators(text).any(|(name, is_at_top)| is_at_top && !is_plain(name)) || text.lines().any(adds)
}
