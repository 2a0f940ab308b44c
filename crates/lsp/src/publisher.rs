//! Tells the client about diagnostics that have changed.
//!
//! A client that pulls does so only for open documents, so the rest are pushed to it as well.

use std::collections::BTreeMap;
use std::path::PathBuf;

use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender};
use tower_lsp::Client;
use tower_lsp::ls_types::{Diagnostic, PublishDiagnosticsParams, Uri};

use crate::diagnostics::{self, Listing};
use crate::view::View;
use crate::workspace::Workspace;

pub enum Notice {
    Publish(PublishDiagnosticsParams),
    PullAgain,
}

pub struct Publisher {
    outbox: UnboundedSender<Notice>,
    last: BTreeMap<PathBuf, Listing>,
}

impl Publisher {
    pub fn new(outbox: UnboundedSender<Notice>) -> Self {
        Self { outbox, last: BTreeMap::new() }
    }

    pub fn publish(&mut self, workspace: &mut Workspace) {
        if workspace.is_cancelled() || !workspace.take_changed() {
            return;
        }
        let features = workspace.features;
        let mut listings = diagnostics::listings(&mut View::of(workspace), None);
        for text in workspace.texts() {
            listings
                .entry(text.path().into())
                .or_insert_with(|| Listing { text: text.clone(), items: Vec::new() });
        }
        let is_pushed = |listing: &Listing| !features.pulls || listing.text.version.is_none();
        let (mut last, mut must_pull) = (std::mem::take(&mut self.last), false);
        for (path, listing) in listings {
            let before = last.remove(&path);
            if workspace
                .unit_of(&path)
                .is_some_and(|unit| unit.stale_since.is_some() && !unit.awaits_handlers)
            {
                self.last.extend(before.map(|before| (path, before)));
                continue;
            }
            if is_pushed(&listing) {
                if before.is_none_or(|before| {
                    before.text.version != listing.text.version || before.items != listing.items
                }) {
                    self.push(&listing.text.uri, listing.items.clone(), listing.text.version);
                }
            } else {
                before.filter(is_pushed).inspect(|before| self.push(&before.text.uri, Vec::new(), None));
                let outdated = workspace
                    .pulled(&path)
                    .and_then(|pulled| pulled.take_if(|items| *items != listing.items));
                must_pull |= outdated.is_some();
            }
            self.last.insert(path, listing);
        }
        for gone in last.into_values().filter(|gone| is_pushed(gone) && !gone.items.is_empty()) {
            self.push(&gone.text.uri, Vec::new(), None);
        }
        if must_pull {
            let _ = self.outbox.send(Notice::PullAgain);
        }
    }

    fn push(&self, uri: &Uri, items: Vec<Diagnostic>, version: Option<i32>) {
        let _ = self.outbox.send(Notice::Publish(PublishDiagnosticsParams::new(uri.clone(), items, version)));
    }
}

/// Answers a pull, and notes the answer so that the client can be told when it no longer holds.
pub fn pull(workspace: &mut Workspace, document: &Uri) -> Option<Vec<Diagnostic>> {
    let text = workspace.linted(document)?;
    let listing = diagnostics::listings(&mut View::of(workspace), Some(text.path())).pop_first();
    let items = listing.map(|(_, listing)| listing.items).unwrap_or_default();
    Some(workspace.pulled(text.path())?.insert(items).clone())
}

pub async fn deliver(mut notices: UnboundedReceiver<Notice>, client: Client) {
    while let Some(notice) = notices.recv().await {
        match notice {
            Notice::Publish(params) => {
                client.publish_diagnostics(params.uri, params.diagnostics, params.version).await
            }
            Notice::PullAgain => {
                let client = client.clone();
                tokio::spawn(async move { client.workspace_diagnostic_refresh().await });
            }
        }
    }
}
