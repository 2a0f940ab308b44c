//! The harm of an edit that no catalog shows, told from syntax alone.

use std::cell::RefCell;
use std::path::PathBuf;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use toolvet_core::text::code;
use toolvet_core::{Locator, Operation, Project, Proposal, Rewritten, SourceFile, Span};

use super::outline::{Comparison, Outline};
use crate::Language;
use crate::stack::on_big_stack;

/// How the notes start that maintainers leave for one another.
const REMARKS: &[&str] = &["todo", "fixme", "hack", "xxx", "note", "internal"];

type Faults = Vec<(Span, String)>;

/// One language's part in a review. Both functions run on a big stack.
pub struct Reviewer {
    pub(crate) language: &'static Language,
    pub outline: fn(&SourceFile) -> Outline,
    /// See [`Locator::load_faults`].
    pub faults: fn(&[&Rewritten], &dyn Project) -> Faults,
}

impl Reviewer {
    pub fn objections(
        &self,
        locator: &dyn Locator,
        proposals: &[Proposal<'_>],
        project: &dyn Project,
    ) -> Vec<Option<String>> {
        let review_all = || {
            let review = Review { reviewer: self, locator, project, parsed: RefCell::default() };
            proposals.iter().map(|proposal| review.objection(proposal)).collect()
        };
        on_big_stack(review_all).unwrap_or_else(|| vec![Some(NO_THREAD.into()); proposals.len()])
    }

    pub fn load_faults(&self, files: &[&Rewritten], project: &dyn Project) -> Faults {
        let own: Vec<_> = files.iter().copied().filter(|it| self.language.owns(it.file.path())).collect();
        let whole = |it: &&Rewritten| (Span::new(&it.file, 0..it.file.text().len()), NO_THREAD.into());
        on_big_stack(|| (self.faults)(&own, project)).unwrap_or_else(|| own.iter().map(whole).collect())
    }
}

const NO_THREAD: &str = "the system gave no thread to check it on";

pub(super) struct Review<'r> {
    pub reviewer: &'r Reviewer,
    pub locator: &'r dyn Locator,
    pub project: &'r dyn Project,
    parsed: RefCell<FxHashMap<PathBuf, Rc<Parsed>>>,
}

#[derive(Default)]
pub(super) struct Parsed {
    pub outline: Outline,
    /// The words of each comment that is about the code.
    remarks: FxHashSet<String>,
}

impl Review<'_> {
    pub fn parsed(&self, file: &SourceFile) -> Rc<Parsed> {
        let parse = || {
            if !self.reviewer.language.owns(file.path()) {
                return Rc::default();
            }
            let outline = (self.reviewer.outline)(file);
            let remarks = outline.comments.iter().filter_map(|comment| {
                let text = &file.text()[comment.range.clone()];
                let words = words(text);
                let is_remark = REMARKS.iter().any(|start| words.split(' ').next() == Some(start))
                    || ["=>", "();"].iter().any(|mark| text.contains(mark));
                (is_remark || !comment.documents_property).then_some(words)
            });
            Rc::new(Parsed { remarks: remarks.collect(), outline })
        };
        Rc::clone(self.parsed.borrow_mut().entry(file.path().into()).or_insert_with(parse))
    }

    fn objection(&self, proposal: &Proposal<'_>) -> Option<String> {
        let harm = proposal.edits.iter().find_map(|edit| {
            let parsed = self.parsed(&edit.span.file);
            let mut added = proposal.fix.patch.iter().filter(|it| it.path().ends_with("/description"));
            let is_comment = |operation: &Operation| match operation {
                Operation::Add { value, .. } => {
                    value.as_str().is_some_and(|text| parsed.remarks.contains(&words(text)))
                }
                _ => false,
            };
            if added.any(is_comment) {
                return Some("a comment about the code would become a description".into());
            }
            let (comments, range) = (&parsed.outline.comments, &edit.span.range);
            let following = &comments[comments.partition_point(|it| it.range.end <= range.start)..];
            let mut covered = following.iter().take_while(|it| it.range.start < range.end);
            if covered.any(|it| !edit.text.contains(&edit.span.file.text()[it.range.clone()])) {
                return Some("a comment would be lost".into());
            }
            self.other_user(proposal, &edit.span)
        });
        // Any import comes before the edit that needs it.
        let main = &proposal.edits.last()?.span;
        let (outline, mut patch) = (&self.parsed(&main.file).outline, proposal.fix.patch.iter());
        harm.or_else(|| patch.find_map(|operation| unlisted_value(outline, operation, main.range.start)))
    }
}

/// An enum must not shut out a value that the code handles.
fn unlisted_value(outline: &Outline, operation: &Operation, edited: usize) -> Option<String> {
    let property = operation.path().strip_suffix("/enum")?.rsplit_once("/properties/")?.1;
    let (name, members) = (property.split('/').next()?, operation.value()?.as_array()?);
    let is_member = |it: &&Comparison| members.iter().any(|member| member.as_str() == Some(&it.text));
    let (all, statement) = (outline.comparisons.get(name)?, outline.statement_at(edited)?);
    let mut handled: Vec<&Comparison> = all.iter().filter(|it| statement.contains(&it.at)).collect();
    if handled.is_empty() {
        // The handler stands apart from its schema, and is known by the values that it tests for.
        let functions: FxHashSet<usize> = all.iter().filter(is_member).map(|it| it.function).collect();
        handled.extend(all.iter().filter(|it| functions.contains(&it.function)));
    }
    let other = handled.into_iter().find(|it| !is_member(it))?;
    Some(format!("the code also handles {} for {}", code(&format!("{:?}", other.text)), code(name)))
}

/// Up to any tag such as `@param`, without case or punctuation.
fn words(text: &str) -> String {
    let prose = text.split('@').next().unwrap_or_default().to_lowercase();
    prose.split(|it: char| !it.is_alphanumeric()).filter(|it| !it.is_empty()).collect::<Vec<_>>().join(" ")
}
