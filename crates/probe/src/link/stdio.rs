use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{ChildStderr, ChildStdin, ChildStdout};
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep, timeout};
use toolvet_core::transcript::Observation;

use super::process::{Process, describe_exit};
use super::{INBOX_FRAMES, Incoming, MAX_MESSAGE_BYTES, too_large};
use crate::watch::Scanner;
use crate::{Error, StdioServer};

/// How many messages may wait for a server that does not read.
const OUTBOX_MESSAGES: usize = 1024;
const KEPT_STDERR_BYTES: usize = 64 * 1024;
/// How long after a process's end its last output may take to arrive, and the other way round.
const SETTLE: Duration = Duration::from_millis(250);
const POLL: Duration = Duration::from_millis(20);

pub(crate) struct Stdio {
    process: Process,
    outbox: Option<mpsc::Sender<String>>,
    inbox: mpsc::Receiver<Incoming>,
    stderr: Arc<Mutex<Vec<u8>>>,
    stderr_reader: JoinSet<()>,
    _pumps: JoinSet<()>,
}

impl Stdio {
    pub fn start(server: &StdioServer, scanner: Scanner) -> Result<Self, Error> {
        let (process, stdin, stdout, stderr_pipe) = Process::start(server)?;
        let (outbox, to_write) = mpsc::channel(OUTBOX_MESSAGES);
        let (frames, inbox) = mpsc::channel(INBOX_FRAMES);
        let stderr = Arc::default();
        let (mut pumps, mut stderr_reader) = (JoinSet::new(), JoinSet::new());
        pumps.spawn(write_lines(stdin, to_write));
        pumps.spawn(read_lines(stdout, frames));
        stderr_reader.spawn(keep_end(stderr_pipe, Arc::clone(&stderr), scanner));
        Ok(Self { process, outbox: Some(outbox), inbox, stderr, stderr_reader, _pumps: pumps })
    }

    pub fn send(&mut self, message: String) {
        // A server that is gone shows on the reading side.
        let _ = self.outbox.as_ref().map(|outbox| outbox.try_send(message + "\n"));
    }

    /// Answers to a flood of the server's own requests leave room for toolvet's.
    pub fn tell(&mut self, message: String) {
        if self.outbox.as_ref().is_some_and(|outbox| outbox.capacity() > OUTBOX_MESSAGES / 2) {
            self.send(message);
        }
    }

    pub async fn next(&mut self) -> Incoming {
        // A child may hold the pipe open after a crash. After a clean exit, that child is the server.
        let crashed = async {
            match self.process.exit().await {
                Some(status) if !status.success() => sleep(SETTLE).await,
                _ => std::future::pending().await,
            }
        };
        tokio::select! {
            biased;
            incoming = self.inbox.recv() => if let Some(incoming) = incoming { return incoming },
            () = crashed => {}
        }
        let status = timeout(4 * SETTLE, self.process.exit()).await.ok().flatten();
        let _ = timeout(SETTLE, self.stderr_reader.join_next()).await;
        Incoming::Closed(status.map_or("closed its standard output".into(), describe_exit))
    }

    pub fn death(&mut self) -> Option<String> {
        self.process.exited().filter(|status| !status.success() || self.inbox.is_closed()).map(describe_exit)
    }

    pub fn stderr(&self) -> String {
        String::from_utf8_lossy(&self.stderr.lock().unwrap_or_else(PoisonError::into_inner)).into()
    }

    /// Shuts down as the specification says: end of input, then a request to end, then force.
    /// Each step gets `patience`.
    pub async fn close(mut self, patience: Duration) -> Observation {
        self.process.survey();
        self.outbox = None;
        let started = Instant::now();
        let exited = self.wait_for_exit(patience).await;
        let waited_ms = if exited { started.elapsed() } else { patience }.as_millis() as u64;
        let mut orphans = Vec::new();
        if exited {
            orphans = self.wait_for_family(patience).await;
        }
        if !exited || !orphans.is_empty() {
            self.process.terminate();
            self.wait_for_family(SETTLE).await;
        }
        Observation::EndOfInput { exited, waited_ms, orphans }
    }

    async fn wait_for_exit(&mut self, patience: Duration) -> bool {
        // A server that is left blocked on a full pipe could not exit.
        let drain = async {
            while self.inbox.recv().await.is_some() {}
            sleep(patience).await;
        };
        tokio::select! {
            biased;
            _ = self.process.exit() => true,
            () = sleep(patience) => false,
            () = drain => false,
        }
    }

    /// The names of those that are still alive in the end.
    async fn wait_for_family(&mut self, patience: Duration) -> Vec<String> {
        let deadline = Instant::now() + patience;
        loop {
            let alive = self.process.survey();
            if alive.is_empty() || Instant::now() >= deadline {
                return alive;
            }
            sleep(POLL).await;
        }
    }
}

async fn write_lines(mut stdin: ChildStdin, mut lines: mpsc::Receiver<String>) {
    while let Some(line) = lines.recv().await
        && stdin.write_all(line.as_bytes()).await.is_ok()
        && stdin.flush().await.is_ok()
    {}
}

/// Reads up to a line's end or one byte past `limit`; `None` at the end of the stream.
async fn read_line(reader: &mut BufReader<impl AsyncRead + Unpin>, limit: usize) -> Option<Vec<u8>> {
    let mut line = Vec::new();
    let length = reader.take(limit as u64 + 1).read_until(b'\n', &mut line).await.ok()?;
    (length > 0).then_some(line)
}

async fn read_lines(stdout: ChildStdout, frames: mpsc::Sender<Incoming>) {
    let mut reader = BufReader::with_capacity(64 * 1024, stdout);
    while let Some(line) = read_line(&mut reader, MAX_MESSAGE_BYTES).await {
        let is_cut = line.len() > MAX_MESSAGE_BYTES && !line.ends_with(b"\n");
        if frames
            .send(if is_cut { Incoming::Unreadable(too_large()) } else { Incoming::Frame(line) })
            .await
            .is_err()
        {
            return;
        }
    }
}

async fn keep_end(mut stderr: ChildStderr, kept: Arc<Mutex<Vec<u8>>>, mut scanner: Scanner) {
    let mut chunk = vec![0; 16 * 1024];
    while let Ok(length @ 1..) = stderr.read(&mut chunk).await {
        scanner.scan(&chunk[..length]);
        let mut kept = kept.lock().unwrap_or_else(PoisonError::into_inner);
        kept.extend(&chunk[..length]);
        if kept.len() > 2 * KEPT_STDERR_BYTES {
            // Cut between lines: half of a secret would no longer be recognised.
            let from = kept.len() - KEPT_STDERR_BYTES;
            let end = kept[from..].iter().position(|&byte| byte == b'\n').map_or(from, |at| from + at + 1);
            kept.drain(..end);
        }
    }
}
