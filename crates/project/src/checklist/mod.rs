//! Sorts the findings of a run into the items of the checklist.

mod distribution;
mod items;
mod measure;
mod stores;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use toolvet_core::checklist::{Checklist, Item, ItemStatus, Readiness, Step};
use toolvet_core::text::count;
use toolvet_core::{Finding, Level, Outcome};

use self::items::{CLIENTS, OTHER, SPECS, STORES, Spec};
use self::measure::{Measure, Run};
use crate::Config;

const NEXT_STEPS: usize = 3;

/// For an outcome that was linted with [`Config::widen_for_checklist`].
pub fn checklist(outcome: &Outcome, config: &Config) -> Checklist {
    let run = Run { outcome, settings: &config.settings() };
    // With `--fail-on never` the exit code is 0, but an error is still no pass.
    let gate = config.fail_on.level().unwrap_or(Level::Error);
    let mut order: Vec<usize> = (0..outcome.diagnostics.len()).collect();
    order.sort_by_key(|&index| Reverse(run.finding(index).level));
    let mut by_item = BTreeMap::<&str, Vec<usize>>::new();
    let mut owners = BTreeMap::new();
    for &index in &order {
        let rule = run.finding(index).rule;
        by_item.entry(owners.entry(rule.id).or_insert_with(|| items::owner(rule))).or_default().push(index);
    }
    let (mut items, mut remedies) = (Vec::new(), Vec::new());
    for spec in SPECS {
        let findings = by_item.remove(spec.id).unwrap_or_default();
        let measure = run.measure(spec);
        remedies.extend(measure.remedy.clone().filter(|remedy| !remedies.contains(remedy)));
        match spec.id {
            OTHER if findings.is_empty() => {}
            CLIENTS => items.extend(run.clients(spec, &measure, &order, gate)),
            STORES => items.extend(run.stores(spec, &order, gate)),
            _ => {
                let accepted = run.accepted(|finding| items::owner(finding.rule) == spec.id);
                items.push(run.item(spec, &measure, findings, accepted, gate));
            }
        }
    }
    let has = |status| items.iter().any(|item: &Item| item.status == status);
    let verdict = match (has(ItemStatus::Fail), has(ItemStatus::NotChecked) || !remedies.is_empty()) {
        (true, _) => Readiness::NotReady,
        (false, true) => Readiness::Incomplete,
        (false, false) => Readiness::Ready,
    };
    Checklist { verdict, items, next: run.next_steps(&order, &remedies, gate) }
}

impl Run<'_> {
    fn finding(&self, index: usize) -> &Finding {
        &self.outcome.diagnostics[index].finding
    }

    /// A rule that is on by default and was switched off is a gap too.
    fn measure(&self, spec: &Spec) -> Measure {
        let rules = || toolvet_lints::rules().filter(|rule| items::owner(rule) == spec.id);
        let is_on = |id| self.settings.rule(id).is_some();
        if spec.id != OTHER && !rules().any(|rule| is_on(rule.id)) {
            return Measure { gap: Some("its rules are off".into()), ..Measure::default() };
        }
        let mut measure = (spec.measure)(self);
        let off = rules().filter(|rule| rule.on_by_default && !is_on(rule.id)).count();
        if off > 0 {
            measure.figures = Some(
                measure
                    .figures
                    .into_iter()
                    .chain([format!("{} off", count(off, "rule"))])
                    .collect::<Vec<_>>()
                    .join("; "),
            );
        }
        measure
    }

    /// How many of an item's findings the baseline accepts.
    fn accepted(&self, belongs: impl Fn(&Finding) -> bool) -> usize {
        self.outcome.baselined.iter().filter(|found| belongs(&found.finding)).count()
    }

    fn item(
        &self,
        spec: &Spec,
        measure: &Measure,
        findings: Vec<usize>,
        accepted: usize,
        gate: Level,
    ) -> Item {
        let gravest = findings.first().map(|&index| self.finding(index));
        let status = match gravest.map(|finding| finding.level) {
            Some(level) if level >= gate => ItemStatus::Fail,
            Some(Level::Warning) => ItemStatus::Warn,
            _ if measure.gap.is_some() => ItemStatus::NotChecked,
            Some(_) => ItemStatus::Info,
            None if measure.exemption.is_some() => ItemStatus::NotApplicable,
            None => ItemStatus::Pass,
        };
        let found = gravest.map(|gravest| {
            let peers =
                findings.iter().take_while(|&&index| self.finding(index).level == gravest.level).count();
            // A failure that has one cause names it.
            if status == ItemStatus::Fail && peers == 1 {
                gravest.message.clone()
            } else {
                count(peers, gravest.level.as_str())
            }
        });
        let shows_figures = status != ItemStatus::Fail || spec.section != "Distribution";
        let figures = measure.figures.clone().filter(|_| shows_figures);
        let found =
            found.filter(|_| figures.is_none() || matches!(status, ItemStatus::Fail | ItemStatus::Warn));
        let baseline = (accepted > 0).then(|| match status {
            ItemStatus::Pass => {
                format!("only through the baseline, which accepts {}", count(accepted, "finding"))
            }
            _ => format!("the baseline accepts {accepted} more"),
        });
        let parts = [found, baseline, figures, measure.gap.clone()];
        let detail = match &measure.exemption {
            Some(reason) if status == ItemStatus::NotApplicable => reason.clone(),
            _ => parts.into_iter().flatten().collect::<Vec<_>>().join("; "),
        };
        Item { id: spec.id.into(), section: spec.section, title: spec.title.into(), status, detail, findings }
    }

    /// An item for each target, with every finding that names it, whichever rule reported that.
    fn clients(&self, spec: &Spec, measure: &Measure, order: &[usize], gate: Level) -> Vec<Item> {
        let item = |(target, name): (&str, &str)| {
            let belongs = |finding: &Finding| finding.targets.contains(&target);
            let findings = order.iter().copied().filter(|&index| belongs(self.finding(index)));
            Item {
                id: format!("client:{target}"),
                title: name.into(),
                ..self.item(spec, measure, findings.collect(), self.accepted(belongs), gate)
            }
        };
        toolvet_lints::selected_targets(self.settings).map(item).collect()
    }

    /// What keeps it from being ready comes first: failures by rule, then what was not checked.
    fn next_steps(&self, order: &[usize], remedies: &[String], gate: Level) -> Vec<Step> {
        let mut groups = BTreeMap::<_, Vec<usize>>::new();
        for &index in order {
            groups.entry((self.finding(index).level, self.finding(index).rule.id)).or_default().push(index);
        }
        let mut groups: Vec<_> = groups.into_iter().collect();
        groups.sort_by_key(|((level, rule), group)| {
            (Reverse(*level), !self.finding(group[0]).rule.on_by_default, Reverse(group.len()), *rule)
        });
        let (pressing, advice): (Vec<_>, Vec<_>) = groups.iter().partition(|((level, _), _)| *level >= gate);
        let step = |(_, group): &(_, Vec<usize>)| {
            let first = self.finding(group[0]);
            let more =
                if group.len() > 1 { format!(", and {} more", group.len() - 1) } else { String::new() };
            let help = first.help.as_ref().map(|help| format!(": {help}")).unwrap_or_default();
            Step {
                text: format!("{}{help} [{}{more}]", first.message, first.rule.id),
                finding: Some(group[0]),
            }
        };
        let remedies = remedies.iter().map(|remedy| Step { text: remedy.clone(), finding: None });
        pressing
            .into_iter()
            .map(step)
            .chain(remedies)
            .chain(advice.into_iter().map(step))
            .take(NEXT_STEPS)
            .collect()
    }
}
