//! The one message that toolvet prints when it cannot do the job.

use std::fmt;
use std::io::Write;

use miette::{
    GraphicalReportHandler, GraphicalTheme, LabeledSpan, MietteError, MietteSpanContents, SourceCode,
    SourceSpan, SpanContents,
};
use toolvet_core::text::{printable, relative_path};
use toolvet_project::paths;
use toolvet_report::Window;

use crate::log_guard::{LogGuard, Syntax};

pub type Result<T> = std::result::Result<T, Failure>;

pub struct Failure {
    message: String,
    help: Option<String>,
    place: Option<Box<Place>>,
}

struct Place {
    path: String,
    window: Window,
}

impl Failure {
    pub fn new(message: impl AsRef<str>) -> Self {
        Self { message: printable(message.as_ref()).into(), help: None, place: None }
    }

    #[must_use]
    pub fn help(mut self, help: impl AsRef<str>) -> Self {
        self.help = Some(help.as_ref().lines().map(printable).collect::<Vec<_>>().join("\n"));
        self
    }

    /// With `change` made to its message, its help and its path.
    #[must_use]
    pub fn reworded(mut self, change: impl Fn(&str) -> String) -> Self {
        let path = self.place.as_mut().map(|place| &mut place.path);
        for text in [Some(&mut self.message), self.help.as_mut(), path].into_iter().flatten() {
            *text = change(text);
        }
        self
    }

    /// For a reader that has no terminal.
    pub fn into_text(self) -> String {
        [self.message].into_iter().chain(self.help).collect::<Vec<_>>().join("\n")
    }

    pub fn print(&self) {
        let is_colored = crate::output::style_of(&std::io::stderr()).is_colored();
        let mut theme =
            if is_colored { GraphicalTheme::unicode() } else { GraphicalTheme::unicode_nocolor() };
        theme.characters.error = "error:".into();
        let mut text = String::new();
        let handler = GraphicalReportHandler::new_themed(theme).with_wrap_lines(false).with_context_lines(0);
        if handler.render_report(&mut text, self).is_err() {
            text = format!("error: {self}\n");
        }
        // With standard error gone, the exit code is all that is left to say it with.
        let _ = write!(LogGuard::new(anstream::stderr(), Syntax::Text), "{}", text.replacen("  ", "", 1));
    }
}

impl From<toolvet_project::Error> for Failure {
    fn from(error: toolvet_project::Error) -> Self {
        let place = error.span.map(|span| {
            let path = printable(&relative_path(span.file.path(), &paths::current())).into();
            Box::new(Place { path, window: Window::around(&span) })
        });
        let failure = Self { place, ..Self::new(error.message) };
        error.help.into_iter().fold(failure, Self::help)
    }
}

impl From<toolvet_probe::Error> for Failure {
    fn from(error: toolvet_probe::Error) -> Self {
        error.help().into_iter().fold(Self::new(error.to_string()), Self::help)
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl fmt::Debug for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Failure {}

impl miette::Diagnostic for Failure {
    fn help(&self) -> Option<Box<dyn fmt::Display + '_>> {
        Some(Box::new(self.help.as_ref()?))
    }

    fn source_code(&self) -> Option<&dyn SourceCode> {
        Some(self.place.as_deref()?)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        Some(Box::new(std::iter::once(LabeledSpan::underline(self.place.as_ref()?.window.marked.clone()))))
    }
}

impl SourceCode for Place {
    fn read_span(
        &self,
        _: &SourceSpan,
        _: usize,
        _: usize,
    ) -> std::result::Result<Box<dyn SpanContents<'_> + '_>, MietteError> {
        let Window { text, start, .. } = &self.window;
        let (line, column, whole) = (start.line - 1, start.column - 1, (0..text.len()).into());
        Ok(Box::new(MietteSpanContents::new_named(
            self.path.clone(),
            text.as_bytes(),
            whole,
            line,
            column,
            1,
        )))
    }
}
