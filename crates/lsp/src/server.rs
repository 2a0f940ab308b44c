//! The protocol's handlers. Each queues its job before it first waits, which keeps them in order.

use std::sync::{Arc, OnceLock};

use serde_json::Value;
use toolvet_core::text::code;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::ls_types::*;
use tower_lsp::{Client, LanguageServer};

use crate::features::{self, Features};
use crate::probe::{self, Probes, Reporter};
use crate::text::Text;
use crate::view::View;
use crate::worker::Priority::{Insists, Yields};
use crate::worker::Worker;
use crate::{actions, commands, completion, hover, lens, parameters, publisher, symbols, uri};

pub struct Server {
    client: Client,
    worker: Worker,
    probes: Arc<Probes>,
    features: OnceLock<Features>,
}

impl Server {
    pub fn new(client: Client, worker: Worker, probes: Arc<Probes>) -> Self {
        Self { client, worker, probes, features: OnceLock::new() }
    }

    pub async fn cancel_progress(&self, params: WorkDoneProgressCancelParams) {
        self.probes.cancel(&params.token);
    }

    fn features(&self) -> Features {
        self.features.get().copied().unwrap_or_default()
    }

    async fn probe(&self, params: ExecuteCommandParams) -> Result<()> {
        let places = match params.arguments.first() {
            Some(argument) => {
                let path = argument.as_str().and_then(|text| uri::to_path(&uri::parse(text)?));
                vec![path.ok_or_else(|| Error::invalid_params("expected the URI of a file or a folder"))?]
            }
            None => self.worker.ask(Insists, |workspace| workspace.places_of_interest()).await?,
        };
        let tool = params.arguments.get(1).cloned().map(parsed).transpose()?;
        let token = params.work_done_progress_params.work_done_token;
        let progress = Reporter::new(&self.client, token, self.features().shows_progress);
        let (kind, summary) =
            self.probes.run(probe::configuration(&places)?, tool, &self.worker, progress).await?;
        self.client.show_message(kind, summary).await;
        Ok(())
    }

    async fn place_cursor(&self, arguments: Vec<Value>) -> Result<()> {
        let (uri, position): (Uri, Position) = parsed(arguments.into())?;
        // A client would open any other kind in a browser.
        uri::to_path(&uri).ok_or_else(|| Error::invalid_params("expected the URI of a file"))?;
        let selection = Some(Range::new(position, position));
        let params = ShowDocumentParams { uri, external: None, take_focus: Some(true), selection };
        self.client.show_document(params).await.map(drop)
    }
}

fn parsed<T: serde::de::DeserializeOwned>(value: Value) -> Result<T> {
    serde_json::from_value(value).map_err(|cause| Error::invalid_params(cause.to_string()))
}

fn uris(folders: Vec<WorkspaceFolder>) -> Vec<Uri> {
    folders.into_iter().map(|folder| folder.uri).collect()
}

impl LanguageServer for Server {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        let mut features = Features::of(&params.capabilities);
        // Helix answers `window/showDocument`, and does not say so.
        features.moves_cursor |= params.client_info.is_some_and(|client| client.name == "helix");
        let features = *self.features.get_or_init(|| features);
        #[expect(deprecated, reason = "a client without workspace folders has only this")]
        let folders = params.workspace_folders.map_or_else(|| Vec::from_iter(params.root_uri), uris);
        let settings = params.initialization_options.unwrap_or_default();
        self.worker.tell(move |workspace| {
            workspace.features = features;
            workspace.configure(&settings);
            workspace.change_folders(&folders, &[]);
        });
        let info = ServerInfo { name: "toolvet".into(), version: Some(env!("CARGO_PKG_VERSION").into()) };
        Ok(InitializeResult { capabilities: features.offer(), server_info: Some(info), ..Default::default() })
    }

    async fn initialized(&self, _: InitializedParams) {
        if self.features().watches_files {
            // Without a watcher, changes on disk are seen at the next edit.
            let _ = self.client.register_capability(vec![features::file_watcher()]).await;
        }
    }

    async fn shutdown(&self) -> Result<()> {
        self.probes.end().await;
        Ok(())
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        let TextDocumentItem { uri, version, text, .. } = params.text_document;
        self.worker.tell(move |workspace| workspace.set_text(uri, version, text));
    }

    async fn did_change(&self, mut params: DidChangeTextDocumentParams) {
        let VersionedTextDocumentIdentifier { uri, version } = params.text_document;
        // Whole texts were asked for, so a change with a range is malformed.
        if let Some(change) = params.content_changes.pop().filter(|change| change.range.is_none()) {
            self.worker.edit(uri, version, change.text);
        }
    }

    async fn did_save(&self, params: DidSaveTextDocumentParams) {
        self.worker.tell(move |workspace| workspace.save(&params.text_document.uri));
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        self.worker.tell(move |workspace| workspace.close(&params.text_document.uri));
    }

    async fn did_change_configuration(&self, params: DidChangeConfigurationParams) {
        self.worker.tell(move |workspace| workspace.configure(&params.settings));
    }

    async fn did_change_watched_files(&self, params: DidChangeWatchedFilesParams) {
        self.worker.tell(move |workspace| workspace.change_files(&params.changes));
    }

    async fn did_change_workspace_folders(&self, params: DidChangeWorkspaceFoldersParams) {
        let WorkspaceFoldersChangeEvent { added, removed } = params.event;
        self.worker.tell(|workspace| workspace.change_folders(&uris(added), &uris(removed)));
    }

    async fn diagnostic(&self, params: DocumentDiagnosticParams) -> Result<DocumentDiagnosticReportResult> {
        let items = self
            .worker
            .ask(Yields, move |workspace| publisher::pull(workspace, &params.text_document.uri))
            .await?;
        let report = FullDocumentDiagnosticReport { result_id: None, items: items.unwrap_or_default() };
        let report = RelatedFullDocumentDiagnosticReport {
            related_documents: None,
            full_document_diagnostic_report: report,
        };
        Ok(DocumentDiagnosticReport::Full(report).into())
    }

    async fn code_action(&self, params: CodeActionParams) -> Result<Option<CodeActionResponse>> {
        let CodeActionParams { text_document, range, context, .. } = params;
        // A client names the kinds that it wants on save, and does not ask a second time.
        let priority = if context.only.is_some() { Insists } else { Yields };
        let offer = move |view: &mut View<'_>, text: &Arc<Text>| {
            Some(actions::offer(view, text, range, context.only.as_deref()))
        };
        self.worker.about(text_document.uri, priority, offer).await
    }

    async fn code_action_resolve(&self, mut action: CodeAction) -> Result<CodeAction> {
        let Some(data) = action.data.clone() else { return Ok(action) };
        let deferred: actions::Deferred = parsed(data)?;
        let document = deferred.uri.clone();
        let edit = move |view: &mut View<'_>, text: &Arc<Text>| {
            (text.version == deferred.version).then(|| deferred.edit(view, text))
        };
        let edit = self.worker.about(document, Insists, edit).await?.ok_or_else(Error::content_modified)?;
        action.edit =
            Some(edit.ok_or_else(|| probe::failure("toolvet found no safe way to make this edit"))?);
        Ok(action)
    }

    async fn hover(&self, params: HoverParams) -> Result<Option<Hover>> {
        let TextDocumentPositionParams { text_document, position } = params.text_document_position_params;
        self.worker
            .about(text_document.uri, Yields, move |view, text| hover::hover(view, text, position))
            .await
    }

    async fn goto_definition(&self, params: GotoDefinitionParams) -> Result<Option<GotoDefinitionResponse>> {
        let TextDocumentPositionParams { text_document, position } = params.text_document_position_params;
        let reads = self
            .worker
            .about(text_document.uri, Yields, move |view, text| parameters::reads(view, text, position));
        Ok(reads.await?.map(GotoDefinitionResponse::Array))
    }

    async fn code_lens(&self, params: CodeLensParams) -> Result<Option<Vec<CodeLens>>> {
        self.worker.about(params.text_document.uri, Yields, |view, text| Some(lens::lenses(view, text))).await
    }

    async fn document_symbol(&self, params: DocumentSymbolParams) -> Result<Option<DocumentSymbolResponse>> {
        let document = params.text_document.uri;
        self.worker.about(document, Yields, |view, text| Some(symbols::document_symbols(view, text))).await
    }

    async fn symbol(&self, params: WorkspaceSymbolParams) -> Result<Option<WorkspaceSymbolResponse>> {
        let found =
            self.worker.ask(Yields, move |workspace| symbols::workspace_symbols(workspace, &params.query));
        Ok(Some(WorkspaceSymbolResponse::Flat(found.await?)))
    }

    async fn completion(&self, params: CompletionParams) -> Result<Option<CompletionResponse>> {
        let TextDocumentPositionParams { text_document, position } = params.text_document_position;
        let complete = move |view: &mut View<'_>, text: &Arc<Text>| {
            completion::complete(view.workspace, text, position).map(CompletionResponse::from)
        };
        self.worker.about(text_document.uri, Yields, complete).await
    }

    async fn execute_command(&self, params: ExecuteCommandParams) -> Result<Option<Value>> {
        match params.command.as_str() {
            commands::PROBE => self.probe(params).await?,
            commands::PLACE_CURSOR => self.place_cursor(params.arguments).await?,
            other => return Err(Error::invalid_params(format!("toolvet has no command {}", code(other)))),
        }
        Ok(None)
    }
}
