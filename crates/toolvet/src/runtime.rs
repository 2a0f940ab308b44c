//! The async runtime, which starts only when there is a server or a client to talk to.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::failure::{Failure, Result};

pub fn block_on<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let runtime =
        runtime.map_err(|cause| Failure::new(format!("cannot start the async runtime: {cause}")))?;
    let result = runtime.block_on(work);
    // A read of standard input cannot be cancelled, and must not hold up the exit.
    runtime.shutdown_background();
    result
}

/// Like [`block_on`], but a signal drops the work, which ends any server that it started.
pub fn block_on_until_interrupted<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    block_on(async {
        tokio::select! {
            // The handlers must be in place before a server starts.
            biased;
            () = interrupted() => Err(Failure::new("interrupted")),
            result = work => result,
        }
    })
}

/// Runs work that must clean up after itself. A signal only sets the flag that the work is given.
pub fn to_its_end<T: Send + 'static>(work: impl FnOnce(&AtomicBool) -> T + Send + 'static) -> Result<T> {
    let stop = Arc::new(AtomicBool::new(false));
    let flag = Arc::clone(&stop);
    block_on(async {
        let mut work = std::pin::pin!(async { tokio::task::spawn_blocking(move || work(&flag)).await });
        let result = tokio::select! {
            // The handlers must be in place before the work starts.
            biased;
            () = interrupted() => {
                stop.store(true, Ordering::Relaxed);
                work.await
            }
            result = &mut work => result,
        };
        result.map_err(|cause| Failure::new(format!("the work did not finish: {cause}")))
    })
}

/// Ends at Ctrl-C, or when the system or the terminal asks the process to stop.
#[cfg(unix)]
pub async fn interrupted() {
    use tokio::signal::unix::{SignalKind, signal};
    let received = async |kind: SignalKind| match signal(kind) {
        Ok(mut signals) => drop(signals.recv().await),
        Err(_) => std::future::pending().await,
    };
    tokio::select! {
        () = received(SignalKind::interrupt()) => {}
        () = received(SignalKind::terminate()) => {}
        () = received(SignalKind::hangup()) => {}
    }
}

#[cfg(not(unix))]
pub async fn interrupted() {
    if tokio::signal::ctrl_c().await.is_err() {
        std::future::pending::<()>().await;
    }
}
