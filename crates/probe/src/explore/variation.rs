//! The single changes worth trying on one parameter.

use serde_json::json;
use toolvet_core::Json;
use toolvet_core::schema::Type;
use toolvet_core::transcript::Change;
use toolvet_language::answer::is_named;
use toolvet_language::prose::{Claim, ClaimKind, Format};
use toolvet_language::vocabulary::arguments::{COSTLY, QUERIES};

use super::field::{Field, coerced};
use super::role::Role;
use super::safety::Manner;
use super::samples::{self, IMPROBABLE, NON_ASCII, WORD};

const MAX_MEMBERS: usize = 32;
const LARGE_NUMBER: f64 = 10_001.0;
const LONG_STRING: f64 = 5001.0;
const LONG_ARRAY: f64 = 101.0;
/// A bound beyond this is a type's and not the author's, or too costly to send.
const MAX_BOUND: f64 = 100_000.0;
const MAX_ITEMS: f64 = 500.0;

pub struct Variation {
    pub change: Change,
    pub value: Json,
}

pub struct Varier<'a> {
    pub field: &'a Field,
    pub manner: Manner,
    /// A value that worked, or else the best guess.
    pub typical: &'a Json,
}

impl Varier<'_> {
    pub fn variations(&self) -> Vec<Variation> {
        let mut found = Vec::new();
        let mut add = |change, value: Json| {
            // A server may take nonsense for its last case, or for `true`.
            let is_offered = matches!(
                change,
                Change::Member | Change::Default | Change::StatedDefault(_) | Change::Honours(_)
            );
            if self.field.permits(&value) && (is_offered || self.field.barred.is_empty()) {
                found.push(Variation { change, value });
            }
        };
        if self.field.role == Role::Reference {
            // What nothing is called cannot be harmed.
            let unknown = if self.field.is_numeric() {
                IMPROBABLE.into()
            } else {
                format!("{WORD}{IMPROBABLE}").into()
            };
            add(Change::Arbitrary, unknown);
            if self.manner == Manner::Reads {
                add(Change::NonAscii, NON_ASCII.into());
            }
        }
        if !self.field.is_pinned(self.manner) {
            self.declared(&mut add);
            self.field.claims.iter().for_each(|claim| self.claimed(claim, &mut add));
            self.forbidden(&mut add);
            self.undeclared(&mut add);
        }
        found
    }

    /// The typical value, with this magnitude or length.
    pub fn sized(&self, size: f64) -> Option<Json> {
        let is_affordable =
            size <= 100.0 || self.manner == Manner::Reads || !is_named(&self.field.name, COSTLY);
        match self.field.kind() {
            Type::Integer | Type::Number => (is_affordable && size.abs() <= MAX_BOUND).then(|| size.into()),
            Type::String => {
                (0.0..=MAX_BOUND).contains(&size).then(|| samples::of_length(size as usize).into())
            }
            Type::Array => {
                let item = self.typical.items().first().filter(|_| (0.0..=MAX_ITEMS).contains(&size))?;
                let is_text = self.field.item.as_ref().is_some_and(|item| is_free_text(item));
                let nth = |index: usize| if is_text { format!("{WORD}{index}").into() } else { item.clone() };
                (self.manner == Manner::Reads || is_text || size <= 3.0)
                    .then(|| Json::array((0..size as usize).map(nth)))
            }
            _ => None,
        }
    }

    /// What the schema promises to take.
    fn declared(&self, add: &mut impl FnMut(Change, Json)) {
        let field = self.field;
        let booleans = [false.into(), true.into()];
        let members =
            if field.is_boolean() && field.members.is_empty() { &booleans[..] } else { &field.members };
        members.iter().take(MAX_MEMBERS).for_each(|member| add(Change::Member, member.clone()));
        field.default.iter().for_each(|default| add(Change::Default, default.clone()));
        self.branches().into_iter().for_each(|value| add(Change::Branch, value));
        if field.role != Role::Reference
            && field.members.is_empty()
            && (field.kind() != Type::String || is_free_text(field))
        {
            field
                .min
                .iter()
                .chain(&field.max)
                .filter_map(|&bound| self.sized(bound))
                .for_each(|value| add(Change::OnBound, value));
        }
    }

    fn branches(&self) -> Vec<Json> {
        let field = self.field;
        let types = field.alternatives.iter().fold(field.types, |types, other| types.union(other.types));
        let listed = field.alternatives.iter().flat_map(|other| other.members.iter().take(MAX_MEMBERS));
        let mut values: Vec<Json> = listed.cloned().collect();
        let is_listed =
            |kind| field.alternatives.iter().any(|other| other.kind() == kind && !other.members.is_empty());
        for kind in types.iter().filter(|kind| *kind != field.kind() && !is_listed(*kind)) {
            match (kind, field.kind()) {
                (Type::Null, _) => values.push(Json::NULL),
                (Type::String, Type::Boolean) => values.extend(["true", "false", WORD].map(Json::from)),
                (Type::String, Type::Integer | Type::Number) if samples::format_of(field).is_none() => {
                    values.push(self.typical.to_string().into())
                }
                (Type::String, Type::Array) => values.extend(self.typical.items().first().cloned()),
                (Type::Array, _) if field.is_scalar() => values.push(Json::array([self.typical.clone()])),
                (Type::Integer | Type::Number, Type::String) => {
                    values.extend(
                        self.typical.as_str().and_then(|text| text.parse::<i64>().ok()).map(Json::from),
                    );
                }
                _ => {}
            }
        }
        values
    }

    /// For each claim in the prose, values that honour it and one that breaks it.
    fn claimed(&self, claim: &Claim, add: &mut impl FnMut(Change, Json)) {
        let field = self.field;
        let words = field.description.get(claim.range.clone()).unwrap_or_default();
        let typed = |text: &str| coerced(text.into(), field);
        let (honouring, breaking): (Vec<Json>, Vec<Json>) = match &claim.kind {
            ClaimKind::ClosedSet { values, .. }
                if field.is_scalar() && field.members.is_empty() && !field.is_boolean() =>
            {
                let outsider = if field.is_numeric() { Json::from(LARGE_NUMBER) } else { WORD.into() };
                (values.iter().take(MAX_MEMBERS).map(|value| typed(value)).collect(), vec![outsider])
            }
            ClaimKind::Bounds { min, max } if field.is_numeric() => self.around(*min, *max),
            ClaimKind::Length { min, max } if field.kind() == Type::Array || is_free_text(field) => {
                self.around(min.map(|min| min as f64), max.map(|max| max as f64))
            }
            // To look up a malformed id and find nothing is not to accept it.
            ClaimKind::Format(Format::Uuid | Format::Email) if field.role != Role::Plain => return,
            // There the form is that of a part of the value, as in `after:YYYY-MM-DD`.
            ClaimKind::Format(_) | ClaimKind::Layout(_)
                if is_named(&field.name, QUERIES) && !is_named(&field.name, "date|time") =>
            {
                return;
            }
            ClaimKind::Layout(layout) if field.kind() == Type::String && field.members.is_empty() => {
                let outsider = samples::EPOCH_MILLISECONDS.to_string();
                (vec![samples::in_layout(layout, &field.name).into()], vec![outsider.into()])
            }
            ClaimKind::Format(format) if field.is_scalar() && field.members.is_empty() => {
                self.formatted(*format)
            }
            ClaimKind::Default(text) if field.default.is_none() || field.default == Some(Json::NULL) => {
                return add(Change::StatedDefault(words.into()), typed(text));
            }
            _ => return,
        };
        honouring.into_iter().for_each(|value| add(Change::Honours(words.into()), value));
        breaking.into_iter().for_each(|value| add(Change::Breaks(words.into()), value));
    }

    fn around(&self, min: Option<f64>, max: Option<f64>) -> (Vec<Json>, Vec<Json>) {
        let sized = |sizes: [Option<f64>; 2]| {
            sizes.into_iter().flatten().filter_map(|size| self.sized(size)).collect()
        };
        (sized([max, min]), sized([max.map(|max| max + 1.0), min.map(|min| min - 1.0)]))
    }

    fn formatted(&self, format: Format) -> (Vec<Json>, Vec<Json>) {
        let field = self.field;
        let text = |value: String| {
            if field.types.contains(Type::String) { value.into() } else { coerced(value.into(), field) }
        };
        let is_testable = !matches!(format, Format::Uuid | Format::Email | Format::Time | Format::Uri);
        let honouring =
            samples::honouring(format, &field.name).into_iter().filter(|_| is_testable).map(text).collect();
        let mut breaking: Vec<Json> = samples::breaking(format).map(Json::from).into_iter().collect();
        if matches!(format, Format::Iso8601 | Format::Date | Format::DateTime)
            && field.types.single() != Some(Type::String)
        {
            breaking.push(samples::EPOCH_MILLISECONDS.into());
        }
        (honouring, breaking)
    }

    /// What the schema rules out. No validator in its lax mode would coerce these.
    fn forbidden(&self, add: &mut impl FnMut(Change, Json)) {
        let field = self.field;
        let wrong = if field.kind() == Type::String || field.types.contains(Type::String) {
            json!({ WORD: 1 }).into()
        } else {
            WORD.into()
        };
        add(Change::WrongType, wrong);
        if !field.members.is_empty() {
            return add(Change::NotMember, if field.is_numeric() { IMPROBABLE.into() } else { WORD.into() });
        }
        let past = [field.max.map(|max| max.floor() + 1.0), field.min.map(|min| min.ceil() - 1.0)];
        past.into_iter()
            .flatten()
            .filter_map(|size| self.sized(size))
            .for_each(|value| add(Change::PastBound, value));
        if let Some((pattern, text)) = field.pattern.as_ref().zip(self.typical.as_str()) {
            add(Change::PatternMismatch, format!("~{}", text.get(1..).unwrap_or_default()).into());
            if pattern.contains(r"\d") {
                add(Change::NonAsciiClass, replace_last(text, |c| c.is_ascii_digit(), '٣').into());
            } else if pattern.contains(r"\w") {
                add(Change::NonAsciiClass, replace_last(text, |c| c.is_ascii_alphabetic(), 'é').into());
            }
        }
    }

    /// What both schema and prose leave open.
    fn undeclared(&self, add: &mut impl FnMut(Change, Json)) {
        let field = self.field;
        if !field.members.is_empty() || !matches!(field.role, Role::Plain | Role::Content | Role::NewName) {
            return;
        }
        let (small, large): (&[f64], f64) = match field.kind() {
            Type::String if is_free_text(field) => {
                add(Change::Arbitrary, WORD.into());
                add(Change::NonAscii, NON_ASCII.into());
                add(Change::NonAsciiEscaped, NON_ASCII.into());
                (&[0.0], LONG_STRING)
            }
            Type::Integer | Type::Number
                if samples::format_of(field).is_none() && !is_closed_in_prose(field) =>
            {
                if let Some(whole) = self.typical.as_f64().filter(|_| field.kind() == Type::Number) {
                    add(Change::Fraction, (whole.floor() + 0.5).into());
                }
                (&[0.0, -1.0], LARGE_NUMBER)
            }
            Type::Array => (&[0.0], LONG_ARRAY),
            _ => return,
        };
        let stated = field.claims.iter().filter_map(|claim| match claim.kind {
            ClaimKind::Bounds { min, max } => Some((min.is_some(), max.is_some())),
            ClaimKind::Length { min, max } => Some((min.is_some(), max.is_some())),
            _ => None,
        });
        let (has_min, has_max) = stated.fold((false, false), |all, one| (all.0 || one.0, all.1 || one.1));
        if !has_min && field.min.is_none_or(|min| min < -MAX_BOUND) {
            small.iter().filter_map(|&size| self.sized(size)).for_each(|value| add(Change::Small, value));
        }
        if !has_max && field.max.is_none_or(|max| max > MAX_BOUND) {
            self.sized(large).into_iter().for_each(|value| add(Change::Large, value));
        }
    }
}

fn is_closed_in_prose(field: &Field) -> bool {
    field.claims.iter().any(|claim| matches!(claim.kind, ClaimKind::ClosedSet { .. }))
}

/// Whether neither the schema nor the prose limits what a string may hold.
pub fn is_free_text(field: &Field) -> bool {
    field.kind() == Type::String
        && matches!(field.role, Role::Plain | Role::Content | Role::NewName)
        && (field.members.is_empty() && field.pattern.is_none() && field.format.is_none())
        && samples::format_of(field).is_none()
        && !is_closed_in_prose(field)
        && !field.claims.iter().any(|claim| matches!(claim.kind, ClaimKind::Layout(_)))
}

fn replace_last(text: &str, wanted: impl Fn(char) -> bool, with: char) -> String {
    text.rfind(wanted).map_or_else(|| text.into(), |at| format!("{}{with}{}", &text[..at], &text[at + 1..]))
}
