use toolvet_core::fault::Wording;
use toolvet_core::fault::go::{Fault, Refusal};
use toolvet_core::text::{code, shorten};

use super::{prints, say};

pub fn word(fault: &Fault) -> Wording {
    match fault {
        Fault::TwoSchemas => say(
            "mcp-go cannot write a tool that has both `NewTool`'s schema and a raw one, so listing fails for every tool",
            "use `NewToolWithRawSchema`",
        ),
        Fault::DescriptionCut { field, rest } => say(
            format!(
                "a comma ends the description of {}, so the model never gets {}",
                code(field),
                code(&shorten(rest, 40))
            ),
            "write the comma as `\\\\,`, or use a `jsonschema_description` tag",
        ),
        Fault::DescriptionUnnamed { field } => say(
            format!("this tag has no `description=`, so {} is listed without its text", code(field)),
            "use a `jsonschema_description` tag",
        ),
        Fault::Panics(refusal) => {
            let (cause, help) = explain(refusal);
            say(format!("the SDK panics at {cause}, so the server fails at start"), help)
        }
        Fault::Emptied(refusal) => {
            let (cause, help) = explain(refusal);
            say(format!("mcp-go refuses {cause}, so the tool is listed with no parameters"), help)
        }
        Fault::Prints { call } => prints(call, "write to `os.Stderr`, as `log` does"),
    }
}

/// The cause, and the help.
fn explain(refusal: &Refusal) -> (String, &'static str) {
    match refusal {
        Refusal::RecursiveType => ("a type that holds itself".into(), "give the tool an explicit schema"),
        Refusal::KeyedTag(field) => (
            format!("the tag of {}, which starts like `word=`", code(field)),
            "make the whole `jsonschema` tag the description",
        ),
    }
}
