//! What each anchor of a source catalog stands for, and the [`Locator`] over that table.

use std::ops::Range;

use toolvet_core::{Anchor, CodeChange, Fix, Json, Locator, Project, Proposal, Rewritten, Span, TextEdit};

use crate::edit::Reviewer;
use crate::text::Text;

/// What a language remembers about a place so that it can edit there after its syntax tree is gone.
pub trait Payload: Sized + Send + Sync {
    /// What checks the edits. Every language that writes any has one.
    const REVIEWER: Option<Reviewer>;

    /// See [`Locator::edits`]. The anchors in `definition` are from `anchors`.
    fn edits(anchors: &Anchors<Self>, definition: &Json, fix: &Fix) -> Option<Vec<TextEdit>>;

    /// The edits that make a change to a handler's code at `span`.
    fn code_edits(_span: &Span, _change: CodeChange) -> Option<Vec<TextEdit>> {
        None
    }
}

/// For a reader that only locates.
impl Payload for () {
    const REVIEWER: Option<Reviewer> = None;

    fn edits(_: &Anchors<Self>, _: &Json, _: &Fix) -> Option<Vec<TextEdit>> {
        None
    }
}

pub struct Place<P> {
    pub span: Span,
    /// For a string: where each part of its value is written.
    pub text: Option<Text>,
    pub payload: Option<P>,
}

/// Findings are merged by span, so two anchors for one span are as good as one.
pub struct Anchors<P> {
    places: Vec<Place<P>>,
}

impl<P> Default for Anchors<P> {
    fn default() -> Self {
        Self { places: Vec::new() }
    }
}

impl<P> Anchors<P> {
    pub fn add(&mut self, span: Span) -> Anchor {
        self.push(Place { span, text: None, payload: None })
    }

    pub fn add_with(&mut self, span: Span, payload: P) -> Anchor {
        self.push(Place { span, text: None, payload: Some(payload) })
    }

    /// A JSON string whose ranges can be located; partial if the text has a hole. `span` is the
    /// whole expression.
    pub fn string(&mut self, span: Span, text: Text, payload: Option<P>) -> Json {
        let mut json = Json::from(text.as_str());
        json.partial = text.has_hole();
        json.at(self.push(Place { span, text: Some(text), payload }))
    }

    pub fn get(&self, anchor: Anchor) -> Option<&Place<P>> {
        self.places.get(anchor.index()?)
    }

    pub fn payload(&self, anchor: Anchor) -> Option<&P> {
        self.get(anchor)?.payload.as_ref()
    }

    fn push(&mut self, place: Place<P>) -> Anchor {
        self.places.push(place);
        Anchor::new(self.places.len() - 1)
    }
}

impl<P: Payload> Locator for Anchors<P> {
    fn span(&self, anchor: Anchor, within: Option<(&str, Range<usize>)>) -> Option<Span> {
        let place = self.get(anchor)?;
        let narrowed = within.zip(place.text.as_ref()).and_then(|((value, range), text)| {
            (text.as_str() == value).then(|| text.locate(range)).flatten()
        });
        Some(narrowed.unwrap_or_else(|| place.span.clone()))
    }

    fn edits(&self, definition: &Json, fix: &Fix) -> Option<Vec<TextEdit>> {
        if fix.code.is_empty() {
            return P::edits(self, definition, fix);
        }
        let edits = fix.code.iter().map(|edit| P::code_edits(&self.get(edit.anchor)?.span, edit.change));
        let mut edits = edits.collect::<Option<Vec<_>>>()?.concat();
        edits.sort_by(|a, b| {
            (a.span.file.path(), a.span.range.start).cmp(&(b.span.file.path(), b.span.range.start))
        });
        // Each may ask for the same import.
        edits.dedup_by(|a, b| a.span.file.path() == b.span.file.path() && a.span.range == b.span.range);
        Some(edits)
    }

    fn objections(&self, proposals: &[Proposal<'_>], project: &dyn Project) -> Vec<Option<String>> {
        P::REVIEWER.map(|reviewer| reviewer.objections(self, proposals, project)).unwrap_or_default()
    }

    fn load_faults(&self, files: &[&Rewritten], project: &dyn Project) -> Vec<(Span, String)> {
        P::REVIEWER.map(|reviewer| reviewer.load_faults(files, project)).unwrap_or_default()
    }
}
