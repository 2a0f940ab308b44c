//! Everything becomes data before a rule sees it: a file, a project or a live server becomes a
//! [`Catalog`], and a probe becomes a [`Transcript`]. Rules are pure functions over those two.
//! This crate does no I/O.

pub mod behaviour;
mod catalog;
pub mod checklist;
pub mod compare;
mod definition;
mod diagnostic;
pub mod engine;
pub mod export;
pub mod fault;
mod finding;
mod fingerprint;
mod fix;
pub mod gap;
pub mod json;
pub mod manifest;
pub mod masking;
mod memo;
pub mod pattern;
mod pointer;
mod reading;
mod revision;
mod rule;
pub mod schema;
pub mod text;
pub mod transcript;
pub mod validate;

pub use catalog::{Catalog, Fact, FactKind, Origin, Subject, SubjectKind};
pub use definition::Definition;
pub use diagnostic::{Diagnostic, Outcome, Summary, Twin, Unchecked};
pub use finding::{Finding, Level, Part, Related};
pub use fingerprint::Fingerprint;
pub use fix::{CodeChange, CodeEdit, Fix, Operation, Safety};
pub use json::{Anchor, Json};
pub use memo::Memo;
pub use pointer::Pointer;
pub use reading::{Files, IgnoreComment, Locator, Project, Proposal, Reading, Rewritten, TextEdit};
pub use revision::Revision;
pub use rule::{Check, OptionValue, Phase, Rule, RuleOption};
pub use text::{SourceFile, Span};
pub use transcript::Transcript;
