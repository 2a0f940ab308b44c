//! Which argument a value is, and where the schema declares it.

use toolvet_core::behaviour::Argument;
use toolvet_core::{Json, Pointer};

use super::Run;
use crate::eval::{Kind, Root, Term, Value};

/// The step to any item of an array.
pub const ITEM: &str = "[]";
const MAX_STEPS: usize = 12;

/// The keys that lead from the arguments to a value. Empty for the arguments as a whole.
pub type Path<'r> = Vec<&'r str>;

/// As a finding names it.
pub fn dotted(path: &[&str]) -> String {
    path.iter().copied().filter(|&step| step != ITEM).collect::<Vec<_>>().join(".")
}

/// Whether the schema's `properties` are all that a client is told of.
pub fn are_all_known(definition: &Json) -> bool {
    let Some(input) = definition.get("inputSchema").filter(|input| input.is_certain()) else { return false };
    let has_more = |key: &&str| input.get(key).is_some_and(|more| more.as_bool() != Some(false));
    input.get("properties").is_none_or(Json::is_certain)
        && !["additionalProperties", "patternProperties", "anyOf", "oneOf", "allOf", "$ref"]
            .iter()
            .any(has_more)
}

impl<'r> Run<'r, '_> {
    /// The path of a value that is an argument, or a part of one, and nothing else.
    pub(super) fn path_of(&self, value: Value) -> Option<Path<'r>> {
        if self.machine.root_of(value) != Some(&Root::Arguments) {
            return None;
        }
        let mut path = Vec::new();
        for step in self.machine.lineage_of(value).take(MAX_STEPS) {
            match self.machine.term(step)? {
                Term::Member(_, name) => path.push(name.as_str()),
                Term::Item(_) | Term::Index(..) => path.push(ITEM),
                Term::Root(Root::Arguments) => return Some(path.into_iter().rev().collect()),
                _ => return None,
            }
        }
        None
    }

    /// Like [`Self::path_of`], also where a constant stands in for an argument that is absent.
    pub(super) fn path_or_default(&self, value: Value) -> Option<Path<'r>> {
        let mut open = self.machine.choices(value).into_iter().filter(|choice| !self.is_constant(*choice));
        let first = self.path_of(open.next()?).filter(|path| !path.is_empty())?;
        open.all(|other| self.path_of(other).as_ref() == Some(&first)).then_some(first)
    }

    fn is_constant(&self, value: Value) -> bool {
        self.constant(value).is_some()
            || matches!(value.kind, Kind::List(id) if self.machine[id].items.is_empty())
    }

    pub(super) fn is_arguments(&self, value: Value) -> bool {
        matches!(value.kind, Kind::Object(id) if self.trace.arguments == Some(id))
    }

    /// `None` where the schema is not known to declare it.
    pub(super) fn argument(&self, path: &[&str]) -> Option<Argument> {
        let (mut schema, mut typed) = (Pointer::ROOT, Pointer::from("/inputSchema"));
        for &step in path {
            schema = if step == ITEM { typed.key("items") } else { typed.key("properties").key(step) };
            typed = self.typed(schema.clone())?;
        }
        let name = dotted(path);
        (!name.is_empty()).then_some(Argument { name, schema, typed })
    }

    fn typed(&self, mut pointer: Pointer) -> Option<Pointer> {
        for _ in 0..MAX_STEPS {
            let schema = self.definition.pointer(&pointer)?;
            let is_null = |member: &Json| member.get_str("type") == Some("null");
            pointer = match (schema.get_str("$ref"), schema.get("anyOf").map(Json::items)) {
                (Some(target), _) => format!("/inputSchema{}", target.strip_prefix('#')?).as_str().into(),
                (_, Some([_, last])) if is_null(last) => pointer.key("anyOf").index(0),
                _ => return Some(pointer),
            };
        }
        None
    }
}
