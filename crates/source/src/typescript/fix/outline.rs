//! A file's names, uses and comments, from a parse of its own.

use std::ops::Range;

use oxc_allocator::Allocator;
use oxc_ast::AstKind;
use oxc_ast::ast::{
    AssignmentTarget, ExportSpecifier, Expression, ImportDeclaration, ImportDeclarationSpecifier, Program,
    SourceType, Statement, TSType,
};
use oxc_ast_visit::{Visit, walk};
use oxc_parser::{ParseOptions, Parser};
use oxc_span::GetSpan;
use rustc_hash::FxHashSet;
use toolvet_core::SourceFile;

use crate::edit::outline::{Comment, Holder, Holds, Import, Outline};
use crate::typescript::lower::nesting;

/// `None` for a file that is nested too deeply to parse.
pub fn parse<'a>(allocator: &'a Allocator, file: &'a SourceFile) -> Option<Program<'a>> {
    let dialect = SourceType::from_path(file.path().file_name()?.to_ascii_lowercase()).ok()?;
    let dialect = if dialect.is_javascript() { dialect.with_jsx(true) } else { dialect };
    let options = ParseOptions { allow_return_outside_function: true, ..ParseOptions::default() };
    nesting::excess(file.text(), dialect.is_typescript())
        .is_none()
        .then(|| Parser::new(allocator, file.text(), dialect).with_options(options).parse().program)
}

pub fn bytes(node: &impl GetSpan) -> Range<usize> {
    node.span().start as usize..node.span().end as usize
}

pub fn outline(file: &SourceFile) -> Outline {
    let (allocator, mut scan) = (Allocator::new(), Scan::default());
    let Some(program) = parse(&allocator, file) else { return scan.outline };
    scan.visit_program(&program);
    scan.outline.comments.extend(program.comments.iter().map(|comment| {
        let range = bytes(&comment.span);
        let is_doc = file.text()[range.clone()].starts_with("/**");
        Comment { range, documents_property: is_doc && scan.properties.contains(&comment.attached_to) }
    }));
    scan.outline
}

#[derive(Default)]
struct Scan {
    outline: Outline,
    functions: Vec<Range<usize>>,
    /// Where each property of an object starts.
    properties: FxHashSet<u32>,
}

impl Scan {
    fn hold(&mut self, name: &str, range: Range<usize>, value: Option<&Expression<'_>>) {
        let properties = match value.map(Expression::get_inner_expression) {
            Some(Expression::ObjectExpression(object)) => &object.properties[..],
            _ => &[],
        };
        let entries = properties.iter().filter_map(|property| {
            let property = property.as_property()?;
            Some((property.key.static_name()?.into_owned(), bytes(&property.value)))
        });
        let (scope, entries) = (self.functions.last().cloned(), entries.collect());
        self.outline.holders.push(Holder { name: name.into(), kind: Holds::Value, range, scope, entries });
    }

    fn hold_attribute(&mut self, name: &str, range: Range<usize>, value: &Expression<'_>) {
        if value.is_string_literal() {
            let (kind, scope) = (Holds::Attribute, Some(0..usize::MAX));
            self.outline.holders.push(Holder { name: name.into(), kind, range, scope, entries: Vec::new() });
        }
    }

    fn import(&mut self, declaration: &ImportDeclaration<'_>) {
        for specifier in declaration.specifiers.iter().flatten() {
            let name = match specifier {
                ImportDeclarationSpecifier::ImportSpecifier(named) => named.imported.name().to_string(),
                _ => String::new(),
            };
            let (module, local) = (declaration.source.value.to_string(), specifier.local().name.to_string());
            self.outline.imports.push(Import { module, name, local });
        }
    }

    fn compare(&mut self, name: Option<&str>, value: &Expression<'_>) {
        if let (Some(name), Expression::StringLiteral(text)) = (name, value) {
            self.outline.note_comparison(
                name,
                text.value.as_str(),
                bytes(value).start,
                self.functions.last(),
            );
        }
    }
}

impl<'a> Visit<'a> for Scan {
    fn enter_node(&mut self, kind: AstKind<'a>) {
        match kind {
            AstKind::VariableDeclarator(it) => {
                if let Some(name) = it.id.get_identifier_name() {
                    self.hold(name.as_str(), bytes(it), it.init.as_ref());
                } else if let Some(Expression::CallExpression(call)) = &it.init
                    && let Some(module) = call.common_js_require()
                {
                    self.outline.imports.extend(it.id.get_binding_identifiers().iter().map(|id| Import {
                        module: module.value.to_string(),
                        name: id.name.to_string(),
                        local: id.name.to_string(),
                    }));
                }
            }
            AstKind::Function(it) => {
                it.id.iter().for_each(|id| self.hold(id.name.as_str(), bytes(it), None));
                self.functions.push(bytes(it));
            }
            AstKind::ArrowFunctionExpression(it) => self.functions.push(bytes(it)),
            AstKind::PropertyDefinition(it) => {
                if let (Some(name), Some(value)) = (it.key.name(), &it.value) {
                    self.hold_attribute(&name, bytes(it), value);
                }
            }
            AstKind::TSEnumDeclaration(it) => self.hold(it.id.name.as_str(), bytes(it), None),
            AstKind::ImportDeclaration(it) => self.import(it),
            AstKind::ObjectProperty(it) => drop(self.properties.insert(it.span.start)),
            AstKind::IdentifierReference(it) => self.outline.note_use(it.name.as_str(), bytes(it)),
            AstKind::StaticMemberExpression(it) => {
                self.outline.note_member(it.property.name.as_str(), bytes(&it.property))
            }
            AstKind::PrivateFieldExpression(it) => {
                self.outline.note_member(it.field.name.as_str(), bytes(&it.field))
            }
            AstKind::BinaryExpression(it) if it.operator.is_equality() => {
                self.compare(tested_name(&it.left), &it.right)
            }
            AstKind::LogicalExpression(it) => self.compare(tested_name(&it.left), &it.right),
            AstKind::AssignmentPattern(it) => {
                self.compare(it.left.get_identifier_name().as_ref().map(|name| name.as_str()), &it.right);
            }
            AstKind::AssignmentExpression(it) => {
                if let AssignmentTarget::AssignmentTargetIdentifier(target) = &it.left {
                    self.compare(Some(target.name.as_str()), &it.right);
                }
            }
            AstKind::SwitchStatement(it) => {
                let tests = it.cases.iter().filter_map(|case| case.test.as_ref());
                tests.for_each(|test| self.compare(tested_name(&it.discriminant), test));
            }
            _ => {}
        }
    }

    fn leave_node(&mut self, kind: AstKind<'a>) {
        if matches!(kind, AstKind::Function(_) | AstKind::ArrowFunctionExpression(_)) {
            self.functions.pop();
        }
    }

    fn visit_statement(&mut self, statement: &Statement<'a>) {
        self.outline.statements.push(bytes(statement));
        walk::walk_statement(self, statement);
    }

    // Neither a type nor an export reads a value.
    fn visit_ts_type(&mut self, _: &TSType<'a>) {}

    fn visit_export_specifier(&mut self, _: &ExportSpecifier<'a>) {}
}

/// The `mode` of `mode` and `args.mode`.
fn tested_name<'e>(expression: &'e Expression<'_>) -> Option<&'e str> {
    match expression.get_inner_expression() {
        Expression::Identifier(it) => Some(it.name.as_str()),
        Expression::StaticMemberExpression(it) => Some(it.property.name.as_str()),
        _ => None,
    }
}
