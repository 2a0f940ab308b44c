//! What a reader finds wrong in source code. It says what it saw, and a rule words that.

pub mod python;
pub mod typescript;

use crate::{FactKind, Fix};

#[derive(Clone, Debug)]
pub enum Fault {
    Python(python::Fault),
    TypeScript(typescript::Fault),
}

/// A fault as a finding says it. A baseline knows the finding by its message.
pub struct Wording {
    pub message: String,
    pub help: String,
    pub fix: Option<Fix>,
}

impl Fault {
    pub fn kind(&self) -> FactKind {
        match self {
            Self::Python(fault) => fault.kind(),
            Self::TypeScript(fault) => fault.kind(),
        }
    }
}
