//! What a reader of source could not work out, and why.

use crate::{Anchor, Pointer};

#[derive(Clone, Debug)]
pub struct Gap {
    pub extent: Extent,
    pub anchor: Anchor,
    pub cause: Cause,
    /// Where the cause is written.
    pub origin: Anchor,
}

#[derive(Clone, Debug)]
pub enum Extent {
    /// Whole definitions may be missing.
    Definitions,
    /// A part of the subject with this index is unknown.
    Part(usize, Pointer),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Cause {
    /// An import of the project's own, with this specifier, leads to no file that can be read.
    MissingImport(String),
    /// It comes from this part of a library or of the system, such as `os.environ`.
    Outside(String),
    /// It is a parameter of a function that nothing was seen to call.
    Parameter,
    /// It depends on a condition.
    Branch,
    /// Following it takes more steps than are allowed.
    Limit,
    RunTime,
}
