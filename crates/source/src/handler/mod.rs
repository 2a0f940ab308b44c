//! The handler pass: calls each tool's code with symbols for its arguments, and says what it does.

use std::rc::Rc;

use crate::eval::{At, Machine, Value};

/// How an SDK calls a tool's code.
#[derive(Clone)]
pub struct Handler {
    /// Gives what the code returns.
    pub call: Rc<dyn Fn(&mut Machine<'_>, Request) -> Value>,
    /// The function.
    pub at: At,
    /// The arguments come as a map, and not as a record.
    pub takes_map: bool,
    /// It answers for every tool, and is told which by name.
    pub is_dispatcher: bool,
    /// The SDK refuses what the schema does not allow, fills in its defaults, and drops unknown keys.
    pub is_validated: bool,
    pub results: Results,
}

#[derive(Clone, Copy)]
pub struct Request {
    pub name: Value,
    /// An object with a symbol for each parameter of the schema.
    pub arguments: Value,
}

/// What a handler's value is to its SDK. Throwing is a failure in each.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Results {
    /// The protocol's own result, with `content`, `structuredContent` and `isError`.
    Protocol,
    /// Any value, which the SDK wraps as a success unless it is such a result already.
    Wrapped,
}
