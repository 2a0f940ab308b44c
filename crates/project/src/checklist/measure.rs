//! What findings cannot say about an item: its figures, and whether it could be checked at all.

use toolvet_core::engine::{RuleSettings, Settings};
use toolvet_core::text::count;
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

#[derive(Default)]
pub struct Measure {
    pub figures: Option<String>,
    /// Why the item was not checked, or not in full.
    pub gap: Option<String>,
    /// What would close the gap.
    pub remedy: Option<&'static str>,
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

    fn remedy(self, remedy: &'static str) -> Self {
        Self { remedy: Some(remedy), ..self }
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

    /// The tools of which `fields` were read in full, and one rule's findings on them. An ignore changes
    /// an item's status but not its figures, so this does not go by the outcome's diagnostics.
    fn unsuppressed(&self, id: &str, fields: &[&str]) -> (usize, Vec<Finding>) {
        let rule = self.settings.rule(id).cloned().or_else(|| toolvet_lints::rule(id).map(RuleSettings::new));
        let settings = Settings { rules: rule.into_iter().collect(), targets: None };
        let mut findings = Vec::new();
        for catalog in self.outcome.readings.iter().map(|reading| &reading.catalog) {
            let on_whole_tool = |finding: &Finding| is_known(catalog.definition(finding.subject), fields);
            findings.extend(toolvet_lints::check(catalog, None, &settings).into_iter().filter(on_whole_tool));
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
            let missed = misses.iter().filter(|miss| miss.key.as_deref() == Some(axis)).count();
            format!("{axis} {}", tools.saturating_sub(missed))
        };
        self.tools().figures(format!("by how many of {tools}: {}", AXES.map(share).join(", ")))
    }

    pub fn effects(&self) -> Measure {
        let (mut reads, mut writes, mut undeclared) = (0, 0, 0);
        for tool in self.all_tools() {
            let hint = |name| tool.definition.get("annotations")?.get(name)?.as_bool();
            match (hint("readOnlyHint"), hint("destructiveHint")) {
                (Some(true), _) => reads += 1,
                (None, None) => undeclared += 1,
                _ => writes += 1,
            }
        }
        // The rules stay quiet where they cannot tell what a tool does.
        let rules = ["missing-effect-hint", "ambiguous-effect", "unscoped-query"];
        let reported: usize = rules.iter().map(|rule| self.unsuppressed(rule, EFFECT).1.len()).sum();
        let measure = match self.tools_with(EFFECT) {
            whole if whole.gap.is_none() && undeclared > reported => {
                Measure::gap(format!("{} could not be judged", undeclared - reported))
                    .remedy("set `readOnlyHint` on every tool")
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
        let measure = match tools.saturating_sub(reached) {
            0 => Measure::default(),
            _ if skipped > 0 => Measure::gap(format!("{skipped} not allowed"))
                .remedy("let the probe call the tools that write: `--sandbox` or, on data that you can lose, `--allow-writes` or `--allow-destructive`"),
            missed => Measure::gap(format!("{missed} not reached")),
        };
        measure.figures(format!("{reached} of {}", count(tools, "tool")))
    }
}
