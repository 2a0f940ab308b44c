//! What a reader finds wrong in a file. It says what it saw, and a rule words that.

pub mod go;
pub mod python;
pub mod rust;
pub mod typescript;

use crate::{FactKind, Fix};

#[derive(Clone, Debug)]
pub enum Fault {
    /// In the parser's own words.
    Syntax(String),
    /// The file gives no text.
    Undecodable,
    /// The package has more than this many.
    TooManyDefinitions(usize),
    DuplicateKey(String),
    /// The source describes the tool or parameter of this name, and the running server does not.
    DescriptionNotSent(String),
    Go(go::Fault),
    Python(python::Fault),
    Rust(rust::Fault),
    TypeScript(typescript::Fault),
}

/// A fault as a finding says it. A baseline knows the finding by its message.
pub struct Wording {
    pub message: String,
    pub help: Option<String>,
    pub fix: Option<Fix>,
}

impl Fault {
    pub fn kind(&self) -> FactKind {
        match self {
            Self::Syntax(_) | Self::Undecodable | Self::TooManyDefinitions(_) => FactKind::SyntaxError,
            Self::DuplicateKey(_) => FactKind::DuplicateKey,
            Self::DescriptionNotSent(_) => FactKind::DescriptionLost,
            Self::Go(fault) => fault.kind(),
            Self::Python(fault) => fault.kind(),
            Self::Rust(fault) => fault.kind(),
            Self::TypeScript(fault) => fault.kind(),
        }
    }
}
