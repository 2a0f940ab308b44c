use std::path::PathBuf;

use toolvet_core::masking::masked_catalog;
use toolvet_core::text::printable;
use toolvet_core::{FactKind, Reading};
use toolvet_project::Read;

use crate::Verdict;
use crate::failure::Result;
use crate::log_guard::Syntax;
use crate::output::{say, write_as};
use crate::project::InputArgs;
use crate::server::ServerArgs;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: InputArgs,

    /// Write to this file, not to standard output
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,

    #[command(flatten)]
    server: ServerArgs,
}

pub fn run(args: &Args) -> Result<Verdict> {
    let config = args.input.config()?;
    let inputs = args.server.beside(&args.input, &config)?;
    let Read { readings, notices, .. } = toolvet_project::read(&inputs.without_handlers(), &config)?;
    readings.iter().try_for_each(|reading| require_parsed(reading))?;
    args.input.require_definitions(&readings, &notices)?;
    for notice in &notices {
        say(&format!("note: {}", printable(notice)));
    }
    let catalogs: Vec<_> = readings.iter().map(|reading| masked_catalog(&reading.catalog)).collect();
    let list = toolvet_core::export::list(catalogs.iter().map(|catalog| &**catalog));
    write_as(Syntax::Json, args.output.as_deref(), |out| writeln!(out, "{list:#}"))?;
    Ok(Verdict::Passed)
}

/// A list with a hole in it would pass for the whole.
pub fn require_parsed(reading: &Reading) -> Result<()> {
    let Some(fact) = reading.catalog.facts.iter().find(|fact| fact.kind() == FactKind::SyntaxError) else {
        return Ok(());
    };
    let message = toolvet_project::word(&fact.fault, &fact.pointer).message;
    let error = toolvet_project::Error::new(format!("syntax error: {message}"));
    Err(error.at(reading.locator.span(fact.anchor, None)).into())
}
