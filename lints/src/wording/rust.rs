use toolvet_core::fault::Wording;
use toolvet_core::fault::rust::Fault;
use toolvet_core::text::code;

use super::{prints, say};

pub fn word(fault: &Fault) -> Wording {
    match fault {
        Fault::RenamingIgnored { listed, read } => say(
            format!(
                "the schema ignores `rename_all`, so it says {} where the server reads {}",
                code(listed),
                code(read)
            ),
            format!("add {}", code(&format!("#[serde(rename = \"{read}\")]"))),
        ),
        Fault::RangeNotEnforced { field } => say(
            format!(
                "the range of {} is advertised, but rmcp does not enforce it and nothing here checks it",
                code(field)
            ),
            "check it in the handler",
        ),
        Fault::Prints { call } => prints(call, "use `eprintln!`, which writes to standard error"),
    }
}
