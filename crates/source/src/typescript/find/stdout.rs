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

/// The writes beside the start of a stdio transport, in the functions called there, and in what handlers run.
pub fn stdout_writes(machine: &mut Machine<'_>, roots: &[ModuleId]) -> BTreeMap<At, Printer> {
    let (mut writes, mut steps, mut uses_stdio) = (BTreeMap::new(), Vec::new(), false);
    for (&module, syntax) in roots.iter().filter_map(|root| Some((root, machine.syntax(*root)?))) {
        let mut beside = Vec::new();
        uses_stdio |= statements_beside_stdio(&syntax.body, &mut beside);
        let prints = beside.iter().copied().filter_map(write);
        writes.extend(prints.map(|range| (At { module, range }, Printer::Call)));
        steps.extend(beside.into_iter().filter_map(called_name).map(|name| (module, name.to_string())));
    }
    for (module, name) in steps {
        let step = machine.bound(machine.module_env(module), &name).and_then(|it| machine.closure(it));
        if let Some(step) = step {
            sure_writes(&step.syntax.body, &mut |range| _ = writes.insert(step.env.at(range), Printer::Call));
        }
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

/// The function that a statement calls by its bare name.
fn called_name(statement: &Expr) -> Option<&str> {
    if let ExprKind::Name(name) = &statement.as_call()?.callee.kind { Some(name) } else { None }
}

/// The writes that no setting can keep from a stdio server: under no condition but a look at the disk.
fn sure_writes(code: &Expr, found: &mut dyn FnMut(Range)) {
    let looks_at_disk = |test: &Expr| {
        let test = if let ExprKind::Not(inner) = &test.kind { inner } else { test };
        test.as_call().is_some_and(|call| call.callee.last_name() == Some("existsSync"))
    };
    let leaves = |statement: &Expr| {
        let mut leaves = false;
        statement.walk(&mut |expr| {
            leaves |= matches!(expr.kind, ExprKind::Return(_));
            !matches!(expr.kind, ExprKind::Function(_))
        });
        leaves
    };
    let ends = |it: &Expr| it.as_call().is_some_and(|call| call.callee.last_name() == Some("exit"));
    match &code.kind {
        ExprKind::Block(block) if !block.body.iter().any(ends) => {
            block.body.iter().take_while(|it| !leaves(it)).for_each(|it| sure_writes(it, found));
        }
        ExprKind::Try(attempt) => sure_writes(&attempt.body, found),
        ExprKind::If(choice) => {
            let arms = choice.arms.iter().take_while(|[test, _]| looks_at_disk(test));
            arms.for_each(|[_, body]| sure_writes(body, found));
        }
        _ => write(code).into_iter().for_each(found),
    }
}

/// Whether a stdio transport is started in this block, or in one inside it.
fn statements_beside_stdio<'e>(block: &'e [Expr], beside: &mut Vec<&'e Expr>) -> bool {
    let (mut is_started_here, mut is_started) = (false, false);
    for statement in block {
        statement.walk(&mut |expr| match &expr.kind {
            ExprKind::Block(inner) => {
                is_started |= statements_beside_stdio(&inner.body, beside);
                false
            }
            _ => {
                is_started_here |= expr.as_call().is_some_and(|call| starts_stdio(call));
                true
            }
        });
    }
    beside.extend(block.iter().filter(|_| is_started_here));
    is_started || is_started_here
}
