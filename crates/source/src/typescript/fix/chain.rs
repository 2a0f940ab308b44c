//! Edits to a chain of zod calls.

use toolvet_core::{Json, Operation, Span, TextEdit};

use super::literal::{regex, written};
use super::{Editor, Reuse, Syntax, is_reused};
use crate::edit;

pub struct Chain {
    pub whole: Span,
    /// The first call, as in `z.string()`, and its name; only where no other chain builds on it.
    pub base: Option<(Span, Span)>,
    /// The base's checks by name, each with its call.
    pub checks: Vec<(String, Option<Span>)>,
    /// The call of `.optional()`.
    pub optional: Option<Span>,
    /// Where text is written that was meant as the description.
    pub stray: Option<Span>,
    pub is_v4: bool,
    pub reuse: Vec<Reuse>,
}

/// Adds a call after `span`: on a line of its own where the chain has one call to a line.
fn call_after(span: &Span, call: &str) -> TextEdit {
    let file = &span.file;
    let line = file.line_range(file.line_of(span.range.end));
    let indent = file.indent_at(line.start);
    let is_broken =
        line.start > span.range.start && file.text()[line.start + indent.len()..].starts_with('.');
    let gap = if is_broken { format!("{}{indent}", file.newline()) } else { String::new() };
    edit::insert(file, span.range.end, format!("{gap}.{call}"))
}

/// Whether a check such as `.min(1, "Name a state")` has the author's own words.
fn has_message(step: &Span) -> bool {
    step.text().trim_end_matches([')', ',', ' ', '\t', '\r', '\n']).ends_with(['"', '\'', '`', '}'])
}

impl Chain {
    fn described(&self, text: &Json) -> Vec<TextEdit> {
        let moved = self
            .stray
            .iter()
            .map(|stray| edit::replace(stray, if stray.text().starts_with('(') { "()" } else { "" }));
        moved.chain([call_after(&self.whole, &format!("describe({})", written(text, &self.whole)))]).collect()
    }

    /// `z.string()` to `z.enum([...])`, without the checks that an enum does not have.
    fn enumerated(&self, members: &Json) -> Option<Vec<TextEdit>> {
        let (call, name) = self.base.as_ref()?;
        let members: Vec<&Json> = members.items().iter().filter(|member| !member.is_null()).collect();
        let tail = Span::new(&call.file, name.range.start..call.range.end);
        let namespace = call
            .file
            .text()
            .get(call.range.start..name.range.start)?
            .trim_end()
            .trim_end_matches('.')
            .trim_end();
        let text = match (tail.text(), &members[..]) {
            (_, []) => return None,
            ("string()", _) if members.iter().all(|member| member.as_str().is_some()) => {
                format!("enum({})", written(&Json::array(members.into_iter().cloned()), call))
            }
            ("number()", [only]) => format!("literal({only})"),
            ("number()", _) => format!(
                "union([{}])",
                members
                    .iter()
                    .map(|member| format!("{namespace}.literal({member})"))
                    .collect::<Vec<_>>()
                    .join(", ")
            ),
            _ => return None,
        };
        let removals = self.checks.iter().map(|(check, step)| {
            let is_implied =
                matches!(check.as_str(), "min" | "max" | "int" | "gt" | "lt" | "length" | "regex");
            step.as_ref().filter(|step| is_implied && !has_message(step)).map(|step| edit::replace(step, ""))
        });
        removals
            .chain([Some(edit::replace(&tail, text))])
            .collect::<Option<_>>()
            .filter(|_| !namespace.is_empty())
    }

    /// A check straight after the base, where every check is allowed.
    fn checked(&self, key: &str, value: &Json) -> Option<TextEdit> {
        let (base, name) = self.base.as_ref()?;
        let call = match (name.text(), key, value.as_str()) {
            ("number" | "int", "minimum", _) | ("string", "minLength", _) | ("array", "minItems", _) => {
                format!("min({value})")
            }
            ("number" | "int", "maximum", _) | ("string", "maxLength", _) | ("array", "maxItems", _) => {
                format!("max({value})")
            }
            ("number" | "int", "exclusiveMinimum", _) => format!("gt({value})"),
            ("number" | "int", "exclusiveMaximum", _) => format!("lt({value})"),
            ("number" | "int", "multipleOf", _) => format!("multipleOf({value})"),
            ("number", "type", Some("integer")) => "int()".into(),
            ("string", "pattern", Some(pattern)) => format!("regex({})", regex(pattern)),
            ("string", "format", Some(format @ ("email" | "uuid" | "date" | "duration"))) => {
                format!("{format}()")
            }
            ("string", "format", Some("uri")) => "url()".into(),
            ("string", "format", Some("date-time")) => "datetime({ offset: true })".into(),
            _ => return None,
        };
        Some(call_after(base, &call))
    }
}

impl Editor<'_> {
    pub(super) fn in_chain(
        &self,
        chain: &Chain,
        schema: &Json,
        key: &str,
        value: Option<&Json>,
    ) -> Option<Vec<TextEdit>> {
        if chain.reuse.iter().any(is_reused) {
            return None;
        }
        let member = schema.member(key);
        let step = member.and_then(|member| self.anchors.payload(member.anchor));
        let step = step.and_then(|step| if let Syntax::Step(step) = step { Some(step) } else { None });
        let Some(value) = value else { return Some(vec![edit::replace(step?, "")]) };
        let edit = match (key, member) {
            ("description" | "pattern" | "enum", Some(member)) => self.rewritten(&member.value, value)?,
            ("description", None) => return Some(chain.described(value)),
            ("enum", None) => return chain.enumerated(value),
            ("default", None) => {
                call_after(&chain.whole, &format!("default({})", written(value, &chain.whole)))
            }
            // Only a literal in the call itself: a constant may be used elsewhere too.
            (_, Some(member)) if step.is_some() => {
                let edit = self.rewritten(&member.value, value)?;
                step.filter(|step| {
                    step.file.path() == edit.span.file.path() && step.range.contains(&edit.span.range.start)
                })?;
                edit
            }
            _ => chain.checked(key, value).or_else(|| {
                let keyword = written(&Json::object([(key, value.clone())]), &chain.whole);
                (chain.is_v4 && matches!(key, "examples" | "title" | "minProperties"))
                    .then(|| call_after(&chain.whole, &format!("meta({keyword})")))
            })?,
        };
        Some(vec![edit])
    }

    /// A change to a zod object's `required`, which is made on the property. `None` for any other change.
    pub(super) fn requirement(&self, operation: &Operation) -> Option<Option<Vec<TextEdit>>> {
        let (parent, last) = operation.path().split_last()?;
        let pointer = if last == "required" { parent } else { parent.strip_suffix("/required")? };
        let object = self
            .definition
            .pointer(pointer)
            .filter(|object| matches!(self.syntax(object), Some(Syntax::Zod(_))))?;
        let chain_of = |name: &Json| match self.syntax(object.get("properties")?.get(name.as_str()?)?)? {
            Syntax::Zod(chain) if !chain.reuse.iter().any(is_reused) => Some(chain),
            _ => None,
        };
        // A shared schema is required, or not, for all who use it.
        let own_chain = |name: &Json| {
            chain_of(name).filter(|_| {
                object
                    .get("properties")
                    .and_then(|all| all.member(name.as_str()?))
                    .is_some_and(|member| member.anchor.index().is_some())
            })
        };
        let listed = object.get("required").map(Json::items).unwrap_or_default();
        Some(match operation {
            Operation::Remove { path } => {
                let chain = self.definition.pointer(path).and_then(own_chain);
                chain.map(|chain| vec![call_after(&chain.whole, "optional()")])
            }
            Operation::Add { value, .. } | Operation::Replace { value, .. } => {
                let names = value
                    .as_array()
                    .unwrap_or(std::slice::from_ref(value))
                    .iter()
                    .filter(|name| !listed.contains(name));
                let has_default = |name: &Json| {
                    object.get("properties").and_then(|all| all.get(name.as_str()?)?.get("default")).is_some()
                };
                let removals = names.map(|name| {
                    Some(edit::replace(
                        own_chain(name).filter(|_| !has_default(name))?.optional.as_ref()?,
                        "",
                    ))
                });
                removals.collect::<Option<Vec<_>>>().filter(|edits| !edits.is_empty())
            }
        })
    }
}
