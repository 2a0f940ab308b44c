//! Printing that ends up between a stdio server's messages.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use toolvet_core::fault::typescript::Printer;

use super::Found;
use crate::eval::{At, Call, Machine, ModuleId, Value};
use crate::ir::{Expr, ExprKind, Range};
use crate::typescript::lower::starts_stdio;
use crate::typescript::runtime::External;

/// How many calls away from a handler a write is still looked for.
const MAX_CALLS: usize = 3;

/// Looks at a call of dotenv or pino that the program surely makes as it starts.
pub fn note_printing_library(machine: &mut Machine<'_>, function: &External, call: &Call) {
    let (options, is_sure) =
        (call.argument(0), !machine.is_conditional(Default::default()) && !machine.is_tracing());
    let mut lacks = |key: &str| options.is_nullish() || machine.get(options, key).is_nullish();
    let printer = match (function.library.as_str(), function.name.as_str()) {
        ("dotenv", "config") if lacks("quiet") => Printer::Dotenv,
        ("pino", "" | "pino")
            if call.argument(1).is_nullish() && ["transport", "enabled"].into_iter().all(&mut lacks) =>
        {
            let level = if options.is_nullish() { Value::UNDEFINED } else { machine.get(options, "level") };
            if machine.choices(level).into_iter().any(|level| machine.str(level) == Some("silent")) {
                return;
            }
            Printer::Pino
        }
        _ => return,
    };
    let callee = call.syntax.as_ref().map(|syntax| (call.at.on(syntax.callee.range), printer));
    machine.state::<Found>().printers.extend(callee.filter(|_| is_sure));
}

/// The writes beside the start of a stdio transport, and in what handlers run.
pub fn stdout_writes(machine: &mut Machine<'_>, roots: &[ModuleId]) -> BTreeMap<At, Printer> {
    let (mut writes, mut uses_stdio) = (BTreeMap::new(), false);
    for (&module, syntax) in roots.iter().filter_map(|root| Some((root, machine.syntax(*root)?))) {
        let mut beside = Vec::new();
        uses_stdio |= writes_beside_stdio(&syntax.body, &mut beside);
        writes.extend(beside.into_iter().map(|range| (At { module, range }, Printer::Call)));
    }
    writes.extend(machine.state::<Found>().printers.iter().copied().filter(|_| uses_stdio));
    let (mut functions, mut seen) = (machine.state::<Found>().handlers.clone(), FxHashSet::default());
    for distance in (0..=MAX_CALLS).take_while(|_| uses_stdio) {
        for function in std::mem::take(&mut functions) {
            let Some(closure) = machine.closure(function).filter(|it| seen.insert(it.at())).cloned() else {
                continue;
            };
            closure.syntax.body.walk(&mut |expr| {
                if let Some(ExprKind::Name(name)) = expr.as_call().map(|call| &call.callee.kind) {
                    functions
                        .extend((distance < MAX_CALLS).then(|| machine.bound(closure.env, name)).flatten());
                }
                true
            });
            closure.syntax.body.walk(&mut |expr| {
                writes.extend(write(expr).map(|range| (closure.env.at(range), Printer::Call)));
                // A helper's condition is likely to be about the transport.
                distance == 0 || !matches!(expr.kind, ExprKind::If(_) | ExprKind::Logical(..))
            });
        }
    }
    writes
}

/// The callee, of a call that prints.
fn write(expr: &Expr) -> Option<Range> {
    let callee = &expr.as_call()?.callee;
    let names = (callee.as_member()?.object.last_name()?, callee.last_name()?);
    matches!(names, ("console", "log" | "info" | "debug" | "table" | "dir") | ("stdout", "write"))
        .then_some(callee.range)
}

/// Whether a stdio transport is started in this block, or in one inside it.
fn writes_beside_stdio(block: &[Expr], writes: &mut Vec<Range>) -> bool {
    let (mut is_started_here, mut is_started) = (false, false);
    for statement in block {
        statement.walk(&mut |expr| match &expr.kind {
            ExprKind::Block(inner) => {
                is_started |= writes_beside_stdio(&inner.body, writes);
                false
            }
            _ => {
                is_started_here |= expr.as_call().is_some_and(|call| starts_stdio(call));
                true
            }
        });
    }
    writes.extend(block.iter().filter(|_| is_started_here).filter_map(write));
    is_started || is_started_here
}
