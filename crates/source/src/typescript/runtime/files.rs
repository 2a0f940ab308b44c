//! The project's own data files, which a server reads as it starts.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use toolvet_core::Span;
use toolvet_core::json::HOLE;
use toolvet_core::text::without_dots;

use super::External;
use crate::eval::{Call, Kind, Machine, TextId, Value};
use crate::text::Text;
use crate::typescript::lower::DEFAULT;
use crate::typescript::project::package_name;

/// No other file is read, so that a secret cannot end up in a report.
const EXTENSIONS: &[&str] = &["json", "yaml", "yml", "md", "txt"];
/// Calls within one another that make a path.
const MAX_DEPTH: usize = 8;

#[derive(Default)]
pub struct DataFiles {
    /// The folder of the package, in which the server is taken to start. Nothing outside it is read.
    pub root: PathBuf,
    /// The file that each text was read from.
    sources: FxHashMap<TextId, PathBuf>,
}

pub fn call(machine: &mut Machine<'_>, function: &External, call: &Call) -> Option<Value> {
    // What a handler reads is one of its effects.
    (!machine.is_tracing()).then_some(())?;
    match (package_name(&function.library), function.parent.as_str(), function.name.as_str()) {
        ("fs" | "fs-extra", _, "readFileSync" | "readFile") => read(machine, call),
        ("fs" | "fs-extra", _, "readdirSync" | "readdir") => list(machine, call),
        ("", "JSON", "parse") => parsed(machine, call, &["json"]),
        ("yaml" | "js-yaml", _, "parse" | "load" | "safeLoad") => {
            parsed(machine, call, &["json", "yaml", "yml"])
        }
        _ => None,
    }
}

fn read(machine: &mut Machine<'_>, call: &Call) -> Option<Value> {
    let path = own_path(machine, call.argument(0)).filter(|path| has_extension(path, EXTENSIONS))?;
    let file = machine.files.read(&path)?;
    let text = machine.new_text(Text::at(Span::new(&file, 0..file.text().len()), file.text()), call.at);
    let Kind::Text(id) = text.kind else { return None };
    machine.state::<DataFiles>().sources.insert(id, path);
    Some(text)
}

fn list(machine: &mut Machine<'_>, call: &Call) -> Option<Value> {
    (call.arguments.len() == 1).then_some(())?;
    let entries = own_path(machine, call.argument(0))?.read_dir().ok()?;
    let mut names: Vec<_> = entries.filter_map(|entry| entry.ok()?.file_name().into_string().ok()).collect();
    // What is built from a source file is what the server finds there.
    names
        .iter_mut()
        .filter(|name| name.ends_with(".ts"))
        .for_each(|name| name.replace_range(name.len() - 2.., "js"));
    names.sort_unstable();
    let names: Vec<_> = names.iter().map(|name| machine.word(name, call.at)).collect();
    (!names.is_empty()).then(|| machine.new_list(names, call.at))
}

fn parsed(machine: &mut Machine<'_>, call: &Call, extensions: &[&str]) -> Option<Value> {
    let Kind::Text(id) = call.argument(0).kind else { return None };
    let path =
        machine.state::<DataFiles>().sources.get(&id).filter(|path| has_extension(path, extensions))?.clone();
    let module = machine.load(&path)?;
    machine.module_name(module, DEFAULT)
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|&known| own == known))
}

/// What `import()` or `require` is given, as a specifier.
pub fn specifier(machine: &Machine<'_>, value: Value) -> Option<String> {
    path_text(machine, value, MAX_DEPTH).map(|path| path.trim_start_matches("file://").into())
}

/// The place that a value names, if that is in the package and not hidden.
fn own_path(machine: &Machine<'_>, value: Value) -> Option<PathBuf> {
    let root = &machine.seen_state::<DataFiles>()?.root;
    let path = without_dots(&root.join(path_text(machine, value, MAX_DEPTH)?));
    let is_hidden =
        path.strip_prefix(root).ok()?.iter().any(|part| part.as_encoded_bytes().starts_with(b"."));
    let is_linked_out =
        path.canonicalize().is_ok_and(|real| !root.canonicalize().is_ok_and(|it| real.starts_with(it)));
    (!is_hidden && !is_linked_out).then_some(path)
}

/// A path, with the place of the source file standing for that of the built one.
fn path_text(machine: &Machine<'_>, value: Value, depth: usize) -> Option<String> {
    let inner = |value| path_text(machine, value, depth.checked_sub(1)?);
    if let Kind::Text(id) = value.kind {
        let mut parts = machine[id].text.as_str().split(HOLE);
        let (start, mut holes) = (parts.next()?.to_owned(), machine[id].holes.iter());
        return parts.try_fold(start, |path, part| Some(path + &inner(*holes.next()?)? + part));
    }
    if let Some((url, "href" | "pathname")) = machine.as_member(value) {
        return inner(url);
    }
    let (callee, arguments) =
        machine.as_result(value).map_or((value, &[][..]), |(it, call)| (it, &call.arguments[..]));
    let function = External::of(machine, callee)?;
    let own_file = || Some(machine.syntax(machine.symbol(callee)?.at.module)?.file.path());
    let parts = || arguments.iter().map(|&part| inner(part)).collect::<Option<Vec<_>>>();
    let path = match (package_name(&function.library), function.parent.as_str(), function.name.as_str()) {
        ("", "", "__dirname") | ("", "import.meta", "dirname") => own_file()?.parent()?.into(),
        ("", "", "__filename") | ("", "import.meta", "url" | "filename") => own_file()?.into(),
        ("", "process", "cwd") => PathBuf::from("."),
        ("path", _, "join") => parts()?.join("/").into(),
        ("path", _, "resolve") | ("url", _, "fileURLToPath" | "pathToFileURL") => parts()?.iter().collect(),
        ("path", _, "dirname") => without_dots(Path::new(parts()?.first()?)).parent()?.into(),
        ("" | "url", _, "URL") => match &parts()?[..] {
            [relative, base] => Path::new(base).parent()?.join(relative),
            _ => return None,
        },
        _ => return None,
    };
    path.into_os_string().into_string().ok()
}
