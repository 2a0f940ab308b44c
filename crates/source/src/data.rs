//! The project's own data files, which a server reads as it starts.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use toolvet_core::json::Kind as JsonKind;
use toolvet_core::text::without_dots;
use toolvet_core::{Anchor, Json, Locator, SourceFile, Span};

use crate::eval::{At, Entry, Kind, Machine, ModuleId, TextId, Value};
use crate::ir::{self, Range};
use crate::text::Text;

pub const JSON: &[&str] = &["json"];
pub const YAML: &[&str] = &["json", "yaml", "yml"];
/// No other file is read, so that a secret cannot end up in a report.
const READABLE: &[&str] = &["json", "yaml", "yml", "md", "txt"];

#[derive(Default)]
struct DataFiles {
    root: Option<PathBuf>,
    /// The file that each text was read from.
    sources: FxHashMap<TextId, PathBuf>,
}

/// `root` is the folder of the package, in which the server is taken to start. Nothing outside it is read.
pub fn begin(machine: &mut Machine<'_>, root: &Path) {
    machine.state::<DataFiles>().root = Some(root.into());
}

/// A path in full, if it is in the package and not hidden. What a handler reads is one of its effects.
fn own_path(machine: &Machine<'_>, path: &Path) -> Option<PathBuf> {
    let root = machine.seen_state::<DataFiles>()?.root.as_ref().filter(|_| !machine.is_tracing())?;
    let path = without_dots(&root.join(path));
    let is_hidden =
        path.strip_prefix(root).ok()?.iter().any(|part| part.as_encoded_bytes().starts_with(b"."));
    let is_linked_out =
        path.canonicalize().is_ok_and(|real| !root.canonicalize().is_ok_and(|it| real.starts_with(it)));
    (!is_hidden && !is_linked_out).then_some(path)
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|&known| own == known))
}

/// The text of a file, after `change`.
pub fn read(
    machine: &mut Machine<'_>,
    path: &Path,
    change: impl FnOnce(&str) -> String,
    at: At,
) -> Option<Value> {
    let path = own_path(machine, path).filter(|path| has_extension(path, READABLE))?;
    let file = machine.files.read(&path)?;
    let text = machine.new_text(Text::at(Span::new(&file, 0..file.text().len()), change(file.text())), at);
    let Kind::Text(id) = text.kind else { return None };
    machine.state::<DataFiles>().sources.insert(id, path);
    Some(text)
}

/// The names in a folder, in order. `None` for an empty one, which a build may fill.
pub fn list(machine: &mut Machine<'_>, folder: &Path) -> Option<Vec<String>> {
    let entries = own_path(machine, folder)?.read_dir().ok()?;
    let mut names: Vec<_> = entries.filter_map(|entry| entry.ok()?.file_name().into_string().ok()).collect();
    names.sort_unstable();
    (machine.spend(names.len()) && !names.is_empty()).then_some(names)
}

/// The file that a text is the whole of.
pub fn source_of(machine: &mut Machine<'_>, text: Value, extensions: &[&str]) -> Option<PathBuf> {
    let Kind::Text(id) = text.kind else { return None };
    machine.state::<DataFiles>().sources.get(&id).filter(|path| has_extension(path, extensions)).cloned()
}

/// A data file as a module, so that values can have places in it.
pub fn module(file: Arc<SourceFile>) -> Arc<ir::Module> {
    Arc::new(ir::Module::new(file, Vec::new(), &|_| None))
}

/// What parsing the text of a file gives, with maps for its objects.
pub fn parsed(machine: &mut Machine<'_>, text: Value, extensions: &[&str]) -> Option<Value> {
    let path = source_of(machine, text, extensions)?;
    let module = machine.load(&path)?;
    let (json, locator) = toolvet_readers::data(&machine.syntax(module)?.file)?;
    Some(value(machine, &json, module, &*locator))
}

fn value(machine: &mut Machine<'_>, json: &Json, module: ModuleId, locator: &dyn Locator) -> Value {
    let place = |anchor: Anchor| At {
        module,
        range: locator.span(anchor, None).map_or(Range::default(), |it| it.range.into()),
    };
    let at = place(json.anchor);
    match &json.kind {
        _ if !machine.spend(2) => at.unknown(),
        JsonKind::Null => at.value(Kind::Null),
        JsonKind::Bool(truth) => at.value(Kind::Bool(*truth)),
        JsonKind::Number(number) => {
            let kind = if number.is_f64() { Kind::Float } else { Kind::Number };
            at.value(number.as_f64().map_or(Kind::Unknown, kind))
        }
        JsonKind::String(text) => machine.word(text, at),
        JsonKind::Array(items) => {
            let items = items.iter().map(|item| value(machine, item, module, locator)).collect();
            machine.new_list(items, at)
        }
        JsonKind::Object(_) => {
            let members = json.members().iter();
            let entries: Vec<_> = members
                .map(|it| {
                    Entry::new(it.key.clone(), place(it.anchor), value(machine, &it.value, module, locator))
                })
                .collect();
            machine.map_of(entries, false, at)
        }
        JsonKind::Unknown => at.unknown(),
    }
}
