use serde::{Deserialize, Serialize};

use crate::Pointer;

/// Why a request was sent: which promise it tests.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Intent {
    /// The handshake, a listing, or a check of the protocol itself.
    Protocol(super::ProtocolCheck),
    /// Looks for arguments that work. `valid` where the schema allows these.
    Reach {
        valid: bool,
    },
    /// Serves another call: makes something for it to aim at, completes a value, polls a task.
    Support,
    /// The arguments that worked, again.
    Control,
    Experiment(Box<Experiment>),
    /// Several values changed at once, all allowed by the schema.
    Random,
    /// One of several calls in a row, which share a `run`.
    Sequence {
        run: u32,
    },
    /// Reads state around calls that should leave it alone. The calls of one `trial` are: look,
    /// wait, look, then twice over: act, look, look.
    Watch {
        trial: u32,
        acts: bool,
    },
    Trace(Box<super::Trace>),
    /// Made in the sandbox, ahead of a probe outside it.
    Rehearsal,
}

/// A call that worked, with one argument changed or left out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Experiment {
    pub change: Change,
    /// What was changed, as a pointer into the arguments.
    pub argument: Pointer,
    /// Its schema, as a pointer into the subject's definition.
    pub schema: Pointer,
    /// Whether the schema allows the arguments that were sent.
    pub valid: bool,
    /// Set on the second sending of an experiment whose result needs proof.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub repeats: Option<Repeat>,
}

/// The exchanges that a repeated experiment follows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Repeat {
    /// The same experiment.
    pub first: u32,
    /// The unchanged call, sent between the two.
    pub control: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Change {
    Omit,
    /// The request has no `arguments` member.
    NoArguments,
    /// An ordinary value: one that was mined or supplied, or the first for an optional field.
    Typical,
    Member,
    /// The schema's `default`.
    Default,
    /// A value of another type that the schema allows.
    Branch,
    OnBound,
    PastBound,
    NotMember,
    WrongType,
    PatternMismatch,
    /// Digits or letters that match `\d` or `\w` only where those are not limited to ASCII.
    NonAsciiClass,
    UnknownKey,
    /// Any string, where the schema allows any.
    Arbitrary,
    /// A large number, long string or long array that the schema allows.
    Large,
    /// Zero, a negative number, or an empty string or array, that the schema allows.
    Small,
    Fraction,
    NonAscii,
    /// The same, written with `\u` escapes.
    NonAsciiEscaped,
    /// A value that the server named when it refused another.
    Revealed,
    /// A value that these words of the description allow.
    Honours(String),
    /// A value that they rule out.
    Breaks(String),
    /// The default that they state.
    StatedDefault(String),
}

impl Intent {
    pub fn experiment(&self) -> Option<&Experiment> {
        if let Self::Experiment(experiment) = self { Some(experiment) } else { None }
    }

    /// Whether the call keeps to both the schema and the prose.
    pub fn is_fair(&self) -> bool {
        match self {
            Self::Reach { valid } => *valid,
            Self::Experiment(experiment) => {
                experiment.valid && !matches!(experiment.change, Change::Breaks(_))
            }
            Self::Control | Self::Random | Self::Sequence { .. } | Self::Watch { .. } => true,
            Self::Protocol(_) | Self::Support | Self::Trace(_) | Self::Rehearsal => false,
        }
    }

    /// Whether the call asks for no more than an everyday one would.
    pub fn is_ordinary(&self) -> bool {
        match self {
            Self::Reach { .. } | Self::Control => true,
            Self::Experiment(experiment) => matches!(experiment.change, Change::Omit | Change::Member),
            _ => false,
        }
    }
}
