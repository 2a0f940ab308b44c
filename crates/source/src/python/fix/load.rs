//! Whether what a fix wrote still loads: its names, its keywords and its imports.

use std::ops::Range;

use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{Arguments, ExceptHandler, Expr, PySourceType, Stmt};
use rustc_hash::FxHashMap;
use toolvet_core::{Project, Rewritten, Span};

use super::dependencies::Dependencies;
use super::outline::bytes;

/// Each name that a fix writes, and the modules in which it means what the fix takes it for.
const NAMES: &[(&str, &[&str])] = &[
    ("Annotated", &["typing", "typing_extensions"]),
    ("Literal", &["typing", "typing_extensions"]),
    ("Field", &["pydantic", "pydantic.fields"]),
    ("ToolAnnotations", &["mcp.types", "mcp_types"]),
    ("str", &[]),
    ("int", &[]),
    ("float", &[]),
    ("bool", &[]),
];

pub fn faults(files: &[&Rewritten], project: &dyn Project) -> Vec<(Span, String)> {
    let (mut dependencies, mut faults) = (Dependencies::new(project), Vec::new());
    for rewritten in files {
        let file = &rewritten.file;
        let parsed = ruff_python_parser::parse_unchecked_source(file.text(), PySourceType::Python);
        let mut scan = Scan::new(rewritten);
        scan.visit_body(parsed.suite());
        let mut found = std::mem::take(&mut scan.faults);
        let mut lacks: FxHashMap<&str, Option<String>> = FxHashMap::default();
        for usage in scan.uses.iter().filter(|usage| rewritten.wrote(usage.range.start)) {
            let mut lack = || {
                let import = scan.bindings(0, usage.name).iter().find(|it| rewritten.wrote(it.at))?;
                dependencies.lack(import.module?, file, &scan.imported)
            };
            let fault =
                scan.misbound(usage).or_else(|| lacks.entry(usage.name).or_insert_with(&mut lack).clone());
            found.extend(fault.map(|reason| (usage.range.clone(), reason)));
        }
        if let Some(lack) = scan.hints.first().and_then(|_| dependencies.lack_of_hints(file)) {
            found.extend(scan.hints.iter().map(|range| (range.clone(), lack.clone())));
        }
        faults.extend(found.into_iter().map(|(range, reason)| (Span::new(file, range), reason)));
    }
    faults
}

struct Scope {
    parent: Option<usize>,
    is_class: bool,
}

struct Binding<'a> {
    at: usize,
    /// What it is imported from under its own name.
    module: Option<&'a str>,
    /// False under `if TYPE_CHECKING`.
    is_run: bool,
}

struct Use<'a> {
    name: &'a str,
    range: Range<usize>,
    scope: usize,
}

struct Scan<'a> {
    rewritten: &'a Rewritten,
    scopes: Vec<Scope>,
    scope: usize,
    is_run: bool,
    /// Only of [`NAMES`] and `*`.
    bindings: FxHashMap<(usize, &'a str), Vec<Binding<'a>>>,
    uses: Vec<Use<'a>>,
    /// The packages that the file could not load without, before it was edited.
    imported: Vec<&'a str>,
    /// Where hints were written in a form that the SDK has to know.
    hints: Vec<Range<usize>>,
    faults: Vec<(Range<usize>, String)>,
}

impl<'a> Scan<'a> {
    fn new(rewritten: &'a Rewritten) -> Self {
        Self {
            rewritten,
            scopes: vec![Scope { parent: None, is_class: false }],
            scope: 0,
            is_run: true,
            bindings: FxHashMap::default(),
            uses: Vec::new(),
            imported: Vec::new(),
            hints: Vec::new(),
            faults: Vec::new(),
        }
    }

    fn bind(&mut self, name: &'a str, at: usize, module: Option<&'a str>) {
        if name == "*" || NAMES.iter().any(|it| it.0 == name) {
            self.bindings.entry((self.scope, name)).or_default().push(Binding {
                at,
                module,
                is_run: self.is_run,
            });
        }
    }

    fn bindings(&self, scope: usize, name: &'a str) -> &[Binding<'a>] {
        self.bindings.get(&(scope, name)).map_or(&[], Vec::as_slice)
    }

    fn note_import(&mut self, module: &'a str, statement: &Stmt) {
        let start = bytes(statement).start;
        if self.rewritten.file.indent_at(start).is_empty() && !self.rewritten.wrote(start) {
            self.imported.extend(module.split('.').next());
        }
    }

    fn inside(&mut self, is_class: bool, visit: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.scope, self.scopes.len());
        self.scopes.push(Scope { parent: Some(outer), is_class });
        visit(self);
        self.scope = outer;
    }

    fn misbound(&self, usage: &Use<'a>) -> Option<String> {
        let (name, modules) = *NAMES.iter().find(|it| it.0 == usage.name)?;
        let is_meant = |binding: &Binding<'_>| binding.module.is_some_and(|it| modules.contains(&it));
        let outward = std::iter::successors(Some(usage.scope), |&scope| self.scopes[scope].parent);
        let mut visible = outward.filter(|&scope| scope == usage.scope || !self.scopes[scope].is_class);
        let Some(scope) = visible.find(|&scope| !self.bindings(scope, name).is_empty()) else {
            let is_starred = |it: &Binding<'_>| it.at < usage.range.start && is_meant(it);
            let is_bound = modules.is_empty() || self.bindings(0, "*").iter().any(is_starred);
            return (!is_bound).then(|| format!("`{name}` would not be imported"));
        };
        let bindings = self.bindings(scope, name);
        let is_new = |binding: &Binding<'_>| self.rewritten.wrote(binding.at);
        if !bindings.iter().all(is_meant) || scope != 0 && self.bindings(0, name).iter().any(is_new) {
            return Some(format!("`{name}` has another meaning in this file"));
        }
        let Some(binding) = bindings.iter().rfind(|it| it.is_run && it.at < usage.range.start) else {
            return Some(format!("`{name}` would be used before it is imported"));
        };
        let is_used_already =
            || self.uses.iter().any(|it| it.name == name && !self.rewritten.wrote(it.range.start));
        let mut stars = self.bindings(0, "*").iter().filter(|star| !is_meant(star));
        stars
            .any(|star| star.at > binding.at || is_new(binding) && is_used_already())
            .then(|| format!("an `import *` may give `{name}` another meaning"))
    }

    /// `keys` has `None` for a `**` that may give any of them.
    fn check_keys(&mut self, keys: &[(Option<&str>, Range<usize>)], is_call: bool) {
        for (key, range) in keys.iter().filter(|(_, range)| self.rewritten.wrote(range.start)) {
            let Some(key) = key else { continue };
            let mut others = keys.iter().filter(|other| other.1 != *range);
            if others.any(|other| other.0.map_or(is_call, |other| other == *key)) {
                self.faults.push((range.clone(), format!("`{key}` might be given twice")));
            }
            if is_call && *key == "annotations" {
                self.hints.push(range.clone());
            }
        }
    }
}

impl<'a> Visitor<'a> for Scan<'a> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        let end = bytes(statement).end;
        match statement {
            Stmt::FunctionDef(function) => {
                self.bind(function.name.as_str(), end, None);
                function.decorator_list.iter().for_each(|it| self.visit_decorator(it));
                self.visit_parameters(&function.parameters);
                function.returns.iter().for_each(|it| self.visit_annotation(it));
                self.inside(false, |scan| {
                    function
                        .parameters
                        .iter()
                        .for_each(|it| scan.bind(it.name().as_str(), bytes(&it).start, None));
                    scan.visit_body(&function.body);
                });
            }
            Stmt::ClassDef(class) => {
                self.bind(class.name.as_str(), end, None);
                class.decorator_list.iter().for_each(|it| self.visit_decorator(it));
                class.arguments.iter().for_each(|it| self.visit_arguments(it));
                self.inside(true, |scan| scan.visit_body(&class.body));
            }
            Stmt::ImportFrom(import) => {
                let module = import.module.as_ref().filter(|_| import.level == 0).map(|it| it.as_str());
                module.inspect(|module| self.note_import(module, statement));
                for alias in &import.names {
                    let local = alias.asname.as_ref().unwrap_or(&alias.name).as_str();
                    self.bind(local, bytes(alias).start, module.filter(|_| local == alias.name.as_str()));
                }
            }
            Stmt::Import(import) => {
                for alias in &import.names {
                    self.note_import(alias.name.as_str(), statement);
                    self.bind(alias.asname.as_ref().unwrap_or(&alias.name).as_str(), end, None);
                }
            }
            Stmt::If(branch)
                if self.rewritten.file.text()[bytes(&*branch.test)].ends_with("TYPE_CHECKING") =>
            {
                let was_run = std::mem::replace(&mut self.is_run, false);
                self.visit_body(&branch.body);
                self.is_run = was_run;
                branch.elif_else_clauses.iter().for_each(|it| self.visit_elif_else_clause(it));
            }
            _ => visitor::walk_stmt(self, statement),
        }
    }

    fn visit_except_handler(&mut self, handler: &'a ExceptHandler) {
        let ExceptHandler::ExceptHandler(clause) = handler;
        clause.name.iter().for_each(|name| self.bind(name.as_str(), bytes(name).start, None));
        visitor::walk_except_handler(self, handler);
    }

    fn visit_arguments(&mut self, arguments: &'a Arguments) {
        let keys = arguments.keywords.iter().map(|it| (it.arg.as_ref().map(|name| name.as_str()), bytes(it)));
        self.check_keys(&keys.collect::<Vec<_>>(), true);
        visitor::walk_arguments(self, arguments);
    }

    fn visit_expr(&mut self, expr: &'a Expr) {
        match expr {
            Expr::Name(name) if !name.ctx.is_load() => self.bind(name.id.as_str(), bytes(name).start, None),
            Expr::Name(name) if NAMES.iter().any(|it| it.0 == name.id.as_str()) => {
                self.uses.push(Use { name: name.id.as_str(), range: bytes(name), scope: self.scope });
            }
            Expr::Dict(dict) => {
                let keys = dict.items.iter().filter_map(|item| item.key.as_ref()?.as_string_literal_expr());
                self.check_keys(
                    &keys.map(|key| (Some(key.value.to_str()), bytes(key))).collect::<Vec<_>>(),
                    false,
                );
            }
            _ => {}
        }
        visitor::walk_expr(self, expr);
    }
}
