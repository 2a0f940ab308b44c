use toolvet_core::engine::{Context, Report};
use toolvet_core::text::code;
use toolvet_core::transcript::Status;
use toolvet_core::{Check, Level, Rule, SubjectKind, Transcript};
use toolvet_language::answer::{Answer, missing_handler};

use super::trial::quote;

pub static RULE: Rule =
    Rule::new("run", "missing-handler", Level::Error, include_str!("missing_handler.md"), Check::Run(check));

fn check(transcript: &Transcript, context: &Context<'_>, report: &mut Report<'_>) {
    let failed =
        transcript.coverage.iter().filter(|it| matches!(it.status, Status::Failed | Status::Unreached));
    for tool in failed.filter(|it| it.kind == SubjectKind::Tool) {
        let Some(subject) = context.find(tool.kind, &tool.name) else { continue };
        let calls = transcript
            .exchanges
            .iter()
            .filter(|call| call.protocol_check().is_none() && context.subject_of(call) == Some(subject));
        let Some(call) = missing_handler(calls, transcript) else { continue };
        let message =
            format!("{} is listed, but the server does not know it when it is called", code(&tool.name));
        report
            .about(Some(subject), "/name", message)
            .label(quote(&Answer::of(call)))
            .help("handle this name, spelt as it is listed, or take the tool off the list")
            .evidence([call.number]);
    }
}
