//! Validates one small value against one subschema, with nothing to compile. List rules use it
//! where a [`Validator`](super::Validator) for every tool would cost more than the whole lint.

use super::validator::has_format;
use super::wording::complaint;
use super::{Dialect, Shape, repeated};
use crate::json::Kind;
use crate::schema::{Keyword, Node, Step};
use crate::{Json, pattern};

const MAX_STEPS: usize = 2000;
const MAX_DEPTH: usize = 64;

#[derive(Clone, Copy)]
pub enum Verdict<'a> {
    Accepts,
    Rejects(Rejection<'a>),
    /// Something is unknown, malformed, too large, or needs a keyword that is not modelled.
    Undecided,
}

#[derive(Clone, Copy)]
pub struct Rejection<'a> {
    pub node: Node<'a>,
    /// `None` for the schema `false`.
    pub keyword: Option<Keyword>,
    /// The value that was judged, or a part of it.
    pub value: &'a Json,
}

pub fn judge<'a>(node: Node<'a>, value: &'a Json) -> Verdict<'a> {
    if !value.is_wholly_certain() {
        return Verdict::Undecided;
    }
    Judge { steps_left: MAX_STEPS, depth: 0 }.schema(node, value)
}

impl<'a> Verdict<'a> {
    pub fn rejection(self) -> Option<Rejection<'a>> {
        if let Self::Rejects(rejection) = self { Some(rejection) } else { None }
    }

    fn passes(self) -> Option<bool> {
        (!matches!(self, Self::Undecided)).then_some(matches!(self, Self::Accepts))
    }

    fn all(verdicts: impl Iterator<Item = Self>) -> Self {
        let mut overall = Self::Accepts;
        for verdict in verdicts {
            match verdict {
                Self::Rejects(_) => return verdict,
                Self::Undecided => overall = verdict,
                Self::Accepts => {}
            }
        }
        overall
    }
}

impl Rejection<'_> {
    /// The rest of a sentence about the value: "is above the maximum of 5".
    pub fn complaint(&self) -> String {
        let limit = self.keyword.and_then(|keyword| self.node.get(keyword));
        complaint(self.keyword, limit.unwrap_or(&Json::NULL), self.value)
    }
}

struct Judge {
    steps_left: usize,
    depth: usize,
}

impl Judge {
    fn schema<'a>(&mut self, node: Node<'a>, value: &'a Json) -> Verdict<'a> {
        let json = node.json();
        let size = |keyword| node.get(keyword).map_or(0, |value| value.members().len() + value.items().len());
        let cost = 1 + size(Keyword::Properties) + size(Keyword::Enum);
        self.steps_left = self.steps_left.saturating_sub(cost);
        match json.kind {
            Kind::Bool(true) => Verdict::Accepts,
            Kind::Bool(false) => Verdict::Rejects(Rejection { node, keyword: None, value }),
            Kind::Object(_) if !json.partial && self.steps_left > 0 && self.depth < MAX_DEPTH => {
                self.depth += 1;
                // Up to draft-07, nothing beside a `$ref` counts.
                let is_ref_alone =
                    node.has(Keyword::Ref) && Dialect::of(node.schema().root().json()) <= Dialect::Draft7;
                let keywords = json
                    .members()
                    .iter()
                    .filter_map(|member| Some((Keyword::parse(&member.key)?, &member.value)))
                    .filter(|(keyword, _)| !is_ref_alone || *keyword == Keyword::Ref);
                let verdict =
                    Verdict::all(keywords.map(|(keyword, limit)| self.keyword(node, keyword, limit, value)));
                self.depth -= 1;
                verdict
            }
            _ => Verdict::Undecided,
        }
    }

    fn keyword<'a>(
        &mut self,
        node: Node<'a>,
        keyword: Keyword,
        limit: &Json,
        value: &'a Json,
    ) -> Verdict<'a> {
        use Keyword::*;
        let passes = match keyword {
            Title | Description | Default | Examples => Some(true),
            _ if !limit.is_certain() => None,
            Ref => return node.referenced().map_or(Verdict::Undecided, |target| self.schema(target, value)),
            AllOf => return Verdict::all(node.under(AllOf).map(|branch| self.schema(branch, value))),
            AnyOf | OneOf => return self.alternatives(node, keyword, value),
            If => match self.only(node, If, value).passes() {
                Some(holds) => return self.only(node, if holds { Then } else { Else }, value),
                None => None,
            },
            Not => self.only(node, Not, value).passes().map(|passes| !passes),
            Properties => {
                let given =
                    node.properties().filter_map(|(name, property)| Some((property, value.get(name)?)));
                return Verdict::all(given.map(|(property, value)| self.schema(property, value)));
            }
            AdditionalProperties => return self.additional_properties(node, value),
            Items | PrefixItems => return self.items(node, keyword, value),
            PatternProperties
            | UnevaluatedProperties
            | PropertyNames
            | DependentRequired
            | DependentSchemas
            | Dependencies => value.members().is_empty().then_some(true),
            AdditionalItems | UnevaluatedItems | Contains => value.as_array().is_none().then_some(true),
            DynamicRef | RecursiveRef => None,
            Type if !Shape::Types.fits(limit) || !limit.is_wholly_certain() => None,
            Type => Some(node.types().admit(value)),
            _ => assertion(keyword, limit, value),
        };
        match passes {
            Some(true) => Verdict::Accepts,
            Some(false) => Verdict::Rejects(Rejection { node, keyword: Some(keyword), value }),
            None => Verdict::Undecided,
        }
    }

    fn only<'a>(&mut self, node: Node<'a>, keyword: Keyword, value: &'a Json) -> Verdict<'a> {
        node.under(keyword).next().map_or(Verdict::Accepts, |child| self.schema(child, value))
    }

    fn alternatives<'a>(&mut self, node: Node<'a>, keyword: Keyword, value: &'a Json) -> Verdict<'a> {
        let (mut accepted, mut undecided, mut near) = (0, false, Vec::new());
        for branch in node.under(keyword) {
            match self.schema(branch, value) {
                Verdict::Accepts if keyword == Keyword::AnyOf => return Verdict::Accepts,
                Verdict::Accepts => accepted += 1,
                Verdict::Undecided if self.steps_left == 0 => return Verdict::Undecided,
                Verdict::Undecided => undecided = true,
                Verdict::Rejects(found)
                    if found.keyword == Some(Keyword::Type) && std::ptr::eq(found.value, value) => {}
                Verdict::Rejects(found) => near.push(found),
            }
        }
        match (accepted, near.as_slice()) {
            (0 | 1, _) if undecided => Verdict::Undecided,
            (1, _) => Verdict::Accepts,
            // The one branch of the right type says more than "none fits".
            (0, [only]) => Verdict::Rejects(*only),
            _ => Verdict::Rejects(Rejection { node, keyword: Some(keyword), value }),
        }
    }

    fn additional_properties<'a>(&mut self, node: Node<'a>, value: &'a Json) -> Verdict<'a> {
        let declared = node.get(Keyword::Properties);
        if node.has(Keyword::PatternProperties) || declared.is_some_and(|declared| !declared.is_certain()) {
            return if value.members().is_empty() { Verdict::Accepts } else { Verdict::Undecided };
        }
        let others = value
            .members()
            .iter()
            .filter(|member| declared.and_then(|declared| declared.get(&member.key)).is_none());
        Verdict::all(others.map(|member| self.only(node, Keyword::AdditionalProperties, &member.value)))
    }

    fn items<'a>(&mut self, node: Node<'a>, keyword: Keyword, value: &'a Json) -> Verdict<'a> {
        let prefix = node.get(Keyword::PrefixItems).map_or(0, |prefix| prefix.items().len());
        let pairs = node.under(keyword).flat_map(|child| {
            let (skipped, count) =
                if let Step::Indexed(_, index) = child.step() { (index, 1) } else { (prefix, usize::MAX) };
            value.items().iter().skip(skipped).take(count).map(move |item| (child, item))
        });
        Verdict::all(pairs.map(|(child, item)| self.schema(child, item)))
    }
}

/// A keyword that has no subschema.
fn assertion(keyword: Keyword, limit: &Json, value: &Json) -> Option<bool> {
    use Keyword::*;
    let size = match (keyword, &value.kind) {
        (Enum | Const, _) => {
            let found = if keyword == Enum { limit.as_array()?.contains(value) } else { limit == value };
            return (found || limit.is_wholly_certain()).then_some(found);
        }
        (Pattern, Kind::String(text)) => return pattern::is_match(limit.as_str()?, text),
        (Format, Kind::String(text)) => return Some(has_format(text, limit.as_str()?)),
        (UniqueItems, Kind::Array(items)) => return Some(!limit.as_bool()? || repeated(items).is_empty()),
        (Required, Kind::Object(_)) => {
            let mut names = limit.as_array()?.iter();
            return names.try_fold(true, |all, name| Some(all && value.get(name.as_str()?).is_some()));
        }
        (Minimum | Maximum | ExclusiveMinimum | ExclusiveMaximum | MultipleOf, Kind::Number(number)) => {
            number.as_f64()?
        }
        (MinLength | MaxLength, Kind::String(text)) => text.chars().count() as f64,
        (MinItems | MaxItems, Kind::Array(items)) => items.len() as f64,
        (MinProperties | MaxProperties, Kind::Object(object)) => object.members().len() as f64,
        _ => return Some(true),
    };
    let limit = limit.as_f64()?;
    Some(match keyword {
        Minimum | MinLength | MinItems | MinProperties => size >= limit,
        ExclusiveMinimum => size > limit,
        ExclusiveMaximum => size < limit,
        // 0.3 is a multiple of 0.1, although their floats are not.
        MultipleOf => (limit > 0.0 && (size / limit).is_finite())
            .then(|| (size / limit - (size / limit).round()).abs() < 1e-9)?,
        _ => size <= limit,
    })
}
