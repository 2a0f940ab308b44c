//! A schema boiled down to what it takes to make a value: references followed, `allOf` merged.

use std::borrow::Cow;

use toolvet_core::schema::{Keyword, Node, Type, Types};
use toolvet_core::validate::Validator;
use toolvet_core::{Json, Pointer, pattern};
use toolvet_language::answer::plain_text;
use toolvet_language::prose::{self, Claim, ClaimKind};

use super::barred::Barred;
use super::role::Role;
use crate::secrets::Secrets;

const MAX_DEPTH: usize = 8;
/// Bounds the work on a schema that is recursive, or doubles at each step.
const MAX_FIELDS: usize = 2000;
const MAX_MERGED: usize = 32;

#[derive(Default)]
pub struct Field {
    /// Its key; for the items of an array, the array's.
    pub name: String,
    pub schema: Pointer,
    pub role: Role,
    /// Whether it is a path that the tool writes to. Tools marked read-only have those too.
    pub is_destination: bool,
    /// Whether only a word of its tool's name, such as `export`, makes it so.
    pub may_be_source: bool,
    pub defaults_to_host: bool,
    pub barred: Barred,
    pub required: bool,
    pub description: String,
    pub claims: Vec<Claim>,
    pub types: Types,
    /// Its `enum`, or its `const`.
    pub members: Vec<Json>,
    pub default: Option<Json>,
    pub examples: Vec<Json>,
    pub format: Option<String>,
    /// Checks that format and nothing else.
    pub format_check: Option<Validator>,
    pub pattern: Option<String>,
    /// Inclusive bounds on a number, or on the length of a string or an array.
    pub min: Option<f64>,
    pub max: Option<f64>,
    pub multiple_of: Option<f64>,
    pub min_properties: usize,
    pub is_closed: bool,
    pub properties: Vec<Field>,
    /// The first items of a tuple.
    pub prefix: Vec<Field>,
    /// The items of an array, or the values of a map.
    pub item: Option<Box<Field>>,
    /// The other branches of a union, apart from null. The first is merged into this field.
    pub alternatives: Vec<Field>,
}

struct Builder {
    fields_left: usize,
}

impl Field {
    pub fn of(root: Node<'_>) -> Self {
        Builder { fields_left: MAX_FIELDS }.field("", root, 0)
    }

    /// A prompt's argument, or a template's variable.
    pub fn text(name: &str, schema: Pointer, description: &str, required: bool) -> Self {
        let mut field = Self { name: name.into(), schema, required, ..Self::default() };
        field.types = [Type::String].into_iter().collect();
        field.describe(description);
        field
    }

    pub fn describe(&mut self, description: &str) {
        self.description = description.into();
        self.claims = prose::claims(description);
    }

    /// Its default, from the schema or else from the prose.
    pub fn effective_default(&self) -> Option<Json> {
        let stated = self.claims.iter().find_map(|claim| match &claim.kind {
            ClaimKind::Default(text) => Some(coerced(text.as_str().into(), self)),
            _ => None,
        });
        self.default.clone().filter(|default| !default.is_null()).or(stated)
    }

    /// Takes the secrets out again, once the field has been judged by its real text.
    pub fn redact(&mut self, secrets: &Secrets) {
        // A number that is a secret would go out as a string, so it is not sent at all.
        let redact = |value: &mut Json| {
            let was_number = value.as_number().is_some();
            secrets.redact_json(value);
            was_number == value.as_number().is_some()
        };
        self.name = secrets.redact(&self.name).into();
        self.schema = secrets.redact_pointer(&self.schema);
        if let Cow::Owned(description) = secrets.redact(&self.description.clone()) {
            self.describe(&description);
        }
        self.pattern = self.pattern.take().map(|pattern| secrets.redact(&pattern).into());
        self.default.take_if(|default| !redact(default));
        for values in [&mut self.members, &mut self.examples, &mut self.barred.members] {
            values.retain_mut(redact);
        }
        self.parts_mut().for_each(|part| part.redact(secrets));
    }

    /// The type of value to make for it.
    pub fn kind(&self) -> Type {
        let preferred = [Type::Boolean, Type::Integer, Type::Number, Type::String, Type::Array, Type::Object];
        let declared = preferred.into_iter().find(|kind| self.types.contains(*kind));
        declared.unwrap_or_else(|| match self.members.first().or(self.default.as_ref()).and_then(Type::of) {
            _ if !self.properties.is_empty() => Type::Object,
            _ if self.item.is_some() => Type::Array,
            _ if self.types.contains(Type::Null) => Type::Null,
            Some(kind) if kind != Type::Null => kind,
            _ => Type::String,
        })
    }

    pub fn is_scalar(&self) -> bool {
        !matches!(self.kind(), Type::Array | Type::Object) || !self.members.is_empty()
    }

    pub fn is_boolean(&self) -> bool {
        self.kind() == Type::Boolean
    }

    pub fn is_numeric(&self) -> bool {
        matches!(self.kind(), Type::Integer | Type::Number)
    }

    pub fn parts(&self) -> impl Iterator<Item = &Self> {
        self.properties.iter().chain(&self.prefix).chain(self.item.as_deref()).chain(&self.alternatives)
    }

    pub fn parts_mut(&mut self) -> impl Iterator<Item = &mut Self> {
        let lists = self.properties.iter_mut().chain(&mut self.prefix).chain(&mut self.alternatives);
        lists.chain(self.item.as_deref_mut())
    }

    /// A quick test of one scalar. The validator has the last word on a whole call.
    pub fn admits(&self, value: &Json) -> bool {
        if !self.members.is_empty() {
            return self.members.contains(value);
        }
        let size = value.as_f64().or(value.as_str().map(|text| text.chars().count() as f64));
        let is_multiple = |step: f64| value.as_f64().is_none_or(|number| (number / step).fract() == 0.0);
        let matches =
            |pattern: &str| value.as_str().is_none_or(|text| pattern::is_match(pattern, text) != Some(false));
        (self.types.is_empty() || self.types.admit(value))
            && size.is_none_or(|size| {
                self.min.is_none_or(|min| size >= min) && self.max.is_none_or(|max| size <= max)
            })
            && self.multiple_of.is_none_or(is_multiple)
            && self.format_check.as_ref().is_none_or(|check| check.is_valid(value))
            && self.pattern.as_deref().is_none_or(matches)
    }
}

impl Builder {
    fn field(&mut self, name: &str, node: Node<'_>, depth: usize) -> Field {
        self.with_branch(name, node, 0, depth)
    }

    /// The field as it is where its union takes this branch.
    fn with_branch(&mut self, name: &str, node: Node<'_>, branch: usize, depth: usize) -> Field {
        self.fields_left = self.fields_left.saturating_sub(1);
        let mut field = Field { name: name.into(), schema: node.pointer(), ..Field::default() };
        let (nodes, branches, is_nullable) = merged(node, branch);
        for &part in &nodes {
            absorb_keywords(&mut field, part);
        }
        for &part in &nodes {
            absorb_bounds(&mut field, part);
            if depth < MAX_DEPTH && self.fields_left > 0 {
                self.absorb_parts(&mut field, part, depth + 1);
            }
        }
        let required = nodes.iter().filter_map(|part| part.get(Keyword::Required)).flat_map(Json::items);
        for name in required.filter_map(Json::as_str).take(MAX_FIELDS) {
            match field.properties.iter_mut().find(|property| property.name == name) {
                Some(property) => property.required = true,
                None => field.properties.push(Field::text(name, node.pointer(), "", true)),
            }
        }
        field.format_check = field
            .format
            .as_deref()
            .and_then(|format| Validator::new(&Json::object([("format", format.into())])));
        if is_nullable {
            field.types = field.types.union([Type::Null].into_iter().collect());
        }
        for other in (1..branches).take_while(|_| branch == 0).take(8) {
            if self.fields_left > 0 {
                field.alternatives.push(self.with_branch(name, node, other, depth + 1));
            }
        }
        // A union of constants is an enum.
        if !field.members.is_empty() && field.alternatives.iter().all(|other| !other.members.is_empty()) {
            field.members.extend(field.alternatives.drain(..).flat_map(|other| other.members));
        }
        field
    }

    fn absorb_parts(&mut self, field: &mut Field, node: Node<'_>, depth: usize) {
        let mut properties: Vec<_> = node.properties().collect();
        // An optional property far down is the first thing to give up.
        properties
            .retain(|(_, child)| child.json().as_bool() != Some(false) && (depth < 5 || child.is_required()));
        for (name, child) in properties.into_iter().take(MAX_FIELDS / 4) {
            let known = field.properties.iter().position(|property| property.name == name);
            let property = self.field(name, child, depth);
            match known {
                // A branch narrows its parent's property, as with a discriminator.
                Some(index) if !property.members.is_empty() => field.properties[index] = property,
                Some(_) => {}
                None => field.properties.push(property),
            }
        }
        let name = field.name.clone();
        let positional = node
            .under(Keyword::PrefixItems)
            .chain(node.under(Keyword::Items).filter(|_| node.items().is_none()));
        field.prefix.extend(positional.take(MAX_MERGED).map(|child| self.field(&name, child, depth)));
        let values =
            || node.under(Keyword::AdditionalProperties).find(|child| !child.json().members().is_empty());
        if let Some(item) =
            node.items().or_else(values).filter(|item| field.item.is_none() && item.json().is_object())
        {
            field.item = Some(Box::new(self.field(&name, item, depth)));
        }
    }
}

/// The nodes that together describe one value, how many branches its first union has, and whether
/// one of those is null.
fn merged(node: Node<'_>, branch: usize) -> (Vec<Node<'_>>, usize, bool) {
    let (mut nodes, mut branches, mut is_nullable) = (vec![node], 0, false);
    let mut next = 0;
    while let Some(&current) = nodes.get(next).filter(|_| next < MAX_MERGED) {
        next += 1;
        let union = current.under(Keyword::AnyOf).chain(current.under(Keyword::OneOf));
        let (nulls, real): (Vec<_>, Vec<_>) =
            union.partition(|other| other.get_str(Keyword::Type) == Some("null"));
        is_nullable |= !nulls.is_empty();
        let is_first_union = branches == 0 && real.len() > 1;
        if is_first_union {
            branches = real.len();
        }
        let chosen = real.get(if is_first_union { branch } else { 0 }).copied();
        for part in current.referenced().into_iter().chain(current.under(Keyword::AllOf)).chain(chosen) {
            if !nodes.contains(&part) && nodes.len() < MAX_MERGED {
                nodes.push(part);
            }
        }
    }
    (nodes, branches, is_nullable)
}

fn absorb_keywords(field: &mut Field, node: Node<'_>) {
    if field.types.is_empty() {
        field.types = node.types();
    }
    if let Some(description) = node.description().filter(|_| field.description.is_empty()) {
        field.describe(description);
    }
    if field.members.is_empty() {
        let constant = node.get(Keyword::Const).map(std::slice::from_ref);
        field.members = constant.or(node.get(Keyword::Enum).map(Json::items)).unwrap_or_default().to_vec();
    }
    field.default = field.default.take().or_else(|| node.get(Keyword::Default).cloned());
    let examples = node.get(Keyword::Examples).map_or(&[][..], Json::items);
    field.examples.extend(examples.iter().chain(node.json().get("example")).cloned());
    field.format = field.format.take().or_else(|| node.get_str(Keyword::Format).map(String::from));
    field.pattern = field.pattern.take().or_else(|| node.get_str(Keyword::Pattern).map(String::from));
    field.multiple_of = field.multiple_of.or(node.get_f64(Keyword::MultipleOf).filter(|step| *step > 0.0));
    field.min_properties =
        field.min_properties.max(node.get_f64(Keyword::MinProperties).unwrap_or_default() as usize);
    field.is_closed |= node.get(Keyword::AdditionalProperties).and_then(Json::as_bool) == Some(false);
}

fn absorb_bounds(field: &mut Field, node: Node<'_>) {
    let get = |keyword| node.get_f64(keyword);
    let (min, max) = match field.kind() {
        Type::String => (get(Keyword::MinLength), get(Keyword::MaxLength)),
        Type::Array => (get(Keyword::MinItems), get(Keyword::MaxItems)),
        Type::Integer => (
            get(Keyword::ExclusiveMinimum)
                .map(|min| min.floor() + 1.0)
                .or(get(Keyword::Minimum).map(f64::ceil)),
            get(Keyword::ExclusiveMaximum)
                .map(|max| max.ceil() - 1.0)
                .or(get(Keyword::Maximum).map(f64::floor)),
        ),
        Type::Number => {
            const STEP: f64 = 1.0 / 64.0;
            (
                get(Keyword::ExclusiveMinimum).map(|min| min + STEP).or(get(Keyword::Minimum)),
                get(Keyword::ExclusiveMaximum).map(|max| max - STEP).or(get(Keyword::Maximum)),
            )
        }
        _ => (None, None),
    };
    field.min = field.min.into_iter().chain(min).reduce(f64::max);
    field.max = field.max.into_iter().chain(max).reduce(f64::min);
}

/// Text as the type that a field wants: an id may be a number in a string, or the reverse.
pub fn coerced(value: Json, field: &Field) -> Json {
    match (field.kind(), value.as_str()) {
        (Type::String, None) if value.as_number().is_some() && field.members.is_empty() => {
            plain_text(&value).into()
        }
        (Type::Integer | Type::Number | Type::Boolean, Some(text)) => {
            serde_json::from_str(&text.to_lowercase()).unwrap_or(value)
        }
        _ => value,
    }
}
