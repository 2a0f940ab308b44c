//! toolvet's language server. It lints through [`toolvet_project::lint`], as the command line does.
//!
//! The handlers in `server` only queue jobs. One `worker` thread owns the `workspace` and runs them
//! in the order in which the client sent them.

mod actions;
mod commands;
mod completion;
mod diagnostics;
mod drift;
mod features;
mod hover;
mod lens;
mod panics;
mod parameters;
mod probe;
mod publisher;
mod server;
mod symbols;
mod text;
mod transport;
mod uri;
mod view;
mod worker;
mod workspace;

use std::io;
use std::sync::Arc;

use tower_lsp::LspService;

pub use probe::{OnProgress, Prober};
use server::Server;
pub use transport::Ending;

/// Serves standard input and output until the client leaves or `stop` ends. By the time it returns,
/// a server that was being probed is gone.
pub async fn serve(prober: Prober, stop: impl Future<Output = ()>) -> io::Result<Ending> {
    let (worker, notices) = worker::Worker::start()?;
    let probes = Arc::new(probe::Probes::new(prober));
    let build = LspService::build(|client| {
        tokio::spawn(publisher::deliver(notices, client.clone()));
        Server::new(client, worker, Arc::clone(&probes))
    });
    let (service, socket) =
        build.custom_method("window/workDoneProgress/cancel", Server::cancel_progress).finish();
    let ending = transport::run(service, socket, stop).await;
    probes.end().await;
    ending
}
