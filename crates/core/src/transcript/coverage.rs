use serde::{Deserialize, Serialize};

use crate::SubjectKind;

/// How far a probe got with one subject.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Coverage {
    pub kind: SubjectKind,
    pub name: String,
    pub status: Status,
    pub calls: usize,
    pub reason: Option<String>,
    /// Where the values of its first working call came from.
    #[serde(default)]
    pub sources: Vec<Source>,
    /// What it was seen to do in the sandbox, such as "PUT /lists/{id}".
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub effects: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// A call succeeded.
    Ok,
    /// None did, but in the sandbox it made a request.
    Traced,
    /// None did, and a finding says why.
    Failed,
    /// toolvet found no arguments that work.
    Unreached,
    /// The safety policy did not allow a call.
    Skipped,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    /// `--arg`, the configuration or a dictionary.
    Supplied,
    /// The result of an earlier call.
    Result,
    Schema,
    Description,
    Completion,
    /// A folder that the server was started on, or that it names.
    Disk,
    Generated,
    /// What the server said it wanted when it refused a call.
    Error,
}

impl Status {
    pub fn is_reached(self) -> bool {
        matches!(self, Self::Ok | Self::Traced)
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::Traced => "traced",
            Self::Failed => "failed",
            Self::Unreached => "unreached",
            Self::Skipped => "skipped",
        }
    }
}

impl Source {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Supplied => "supplied",
            Self::Result => "result",
            Self::Schema => "schema",
            Self::Description => "description",
            Self::Completion => "completion",
            Self::Disk => "disk",
            Self::Generated => "generated",
            Self::Error => "error",
        }
    }
}
