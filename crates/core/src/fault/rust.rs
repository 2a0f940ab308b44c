//! The faults of Rust servers.

use crate::FactKind;

#[derive(Clone, Debug)]
pub enum Fault {
    /// The schema ignores `rename_all`, so a field is listed under another name than it is read by.
    RenamingIgnored {
        listed: String,
        read: String,
    },
    RangeNotEnforced {
        field: String,
    },
    /// With the macro, as it is written.
    Prints {
        call: String,
    },
}

impl Fault {
    pub fn kind(&self) -> FactKind {
        match self {
            Self::RenamingIgnored { .. } => FactKind::SchemaLost,
            Self::RangeNotEnforced { .. } => FactKind::ConstraintLost,
            Self::Prints { .. } => FactKind::StdoutWrite,
        }
    }
}
