//! What the author wrote about a field and the schema does not say.

use rustc_hash::FxHashMap;
use toolvet_core::fault::python::{Fault, Place};
use toolvet_core::{Anchor, Json, TextEdit};

use super::field::Options;
use super::types::{alternatives, unwrap_type};
use super::{Declared, Generator};
use crate::eval::{At, ClassId, Kind, Machine, Value};
use crate::ir::{Expr, ExprKind, Function};
use crate::python::fix;
use crate::python::lower::Extra;
use crate::python::symbols::made_by;
use crate::text::Text;

/// How the comments start that speak to another program, or to a maintainer.
const DIRECTIVES: &str = "noqa type: pylint pyright mypy ruff fmt: nosec pragma toolvet ty: todo fixme";

/// Text that was meant to describe a field.
#[derive(Clone)]
pub struct Stray {
    pub text: Value,
    pub place: Place,
    /// What takes it away from there.
    pub removal: Vec<TextEdit>,
}

/// A fault of a property, kept until the property's place in a definition is known.
pub struct Note {
    pub anchor: Anchor,
    pub loss: Loss,
}

pub enum Loss {
    Text { place: Place, field: String, text: String },
    Constraint(Fault),
}

/// By the anchor of the property that they are about.
#[derive(Default)]
pub struct Notes(pub FxHashMap<Anchor, Vec<Note>>);

impl Stray {
    pub fn attribute_docstring(machine: &Machine<'_>, text: Value) -> Option<Self> {
        let removal = vec![fix::remove_with_space(&machine.span(text.at)?)];
        Some(Self { text, place: Place::AttributeDocstring, removal })
    }

    pub(super) fn find(
        machine: &mut Machine<'_>,
        field: &Declared,
        options: &Options,
        schema: &Json,
    ) -> Option<Self> {
        if options.get("description").is_some()
            || schema.pointer("/anyOf/0/description").is_some()
            || options.open
        {
            return None;
        }
        let kept = |text: Value, place| Self { text, place, removal: Vec::new() };
        let as_default = options.get("default").filter(|&default| {
            let is_sentence = machine.str(default).is_some_and(|text| text.split(' ').count() >= 3);
            let first = options.call.as_ref().and_then(|call| call.syntax.as_ref()?.arguments.first());
            is_sentence && first.is_some_and(|first| first.range == default.at.range)
        });
        let in_annotated = options.ignored_text;
        in_annotated
            .map(|text| kept(text, Place::Annotated))
            .or_else(|| Some(kept(Self::in_union(machine, field)?, Place::Union)))
            .or(as_default.map(|text| kept(text, Place::FieldDefault)))
            .or(field.stray.clone())
            .or_else(|| Self::comment(machine, field))
    }

    /// The text in `Annotated[str, "text"] | None`.
    fn in_union(machine: &mut Machine<'_>, field: &Declared) -> Option<Value> {
        let &[member, none] = &alternatives(machine, field.env, field.annotation?)[..] else { return None };
        let (_, metadata) = unwrap_type(machine, field.env, member);
        metadata.into_iter().rfind(|it| matches!(it.kind, Kind::Text(_)) && none.is_nullish())
    }

    fn comment(machine: &mut Machine<'_>, field: &Declared) -> Option<Self> {
        let end = field.syntax.as_ref().and_then(|written| written.default.or(written.annotation))?.end;
        let at = field.at.on(Extra::of(machine.syntax(field.at.module)?)?.comment_after(end)?);
        let span = machine.span(at)?;
        let text = span.text().trim_start_matches('#').trim();
        let is_directive = DIRECTIVES.split(' ').any(|start| text.to_lowercase().starts_with(start));
        (text.contains(' ') && !is_directive && !text.contains('#')).then(|| Self {
            text: machine.new_text(Text::generated(text), at),
            place: Place::Comment,
            removal: vec![fix::remove_with_space(&span)],
        })
    }
}

impl Generator<'_, '_> {
    pub(super) fn note_losses(
        &mut self,
        field: &Declared,
        stray: Option<Stray>,
        options: &Options,
        schema: &Json,
    ) {
        let name = field.name.to_string();
        if let Some(Stray { text, place, .. }) = stray
            && let Some(written) = self.machine.str(text)
        {
            self.note(schema, text.at, Loss::Text { place, field: name.clone(), text: written.into() });
        }
        let pattern = options.get("pattern").and_then(|pattern| made_by(self.machine, pattern, "compile"));
        if let Some(flags) = pattern.and_then(|call| call.get(1, "flags")) {
            self.note(schema, flags.at, Loss::Constraint(Fault::PatternFlags { field: name }));
        }
    }

    /// Finds validators that refuse values by a limit that the field's schema never mentions.
    pub(super) fn note_validators(&mut self, class: ClassId, schema: &Json) {
        let (syntax, env) = (self.machine[class].syntax.clone(), self.machine[class].env);
        let mut methods = Vec::new();
        for statement in &syntax.body {
            statement.walk(&mut |expr| {
                methods.extend(if let ExprKind::Function(method) = &expr.kind { Some(method) } else { None });
                !matches!(expr.kind, ExprKind::Function(_) | ExprKind::Class(_))
            });
        }
        for (validator, own_name) in methods.into_iter().filter_map(|it| Some((it, it.name.as_ref()?))) {
            for name in validated_fields(validator) {
                let Some(property) = schema.get("properties").and_then(|properties| properties.get(name))
                else {
                    continue;
                };
                let limits = limits(validator, &|literal| self.machine.source(env.at(literal.range)).into());
                let stated = property.to_string().to_lowercase();
                let is_stated = limits.iter().any(|limit| stated.contains(&limit.to_lowercase()));
                if !limits.is_empty() && property.is_wholly_certain() && !is_stated {
                    let fault =
                        Fault::HiddenLimit { validator: own_name.name.to_string(), field: name.into() };
                    self.note(property, env.at(own_name.range), Loss::Constraint(fault));
                }
            }
        }
    }

    fn note(&mut self, property: &Json, at: At, loss: Loss) {
        let note = Note { anchor: self.anchor(at, None), loss };
        self.machine.state::<Notes>().0.entry(property.anchor).or_default().push(note);
    }
}

fn validated_fields(function: &Function) -> impl Iterator<Item = &str> {
    let calls = function.attributes.iter().filter_map(Expr::as_call);
    let validators =
        calls.filter(|call| matches!(call.callee.last_name(), Some("field_validator" | "validator")));
    let arguments = validators.flat_map(|call| &call.arguments);
    arguments.filter(|it| it.range == it.value.range).filter_map(|name| name.value.as_str())
}

/// The literals in the comparisons that lead straight to a `raise`.
fn limits(validator: &Function, source: &dyn Fn(&Expr) -> String) -> Vec<String> {
    let statements = |body: &'_ Expr| {
        if let ExprKind::Block(block) = &body.kind { block.body.clone() } else { Vec::new() }
    };
    let mut found = Vec::new();
    for statement in statements(&validator.body) {
        if let ExprKind::If(choice) = &statement.kind
            && let Some([test, body]) = choice.arms.first()
            && statements(body).first().is_some_and(|first| matches!(first.kind, ExprKind::Throw(_)))
        {
            compared_literals(test, false, source, &mut found);
        }
    }
    found
}

fn compared_literals(
    expr: &Expr,
    is_compared: bool,
    source: &dyn Fn(&Expr) -> String,
    found: &mut Vec<String>,
) {
    match &expr.kind {
        ExprKind::Number(number) | ExprKind::Float(number)
            if is_compared && ![0.0, 1.0].contains(&number.abs()) =>
        {
            found.push(source(expr));
        }
        ExprKind::Text(text, _) if is_compared && text.contains(char::is_alphabetic) => {
            found.push(text.to_string())
        }
        ExprKind::Call(_) | ExprKind::Index(_) => {}
        // `"key" in values` is no limit on the value.
        ExprKind::Operation(operator, sides) if operator.is_comparison() && sides[0].as_str().is_some() => {}
        kind => {
            let is_compared =
                is_compared || matches!(kind, ExprKind::Operation(operator, _) if operator.is_comparison());
            expr.children(&mut |part| compared_literals(part, is_compared, source, found));
        }
    }
}
