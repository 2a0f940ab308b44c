//! What a tool's code does, as far as its source shows. Readers find it; rules judge and word it.

use crate::{Anchor, Json, Pointer};

#[derive(Clone, Debug, Default)]
pub struct Behaviour {
    pub handler: Anchor,
    /// Where following the code was given up, if it was.
    pub stopped_at: Option<Anchor>,
    /// The SDK holds arguments to the schema, and fills in its defaults.
    pub is_validated: bool,
    /// Present where the dispatcher has no branch for the tool.
    pub missing: Option<MissingBranch>,
    /// Where each declared parameter is first read.
    pub reads: Vec<Read>,
    pub undeclared: Vec<Read>,
    pub unused: Vec<Argument>,
    pub fallbacks: Vec<Fallback>,
    pub guards: Vec<Guard>,
    pub sinks: Vec<Sink>,
    pub effects: Vec<Effect>,
    /// Every call was followed or is known, and none changes anything.
    pub only_reads: bool,
    pub exits: Vec<Exit>,
}

#[derive(Clone, Debug)]
pub struct MissingBranch {
    /// Where the call is refused.
    pub anchor: Anchor,
    /// The names that the dispatcher knows.
    pub known: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Read {
    pub name: String,
    pub anchor: Anchor,
}

/// A parameter, or a part of one.
#[derive(Clone, Debug, PartialEq)]
pub struct Argument {
    pub name: String,
    /// Its schema, in the definition.
    pub schema: Pointer,
    /// The part of that which has its type, inside a nullable or behind a reference.
    pub typed: Pointer,
}

#[derive(Clone, Debug)]
pub struct Fallback {
    pub argument: Argument,
    pub value: Json,
    pub anchor: Anchor,
}

/// The handler refuses some values.
#[derive(Clone, Debug)]
pub struct Guard {
    pub argument: Argument,
    pub demand: Demand,
    pub anchor: Anchor,
    pub route: Vec<Step>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Demand {
    Present,
    /// It, or one of these others, must be given.
    AnyOf(Vec<String>),
    /// It must fit these keywords of JSON Schema, such as `enum` or `maximum`.
    Fits(Json),
}

/// An argument goes, as it is, into text that something interprets.
#[derive(Clone, Debug)]
pub struct Sink {
    pub argument: Argument,
    pub kind: SinkKind,
    /// Where it is put into the text.
    pub anchor: Anchor,
    /// That whole line, which tells sinks that are one fault.
    pub line: Anchor,
    /// Whether the anchor is an expression that an escape can be put around.
    pub is_expression: bool,
    /// It is the address of a request that only reads.
    pub is_read: bool,
    pub route: Vec<Step>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SinkKind {
    UrlPath,
    Sql,
    Shell,
}

#[derive(Clone, Debug)]
pub struct Effect {
    pub kind: EffectKind,
    /// Such as `PUT /lists/{id}`, `DELETE FROM boats` or `writeFile`.
    pub summary: String,
    pub anchor: Anchor,
    pub route: Vec<Step>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EffectKind {
    Reads,
    Writes,
    /// It proves nothing either way, as a POST, a process or a cache file does.
    Unclear,
    Stdout,
}

/// A call on the way from the handler to a place.
#[derive(Clone, Debug)]
pub struct Step {
    pub callee: String,
    pub anchor: Anchor,
}

/// A return of the handler.
#[derive(Clone, Debug)]
pub struct Exit {
    pub anchor: Anchor,
    pub ending: Ending,
    /// The handler of exceptions that it is in, or follows.
    pub caught_at: Option<Anchor>,
    /// The structured content, or the value that the SDK makes it of; mostly unknown.
    pub structured: Option<Json>,
    /// Where a fix can mark it as a failure.
    pub remedy: Option<crate::CodeEdit>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Success,
    /// It has `isError`.
    Failure,
    /// Its text tells of a failure, or comes from a handler of exceptions.
    FailureAsText,
    /// It is data with a key such as `error`, or `success: false`.
    FailureAsData,
    Unknown,
}

impl Behaviour {
    /// The first thing that it surely changes.
    pub fn write(&self) -> Option<&Effect> {
        self.effects.iter().find(|effect| effect.kind == EffectKind::Writes)
    }

    /// In one line, such as "GET /issues/{id}; writes nothing". Empty where nothing is known.
    pub fn summary(&self) -> String {
        const SHOWN: usize = 3;
        let mut effects: Vec<_> = self.effects.iter().filter(|it| it.kind != EffectKind::Stdout).collect();
        effects.sort_by_key(|effect| effect.kind != EffectKind::Writes);
        let mut parts: Vec<String> = effects.iter().take(SHOWN).map(|it| it.summary.clone()).collect();
        parts.extend((effects.len() > SHOWN).then(|| format!("{} more", effects.len() - SHOWN)));
        parts.extend(self.only_reads.then(|| "writes nothing".into()));
        parts.extend(self.stopped_at.map(|_| "not fully read".into()));
        parts.join("; ")
    }
}
