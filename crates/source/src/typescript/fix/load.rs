//! Whether what a fix wrote still loads and compiles: its keys, its types and its SDK.

use std::ops::Range;
use std::path::Path;

use oxc_allocator::Allocator;
use oxc_ast::AstKind;
use oxc_ast::ast::{Argument, CallExpression, Expression, ObjectExpression, TSType};
use oxc_ast_visit::Visit;
use rustc_hash::FxHashMap;
use toolvet_core::text::code;
use toolvet_core::{Project, Rewritten, Span};

use super::outline::{bytes, parse};
use super::release::{Release, release};
use super::shape::{Shape, Types};

const SDK: &str = "@modelcontextprotocol/sdk";

/// Before this, `.tool()` takes its hints for the handler.
const HINTS_SINCE: Release = [1, 11, 0];
/// Before this, it takes an empty shape for the hints.
const HINTS_AFTER_EMPTY_SHAPE_SINCE: Release = [1, 11, 1];

pub fn faults(files: &[&Rewritten], project: &dyn Project) -> Vec<(Span, String)> {
    let (mut faults, mut types) = (Vec::new(), Types::new(project));
    let mut releases = FxHashMap::<&Path, Option<Release>>::default();
    for rewritten in files {
        let (file, allocator) = (&rewritten.file, Allocator::new());
        let Some(program) = parse(&allocator, file) else { continue };
        let mut scan = Scan {
            rewritten,
            types: &mut types,
            ancestors: Vec::new(),
            hints: Vec::new(),
            faults: Vec::new(),
        };
        scan.visit_program(&program);
        let folder = file.path().parent().unwrap_or(file.path());
        for (range, since) in scan.hints {
            let installed = *releases.entry(folder).or_insert_with(|| release(SDK, folder, project));
            if installed.is_some_and(|installed| installed < since) {
                let [major, minor, patch] = since;
                let reason = format!(
                    "the project's SDK is older than {major}.{minor}.{patch}, and would take the hints for the handler"
                );
                scan.faults.push((range, reason));
            }
        }
        faults.extend(scan.faults.into_iter().map(|(range, reason)| (Span::new(file, range), reason)));
    }
    faults
}

struct Scan<'a, 's, 'p> {
    rewritten: &'s Rewritten,
    types: &'s mut Types<'p>,
    ancestors: Vec<AstKind<'a>>,
    /// Hints that were written as an argument, each with the first release that takes them.
    hints: Vec<(Range<usize>, Release)>,
    faults: Vec<(Range<usize>, String)>,
}

impl<'a> Scan<'a, '_, '_> {
    fn check_call(&mut self, call: &CallExpression<'a>) {
        let mut since = HINTS_SINCE;
        for argument in &call.arguments {
            let Argument::ObjectExpression(object) = argument else { continue };
            if self.rewritten.wrote(bytes(argument).start) && call.callee_name() == Some("tool") {
                self.hints.push((bytes(argument), since));
            } else if object.properties.is_empty() {
                since = HINTS_AFTER_EMPTY_SHAPE_SINCE;
            }
        }
        if let Expression::StaticMemberExpression(method) = &call.callee
            && self.rewritten.wrote(bytes(&method.property).start)
            && method.property.name.as_str() != "enum"
            && ["zod/mini", "zod/v4-mini", "zod/v4/mini"]
                .iter()
                .any(|it| self.rewritten.file.text().contains(it))
        {
            self.faults.push((bytes(&method.property), "Zod Mini has no such method".into()));
        }
    }

    fn check_object(&mut self, object: &ObjectExpression<'a>) {
        let keys = || {
            object.properties.iter().filter_map(|it| Some((it.as_property()?.key.static_name()?, bytes(it))))
        };
        // What lies inside a new property is judged with it.
        if self.rewritten.wrote(bytes(object).start) {
            return;
        }
        for (key, range) in keys() {
            if !self.rewritten.wrote(range.start) {
                continue;
            }
            if keys().any(|other| other.0 == key && other.1 != range) {
                self.faults.push((range, format!("{} would be given twice", code(&key))));
            } else if let Some((shape, mut path)) = self.expected() {
                path.push(key.to_string());
                if !self.types.allows(&shape, &path, &self.rewritten.file) {
                    self.faults
                        .push((range, format!("the type that the project declares has no {}", code(&key))));
                }
            }
        }
    }

    /// The nearest declared type around the current node, and the keys that lead down from it.
    fn expected(&self) -> Option<(Shape, Vec<String>)> {
        let (mut path, mut is_returned) = (Vec::new(), false);
        let mut child: Option<&AstKind<'a>> = None;
        for ancestor in self.ancestors.iter().rev() {
            let declared: Option<&TSType<'a>> = match ancestor {
                AstKind::Function(it) => it.return_type.as_ref().map(|it| &it.type_annotation),
                AstKind::ArrowFunctionExpression(it) => it.return_type.as_ref().map(|it| &it.type_annotation),
                _ if is_returned => continue,
                AstKind::VariableDeclarator(it) => it.type_annotation.as_ref().map(|it| &it.type_annotation),
                AstKind::PropertyDefinition(it) => it.type_annotation.as_ref().map(|it| &it.type_annotation),
                AstKind::TSSatisfiesExpression(it) => Some(&it.type_annotation),
                AstKind::CallExpression(call) => {
                    let start = child.map(|child| bytes(child).start);
                    let position = call.arguments.iter().position(|it| Some(bytes(it).start) == start)?;
                    path.reverse();
                    let function = call.callee.get_identifier_reference()?.name.to_string();
                    return Some((Shape::Parameter(function, position), path));
                }
                AstKind::ObjectProperty(it) => {
                    path.push(it.key.static_name()?.into_owned());
                    continue;
                }
                AstKind::ReturnStatement(_) => {
                    is_returned = true;
                    continue;
                }
                AstKind::ObjectExpression(_)
                | AstKind::ArrayExpression(_)
                | AstKind::ParenthesizedExpression(_) => {
                    child = Some(ancestor);
                    continue;
                }
                AstKind::TSAsExpression(it) if it.type_annotation.is_const_type_reference() => continue,
                _ => None,
            };
            path.reverse();
            return Some((Shape::of(declared?), path));
        }
        None
    }
}

impl<'a> Visit<'a> for Scan<'a, '_, '_> {
    fn enter_node(&mut self, kind: AstKind<'a>) {
        self.ancestors.push(kind);
        match kind {
            AstKind::CallExpression(call) => self.check_call(call),
            AstKind::ObjectExpression(object) => self.check_object(object),
            _ => {}
        }
    }

    fn leave_node(&mut self, _: AstKind<'a>) {
        self.ancestors.pop();
    }
}
