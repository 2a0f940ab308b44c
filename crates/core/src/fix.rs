use std::borrow::Cow;

use serde::Serialize;

use crate::json::Kind;
use crate::{Anchor, Json, Pointer};

/// A change to a subject's definition. Each reader turns it into an edit in its own syntax.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Fix {
    pub title: Cow<'static, str>,
    pub safety: Safety,
    pub patch: Vec<Operation>,
    /// Changes to a handler, which leave the definition as it is.
    #[serde(skip)]
    pub code: Vec<CodeEdit>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CodeEdit {
    pub anchor: Anchor,
    pub change: CodeChange,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CodeChange {
    /// Escapes an expression as a part of a URL's path.
    EscapeUrl,
    /// Sets `isError` in the record of a result.
    MarkFailure,
    /// Turns a `return` of text into an exception with that text.
    Raise,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Safety {
    Safe,
    /// It changes which arguments are accepted, or states something that only the author knows.
    Unsafe,
}

/// A JSON Patch (RFC 6902) operation. The parent of `path` must exist; `-` appends to an array.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "op", rename_all = "lowercase")]
pub enum Operation {
    Add { path: Pointer, value: Json },
    Replace { path: Pointer, value: Json },
    Remove { path: Pointer },
}

impl Fix {
    pub fn new(safety: Safety, title: impl Into<Cow<'static, str>>) -> Self {
        Self { title: title.into(), safety, patch: Vec::new(), code: Vec::new() }
    }

    #[must_use]
    pub fn add(self, path: impl Into<Pointer>, value: impl Into<Json>) -> Self {
        self.with(Operation::Add { path: path.into(), value: value.into() })
    }

    #[must_use]
    pub fn replace(self, path: impl Into<Pointer>, value: impl Into<Json>) -> Self {
        self.with(Operation::Replace { path: path.into(), value: value.into() })
    }

    #[must_use]
    pub fn remove(self, path: impl Into<Pointer>) -> Self {
        self.with(Operation::Remove { path: path.into() })
    }

    fn with(mut self, operation: Operation) -> Self {
        self.patch.reserve_exact(1);
        self.patch.push(operation);
        self
    }

    /// The definition after this fix, or `None` where the fix does not fit it.
    pub fn applied_to(&self, definition: &Json) -> Option<Json> {
        let mut fixed = definition.clone();
        self.patch.iter().try_for_each(|operation| operation.apply(&mut fixed))?;
        Some(fixed)
    }
}

impl Operation {
    pub fn path(&self) -> &Pointer {
        match self {
            Self::Add { path, .. } | Self::Replace { path, .. } | Self::Remove { path } => path,
        }
    }

    pub fn value(&self) -> Option<&Json> {
        match self {
            Self::Add { value, .. } | Self::Replace { value, .. } => Some(value),
            Self::Remove { .. } => None,
        }
    }

    fn apply(&self, definition: &mut Json) -> Option<()> {
        let (parent, step) = self.path().split_last()?;
        match self {
            Self::Replace { path, value } => *definition.pointer_mut(path)? = value.clone(),
            Self::Add { value, .. } => {
                let parent = definition.pointer_mut(parent)?;
                match &mut parent.kind {
                    Kind::Array(items) => {
                        let index = if step == "-" { items.len() } else { step.parse().ok()? };
                        let (before, after) = items.split_at_checked(index)?;
                        *items = [before, std::slice::from_ref(value), after].concat().into();
                    }
                    Kind::Object(_) => parent.set(&step, value.clone()),
                    _ => return None,
                }
            }
            Self::Remove { .. } => {
                let parent = definition.pointer_mut(parent)?;
                if let Kind::Array(items) = &mut parent.kind {
                    let (before, rest) = items.split_at_checked(step.parse().ok()?)?;
                    *items = [before, rest.get(1..)?].concat().into();
                } else {
                    parent.remove(&step)?;
                }
            }
        }
        Some(())
    }
}
