//! The faults of TypeScript and JavaScript servers.

use crate::{FactKind, SubjectKind};

#[derive(Clone, Debug)]
pub enum Fault {
    /// A list handler gives a zod schema as it is.
    ZodListed,
    /// `zodToJsonSchema` is given a schema of zod 4.
    Zod4Unconverted,
    /// zod 3's `z.date()` in an input.
    DateAsString,
    /// The first SDK is given something other than a plain object.
    RootLost {
        root: Root,
        is_output: bool,
    },
    /// fastmcp allows no key of a record.
    RecordClosed,
    /// A schema is under `key`, and the SDK reads `expected`.
    SchemaKeyIgnored {
        key: String,
        expected: &'static str,
    },

    /// zod 4 has no JSON Schema for its function of this name.
    Unrepresentable {
        function: &'static str,
    },
    MetaOnZod3,
    ToolMethodOnSdk2,
    Zod3OnSdk2,
    InputNotObject,
    JsonSchemaGiven {
        has_converter: bool,
    },
    ShapeGivenToFastMcp,
    SchemaGivenToToolMethod,

    CoercedBoolean,
    FlagDropped(Flag),
    /// `rule` is the refinement's error message.
    Refinement {
        rule: String,
    },
    HintOutsideAnnotations {
        key: String,
    },

    /// `.describe()` is not the last call of a prompt argument's chain.
    ArgumentTextHidden {
        name: String,
    },
    /// A doc comment stands where the description should.
    DefinitionTextLost {
        kind: SubjectKind,
        name: String,
        text: String,
    },
    ParameterTextLost {
        name: String,
        text: String,
        place: Place,
    },

    /// `callee` is as it is written.
    Prints {
        callee: String,
        printer: Printer,
    },
}

#[derive(Clone, Copy, Debug)]
pub enum Root {
    Union,
    Intersection,
    Refined,
    Wrapped,
    Other,
}

/// A flag of a regular expression.
#[derive(Clone, Copy, Debug)]
pub enum Flag {
    IgnoreCase,
    DotAll,
    Multiline,
}

/// Where text is written that reads as a description but does not become one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Place {
    Comment,
    Message,
    Option,
    InsideNullable,
    /// On an object that is then rebuilt.
    Rebuilt,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Printer {
    /// `console.log` or its like.
    Call,
    /// Its banner, from version 17.
    Dotenv,
    /// A logger that is given nowhere else to write.
    Pino,
}

impl Fault {
    pub fn kind(&self) -> FactKind {
        match self {
            Self::ZodListed
            | Self::Zod4Unconverted
            | Self::DateAsString
            | Self::RootLost { .. }
            | Self::RecordClosed
            | Self::SchemaKeyIgnored { .. } => FactKind::SchemaLost,
            Self::Unrepresentable { .. }
            | Self::MetaOnZod3
            | Self::ToolMethodOnSdk2
            | Self::Zod3OnSdk2
            | Self::InputNotObject
            | Self::JsonSchemaGiven { .. }
            | Self::ShapeGivenToFastMcp
            | Self::SchemaGivenToToolMethod => FactKind::RegistrationFails,
            Self::CoercedBoolean
            | Self::FlagDropped(_)
            | Self::Refinement { .. }
            | Self::HintOutsideAnnotations { .. } => FactKind::ConstraintLost,
            Self::ArgumentTextHidden { .. }
            | Self::DefinitionTextLost { .. }
            | Self::ParameterTextLost { .. } => FactKind::DescriptionLost,
            Self::Prints { .. } => FactKind::StdoutWrite,
        }
    }
}
