//! The faults of Go servers.

use crate::FactKind;

#[derive(Clone, Debug)]
pub enum Fault {
    /// An mcp-go tool has both `NewTool`'s schema and a raw one.
    TwoSchemas,
    /// A comma in this field's tag ends its description before `rest`.
    DescriptionCut { field: String, rest: String },
    /// This field's tag holds text without `description=`.
    DescriptionUnnamed { field: String },
    /// The official SDK panics.
    Panics(Refusal),
    /// mcp-go lists the tool with no parameters.
    Emptied(Refusal),
    /// With the call, as it is written.
    Prints { call: String },
}

/// What the generator of schemas does not take.
#[derive(Clone, Debug)]
pub enum Refusal {
    RecursiveType,
    /// This field's tag starts like `word=`.
    KeyedTag(String),
}

impl Fault {
    pub fn kind(&self) -> FactKind {
        match self {
            Self::TwoSchemas | Self::Panics(_) => FactKind::RegistrationFails,
            Self::DescriptionCut { .. } | Self::DescriptionUnnamed { .. } => FactKind::DescriptionLost,
            Self::Emptied(_) => FactKind::SchemaLost,
            Self::Prints { .. } => FactKind::StdoutWrite,
        }
    }
}
