//! The import that a fix needs, where isort would put it.

use std::ops::Range;
use std::sync::Arc;

use ruff_python_ast::Stmt;
use toolvet_core::{SourceFile, Span, TextEdit};

use super::outline::bytes;
use crate::edit::{self, List};

/// Enough of the standard library to tell its block of imports from the others.
const STANDARD: &str = "abc argparse ast asyncio base64 collections concurrent contextlib contextvars copy csv \
    dataclasses datetime decimal enum functools glob hashlib http importlib inspect io itertools json logging math \
    os pathlib platform random re shutil signal socket sqlite3 string subprocess sys tempfile textwrap threading \
    time traceback types typing unicodedata unittest urllib uuid warnings weakref webbrowser xml zipfile zlib zoneinfo";

/// What shows the block of third-party imports.
const THIRD_PARTY: [&str; 3] = ["mcp", "fastmcp", "pydantic"];

/// What the top of a file imports.
pub struct Imports {
    pub file: Arc<SourceFile>,
    /// The names that are imported outside functions and classes.
    names: Vec<String>,
    /// The imports that open the file, but for those from `__future__`.
    leading: Vec<Line>,
    /// The start of the first line that an import may take.
    top: usize,
}

struct Line {
    /// Empty for a relative import.
    module: String,
    /// With the line end.
    range: Range<usize>,
    /// For `from ... import`, its names.
    list: Option<List>,
}

impl Imports {
    pub fn new(file: &Arc<SourceFile>, body: &[Stmt]) -> Self {
        let line_start = |offset| file.line_range(file.line_of(offset)).start;
        let next_line = |offset| file.line_range(file.line_of(offset) + 1).start;
        let top = body.first().map_or(0, |first| line_start(bytes(first).start));
        let mut imports = Self { file: file.clone(), names: Vec::new(), leading: Vec::new(), top };
        imports.note_names(body);
        for (index, statement) in body.iter().enumerate() {
            let range = bytes(statement);
            let (module, list) = match statement {
                Stmt::ImportFrom(import) => {
                    let module =
                        import.module.as_ref().filter(|_| import.level == 0).map_or("", |it| it.as_str());
                    let items = import.names.iter().map(bytes).collect();
                    (module, Some(List { span: Span::new(file, range.clone()), items }))
                }
                Stmt::Import(import) => (import.names.first().map_or("", |it| it.name.as_str()), None),
                Stmt::Expr(it) if index == 0 && it.value.is_string_literal_expr() => ("__future__", None),
                _ => break,
            };
            if module == "__future__" {
                imports.top = next_line(range.end);
            } else {
                let range = line_start(range.start)..next_line(range.end);
                imports.leading.push(Line { module: module.into(), range, list });
            }
        }
        imports
    }

    fn note_names(&mut self, body: &[Stmt]) {
        for statement in body {
            match statement {
                Stmt::ImportFrom(import) => {
                    let names = import.names.iter().map(|it| it.asname.as_ref().unwrap_or(&it.name));
                    self.names.extend(names.map(ToString::to_string));
                }
                Stmt::If(branch) => self.note_names(&branch.body),
                Stmt::Try(attempt) => self.note_names(&attempt.body),
                _ => {}
            }
        }
    }

    /// Adds the edit that brings `name` in, unless the file imports that name. Whether it then means
    /// the right thing is for the load check to say.
    pub fn require(&self, module: &str, name: &str, edits: &mut Vec<TextEdit>) -> Option<()> {
        if self.names.iter().any(|it| it == name) {
            return Some(());
        }
        let mut lists =
            self.leading.iter().filter(|it| it.module == module).filter_map(|it| it.list.as_ref());
        let edit = match lists.next() {
            Some(list) if list.span.text().ends_with('*') => return Some(()),
            Some(list) => {
                let rank =
                    |name: &str| (name.contains(char::is_lowercase), name.starts_with(char::is_lowercase));
                let is_later =
                    |other: &str| (rank(other), other.to_lowercase()) > (rank(name), name.to_lowercase());
                match list.items.iter().position(|item| is_later(&self.file.text()[item.clone()])) {
                    Some(later) => list.insert_before(later, name)?,
                    None => list.append(name),
                }
            }
            None => self.statement(module, &format!("from {module} import {name}{}", self.file.newline())),
        };
        if !edits.iter().any(|other| other.text == edit.text && other.span.range == edit.span.range) {
            // Of two statements at one place, the standard library's comes first.
            edits.insert(if is_standard(module) { 0 } else { edits.len() }, edit);
        }
        Some(())
    }

    fn statement(&self, module: &str, statement: &str) -> TextEdit {
        let (file, blank) = (&self.file, self.file.newline());
        let is_apart = |a: &Line, b: &Line| {
            file.text().get(a.range.end..b.range.start).is_some_and(|gap| gap.starts_with(['\n', '\r']))
        };
        let is_peer = |line: &Line| match is_standard(module) {
            true => is_standard(&line.module),
            false => THIRD_PARTY.contains(&package(&line.module)),
        };
        let block = self.leading.chunk_by(|a, b| !is_apart(a, b)).find(|block| block.iter().any(is_peer));
        let peers = block.into_iter().flatten().filter(|it| is_standard(&it.module) == is_standard(module));
        let peers: Vec<&Line> = peers.filter(|it| !it.module.is_empty()).collect();
        let later = peers.iter().find(|it| it.list.is_some() && it.module.to_lowercase().as_str() > module);
        let standard = self.leading.iter().rfind(|it| is_standard(&it.module));
        match (later.map(|it| it.range.start).or(peers.last().map(|it| it.range.end)), standard) {
            (Some(offset), _) => edit::insert(file, offset, statement),
            (None, Some(last)) => edit::insert(file, last.range.end, format!("{blank}{statement}")),
            (None, None) => {
                let first = self.leading.first().map_or(self.top, |first| first.range.start);
                edit::insert(file, first, format!("{statement}{blank}"))
            }
        }
    }
}

fn package(module: &str) -> &str {
    module.split('.').next().unwrap_or(module)
}

pub fn is_standard(module: &str) -> bool {
    STANDARD.split(' ').any(|known| known == package(module))
}
