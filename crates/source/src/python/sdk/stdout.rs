//! `print` in a server that speaks on standard output.

use rustc_hash::FxHashSet;
use toolvet_core::text::{code, shorten};
use toolvet_core::{Fact, FactKind};

use super::fact;
use super::version::Sdk;
use crate::eval::{At, Call, ConditionId, Machine, ModuleId, Value};
use crate::ir::Range;
use crate::python::lower::Extra;
use crate::python::runtime::function::wrapped_chain;

/// Code that has one of these may have sent its prints elsewhere.
const REDIRECTIONS: &[&str] = &["sys.stdout =", "redirect_stdout", "builtins.print", "os.dup2"];

#[derive(Default)]
struct Evidence {
    may_use_stdio: bool,
    uses_http: bool,
    /// These count only if the server may use stdio.
    suspects: Vec<At>,
    /// The modules that hold handlers, or start a server.
    modules: Vec<ModuleId>,
    /// What the running module or entry point has printed so far.
    printed: Vec<Print>,
    /// The same for the modules that wait for an import.
    suspended: Vec<Vec<Print>>,
}

struct Print {
    at: At,
    path: Option<ConditionId>,
    entered: Option<At>,
}

fn prints<'m>(machine: &'m Machine<'_>, module: ModuleId) -> &'m [Range] {
    machine.syntax(module).and_then(|it| Extra::of(it)).map_or(&[], |extra| &extra.prints)
}

pub fn start_module(machine: &mut Machine<'_>) {
    let Evidence { printed, suspended, .. } = machine.state();
    suspended.push(std::mem::take(printed));
}

pub fn end_module(machine: &mut Machine<'_>) -> Value {
    let Evidence { printed, suspended, .. } = machine.state();
    *printed = suspended.pop().unwrap_or_default();
    Value::UNDEFINED
}

pub fn start_main(machine: &mut Machine<'_>) -> Value {
    machine.state::<Evidence>().printed.clear();
    Value::UNDEFINED
}

pub fn note_print(machine: &mut Machine<'_>, at: At) {
    if !machine.is_tracing() && prints(machine, at.module).binary_search(&at.range).is_ok() {
        let print = Print { at, path: machine.path(), entered: machine.entered() };
        machine.state::<Evidence>().printed.push(print);
    }
}

pub(super) fn note_transport(machine: &mut Machine<'_>, call: &Call) {
    // The low-level server is given its streams.
    if call.arguments.len() < 2 {
        let on_stdio = match call.get(0, "transport").filter(|transport| !transport.is_nullish()) {
            Some(transport) => machine.str(transport).map(|transport| transport == "stdio"),
            None => (!call.is_open()).then_some(true),
        };
        note_run(machine, on_stdio, call.at);
    }
}

/// A server starts, on stdio or not, or on a transport that is not known.
pub(super) fn note_run(machine: &mut Machine<'_>, on_stdio: Option<bool>, at: At) {
    let (path, entered) = (machine.path(), machine.entered());
    let passed: FxHashSet<_> =
        machine.conditions(path).map(|condition| condition.parent).chain([path]).collect();
    let evidence = machine.state::<Evidence>();
    evidence.may_use_stdio |= on_stdio != Some(false);
    evidence.uses_http |= on_stdio == Some(false);
    if on_stdio == Some(true) {
        // Only what is printed on every way here.
        let certain = evidence.printed.iter().filter(|it| it.entered == entered && passed.contains(&it.path));
        evidence.suspects.extend(certain.map(|print| print.at));
        evidence.modules.push(at.module);
    }
}

pub(super) fn note_handler(machine: &mut Machine<'_>, sdk: Sdk, handler: Value) {
    let Some(at) = wrapped_chain(machine, handler).last().and_then(|&it| Some(machine.closure(it)?.at()))
    else {
        return;
    };
    let all = prints(machine, at.module);
    let inside = all[all.partition_point(|print| print.start < at.range.start)..].iter();
    // From `mcp` 2 on, standard output is diverted while requests are served.
    let inside: Vec<At> =
        inside.take_while(|it| it.end <= at.range.end && !sdk.is_on_mcp_2()).map(|&it| at.on(it)).collect();
    let evidence = machine.state::<Evidence>();
    if sdk != Sdk::Other {
        evidence.modules.push(at.module);
        evidence.suspects.extend(inside);
    }
}

pub(super) fn facts(machine: &mut Machine<'_>) -> Vec<Fact> {
    let Evidence { may_use_stdio, uses_http, mut suspects, mut modules, .. } =
        std::mem::take(machine.state());
    modules.sort_unstable();
    modules.dedup();
    for module in modules {
        let top_level = machine.syntax(module).into_iter().flat_map(|syntax| &syntax.body).map(|it| it.range);
        suspects.extend(
            top_level
                .filter(|it| prints(machine, module).binary_search(it).is_ok())
                .map(|range| At { module, range }),
        );
    }
    let is_redirected =
        || machine.modules().any(|(_, module)| REDIRECTIONS.iter().any(|it| module.file.text().contains(it)));
    if suspects.is_empty() || uses_http && !may_use_stdio || is_redirected() {
        return Vec::new();
    }
    let mut seen = FxHashSet::default();
    suspects.retain(|&at| seen.insert(at) && !machine.is_bound(machine.module_env(at.module), "print"));
    let facts = suspects.into_iter().map(|at| {
        let call = machine.source(at).split_whitespace().collect::<Vec<_>>().join(" ");
        let message = format!(
            "{} writes into the protocol stream, where a stdio client expects only messages",
            code(&shorten(&call, 40))
        );
        fact(
            machine,
            FactKind::StdoutWrite,
            at,
            message,
            "write to standard error instead, with `file=sys.stderr` or `logging`",
        )
    });
    facts.collect()
}
