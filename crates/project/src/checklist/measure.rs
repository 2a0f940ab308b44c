//! What findings cannot say about an item: its figures, and whether it could be checked at all.

use std::collections::BTreeSet;

use toolvet_core::engine::{RuleSettings, Settings};
use toolvet_core::text::{code, count, list};
use toolvet_core::transcript::{Coverage, Status};
use toolvet_core::{Finding, Json, Outcome, Subject, SubjectKind};

const AXES: [&str; 5] = ["kind", "constraints", "misuse", "effect", "example"];
/// The fields of a tool that each sort of item rests on.
const INPUT: &[&str] = &["name", "description", "inputSchema"];
const EFFECT: &[&str] = &["name", "description", "annotations"];
const OUTPUT: &[&str] = &["outputSchema"];

fn is_known(tool: &Json, fields: &[&str]) -> bool {
    tool.is_certain() && fields.iter().filter_map(|field| tool.get(field)).all(Json::is_wholly_certain)
}

fn quoted(names: &[&str]) -> String {
    list(names.iter().map(|name| code(name)), "and")
}

#[derive(Default)]
pub struct Measure {
    pub figures: Option<String>,
    /// Why the item was not checked, or not in full.
    pub gap: Option<String>,
    /// What would close the gap.
    pub remedy: Option<String>,
    /// Why there is nothing to check.
    pub exemption: Option<String>,
}

impl Measure {
    pub(super) fn exempt(reason: impl Into<String>) -> Self {
        Self { exemption: Some(reason.into()), ..Self::default() }
    }

    pub(super) fn gap(gap: impl Into<String>) -> Self {
        Self { gap: Some(gap.into()), ..Self::default() }
    }

    fn remedy(self, remedy: impl Into<String>) -> Self {
        Self { remedy: Some(remedy.into()), ..self }
    }

    pub(super) fn figures(self, figures: String) -> Self {
        Self { figures: Some(figures), ..self }
    }
}

pub struct Run<'a> {
    pub outcome: &'a Outcome,
    pub settings: &'a Settings,
}

impl Run<'_> {
    fn all_tools(&self) -> impl Iterator<Item = &Subject> {
        self.outcome.readings.iter().flat_map(|reading| reading.catalog.tools().map(|(_, tool)| tool))
    }

    /// The tools of which `fields` were read in full, and one rule's findings, each with its tool's name. An ignore changes
    /// an item's status but not its figures, so this does not go by the outcome's diagnostics.
    fn unsuppressed(&self, id: &str, fields: &[&str]) -> (usize, Vec<(&str, Finding)>) {
        let rule = self.settings.rule(id).cloned().or_else(|| toolvet_lints::rule(id).map(RuleSettings::new));
        let settings = Settings { rules: rule.into_iter().collect(), targets: None };
        let mut findings = Vec::new();
        for catalog in self.outcome.readings.iter().map(|reading| &reading.catalog) {
            let on_whole_tool = |finding: &Finding| is_known(catalog.definition(finding.subject), fields);
            let found = toolvet_lints::check(catalog, None, &settings).into_iter().filter(on_whole_tool);
            findings.extend(
                found.map(|it| (catalog.definition(it.subject).get_str("name").unwrap_or_default(), it)),
            );
        }
        (self.all_tools().filter(|tool| is_known(&tool.definition, fields)).count(), findings)
    }

    pub fn listing(&self) -> Measure {
        self.listing_of(INPUT)
    }

    fn listing_of(&self, fields: &[&str]) -> Measure {
        let gap = match self.all_tools().filter(|tool| !is_known(&tool.definition, fields)).count() {
            0 if self.outcome.readings.iter().all(|reading| reading.catalog.complete) => {
                return Measure::default();
            }
            0 => "some definitions could not be read".into(),
            partial => format!("{} read only in part", count(partial, "tool")),
        };
        Measure::gap(gap).remedy("check the running server, whose list is whole: add `-- COMMAND` or `--url`")
    }

    pub fn tools(&self) -> Measure {
        self.tools_with(INPUT)
    }

    fn tools_with(&self, fields: &[&str]) -> Measure {
        match self.listing_of(fields) {
            whole if whole.gap.is_none() && self.all_tools().next().is_none() => Measure::exempt("no tools"),
            other => other,
        }
    }

    pub fn axes(&self) -> Measure {
        let (tools, misses) = self.unsuppressed("incomplete-description", INPUT);
        let share = |axis| {
            let missed = misses.iter().filter(|(_, miss)| miss.key.as_deref() == Some(axis)).count();
            format!("{axis} {}", tools.saturating_sub(missed))
        };
        self.tools().figures(format!("by how many of {tools}: {}", AXES.map(share).join(", ")))
    }

    pub fn effects(&self) -> Measure {
        let hint = |tool: &Subject, name| tool.definition.get("annotations")?.get(name)?.as_bool();
        let is_undeclared =
            |tool: &&Subject| hint(tool, "readOnlyHint").or(hint(tool, "destructiveHint")).is_none();
        let reads = self.all_tools().filter(|tool| hint(tool, "readOnlyHint") == Some(true)).count();
        let undeclared = self.all_tools().filter(is_undeclared).count();
        let writes = self.all_tools().count() - reads - undeclared;
        // The rules stay quiet where they cannot tell what a tool does.
        let rules = ["missing-effect-hint", "ambiguous-effect", "unscoped-query"];
        let reported: BTreeSet<&str> =
            rules.iter().flat_map(|rule| self.unsuppressed(rule, EFFECT).1).map(|(tool, _)| tool).collect();
        let names = self.all_tools().filter(is_undeclared).map(Subject::name);
        let unjudged: Vec<&str> = names.filter(|name| !reported.contains(name)).collect();
        let measure = match self.tools_with(EFFECT) {
            whole if whole.gap.is_none() && !unjudged.is_empty() => {
                Measure::gap(format!("{} could not be judged", unjudged.len())).remedy(format!(
                    "set `readOnlyHint` on {}; an old SDK may have no place for it",
                    quoted(&unjudged)
                ))
            }
            other => other,
        };
        measure.figures(format!("{reads} read-only, {writes} writing, {undeclared} undeclared"))
    }

    pub fn contracts(&self) -> Measure {
        let (tools, missing) = self.unsuppressed("missing-output-schema", OUTPUT);
        let (missing, vacuous) = (missing.len(), self.unsuppressed("vacuous-output-schema", OUTPUT).1.len());
        let enforceable = tools.saturating_sub(missing + vacuous);
        let percent = 100 * enforceable / tools.max(1);
        self.tools_with(OUTPUT).figures(format!(
            "{enforceable} enforceable ({percent}%), {vacuous} vacuous, {missing} without a schema"
        ))
    }

    pub fn size(&self) -> Measure {
        let tokens: usize = self.all_tools().map(Subject::estimated_tokens).sum();
        self.tools().figures(format!("an estimated {tokens} tokens"))
    }

    fn probed_tools(&self) -> impl Iterator<Item = &Coverage> {
        let transcripts = self.outcome.readings.iter().filter_map(|reading| reading.transcript.as_ref());
        transcripts
            .flat_map(|transcript| &transcript.coverage)
            .filter(|covered| covered.kind == SubjectKind::Tool)
    }

    pub fn probed(&self) -> Measure {
        if self.outcome.readings.iter().all(|reading| reading.transcript.is_some()) {
            return Measure::default();
        }
        Measure::gap("needs `--probe`").remedy("test the running server: add `--probe -- COMMAND`")
    }

    pub fn called(&self) -> Measure {
        let none_worked =
            self.all_tools().next().is_some() && !self.probed_tools().any(|tool| tool.status.is_reached());
        let measure = Some(self.probed())
            .filter(|probed| probed.gap.is_some() || !none_worked)
            .unwrap_or_else(|| Measure::gap("no call succeeded"));
        let transcripts = self.outcome.readings.iter().filter_map(|reading| reading.transcript.as_ref());
        let mut calls = transcripts.flat_map(|transcript| &transcript.exchanges);
        match calls.any(|call| call.is_staged() && call.intent.is_fair()) {
            true => measure.figures("on made-up replies".into()),
            false => measure,
        }
    }

    pub fn coverage(&self) -> Measure {
        if self.probed().gap.is_some() {
            return self.probed();
        }
        let with = |status| self.probed_tools().filter(|tool| tool.status == status).count();
        let (reached, skipped, tools) =
            (with(Status::Ok) + with(Status::Traced), with(Status::Skipped), self.all_tools().count());
        let accepted =
            self.outcome.baselined.iter().filter(|found| found.finding.rule.id == "unreached-tool");
        let accepted: BTreeSet<&str> = accepted
            .filter_map(|it| it.reading.catalog.definition(it.finding.subject).get_str("name"))
            .collect();
        let missed =
            self.probed_tools().filter(|tool| !tool.status.is_reached()).map(|tool| tool.name.as_str());
        let (excused, missed): (Vec<_>, Vec<_>) = missed.partition(|name| accepted.contains(name));
        let measure = match tools.saturating_sub(reached + excused.len()) {
            0 => Measure::default(),
            _ if skipped > 0 => Measure::gap(format!("{skipped} not allowed"))
                .remedy("let the probe call the tools that write: `--sandbox` or, on data that you can lose, `--allow-writes` or `--allow-destructive`"),
            count if missed.is_empty() => Measure::gap(format!("{count} not reached")),
            count => Measure::gap(format!("{count} not reached")).remedy(format!(
                "give {} values that work, under `[probe.values.TOOL]`; `toolvet probe` shows what each answered",
                quoted(&missed)
            )),
        };
        measure.figures(format!("{reached} of {}", count(tools, "tool")))
    }
}
