//! Room for, and bounds on, the recursion of parsers and evaluators.

use std::thread;

/// Address space only: pages that are never reached cost nothing.
const STACK_BYTES: usize = 256 << 20;

/// Runs `work` on a thread with a 256 MiB stack. `None` where the system gives no such thread.
///
/// That holds any real program, but not every file: a reader still refuses absurd nesting before
/// it recurses into it. Rayon's workers do not have this stack.
pub fn on_big_stack<T: Send>(work: impl FnOnce() -> T + Send) -> Option<T> {
    thread::scope(|scope| {
        let worker = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work).ok()?;
        Some(worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}

/// Runs `work` once on each core, but at most `most` times. The caller's thread is one of them.
pub fn on_big_stacks(most: usize, work: &(dyn Fn() + Sync)) {
    thread::scope(|scope| {
        for _ in 1..thread::available_parallelism().map_or(1, usize::from).min(most) {
            _ = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
        }
        work();
    });
}

/// The fuel that one node of a schema costs. It climbs steeply past the depth of real schemas, so
/// that one which doubles at each level runs out while it is still small.
pub fn cost_at(depth: usize) -> usize {
    4 + 3 * depth + depth.saturating_sub(16).pow(2)
}
