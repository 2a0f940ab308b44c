//! One finding in full: its message, the marked line, the exchanges that show it, and the fix.

use std::io::{self, Write};
use std::ops::Range;

use codespan_reporting::diagnostic::{Diagnostic as Drawing, Label};
use codespan_reporting::files::{Error, Files};
use codespan_reporting::term::{self, Config};
use toolvet_core::text::{code, printable, shorten};
use toolvet_core::{Diagnostic, Span};

use super::style::{Canvas, severity};
use super::window::Window;
use crate::Options;
use crate::wording::{fix_kind, reply, request};

const MAX_RELATED: usize = 3;
const MAX_EXCHANGES: usize = 4;
const MAX_MESSAGE_CHARACTERS: usize = 300;

pub fn write(diagnostic: &Diagnostic, options: &Options, out: &mut dyn Write) -> io::Result<()> {
    let finding = &diagnostic.finding;
    let mut lines = Lines(Vec::new());
    let mut labels = Vec::new();
    if let Some(span) = &diagnostic.span {
        let (line, marked) = lines.add(span, options);
        labels.push(
            Label::primary(line, marked)
                .with_message(printable(finding.label.as_deref().unwrap_or_default())),
        );
    }
    let mut related: Vec<_> = diagnostic.related().collect();
    // Of a long route, the start and the end say most.
    if related.len() > MAX_RELATED && diagnostic.finding.related.iter().all(|it| it.is_step) {
        related.drain(1..=related.len() - MAX_RELATED);
    }
    for (span, message) in related.into_iter().take(MAX_RELATED) {
        let (line, marked) = lines.add(&span, options);
        labels.push(Label::secondary(line, marked).with_message(printable(message)));
    }
    let drawing =
        Drawing::new(severity(finding.level)).with_labels(labels).with_notes(notes(diagnostic, options));
    let mut canvas = Canvas { style: options.style, bytes: Vec::new() };
    term::emit_to_write_style(&mut canvas, &Config::default(), &lines, &drawing).map_err(io::Error::other)?;
    // codespan has no word for `info`, so the heading that it drew gives way to ours.
    let body = canvas.bytes.splitn(2, |&byte| byte == b'\n').nth(1).unwrap_or_default();
    writeln!(
        out,
        "{}: {}",
        super::heading(diagnostic, options),
        options.style.bold(printable(&finding.message))
    )?;
    out.write_all(body)
}

fn notes(diagnostic: &Diagnostic, options: &Options) -> Vec<String> {
    let (finding, (kind, name)) = (&diagnostic.finding, diagnostic.subject());
    let note = |what: &str, text: &str| format!("{}: {}", options.style.bold(what), printable(text));
    let mut notes = Vec::new();
    if finding.subject.is_some() && !finding.message.contains(&code(name).to_string()) {
        notes.push(note(kind, name));
    }
    let hidden = diagnostic.evidence().count().saturating_sub(MAX_EXCHANGES);
    let shown = diagnostic.evidence().skip(if options.verbose { 0 } else { hidden });
    for exchange in shown {
        let limit = if options.verbose { usize::MAX } else { MAX_MESSAGE_CHARACTERS };
        notes.push(note(
            &format!("request {}", exchange.number),
            &shorten(&request(exchange), limit.saturating_mul(4)),
        ));
        let requests = exchange.requests().map(|request| format!("{} {}", request.method, request.url));
        let conduct: Vec<String> = requests.chain(exchange.files.iter().map(ToString::to_string)).collect();
        if !conduct.is_empty() {
            notes.push(note("in the sandbox", &shorten(&conduct.join(", "), limit)));
        }
        notes.push(note(&format!("reply {}", exchange.number), &shorten(&reply(exchange), limit)));
    }
    notes.extend(finding.help.as_deref().map(|help| note("help", help)));
    notes.extend(finding.fix.as_ref().map(|fix| note(fix_kind(fix), &fix.title)));
    notes.extend(
        diagnostic.withheld.as_deref().filter(|_| options.verbose).map(|why| note("fix withheld", why)),
    );
    notes
}

/// Each marked line is a file of its own to codespan, which is told where it really stands.
struct Lines(Vec<(String, Window)>);

impl Lines {
    fn add(&mut self, span: &Span, options: &Options) -> (usize, Range<usize>) {
        let window = Window::around(span);
        let marked = window.marked.clone();
        self.0.push((options.path(&span.file), window));
        (self.0.len() - 1, marked)
    }

    fn get(&self, id: usize) -> Result<&(String, Window), Error> {
        self.0.get(id).ok_or(Error::FileMissing)
    }
}

impl<'a> Files<'a> for Lines {
    type FileId = usize;
    type Name = &'a str;
    type Source = &'a str;

    fn name(&'a self, id: usize) -> Result<&'a str, Error> {
        Ok(&self.get(id)?.0)
    }

    fn source(&'a self, id: usize) -> Result<&'a str, Error> {
        Ok(&self.get(id)?.1.text)
    }

    fn line_index(&'a self, _id: usize, _offset: usize) -> Result<usize, Error> {
        Ok(0)
    }

    fn line_number(&'a self, id: usize, _line: usize) -> Result<usize, Error> {
        Ok(self.get(id)?.1.start.line)
    }

    fn column_number(&'a self, id: usize, _line: usize, _offset: usize) -> Result<usize, Error> {
        Ok(self.get(id)?.1.start.column)
    }

    fn line_range(&'a self, id: usize, _line: usize) -> Result<Range<usize>, Error> {
        Ok(0..self.source(id)?.len())
    }
}
