//! Keeps text from a server or a file from being obeyed in a CI log. GitHub's runner takes a line that
//! starts with `::` as a command, and `##[` anywhere; Azure's takes `##vso[`.

use std::io::{self, Write};

/// What is being written, which decides how a bracket can be spelt without changing its meaning.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    Text,
    Json,
    Markup,
    /// Its commands are toolvet's own, or its bytes must not change.
    Verbatim,
}

const MARKS: [&[u8]; 2] = [b"##", b"##vso"];
const LONGEST_MARK: usize = 5;

pub struct LogGuard<W> {
    out: W,
    syntax: Syntax,
    line: Line,
    /// The end of what earlier calls wrote.
    recent: Vec<u8>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Line {
    Blank,
    OneColon,
    Harmless,
}

impl<W: Write> LogGuard<W> {
    pub fn new(out: W, syntax: Syntax) -> Self {
        Self { out, syntax, line: Line::Blank, recent: Vec::new() }
    }

    /// What to write in place of the byte at `at`.
    fn step(&mut self, bytes: &[u8], at: usize) -> Option<&'static str> {
        let line = self.line;
        self.line = match (line, bytes[at]) {
            // The runner trims every kind of space, so what is not ASCII may be one.
            (_, b'\n' | b'\r') | (Line::Blank, ..=b' ' | 0x80..) => Line::Blank,
            (Line::Blank, b':') => Line::OneColon,
            _ => Line::Harmless,
        };
        let follows = |mark: &&[u8]| {
            let before = self.recent.iter().chain(&bytes[..at]).rev();
            before.take(mark.len()).eq(mark.iter().rev())
        };
        match (bytes[at], self.syntax) {
            (b':', Syntax::Markup) if line == Line::OneColon => Some("&#58;"),
            (b':', _) if line == Line::OneColon => Some("\\:"),
            (b'[', syntax) if MARKS.iter().any(follows) => Some(match syntax {
                Syntax::Json => "\\u005b",
                Syntax::Markup => "&#91;",
                _ => "\\[",
            }),
            _ => None,
        }
    }
}

impl<W: Write> Write for LogGuard<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let (mut written, mut at) = (0, 0);
        while at < bytes.len() && self.syntax != Syntax::Verbatim {
            if self.line == Line::Harmless {
                let Some(skipped) = memchr::memchr3(b'\n', b'\r', b'[', &bytes[at..]) else { break };
                at += skipped;
            }
            if let Some(escape) = self.step(bytes, at) {
                self.out.write_all(&bytes[written..at])?;
                self.out.write_all(escape.as_bytes())?;
                written = at + 1;
            }
            at += 1;
        }
        self.out.write_all(&bytes[written..])?;
        self.recent.extend(&bytes[bytes.len().saturating_sub(LONGEST_MARK)..]);
        self.recent.drain(..self.recent.len().saturating_sub(LONGEST_MARK));
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commands_are_broken_wherever_a_write_ends() {
        let text = "::a::b\n \u{a0}::c\r: ::d ##[e] ##vso[f] #[g]";
        for size in 1..=text.len() {
            let mut guard = LogGuard::new(Vec::new(), Syntax::Text);
            text.as_bytes().chunks(size).for_each(|chunk| guard.write_all(chunk).unwrap());
            assert_eq!(guard.out, ":\\:a::b\n \u{a0}:\\:c\r: ::d ##\\[e] ##vso\\[f] #[g]".as_bytes());
        }
    }
}
