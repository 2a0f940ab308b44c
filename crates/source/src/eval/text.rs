//! Building strings, so that each part can be found in the source, and each hole traced to its value.

use toolvet_core::json::HOLE;

use super::join::MAX_CHOICES;
use super::{At, Kind, Machine, TextId, Value, position, slice_range};
use crate::text::Text;

/// Copying this many bytes costs one step.
const BYTES_PER_STEP: usize = 32;

/// Text, and the values that its holes stand for, in order.
#[derive(Clone, Default)]
pub struct Template {
    pub text: Text,
    pub holes: Vec<Value>,
}

impl Template {
    pub fn hole(value: Value) -> Self {
        Self { text: Text::hole(), holes: vec![value] }
    }

    pub fn push(&mut self, other: &Self) {
        let length = self.text.as_str().len();
        self.text.push(&other.text);
        if self.text.as_str().len() > length {
            self.holes.extend(&other.holes);
        }
    }

    pub fn slice(&self, range: std::ops::Range<usize>) -> Self {
        let count = |end: usize| self.text.as_str().get(..end).map_or(0, |text| text.matches(HOLE).count());
        let holes = self.holes.iter().take(count(range.end)).skip(count(range.start)).copied().collect();
        Self { text: self.text.slice(range), holes }
    }

    /// The value, where this is nothing but its conversion to a string.
    pub fn only_hole(&self) -> Option<Value> {
        self.holes.first().copied().filter(|_| self.text.as_str().len() == HOLE.len_utf8())
    }

    /// Other text with the same holes, as after trimming.
    pub fn changed(&self, change: impl FnOnce(&Text) -> Text) -> Self {
        Self { text: change(&self.text), holes: self.holes.clone() }
    }
}

impl From<Text> for Template {
    fn from(text: Text) -> Self {
        Self { text, holes: Vec::new() }
    }
}

impl std::ops::Index<TextId> for Machine<'_> {
    type Output = Template;

    fn index(&self, id: TextId) -> &Template {
        &self.heap.texts[id.index()]
    }
}

impl Machine<'_> {
    pub fn new_text(&mut self, text: impl Into<Template>, at: At) -> Value {
        let template = text.into();
        // Short text is free, so that names are still read when the fuel is gone.
        let steps = template.text.as_str().len() / BYTES_PER_STEP + template.holes.len();
        if steps > 1 && !self.spend(steps) {
            return at.unknown();
        }
        self.heap.texts.push(template);
        at.value(Kind::Text(TextId::last_of(&self.heap.texts)))
    }

    /// Text that stands for all that is written at `at`.
    pub fn word(&mut self, word: &str, at: At) -> Value {
        let text = self.span(at).map_or_else(|| Text::generated(word), |span| Text::at(span, word));
        self.new_text(text, at)
    }

    /// What a model compares and prints as; any other value itself.
    pub fn plain(&self, value: Value) -> Value {
        let Kind::Model(id) = value.kind else { return value };
        self.heap.models[id.index()].plain().map_or(value, |plain| plain.maybe_if(value.maybe))
    }

    pub fn text_of(&self, value: Value) -> Option<&Text> {
        if let Kind::Text(id) = self.plain(value).kind { Some(&self[id].text) } else { None }
    }

    /// A string that is known in full.
    pub fn str(&self, value: Value) -> Option<&str> {
        self.text_of(value).filter(|text| !value.maybe && !text.has_hole()).map(Text::as_str)
    }

    /// A value as a template shows it.
    pub fn shown(&mut self, value: Value) -> Template {
        let [yes, no, null] = self.language.conventions().words;
        let word = match self.plain(value).kind {
            _ if value.maybe => return Template::hole(value),
            Kind::Text(id) => {
                let steps = self[id].text.as_str().len() / 8;
                return if steps < 8 || self.spend(steps) { self[id].clone() } else { Template::hole(value) };
            }
            Kind::Float(number) if number.fract() == 0.0 && number.abs() < 1e15 => format!("{number:.1}"),
            // Beyond these, languages go over to exponents, each in its own way.
            Kind::Number(number) | Kind::Float(number)
                if number == 0.0 || (1e-4..1e15).contains(&number.abs()) =>
            {
                (number + 0.0).to_string()
            }
            Kind::Bool(truth) => if truth { yes } else { no }.into(),
            Kind::Null => null.into(),
            Kind::List(_) if let Some(Some(text)) = self.nested(|it| it.language().list_text(it, value)) => {
                return self.shown(text);
            }
            _ => return Template::hole(value),
        };
        Text::generated(word).into()
    }

    /// The parts as one string; a choice of strings where a few parts are choices.
    pub fn concatenate(&mut self, parts: &[Value], at: At) -> Value {
        let mut templates = vec![Template::default()];
        for &part in parts {
            let choices = self.choices(part);
            // A handler's text is told by its holes, and is never shown.
            let is_split = choices.len() > 1 && !part.maybe && self.trace.is_none();
            if is_split && templates.len() * choices.len() <= MAX_CHOICES {
                let ends: Vec<_> = choices.into_iter().map(|choice| self.shown(choice)).collect();
                let starts = std::mem::take(&mut templates);
                for (start, end) in starts.iter().flat_map(|start| ends.iter().map(move |end| (start, end))) {
                    templates.push(start.clone());
                    templates.last_mut().into_iter().for_each(|whole| whole.push(end));
                }
            } else {
                let part = if is_split { self.merged(part) } else { part };
                let end = self.shown(part);
                templates.iter_mut().for_each(|template| template.push(&end));
            }
        }
        let texts: Vec<_> = templates.into_iter().map(|template| self.new_text(template, at)).collect();
        texts.into_iter().reduce(|a, b| self.join(a, b)).unwrap_or(at.unknown())
    }

    /// The items as one string, with a separator between them.
    pub fn joined(&mut self, items: &[Value], separator: Value, at: At) -> Value {
        let (separator, mut whole) = (self.shown(separator), Template::default());
        if !self.spend(items.len().saturating_mul(separator.text.as_str().len()) / BYTES_PER_STEP) {
            return at.unknown();
        }
        let first = items.iter().position(|item| !item.maybe).unwrap_or(items.len());
        for (index, &item) in items.iter().enumerate() {
            // The hole of an item that may be absent stands for its separator too.
            if index > first && !item.maybe || index > 0 && self.trace.is_some() {
                whole.push(&separator);
            }
            let item = if self.trace.is_none() { self.merged(item) } else { item };
            whole.push(&self.shown(item));
        }
        self.new_text(whole, at)
    }

    /// Applies a change that keeps the holes, such as trimming.
    pub fn change_text(&mut self, text: Value, change: impl FnOnce(&Text) -> Text, at: At) -> Value {
        let changed = self.shown(text).changed(change);
        self.new_text(changed, at)
    }

    /// The parts of a string that is known in full.
    pub fn split(&mut self, text: Value, separator: &str, at: At) -> Option<Value> {
        self.str(text).filter(|_| !separator.is_empty())?;
        let parts = self.text_of(text)?.split(separator);
        let parts = parts.into_iter().map(|part| self.new_text(part, at)).collect();
        Some(self.new_list(parts, at))
    }

    /// A part of a string; see [`slice_range`]. Languages count what is not ASCII in different ways.
    pub fn slice_text(&mut self, text: Value, start: Value, end: Value, at: At) -> Option<Value> {
        let range = slice_range(self.str(text).filter(|text| text.is_ascii())?.len(), start, end)?;
        let part = self.text_of(text)?.slice(range);
        Some(self.new_text(part, at))
    }

    pub fn character(&mut self, text: Value, index: Value) -> Option<Value> {
        let index = position(self.str(text).filter(|text| text.is_ascii())?.len(), index)?;
        let character = self.text_of(text)?.slice(index..index + 1);
        Some(self.new_text(character, text.at))
    }
}
