//! Node's ways to read the project's own data files.

use std::path::{Path, PathBuf};

use toolvet_core::json::HOLE;
use toolvet_core::text::without_dots;

use super::External;
use crate::data;
use crate::eval::{Call, Kind, Machine, Value};
use crate::typescript::lower::DEFAULT;
use crate::typescript::project::package_name;

/// Calls within one another that make a path.
const MAX_DEPTH: usize = 8;

pub fn call(machine: &mut Machine<'_>, function: &External, call: &Call) -> Option<Value> {
    match (package_name(&function.library), function.parent.as_str(), function.name.as_str()) {
        ("fs" | "fs-extra", _, "readFileSync" | "readFile") => read(machine, call),
        ("fs" | "fs-extra", _, "readdirSync" | "readdir") => list(machine, call),
        ("", "JSON", "parse") => parsed(machine, call, data::JSON),
        ("yaml" | "js-yaml", _, "parse" | "load" | "safeLoad") => parsed(machine, call, data::YAML),
        _ => None,
    }
}

fn read(machine: &mut Machine<'_>, call: &Call) -> Option<Value> {
    let path = path_text(machine, call.argument(0), MAX_DEPTH)?;
    data::read(machine, Path::new(&path), str::to_owned, call.at)
}

fn list(machine: &mut Machine<'_>, call: &Call) -> Option<Value> {
    let folder = path_text(machine, call.argument(0), MAX_DEPTH).filter(|_| call.arguments.len() == 1)?;
    let mut names = data::list(machine, Path::new(&folder))?;
    // What is built from a source file is what the server finds there.
    names
        .iter_mut()
        .filter(|name| name.ends_with(".ts"))
        .for_each(|name| name.replace_range(name.len() - 2.., "js"));
    let names = names.iter().map(|name| machine.word(name, call.at)).collect();
    Some(machine.new_list(names, call.at))
}

fn parsed(machine: &mut Machine<'_>, call: &Call, extensions: &[&str]) -> Option<Value> {
    let path = data::source_of(machine, call.argument(0), extensions)?;
    let module = machine.load(&path)?;
    machine.module_name(module, DEFAULT)
}

/// What `import()` or `require` is given, as a specifier.
pub fn specifier(machine: &Machine<'_>, value: Value) -> Option<String> {
    path_text(machine, value, MAX_DEPTH).map(|path| path.trim_start_matches("file://").into())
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
