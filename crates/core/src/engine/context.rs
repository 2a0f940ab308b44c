use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::{RuleSettings, Settings};
use crate::transcript::Exchange;
use crate::{Catalog, Finding, OptionValue, Pointer, Revision, Subject, SubjectKind};

/// What every rule may know beside the thing it is looking at.
pub struct Context<'a> {
    pub catalog: &'a Catalog,
    pub settings: &'a Settings,
    names: OnceLock<Vec<&'a str>>,
    by_name: OnceLock<FxHashMap<(SubjectKind, &'a str), usize>>,
}

impl<'a> Context<'a> {
    pub fn new(catalog: &'a Catalog, settings: &'a Settings) -> Self {
        Self { catalog, settings, names: OnceLock::new(), by_name: OnceLock::new() }
    }

    /// Runs a check in the name of a rule, if that is on.
    pub fn run(&self, rule: &str, check: impl FnOnce(&mut Report<'_>)) -> Vec<Finding> {
        let (Some(settings), mut findings) = (self.settings.rule(rule), Vec::new()) else {
            return Vec::new();
        };
        check(&mut Report { settings, subject: None, findings: &mut findings });
        findings.iter_mut().for_each(|finding| finding.level = settings.level_for(finding.level));
        findings
    }

    pub fn revision(&self) -> Revision {
        self.catalog.revision
    }

    /// The index of the subject that an exchange was about.
    pub fn subject_of(&self, exchange: &Exchange) -> Option<usize> {
        exchange.subject.as_ref().and_then(|subject| self.find(subject.kind, &subject.name))
    }

    /// The name of each subject, side by side in memory for a rule that compares many.
    pub fn names(&self) -> &[&'a str] {
        self.names.get_or_init(|| self.catalog.subjects.iter().map(Subject::name).collect())
    }

    /// The index of the first subject with this name.
    pub fn find(&self, kind: SubjectKind, name: &str) -> Option<usize> {
        let by_name = self.by_name.get_or_init(|| {
            let subjects = self.catalog.subjects.iter().zip(self.names()).enumerate().rev();
            subjects.map(|(index, (subject, name))| ((subject.kind, *name), index)).collect()
        });
        by_name.get(&(kind, name)).copied()
    }
}

/// Where one rule puts its findings, and reads its options.
pub struct Report<'a> {
    pub(super) settings: &'a RuleSettings,
    pub(super) subject: Option<usize>,
    pub(super) findings: &'a mut Vec<Finding>,
}

impl Report<'_> {
    /// The subject that the rule was called for; `None` is the server.
    pub fn subject(&self) -> Option<usize> {
        self.subject
    }

    /// A finding in the subject that the rule was called for.
    pub fn at(&mut self, pointer: impl Into<Pointer>, message: impl Into<String>) -> &mut Finding {
        self.about(self.subject, pointer, message)
    }

    pub fn about(
        &mut self,
        subject: Option<usize>,
        pointer: impl Into<Pointer>,
        message: impl Into<String>,
    ) -> &mut Finding {
        self.findings.push_mut(Finding::new(self.settings.rule, subject, pointer.into(), message.into()))
    }

    pub fn option(&self, name: &str) -> Option<&OptionValue> {
        self.settings.option(name)
    }

    pub fn number_option(&self, name: &str) -> Option<f64> {
        if let OptionValue::Number(number) = self.option(name)? { Some(*number) } else { None }
    }
}
