//! A bug costs one job, not the server.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// Turns a panic into a message. The panic itself is on standard error, which editors log.
pub fn guarded<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|panic| describe(&*panic))
}

fn describe(panic: &(dyn Any + Send)) -> String {
    let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
    format!("toolvet hit a bug ({}); please report it with this file", cause.unwrap_or("a panic"))
}
