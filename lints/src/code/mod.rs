//! What a handler's source shows. A fault has one rule, whether source or a probe shows it, so these
//! are the source halves of rules whose pages live elsewhere.

mod description_drift;
mod error_as_success;
mod hidden_constraint;
mod hidden_required;
mod missing_handler;
mod output;
mod read_only_writes;
mod undeclared_param;
mod unescaped_argument;
mod unused_param;

use rustc_hash::FxHashSet;
use toolvet_core::behaviour::{Argument, Behaviour, Step};
use toolvet_core::engine::{Context, Report, Settings};
use toolvet_core::text::code;
use toolvet_core::{Catalog, Finding, Json, Level, Origin, Rule};

pub(crate) static RULES: &[&Rule] = &[&undeclared_param::RULE];

type Half = fn(&[Tool<'_>], &mut Report<'_>);

const HALVES: &[(&str, Half)] = &[
    ("description-drift", description_drift::check),
    ("error-as-success", error_as_success::check),
    ("hidden-constraint", hidden_constraint::check),
    ("hidden-required", hidden_required::check),
    ("missing-handler", missing_handler::check),
    ("missing-structured-content", output::check_presence),
    ("output-mismatch", output::check_fit),
    ("read-only-writes", read_only_writes::check),
    ("undeclared-param", undeclared_param::check),
    ("unescaped-argument", unescaped_argument::check),
    ("unused-param", unused_param::check),
];

/// What a finding about code makes needless, at the same place in the same tool.
const RESTATEMENTS: &[(&str, &str)] = &[
    ("read-only-writes", "wrong-effect-hint"),
    ("hidden-constraint", "opaque-object"),
    ("hidden-constraint", "prose-enum"),
    ("hidden-constraint", "prose-constraint"),
    ("hidden-required", "prose-required"),
];

/// A tool whose handler was read.
struct Tool<'a> {
    index: usize,
    name: &'a str,
    definition: &'a Json,
    behaviour: &'a Behaviour,
}

/// Whether a rule can report from a handler's source.
pub fn reads_code(rule: &Rule) -> bool {
    HALVES.iter().any(|(id, _)| *id == rule.id)
}

pub(crate) fn check(catalog: &Catalog, settings: &Settings, findings: &mut Vec<Finding>) {
    if catalog.origin != Origin::Source {
        return;
    }
    let tools = catalog.tools().filter_map(|(index, tool)| {
        Some(Tool {
            index,
            name: tool.name(),
            definition: &tool.definition,
            behaviour: tool.behaviour.as_deref()?,
        })
    });
    let (tools, context): (Vec<_>, _) = (tools.collect(), Context::new(catalog, settings));
    let mut own: Vec<Finding> =
        HALVES.iter().flat_map(|(id, half)| context.run(id, |it| half(&tools, it))).collect();
    // Source alone proves less than a run.
    own.iter_mut().for_each(|finding| finding.level = finding.level.min(Level::Warning));
    let mut needless = FxHashSet::default();
    for finding in own.iter().filter(|finding| finding.level == Level::Warning) {
        let restated = RESTATEMENTS.iter().filter(|(id, _)| *id == finding.rule.id);
        needless.extend(restated.map(|(_, other)| (*other, finding.subject, finding.pointer.to_string())));
    }
    if !needless.is_empty() {
        findings.retain(|it| {
            !needless.contains(&(it.rule.id, it.subject, it.pointer.trim_end_matches("/description").into()))
        });
    }
    findings.append(&mut own);
}

/// Keeps the probe's finding where a probe and the source show the same fault. `view` gives an
/// item's finding, and what identifies its subject.
pub fn drop_twins<T, S: std::hash::Hash + Eq>(items: &mut Vec<T>, view: impl Fn(&T) -> (&Finding, S)) {
    let key = |item: &T| {
        let (finding, subject) = view(item);
        let is_about_whole =
            matches!(finding.rule.id, "error-as-success" | "output-mismatch" | "missing-structured-content");
        let parameter = finding.pointer.steps().take(3).map(String::from).filter(|_| !is_about_whole);
        (finding.rule.id, subject, parameter.collect::<Vec<_>>())
    };
    let is_seen = |item: &T| !view(item).0.evidence.is_empty();
    let seen: FxHashSet<_> =
        items.iter().filter(|item| is_seen(item) && reads_code(view(item).0.rule)).map(key).collect();
    if !seen.is_empty() {
        items.retain(|item| is_seen(item) || !seen.contains(&key(item)));
    }
}

impl Tool<'_> {
    fn schema(&self, argument: &Argument) -> &Json {
        self.definition.pointer(&argument.typed).unwrap_or(self.definition)
    }

    /// A keyword of a parameter, beside its type or around it.
    fn keyword(&self, argument: &Argument, key: &str) -> Option<&Json> {
        [&argument.schema, &argument.typed].into_iter().find_map(|at| self.definition.pointer(at)?.get(key))
    }

    fn is_certain(&self, argument: &Argument) -> bool {
        [&argument.schema, &argument.typed]
            .into_iter()
            .all(|at| self.definition.pointer(at).is_some_and(Json::is_certain))
    }

    fn description_of(&self, argument: &Argument) -> &str {
        self.keyword(argument, "description").and_then(Json::as_str).unwrap_or_default()
    }

    /// All that a model reads about a parameter, in lower case.
    fn prose(&self, argument: &Argument) -> String {
        let own = self.definition.get_str("description").unwrap_or_default();
        format!("{}\n{own}", self.description_of(argument)).to_lowercase()
    }

    /// Shows the way from a parameter, through the calls, to the finding.
    fn show_route(&self, finding: &mut Finding, argument: Option<&Argument>, route: &[Step]) {
        if let Some(argument) = argument {
            finding.related(
                Some(self.index),
                argument.schema.clone(),
                format!("{} is declared here", code(&argument.name)),
            );
        } else {
            finding.step(self.behaviour.handler, "the handler");
        }
        for step in route {
            finding.step(step.anchor, format!("through {}", code(&step.callee)));
        }
    }
}
