use std::borrow::Cow;
use std::ops::Range;

use serde::Serialize;
use thin_vec::ThinVec;

use crate::{Anchor, Fix, Pointer, Rule};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Info,
    Warning,
    Error,
}

impl Level {
    pub const ALL: [Self; 3] = [Self::Error, Self::Warning, Self::Info];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Info => "info",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

/// Which part of the thing at a pointer is meant.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Part {
    /// An object is shown by its key, and a whole subject by its name.
    #[default]
    Value,
    Key,
    /// Bytes of a string's value, after unescaping.
    Range(Range<usize>),
}

/// What a rule reports. It knows no file and no offset. Its lists are nearly always empty, and a
/// large catalog has many findings, so each list takes one word.
#[derive(Clone, Debug)]
pub struct Finding {
    pub rule: &'static Rule,
    pub level: Level,
    /// An index into the catalog's subjects; `None` is the server.
    pub subject: Option<usize>,
    pub pointer: Pointer,
    pub part: Part,
    /// Overrides the pointer as the place to show.
    pub anchor: Anchor,
    pub message: String,
    /// A few words under the marked text.
    pub label: Option<Cow<'static, str>>,
    pub help: Option<Cow<'static, str>>,
    /// Tells apart the findings of one rule at one pointer, in fingerprints.
    pub key: Option<Box<str>>,
    pub fix: Option<Fix>,
    pub related: ThinVec<Related>,
    /// The numbers of the exchanges that show it.
    pub evidence: ThinVec<u32>,
    /// The targets that are known to trip on it, as `--target` names them.
    pub targets: ThinVec<&'static str>,
}

/// Another place that explains a finding.
#[derive(Clone, Debug)]
pub struct Related {
    pub subject: Option<usize>,
    pub pointer: Pointer,
    /// Overrides the pointer, for a place in a handler.
    pub anchor: Anchor,
    /// It is on the way that a value or a call takes.
    pub is_step: bool,
    pub message: Cow<'static, str>,
}

impl Finding {
    pub fn new(rule: &'static Rule, subject: Option<usize>, pointer: Pointer, message: String) -> Self {
        Self {
            rule,
            level: rule.level,
            subject,
            pointer,
            part: Part::Value,
            anchor: Anchor::NONE,
            message,
            label: None,
            help: None,
            key: None,
            fix: None,
            related: ThinVec::new(),
            evidence: ThinVec::new(),
            targets: ThinVec::new(),
        }
    }

    /// Grades this finding above or below its rule's own level.
    pub fn level(&mut self, level: Level) -> &mut Self {
        self.level = level;
        self
    }

    pub fn on_key(&mut self) -> &mut Self {
        self.part = Part::Key;
        self
    }

    pub fn on_range(&mut self, range: Range<usize>) -> &mut Self {
        self.part = Part::Range(range);
        self
    }

    pub fn label(&mut self, label: impl Into<Cow<'static, str>>) -> &mut Self {
        self.label = Some(label.into());
        self
    }

    pub fn help(&mut self, help: impl Into<Cow<'static, str>>) -> &mut Self {
        self.help = Some(help.into());
        self
    }

    pub fn key(&mut self, key: impl Into<Box<str>>) -> &mut Self {
        self.key = Some(key.into());
        self
    }

    pub fn fix(&mut self, fix: impl Into<Option<Fix>>) -> &mut Self {
        self.fix = fix.into();
        self
    }

    pub fn related(
        &mut self,
        subject: Option<usize>,
        pointer: impl Into<Pointer>,
        message: impl Into<Cow<'static, str>>,
    ) -> &mut Self {
        let (pointer, message) = (pointer.into(), message.into());
        self.related.push(Related { subject, pointer, anchor: Anchor::NONE, is_step: false, message });
        self
    }

    /// Another place in the source. One that is nowhere is left out.
    pub fn also_at(&mut self, anchor: Anchor, message: impl Into<Cow<'static, str>>) -> &mut Self {
        self.in_source(anchor, false, message.into())
    }

    /// The next place on the way that a value or a call takes.
    pub fn step(&mut self, anchor: Anchor, message: impl Into<Cow<'static, str>>) -> &mut Self {
        self.in_source(anchor, true, message.into())
    }

    fn in_source(&mut self, anchor: Anchor, is_step: bool, message: Cow<'static, str>) -> &mut Self {
        let related = Related { subject: self.subject, pointer: Pointer::ROOT, anchor, is_step, message };
        self.related.extend((anchor != Anchor::NONE).then_some(related));
        self
    }

    pub fn evidence(&mut self, exchanges: impl IntoIterator<Item = u32>) -> &mut Self {
        self.evidence.extend(exchanges);
        self
    }
}
