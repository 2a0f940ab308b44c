use toolvet_core::engine::{Context, Report};
use toolvet_core::text::code;
use toolvet_core::transcript::{Change, Exchange};
use toolvet_core::{Check, Definition, Json, Level, Rule};
use toolvet_language::answer::{Answer, Cause, text_of};

use crate::run::argument_name;

pub static RULE: Rule = Rule::new(
    "response",
    "text-corrupted",
    Level::Warning,
    include_str!("text_corrupted.md"),
    Check::Exchange(check),
);

fn check(exchange: &Exchange, _: Option<&Definition<'_>>, _: &Context<'_>, report: &mut Report<'_>) {
    let is_non_ascii = |change: &Change| matches!(change, Change::NonAscii | Change::NonAsciiEscaped);
    let Some(experiment) = exchange.intent.experiment().filter(|it| is_non_ascii(&it.change)) else { return };
    let sent = exchange.arguments().and_then(|arguments| arguments.pointer(&experiment.argument)?.as_str());
    let (Some(sent), Some(result)) = (sent, exchange.result()) else { return };
    // A refusal is often a library's own: V8 garbles the name of a time zone that it was given intact.
    if Answer::of(exchange).is(Cause::Invalid) {
        return;
    }
    let structured = result.get("structuredContent").map(Json::to_string).unwrap_or_default();
    if let Some(garbled) = garbled(sent, &(text_of(result) + &structured)) {
        let name = argument_name(&experiment.argument);
        // One decoder serves every parameter, so the pointer is the tool's.
        report
            .at(
                "/inputSchema",
                format!(
                    "text that is not ASCII comes back garbled: {} sent in {} became {}",
                    code(sent),
                    code(&name),
                    code(&garbled)
                ),
            )
            .help("read and write UTF-8, whatever the locale or code page");
    }
}

/// Only the marks of a wrong decoder count: a tool may well fold, slug or escape text on purpose.
fn garbled(sent: &str, reply: &str) -> Option<String> {
    let (start, first) = sent.char_indices().find(|(_, character)| !character.is_ascii())?;
    let lead = sent[..start].rsplit(' ').next().filter(|lead| !lead.is_empty())?;
    let as_latin1 = char::from(*first.to_string().as_bytes().first()?);
    let escaped = format!("\\u{:04x}", u32::from(as_latin1));
    let marks = [&as_latin1.to_string(), &escaped, "\u{fffd}", "\\ufffd", "??", "\\udc", "├", "√"];
    let (at, _) = reply
        .match_indices(lead)
        .find(|(at, _)| marks.iter().any(|mark| reply[at + lead.len()..].starts_with(mark)))?;
    Some(reply[at..].chars().take_while(|character| !matches!(character, '"' | '\n')).take(30).collect())
}
