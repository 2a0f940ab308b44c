//! Printing and logging in a server that speaks on standard output.

use rustc_hash::FxHashSet;
use toolvet_core::fault::python::Fault;
use toolvet_core::{Fact, fault};

use super::version::Sdk;
use crate::anchors::Anchors;
use crate::eval::{At, Call, ConditionId, Machine, ModuleId, Value};
use crate::ir::Range;
use crate::python::fix::Site;
use crate::python::lower::Extra;
use crate::python::runtime::function::wrapped_chain;
use crate::python::symbols::{last_part, library_path};

/// Code that has one of these may have sent its prints elsewhere.
const REDIRECTIONS: &[&str] = &["sys.stdout =", "redirect_stdout", "builtins.print", "os.dup2"];

#[derive(Default)]
struct Evidence {
    may_use_stdio: bool,
    uses_http: bool,
    /// Some tool runs with standard output as it is. From `mcp` 2 on, that is diverted while requests are served.
    is_exposed: bool,
    /// `basicConfig` does nothing a second time.
    has_root_logger: bool,
    /// The log handlers on standard output that running each module installs.
    loggers: Vec<(ModuleId, At)>,
    /// What the tools print, at any depth of calls.
    in_handlers: Vec<At>,
    /// These count only if the server may use stdio.
    suspects: Vec<At>,
    /// The modules that hold handlers, or start a server.
    modules: Vec<ModuleId>,
    /// What the running module or entry point has printed so far.
    printed: Vec<Print>,
    /// The same for the modules that wait for an import.
    suspended: Vec<Vec<Print>>,
}

#[derive(Clone, Copy)]
struct Print {
    at: At,
    is_logger: bool,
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

pub fn end_module(machine: &mut Machine<'_>, module: ModuleId) -> Value {
    let Evidence { printed, suspended, loggers, .. } = machine.state();
    let own = std::mem::replace(printed, suspended.pop().unwrap_or_default());
    let lasting = own.into_iter().filter(|print| print.is_logger && print.path.is_none());
    loggers.extend(lasting.clone().map(|print| (module, print.at)));
    // The module that imports this one has them too.
    printed.extend(lasting.filter(|_| !suspended.is_empty()));
    Value::UNDEFINED
}

pub fn start_main(machine: &mut Machine<'_>) -> Value {
    machine.state::<Evidence>().printed.clear();
    Value::UNDEFINED
}

pub fn note_print(machine: &mut Machine<'_>, at: At) {
    match prints(machine, at.module).binary_search(&at.range) {
        Ok(_) if machine.is_tracing() => machine.state::<Evidence>().in_handlers.push(at),
        Ok(_) => note(machine, at, false),
        Err(_) => {}
    }
}

fn note(machine: &mut Machine<'_>, at: At, is_logger: bool) {
    let print = Print { at, is_logger, path: machine.path(), entered: machine.entered() };
    machine.state::<Evidence>().printed.push(print);
}

pub(super) fn note_root_logger(machine: &mut Machine<'_>) {
    machine.state::<Evidence>().has_root_logger = true;
}

/// Looks at a call of a logging library, and leaves it to the evaluator.
pub fn note_logging(machine: &mut Machine<'_>, path: &str, call: &Call) -> Option<Value> {
    let stream = match last_part(path) {
        _ if machine.is_tracing() => return None,
        "basicConfig" => {
            let evidence = machine.state::<Evidence>();
            if std::mem::replace(&mut evidence.has_root_logger, true) && call.option("force").is_none() {
                evidence.printed.retain(|print| !call.at.contains(print.at));
                return None;
            }
            call.option("stream")?
        }
        "StreamHandler" => call.get(0, "stream")?,
        "add" => call.get(0, "sink")?,
        _ => return None,
    };
    if !stream.maybe && library_path(machine, stream)? == "sys.stdout" {
        note(machine, call.at, true);
    }
    None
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
        for print in certain {
            if print.is_logger {
                evidence.loggers.push((at.module, print.at))
            } else {
                evidence.suspects.push(print.at)
            }
        }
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
    let inside: Vec<At> = inside.take_while(|it| it.end <= at.range.end).map(|&it| at.on(it)).collect();
    let evidence = machine.state::<Evidence>();
    if sdk != Sdk::Other {
        evidence.is_exposed |= !sdk.is_on_mcp_2();
        evidence.modules.push(at.module);
        evidence.in_handlers.extend(inside);
    }
}

pub(super) fn facts(machine: &mut Machine<'_>, anchors: &mut Anchors<Site>) -> Vec<Fact> {
    let Evidence {
        may_use_stdio,
        uses_http,
        is_exposed,
        loggers,
        in_handlers,
        mut suspects,
        mut modules,
        ..
    } = std::mem::take(machine.state());
    modules.sort_unstable();
    modules.dedup();
    for &module in &modules {
        let top_level = machine.syntax(module).into_iter().flat_map(|syntax| &syntax.body).map(|it| it.range);
        let printing = top_level.filter(|it| prints(machine, module).binary_search(it).is_ok());
        suspects.extend(printing.map(|range| At { module, range }));
    }
    if is_exposed {
        suspects.extend(in_handlers);
        suspects.extend(
            loggers.iter().filter(|(module, _)| modules.binary_search(module).is_ok()).map(|it| it.1),
        );
    }
    let is_redirected =
        || machine.modules().any(|(_, module)| REDIRECTIONS.iter().any(|it| module.file.text().contains(it)));
    if suspects.is_empty() || uses_http && !may_use_stdio || is_redirected() {
        return Vec::new();
    }
    let mut seen = FxHashSet::default();
    suspects.retain(|&at| seen.insert(at) && !machine.is_bound(machine.module_env(at.module), "print"));
    let facts = suspects.into_iter().filter_map(|at| {
        let (call, is_print) =
            (machine.source(at).into(), prints(machine, at.module).binary_search(&at.range).is_ok());
        let fault = if is_print { Fault::Prints { call } } else { Fault::LogsToStdout { call } };
        Some(Fact::new(fault::Fault::Python(fault), anchors.add(machine.span(at)?)))
    });
    facts.collect()
}
