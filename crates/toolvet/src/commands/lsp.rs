use tokio_util::sync::CancellationToken;
use toolvet_lsp::{Ending, OnProgress};
use toolvet_probe::Probed;
use toolvet_project::Config;

use super::probe::ProbeArgs;
use crate::failure::{Failure, Result};
use crate::server::ServerArgs;
use crate::{Verdict, runtime};

#[derive(clap::Args)]
pub struct Args {
    /// Some editors pass this to every language server
    #[arg(long, hide = true)]
    stdio: bool,

    /// And this. The end of standard input already tells that the editor is gone
    #[arg(long = "clientProcessId", hide = true, value_name = "ID")]
    client_process_id: Option<String>,
}

pub fn run() -> Result<Verdict> {
    let ending = runtime::block_on(async {
        let ending = toolvet_lsp::serve(probe, runtime::interrupted()).await;
        ending.map_err(|cause| Failure::new(format!("cannot start the language server: {cause}")))
    })?;
    Ok(if ending == Ending::AfterShutdown { Verdict::Passed } else { Verdict::Failed })
}

/// What `toolvet probe` does when it is given no flags, for all tools or for one.
fn probe(
    config: &Config,
    tool: Option<&str>,
    progress: &OnProgress<'_>,
    cancel: &CancellationToken,
) -> std::result::Result<Probed, String> {
    let probed = runtime::block_on(async {
        let (endpoint, mut options) = ProbeArgs::default().resolve(&ServerArgs::default(), config)?;
        options.only_tool = tool.map(String::from);
        crate::reset::announce(&options);
        Ok(toolvet_probe::probe(endpoint, &options, progress, cancel).await?)
    });
    probed.map_err(|failure| match miette::Diagnostic::help(&failure) {
        Some(help) => format!("{failure}\n{help}"),
        None => failure.to_string(),
    })
}
