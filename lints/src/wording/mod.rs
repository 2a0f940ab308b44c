//! The words for the faults that readers find, a language to a file.

mod go;
mod python;
mod rust;
mod typescript;

use toolvet_core::Pointer;
use toolvet_core::fault::{Fault, Wording};
use toolvet_core::text::code;

/// `pointer` is the part of the definition that the fault is about.
pub fn word(fault: &Fault, pointer: &Pointer) -> Wording {
    match fault {
        Fault::Syntax(message) => Wording { message: message.clone(), help: None, fix: None },
        Fault::Undecodable => say(
            "this file cannot be read as UTF-8 or UTF-16 text, so it was not checked",
            "save it as UTF-8, or add it to `exclude`; `toolvet check FILE` names the exact cause",
        ),
        Fault::TooManyDefinitions(limit) => say(
            format!("this package has more than {limit} definitions, so the rest were not read"),
            "check it in parts",
        ),
        Fault::DuplicateKey(key) => say(
            format!("{} appears twice in one object, so clients lose the first value", code(key)),
            "remove or rename one of them",
        ),
        Fault::DescriptionNotSent(name) => say(
            format!("{} has a description in the source, but the running server sends none", code(name)),
            "check that the server that ran was built from this source, with one copy of its schema library",
        ),
        Fault::Go(fault) => go::word(fault),
        Fault::Python(fault) => python::word(fault, pointer),
        Fault::Rust(fault) => rust::word(fault),
        Fault::TypeScript(fault) => typescript::word(fault, pointer),
    }
}

fn say(message: impl Into<String>, help: impl Into<String>) -> Wording {
    Wording { message: message.into(), help: Some(help.into()), fix: None }
}

fn prints(call: &str, help: &str) -> Wording {
    say(
        format!("{} writes to standard output, which carries a stdio server's protocol messages", code(call)),
        help,
    )
}
