//! Reading the project's own data files. Paths and open files stay symbols, which are made sense of here.

use std::path::{Path, PathBuf};

use toolvet_core::json::HOLE;
use toolvet_core::text::without_dots;

use crate::data;
use crate::eval::{At, Call, Kind, Machine, Value};
use crate::ir::Import;
use crate::python::import::Module;
use crate::python::symbols::{library_path, result_of};

/// Calls within one another that make a path.
const MAX_DEPTH: usize = 12;

pub fn call(machine: &mut Machine<'_>, function: &str, call: &Call) -> Option<Value> {
    let (at, first) = (call.at, call.argument(0));
    let extensions = match function {
        "json.load" | "json.loads" => data::JSON,
        "yaml.safe_load" | "yaml.load" | "yaml.full_load" => data::YAML,
        "os.listdir" => {
            let folder = path_of(machine, first)?;
            let names = data::list(machine, &folder)?.iter().map(|name| machine.word(name, at)).collect();
            return Some(machine.new_list(names, at));
        }
        "os.path.exists" | "os.path.isfile" => return method(machine, first, "exists", call),
        _ => return None,
    };
    let text = if let Kind::Text(_) = first.kind { first } else { read(machine, first, at)? };
    data::parsed(machine, text, extensions)
}

pub fn method(machine: &mut Machine<'_>, receiver: Value, name: &str, call: &Call) -> Option<Value> {
    let suffix = match name {
        "read_text" => return read(machine, receiver, call.at),
        "read" if call.arguments.is_empty() => return read(machine, receiver, call.at),
        // One that is missing here may be there where the server runs.
        "exists" | "is_file" => {
            return read(machine, receiver, call.at).map(|_| call.at.value(Kind::Bool(true)));
        }
        "open" => return opened(machine, receiver, call),
        "iterdir" => String::new(),
        "glob" => machine
            .str(call.argument(0))?
            .strip_prefix('*')
            .filter(|it| !it.contains(['*', '?', '[', '/']))?
            .into(),
        _ => return None,
    };
    let folder = path_of(machine, receiver)?;
    let names = data::list(machine, &folder)?.into_iter().filter(|name| name.ends_with(&suffix));
    let join = machine.member(receiver, "joinpath", call.at);
    let paths = names.map(|name| {
        let name = machine.word(&name, call.at);
        result_of(machine, join, &Call::implicit(&[name], call.at))
    });
    let paths = paths.collect();
    Some(machine.new_list(paths, call.at))
}

/// The last part of a path that is joined on in plain text, or a part of that.
pub fn member(machine: &mut Machine<'_>, receiver: Value, name: &str, at: At) -> Option<Value> {
    let (callee, call) =
        machine.as_result(receiver).filter(|_| matches!(name, "name" | "stem" | "suffix"))?;
    machine.as_member(callee).filter(|(_, method)| *method == "joinpath")?;
    let last = Path::new(machine.str(*call.arguments.last()?)?);
    let part = match name {
        "name" => last.file_name()?.to_str()?.into(),
        "stem" => last.file_stem()?.to_str()?.into(),
        _ => last.extension().map_or(String::new(), |it| format!(".{}", it.display())),
    };
    Some(machine.word(&part, at))
}

/// A data file that is there opens without fail, and stands for its path.
pub fn opened(machine: &mut Machine<'_>, file: Value, call: &Call) -> Option<Value> {
    read(machine, file, call.at)?;
    let open = machine.external("", "open", call.at);
    Some(result_of(machine, open, &Call::implicit(&[file], call.at)))
}

pub fn path_of(machine: &mut Machine<'_>, value: Value) -> Option<PathBuf> {
    path(machine, value, MAX_DEPTH)
}

fn read(machine: &mut Machine<'_>, file: Value, at: At) -> Option<Value> {
    let path = path_of(machine, file)?;
    data::read(machine, &path, |text| text.replace("\r\n", "\n"), at)
}

/// What a string, a path or an open file stands for.
fn path(machine: &mut Machine<'_>, value: Value, depth: usize) -> Option<PathBuf> {
    let depth = depth.checked_sub(1).filter(|_| !machine.is_tracing() && !value.maybe && machine.spend(1))?;
    if let Kind::Text(id) = value.kind {
        let template = machine[id].clone();
        let (mut parts, mut holes) = (template.text.as_str().split(HOLE), template.holes.iter());
        let start = parts.next()?.to_owned();
        let whole = parts.try_fold(start, |text, part| {
            Some(text + path(machine, *holes.next()?, depth)?.to_str()? + part)
        });
        return whole.map(PathBuf::from);
    }
    let (callee, call) =
        machine.as_result(value).map_or((value, None), |(callee, call)| (callee, Some(call.clone())));
    let arguments = call.as_ref().map_or(&[][..], |call| &call.arguments);
    let own_file =
        machine.syntax(machine.symbol(callee)?.at.module).map(|module| module.file.path().to_path_buf());
    let function = library_path(machine, callee);
    let mut nth = |index: usize| path(machine, *arguments.get(index)?, depth);
    let parent = |path: PathBuf| Some(without_dots(&path).parent()?.to_path_buf());
    match function.as_deref() {
        Some("__file__") => return own_file,
        Some("os.getcwd" | "pathlib.Path.cwd") => return Some(".".into()),
        Some(
            "open" | "io.open" | "str" | "os.fspath" | "os.path.abspath" | "os.path.realpath"
            | "os.path.normpath",
        ) => return nth(0),
        Some("os.path.dirname") => return parent(nth(0)?),
        Some("os.path.join" | "pathlib.Path") => return (0..arguments.len()).map(nth).collect(),
        Some("importlib.resources.files") => return package(machine, *arguments.first()?),
        _ => {}
    }
    let (owner, name) = machine.as_member(callee).map(|(owner, name)| (owner, name.to_string()))?;
    if let Some((owner, "parents")) = machine.as_member(owner) {
        return Some(
            without_dots(&path(machine, owner, depth)?)
                .ancestors()
                .nth(name.parse::<usize>().ok()?.checked_add(1)?)?
                .into(),
        );
    }
    let owner = path(machine, owner, depth)?;
    match name.as_str() {
        "parent" => parent(owner),
        "resolve" | "absolute" | "open" => Some(owner),
        "with_name" => Some(owner.with_file_name(path(machine, *arguments.first()?, depth)?)),
        "joinpath" => {
            arguments.iter().try_fold(owner, |whole, &part| Some(whole.join(path(machine, part, depth)?)))
        }
        _ => None,
    }
}

/// The folder of the package that has this name.
fn package(machine: &mut Machine<'_>, name: Value) -> Option<PathBuf> {
    let specifier = machine.str(name)?.into();
    let module = machine.language().import(machine, &Import { specifier, name: None }, name.at)?;
    Some(machine.model_ref::<Module>(module)?.0.clone())
}
