//! What is remembered of the syntax at an anchor, so that it can be edited once the tree is gone.

use std::ops::Range;
use std::sync::Arc;

use toolvet_core::{Span, TextEdit};

use super::Imports;
use crate::edit::List;
use crate::eval::{At, Call, Machine};
use crate::ir::{self, ItemKind, Key, ListShape};
use crate::python::lower::Extra;
use crate::python::schema::{Declared, Stray};
use crate::python::symbols::as_field;

pub enum Site {
    /// An expression that a literal can replace.
    Value,
    Items(List),
    Entries(Entries),
    /// The name of a type.
    Type(Arc<Imports>),
    Field(Box<Field>),
    Options(Box<Options>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Spelling {
    /// The keys are those of the JSON.
    Verbatim,
    /// The keywords of pydantic's `Field`.
    Field,
}

/// A dict, or the arguments of a call.
pub struct Entries {
    pub list: List,
    /// For each item, its key and where that is written.
    pub keys: Vec<Option<(String, Range<usize>)>>,
    pub is_call: bool,
    pub spelling: Spelling,
    pub imports: Arc<Imports>,
}

/// A parameter, or a field of a class.
pub struct Field {
    pub name: Span,
    pub signature: Option<Arc<List>>,
    pub annotation: Option<Span>,
    /// The arguments of an annotation that is `Annotated[...]`.
    pub annotated: Option<List>,
    pub call: Option<Entries>,
    /// A default that is not a `Field`, and whether it may be removed.
    pub default: Option<(Span, bool)>,
    /// Text that was meant as its description, where it is, and what takes it away from there.
    pub stray: Option<(String, Span, Vec<TextEdit>)>,
    pub imports: Arc<Imports>,
}

/// The call or bare decorator that registers a tool.
pub struct Options {
    pub span: Span,
    pub call: Option<Entries>,
    pub is_official: bool,
    pub is_snake_case: bool,
    pub imports: Arc<Imports>,
}

/// The imports of the file that holds `at`, if an edit there is sound. It is not in a loop or a helper,
/// where one edit would change several definitions, nor in a file of data.
fn editable(machine: &Machine<'_>, at: At) -> Option<Arc<Imports>> {
    let extra = Extra::of(machine.syntax(at.module)?).filter(|_| at.range.start < at.range.end)?;
    let is_reused =
        extra.regions_around(at.range).any(|it| it.is_loop || machine.was_given_data(at.on(it.range)));
    (!is_reused).then(|| Arc::clone(&extra.imports))
}

pub fn is_in_loop(machine: &Machine<'_>, at: At) -> bool {
    let extra = machine.syntax(at.module).and_then(|module| Extra::of(module));
    extra.is_some_and(|extra| extra.regions_around(at.range).any(|region| region.is_loop))
}

pub fn value(machine: &Machine<'_>, at: At) -> Option<Site> {
    editable(machine, at).map(|_| Site::Value)
}

pub fn type_name(machine: &Machine<'_>, at: At) -> Option<Site> {
    editable(machine, at).map(Site::Type)
}

/// The items of a list display.
pub fn list(machine: &Machine<'_>, at: At, written: &ir::List) -> Option<List> {
    let is_plain =
        written.shape == ListShape::List && written.items.iter().all(|it| matches!(it.kind, ItemKind::Plain));
    editable(machine, at).filter(|_| is_plain && at.range == written.range)?;
    bracketed(machine, at, written.items.iter().map(|item| item.range))
}

/// The items of the subscript at `at`. `several` is its tuple, if it has one.
pub fn subscript(machine: &Machine<'_>, at: At, several: Option<&ir::List>) -> Option<List> {
    editable(machine, at)?;
    let (base, inside) = machine.source(at).strip_suffix(']')?.split_once('[')?;
    let whole = at.on(ir::Range::new(at.range.start + base.len() as u32, at.range.end));
    let Some(tuple) = several else {
        let start = whole.range.start as usize + 1 + inside.len() - inside.trim_start().len();
        let only = ir::Range::from(start..start + inside.trim().len());
        return bracketed(machine, whole, [only].into_iter()).filter(|_| !inside.contains('#'));
    };
    let is_plain = whole.range.contains(tuple.range)
        && tuple.items.first()?.range.start == tuple.range.start
        && tuple.items.iter().all(|item| matches!(item.kind, ItemKind::Plain));
    bracketed(machine, whole, tuple.items.iter().map(|item| item.range)).filter(|_| is_plain)
}

/// Widens each item over the parentheses around it, which the syntax tree leaves out.
pub fn bracketed(machine: &Machine<'_>, whole: At, items: impl Iterator<Item = ir::Range>) -> Option<List> {
    let (span, text) = (machine.span(whole)?, machine.syntax(whole.module)?.file.text());
    let inner = span.range.start + 1..span.range.end.saturating_sub(1);
    let items = items.map(|item| {
        let Range { mut start, mut end } = item.bytes();
        while let Some(before) =
            text.get(inner.start..start).and_then(|before| before.trim_end().strip_suffix('('))
        {
            start = inner.start + before.len();
        }
        while let Some(after) =
            text.get(end..inner.end).and_then(|after| after.trim_start().strip_prefix(')'))
        {
            end = inner.end - after.len();
        }
        start..end
    });
    Some(List { items: items.collect(), span })
}

impl Entries {
    pub fn of_dict(machine: &Machine<'_>, at: At, written: &ir::Record) -> Option<Self> {
        let imports = editable(machine, at).filter(|_| at.range == written.range)?;
        let list = bracketed(machine, at, written.properties.iter().map(|property| property.range))?;
        let keys = written.properties.iter().map(|property| match &property.key {
            Key::Fixed(key) => Some((key.name.to_string(), key.range.bytes())),
            _ => None,
        });
        Some(Self { list, keys: keys.collect(), is_call: false, spelling: Spelling::Verbatim, imports })
    }

    pub fn of_call(machine: &Machine<'_>, call: &Call, spelling: Spelling) -> Option<Self> {
        let (imports, written) = (editable(machine, call.at)?, call.syntax.as_ref()?);
        let list =
            bracketed(machine, call.at.on(written.brackets), written.arguments.iter().map(|it| it.range))?;
        let keys = written.arguments.iter().map(|argument| match &argument.kind {
            ItemKind::Named(key) => Some((key.name.to_string(), key.range.bytes())),
            _ => None,
        });
        Some(Self { list, keys: keys.collect(), is_call: true, spelling, imports })
    }
}

impl Field {
    pub fn new(
        machine: &Machine<'_>,
        field: &Declared,
        call: Option<&Call>,
        stray: Option<&Stray>,
    ) -> Option<Self> {
        let (at, written) = (field.at, field.syntax.as_ref()?);
        let imports = editable(machine, at)?;
        let is_plain = field.default.is_some_and(|default| as_field(machine, default).is_none());
        let annotated = written.annotation.zip(written.annotated.as_ref());
        let default = written.default.filter(|_| is_plain).and_then(|default| machine.span(at.on(default)));
        Some(Self {
            name: machine.span(at)?,
            signature: written.signature.clone(),
            annotation: written.annotation.and_then(|annotation| machine.span(at.on(annotation))),
            annotated: annotated.and_then(|(whole, items)| subscript(machine, at.on(whole), Some(items))),
            call: call.and_then(|call| Entries::of_call(machine, call, Spelling::Field)),
            default: default.map(|default| (default, field.may_lose_default)),
            stray: stray.and_then(|stray| {
                Some((machine.str(stray.text)?.into(), machine.span(stray.text.at)?, stray.removal.clone()))
            }),
            imports,
        })
    }
}

impl Options {
    pub fn new(
        machine: &Machine<'_>,
        options: &Call,
        is_official: bool,
        is_snake_case: bool,
    ) -> Option<Self> {
        let (imports, span) = (editable(machine, options.at)?, machine.span(options.at)?);
        let call = Entries::of_call(machine, options, Spelling::Verbatim);
        let is_bare_decorator =
            span.file.text()[..span.range.start].ends_with('@') && !span.text().ends_with(')');
        // fastmcp's `add_tool` takes no options.
        let takes_options = is_official || !span.text().split('(').next()?.ends_with("add_tool");
        (takes_options && (call.is_some() || is_bare_decorator)).then_some(Self {
            span,
            call,
            is_official,
            is_snake_case,
            imports,
        })
    }
}
