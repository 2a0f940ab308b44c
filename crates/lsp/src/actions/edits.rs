//! Edits to several files, in the form that the client takes.

use std::sync::Arc;

use tower_lsp::ls_types::*;

use crate::drift::Drift;
use crate::text::Text;
use crate::view::{Place, View};

#[derive(Default)]
pub struct Edits {
    created: Option<Uri>,
    files: Vec<(Arc<Text>, Vec<TextEdit>)>,
}

impl Edits {
    pub fn creating(uri: Uri) -> Self {
        Self { created: Some(uri), files: Vec::new() }
    }

    pub fn replace(&mut self, place: &Place, new_text: impl Into<String>) {
        let edit = place.text.edit(&place.bytes, new_text);
        match self.files.iter_mut().find(|(text, _)| text.path() == place.text.path()) {
            Some((_, edits)) => edits.push(edit),
            None => self.files.push((Arc::clone(&place.text), vec![edit])),
        }
    }

    /// Replaces only what differs, which leaves the cursor and the folds where they are.
    pub fn rewrite(&mut self, text: &Arc<Text>, new_text: &str) {
        for change in Drift::between(text.file.text(), new_text).0 {
            self.replace(&Place { text: Arc::clone(text), bytes: change.old }, &new_text[change.new]);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    pub fn finish(self, view: &View<'_>) -> WorkspaceEdit {
        let files = self.files.into_iter();
        if !view.workspace.features.versioned_edits && self.created.is_none() {
            return WorkspaceEdit::new(files.map(|(text, edits)| (text.uri.clone(), edits)).collect());
        }
        let edits = files.map(|(text, edits)| {
            DocumentChangeOperation::Edit(TextDocumentEdit {
                text_document: OptionalVersionedTextDocumentIdentifier {
                    uri: text.uri.clone(),
                    version: text.version,
                },
                edits: edits.into_iter().map(OneOf::Left).collect(),
            })
        });
        let create = |uri| {
            DocumentChangeOperation::Op(ResourceOp::Create(CreateFile {
                uri,
                options: None,
                annotation_id: None,
            }))
        };
        let changes =
            DocumentChanges::Operations(self.created.map(create).into_iter().chain(edits).collect());
        WorkspaceEdit { document_changes: Some(changes), ..Default::default() }
    }
}
