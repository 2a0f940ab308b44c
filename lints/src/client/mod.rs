//! What each client refuses or mangles. The facts are in `targets/`; the code here only knows how
//! to test for each kind of condition.

mod client_degrades;
mod client_rejects;
mod keywords;
mod members;
mod node;
mod reconcile;
mod scan;
mod syntax;
mod target;
#[cfg(test)]
mod tests;
mod tool;
mod total;

pub(crate) use reconcile::reconcile;
pub use target::{selected_targets, target_names};
use toolvet_core::{Fix, Part, Pointer};

pub(crate) static RULES: &[&toolvet_core::Rule] = &[&client_rejects::RULE, &client_degrades::RULE];

/// One place where a condition holds.
struct Hit {
    pointer: Pointer,
    /// Hits at one place with one cause make one finding, whichever clients they are for.
    cause: &'static str,
    /// The start of the message.
    fact: String,
    help: &'static str,
    part: Part,
    fix: Option<Fix>,
    /// The client's limit, where the condition is one.
    limit: Option<usize>,
}

impl Hit {
    fn new(pointer: impl Into<Pointer>, cause: &'static str, fact: String, help: &'static str) -> Self {
        Self { pointer: pointer.into(), cause, fact, help, part: Part::Value, fix: None, limit: None }
    }

    fn on(self, part: Part) -> Self {
        Self { part, ..self }
    }

    fn fix(self, fix: Option<Fix>) -> Self {
        Self { fix, ..self }
    }

    fn limit(self, limit: usize) -> Self {
        Self { limit: Some(limit), ..self }
    }
}
