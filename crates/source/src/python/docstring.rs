//! Docstrings, and the parameters that they document in Google, NumPy or Sphinx style.

use std::ops::Range;

use crate::text::Text;

const PARAMETER_HEADINGS: &[&str] = &[
    "args",
    "arguments",
    "params",
    "parameters",
    "keyword args",
    "keyword arguments",
    "other args",
    "other arguments",
    "other params",
    "other parameters",
];

/// With the parameter headings, the sections at which fastmcp ends a description.
const OTHER_HEADINGS: &[&str] = &[
    "attention",
    "attributes",
    "caution",
    "classes",
    "danger",
    "deprecated",
    "error",
    "example",
    "examples",
    "exceptions",
    "functions",
    "hint",
    "important",
    "methods",
    "modules",
    "note",
    "notes",
    "raise",
    "raises",
    "receives",
    "references",
    "return",
    "returns",
    "see also",
    "tip",
    "todo",
    "warning",
    "warnings",
    "warns",
    "yield",
    "yields",
];

const SPHINX_PARAMETERS: &[&str] = &[":param ", ":parameter ", ":arg ", ":argument ", ":key ", ":keyword "];
const SPHINX_OTHERS: &[&str] = &[":return", ":raise", ":except", ":var ", ":ivar ", ":cvar "];

pub fn is_parameter_heading(line: &str) -> bool {
    PARAMETER_HEADINGS.contains(&line.trim_matches([' ', '\t', ':', '*']).to_lowercase().as_str())
}

/// Python's `inspect.cleandoc`.
pub fn clean(text: &Text) -> Text {
    let text = text.dedent(1);
    let (value, spaces) = (text.as_str(), [' ', '\t']);
    let start = value.len() - value.trim_start_matches(spaces).trim_start_matches('\n').len();
    text.slice(start..value.trim_end_matches('\n').len().max(start))
}

pub struct Entry {
    /// NumPy's style lets several share one entry.
    pub names: Vec<String>,
    pub text: Text,
    /// Its lines, in the cleaned docstring.
    pub range: Range<usize>,
    /// Whether it is laid out as fastmcp's parser needs it.
    pub is_regular: bool,
}

pub struct Docstring {
    pub text: Text,
    /// Where the first section starts that fastmcp leaves out of a description.
    pub prose_end: usize,
    pub entries: Vec<Entry>,
}

#[derive(Clone, Copy)]
struct Line<'t> {
    start: usize,
    indent: usize,
    /// Without the indentation.
    text: &'t str,
}

#[derive(Clone, Copy, PartialEq)]
enum Style {
    Google,
    Numpy,
    Sphinx,
}

impl Line<'_> {
    fn range(self) -> Range<usize> {
        self.start + self.indent..self.start + self.indent + self.text.len()
    }
}

impl Docstring {
    pub fn parse(written: &Text) -> Self {
        let text = clean(written);
        let lines = lines(text.as_str());
        let (mut entries, mut sections, mut in_code) = (Vec::new(), Vec::new(), false);
        for (index, line) in lines.iter().enumerate() {
            in_code ^= line.text.starts_with("```");
            let Some((style, heading, is_regular)) = heading(&lines, index).filter(|_| !in_code) else {
                continue;
            };
            let is_parameters = PARAMETER_HEADINGS.contains(&heading.as_str());
            if is_regular && (is_parameters || OTHER_HEADINGS.contains(&heading.as_str())) {
                sections.push((style, line.start));
            }
            if is_parameters && entries.last().is_none_or(|last: &Entry| last.range.end < line.start) {
                read_section(&text, &lines[index..], style, is_regular, &mut entries);
            }
        }
        // The styles are tried in turn, and the first that finds a section reads the whole docstring.
        let first = sections.iter().min_by_key(|(style, _)| *style as u8);
        Self { prose_end: first.map_or(text.as_str().len(), |section| section.1), text, entries }
    }

    pub fn entry(&self, name: &str) -> Option<&Entry> {
        self.entries
            .iter()
            .find(|entry| entry.names.iter().any(|own| own == name) && !entry.text.as_str().is_empty())
    }
}

fn lines(text: &str) -> Vec<Line<'_>> {
    let mut next = 0;
    let lines = text.split('\n').map(|line| {
        let start = next;
        next += line.len() + 1;
        Line { start, indent: line.len() - line.trim_start().len(), text: line.trim() }
    });
    lines.collect()
}

/// The style and lower-case name of a section that starts on this line, and whether it is regular.
fn heading(lines: &[Line<'_>], index: usize) -> Option<(Style, String, bool)> {
    let (line, next) = (lines[index], lines.get(index + 1));
    if let Some(name) = [(SPHINX_PARAMETERS, "params"), (SPHINX_OTHERS, "returns")]
        .into_iter()
        .find_map(|(starts, name)| starts.iter().any(|start| line.text.starts_with(start)).then_some(name))
    {
        return Some((Style::Sphinx, name.into(), true));
    }
    let next = next?;
    if next.text.starts_with('-') && next.text.bytes().all(|byte| byte == b'-') {
        return Some((
            Style::Numpy,
            line.text.trim_end_matches(':').to_lowercase(),
            !line.text.ends_with(':'),
        ));
    }
    let (name, _) = line.text.split_once(':')?;
    let follows_blank = index == 0 || lines[index - 1].text.is_empty();
    let is_regular = follows_blank && line.indent == 0 && next.indent > 0 && !name.starts_with('*');
    Some((Style::Google, name.trim_matches('*').to_lowercase(), is_regular))
}

/// `lines` start at the heading.
fn read_section(text: &Text, lines: &[Line<'_>], style: Style, is_regular: bool, entries: &mut Vec<Entry>) {
    let skipped =
        [(Style::Google, 1), (Style::Numpy, 2)].iter().find(|it| it.0 == style).map_or(0, |it| it.1);
    let mut body = lines[skipped..].iter().filter(|line| !line.text.is_empty()).peekable();
    let Some(indent) = body.peek().map(|first| first.indent) else { return };
    while let Some(first) = body.next_if(|line| line.indent == indent) {
        let mut end = first.range().end;
        while let Some(more) = body.next_if(|line| line.indent > indent) {
            end = more.range().end;
        }
        match name_and_rest(first.text, style) {
            Some((names, rest)) => entries.push(Entry {
                names: names.split(',').map(|name| name.trim().into()).collect(),
                text: text.slice(first.range().end - rest.len()..end).dedent(1).trim(),
                range: first.range().start..end,
                is_regular: is_regular && !first.text.starts_with(['-', '*', '`']),
            }),
            None if indent > lines[0].indent => {}
            None => return,
        }
    }
}

fn name_and_rest(line: &str, style: Style) -> Option<(&str, &str)> {
    let (name, rest) = match style {
        Style::Sphinx => {
            let (names, rest) =
                SPHINX_PARAMETERS.iter().find_map(|start| line.strip_prefix(start))?.split_once(':')?;
            (names.split_whitespace().last()?, rest)
        }
        Style::Numpy => {
            let head = line.split(':').next()?.trim_end();
            (if head.contains(',') { head } else { head.split(' ').next()? }, "")
        }
        Style::Google => {
            let (head, rest) = line.trim_start_matches(['-', '*', ' ']).split_once(':')?;
            (head.split('(').next()?.trim_matches([' ', '`', '*']), rest)
        }
    };
    let is_heading = style == Style::Numpy && OTHER_HEADINGS.contains(&line.to_lowercase().as_str());
    let is_name = |name: &str| !name.is_empty() && name.chars().all(|it| it.is_alphanumeric() || it == '_');
    let are_names = is_name(name) || style == Style::Numpy && name.split(',').map(str::trim).all(is_name);
    (are_names && !is_heading).then_some((name, rest))
}
