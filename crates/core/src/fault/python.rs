//! The faults of Python servers.

use crate::{FactKind, Pointer};

#[derive(Clone, Debug)]
pub enum Fault {
    /// The manifest of this name installs the major version of `mcp` that lacks the API.
    MissingApi {
        manifest: String,
        api: Api,
    },
    /// The official SDK's method of this name is given a function, and not called first.
    UncalledDecorator {
        method: String,
    },
    Refused {
        by: Sdk,
        refusal: Refusal,
    },
    /// The official SDK takes it for one parameter.
    VariadicAdvertised(Variadic),
    /// A parameter that is meant for the context has no annotation.
    ContextAdvertised {
        parameter: String,
    },
    /// A parameter with a default of this type has no annotation.
    AdvertisedAsString {
        parameter: String,
        default: Scalar,
    },
    FormattedDocstring {
        function: String,
    },
    /// The fields of one object whose texts are lost in one way.
    TextLost {
        place: Place,
        fields: Vec<LostText>,
    },
    PatternFlags {
        field: String,
    },
    HiddenLimit {
        validator: String,
        field: String,
    },
    /// Each with the call, as it is written.
    Prints {
        call: String,
    },
    LogsToStdout {
        call: String,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Api {
    FastMcp,
    LowLevelDecorators,
    McpServer,
}

#[derive(Clone, Copy, Debug)]
pub enum Sdk {
    Official,
    Fastmcp,
}

/// What an SDK throws on as it registers a function. Each has the name of the culprit.
#[derive(Clone, Debug)]
pub enum Refusal {
    Option(String),
    Variadic(Variadic),
    RequiredAfterDefault(String),
    Underscore(String),
    VariableWithoutParameter(String),
    ParameterWithoutVariable(String),
}

/// `*args` or `**kwargs`.
#[derive(Clone, Debug)]
pub struct Variadic {
    pub written: String,
    /// It belongs to a decorator's wrapper, which hides the function.
    pub is_in_wrapper: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Scalar {
    Bool,
    Int,
    Float,
}

/// Where text stands that was meant to describe a field.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    Annotated,
    /// A plain string in an `Annotated` that is one member of a union.
    Union,
    Comment,
    ReplacedDocstring,
    AttributeDocstring,
    Docstring,
    FieldDefault,
}

#[derive(Clone, Debug)]
pub struct LostText {
    pub field: String,
    /// The field's schema.
    pub pointer: Pointer,
    pub text: String,
}

impl Api {
    /// The major version of `mcp` that has it.
    pub fn major(self) -> u32 {
        if self == Self::McpServer { 2 } else { 1 }
    }
}

impl Fault {
    pub fn kind(&self) -> FactKind {
        match self {
            Self::MissingApi { .. } | Self::UncalledDecorator { .. } | Self::Refused { .. } => {
                FactKind::RegistrationFails
            }
            Self::VariadicAdvertised(_)
            | Self::ContextAdvertised { .. }
            | Self::AdvertisedAsString { .. } => FactKind::SchemaLost,
            Self::FormattedDocstring { .. } | Self::TextLost { .. } => FactKind::DescriptionLost,
            Self::PatternFlags { .. } | Self::HiddenLimit { .. } => FactKind::ConstraintLost,
            Self::Prints { .. } | Self::LogsToStdout { .. } => FactKind::StdoutWrite,
        }
    }
}
