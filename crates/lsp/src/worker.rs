//! The thread that owns the workspace. Jobs run in order; linting happens when none is waiting or when
//! a request needs it, and stops as soon as a newer edit is queued.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, mpsc};
use std::time::Duration;
use std::{io, thread};

use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};
use tokio::sync::oneshot;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::ls_types::Uri;

use crate::panics::guarded;
use crate::publisher::{Notice, Publisher};
use crate::text::Text;
use crate::view::View;
use crate::workspace::{Cancellation, Workspace};

/// At least what the command line has on its main thread.
const STACK_BYTES: usize = 64 << 20;
/// Handlers wait for this, since the next key would have to stop them and free what they made.
const TYPING_PAUSE: Duration = Duration::from_millis(300);

/// What a request does when an edit is queued behind it.
#[derive(Clone, Copy, PartialEq)]
pub enum Priority {
    /// Stops linting, and answers from the last result. The client asks again after its edit.
    Yields,
    /// Runs to its end, since the user chose it.
    Insists,
}

type Job = (Priority, Box<dyn FnOnce(&mut Workspace, &mut Publisher) + Send>);

pub struct Worker {
    jobs: mpsc::Sender<Job>,
    queued_edits: Arc<AtomicUsize>,
}

impl Worker {
    pub fn start() -> io::Result<(Self, UnboundedReceiver<Notice>)> {
        let ((jobs, queue), (outbox, notices)) = (mpsc::channel(), unbounded_channel());
        let queued_edits = Arc::new(AtomicUsize::new(0));
        let edits = Arc::clone(&queued_edits);
        let is_overtaken: Cancellation = Arc::new(move || edits.load(Ordering::Relaxed) > 0);
        thread::Builder::new()
            .name("worker".into())
            .stack_size(STACK_BYTES)
            .spawn(move || work(&queue, Publisher::new(outbox), &is_overtaken))?;
        Ok((Self { jobs, queued_edits }, notices))
    }

    pub fn tell(&self, job: impl FnOnce(&mut Workspace) + Send + 'static) {
        self.queue(Priority::Insists, |workspace, _| job(workspace));
    }

    /// Replaces a document's text, and cancels the work on older ones.
    pub fn edit(&self, document: Uri, version: i32, text: String) {
        let queued = Arc::clone(&self.queued_edits);
        queued.fetch_add(1, Ordering::Relaxed);
        self.tell(move |workspace| {
            queued.fetch_sub(1, Ordering::Relaxed);
            workspace.set_text(document, version, text);
        });
    }

    pub async fn ask<T: Send + 'static>(
        &self,
        priority: Priority,
        job: impl FnOnce(&mut Workspace) -> T + Send + 'static,
    ) -> Result<T> {
        self.request(priority, |workspace, _| job(workspace)).await
    }

    /// Answers from a document's current findings. `None` for one that is not open.
    pub async fn about<T: Send + 'static>(
        &self,
        document: Uri,
        priority: Priority,
        answer: impl FnOnce(&mut View<'_>, &Arc<Text>) -> Option<T> + Send + 'static,
    ) -> Result<Option<T>> {
        let job = move |workspace: &mut Workspace, publisher: &mut Publisher| {
            let text = workspace.linted(&document)?;
            // An answer may have fixes to prove, and the findings do not wait for that.
            publisher.publish(workspace);
            answer(&mut View::of(workspace), &text)
        };
        self.request(priority, job).await
    }

    /// The job is skipped if its request is cancelled before its turn.
    async fn request<T: Send + 'static>(
        &self,
        priority: Priority,
        job: impl FnOnce(&mut Workspace, &mut Publisher) -> T + Send + 'static,
    ) -> Result<T> {
        let (reply, answer) = oneshot::channel();
        self.queue(priority, |workspace, publisher| {
            if !reply.is_closed() {
                let _ = reply.send(guarded(|| job(workspace, publisher)));
            }
        });
        let answer = answer.await.map_err(|_| Error::internal_error())?;
        answer.map_err(|message| Error { message: message.into(), ..Error::internal_error() })
    }

    fn queue(&self, priority: Priority, job: impl FnOnce(&mut Workspace, &mut Publisher) + Send + 'static) {
        // The thread ends only once this sender is gone.
        let _ = self.jobs.send((priority, Box::new(job)));
    }
}

fn work(queue: &mpsc::Receiver<Job>, mut publisher: Publisher, is_overtaken: &Cancellation) {
    let (mut workspace, mut is_settled) = (Workspace::default(), true);
    loop {
        let job = match is_settled {
            true => queue.recv().ok(),
            false if workspace.awaits_only_handlers() => queue.recv_timeout(TYPING_PAUSE).ok(),
            false => queue.try_recv().ok(),
        };
        let yields = job.as_ref().is_none_or(|(priority, _)| *priority == Priority::Yields);
        workspace.cancellation = yields.then(|| Arc::clone(is_overtaken));
        match job {
            Some((_, job)) => {
                let _ = guarded(|| job(&mut workspace, &mut publisher));
                is_settled = false;
            }
            None if is_settled => return,
            None => {
                let step = || {
                    // Freeing the old trees takes a while, so it waits until the new findings are out.
                    let _retired: Vec<_> = workspace.units().map(|unit| unit.readings.clone()).collect();
                    let has_linted = workspace.lint_next();
                    publisher.publish(&mut workspace);
                    !has_linted
                };
                is_settled = guarded(step).unwrap_or(true);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_panic_costs_one_job() {
        let (worker, _notices) = Worker::start().unwrap();
        worker.tell(|_| panic!("in a notification"));
        let failed = worker.ask(Priority::Insists, |_| -> u8 { panic!("in a request") }).await;
        assert!(failed.unwrap_err().message.contains("in a request"));
        assert_eq!(worker.ask(Priority::Insists, |_| 7).await, Ok(7));
    }

    #[tokio::test]
    async fn a_request_that_yields_lints_no_text_that_is_already_replaced() {
        for (priority, linted) in [(Priority::Yields, 0), (Priority::Insists, 1)] {
            let (worker, _notices) = Worker::start().unwrap();
            let document = crate::uri::from_path(&std::env::temp_dir().join("unsaved/tools.json")).unwrap();
            let list = r#"{"tools": [{"name": "moor", "inputSchema": {"type": "object"}}]}"#;
            let (release, held) = mpsc::channel::<()>();
            worker.tell(move |_| _ = held.recv());
            worker.edit(document.clone(), 1, list.into());
            let readings = |view: &mut View<'_>, text: &Arc<Text>| {
                Some(view.workspace.unit_of(text.path())?.readings.len())
            };
            let mut overtaken = Box::pin(worker.about(document.clone(), priority, readings));
            assert!(futures::poll!(&mut overtaken).is_pending());
            worker.edit(document.clone(), 2, list.into());
            drop(release);
            assert_eq!(overtaken.await, Ok(Some(linted)));
            assert_eq!(worker.about(document, priority, readings).await, Ok(Some(1)));
        }
    }
}
