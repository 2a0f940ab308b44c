//! oxc recurses without a guard, so depth is estimated from the tokens before it sees a file.

pub const MAX_BRACKETS: usize = 256;
/// What follows a `<` is parsed as a type and then again as a value, so with an assignment inside,
/// each such level doubles the work.
pub const MAX_GUESSES: usize = 12;
/// Each token of an unbroken expression may be one level of the tree, as in `!!!a` or `a.b.c`.
pub const MAX_CHAIN: usize = 20_000;
/// Where oxc guesses wrong, as at `(a = ...)`, `a < b` or `a ? (b) : c => ...`, it goes back and parses
/// the same bytes again, once for each such guess around them.
pub const MAX_REREAD: usize = 8 << 20;

#[derive(Debug, PartialEq)]
pub enum Excess {
    Brackets,
    Chain,
    Guesses,
    Rereading,
}

#[derive(Default)]
struct Level {
    /// Tokens since the last comma or statement.
    run: usize,
    /// Each `<` of this statement that is not closed. They nest across commas.
    angles: usize,
    /// These nest across semicolons.
    elses: usize,
    in_template: bool,
    conditional: Conditional,
    /// Each `a ? (b) : c =>` of this run, which is first read as a function with a return type.
    arrows: usize,
    /// The guesses that are open around this level.
    retries: usize,
    /// How many of those each double the work.
    doublings: usize,
}

/// How much of `a ? (b) : c` the current run has shown.
#[derive(Clone, Copy, Default, PartialEq)]
enum Conditional {
    #[default]
    Absent,
    Asked,
    Answered,
}

#[derive(Default)]
struct Scanner<'t> {
    text: &'t [u8],
    at: usize,
    outer: Vec<Level>,
    level: Level,
    /// The tokens that count at all open levels.
    total: usize,
    /// The outer levels with an open `<`.
    guesses: usize,
    /// Whether a `/` here divides.
    after_value: bool,
    line_start: bool,
    /// The last byte of the last token.
    previous: u8,
    has_types: bool,
}

/// Where the text first goes past a limit.
pub fn excess(text: &str, has_types: bool) -> Option<(usize, Excess)> {
    let mut scanner = Scanner { text: text.as_bytes(), has_types, ..Scanner::default() };
    let mut reread = 0_usize;
    while let Some(&byte) = scanner.text.get(scanner.at) {
        let start = scanner.at;
        scanner.token(byte);
        if byte == b'=' && scanner.text.get(scanner.at) != Some(&b'>') {
            if scanner.guesses > MAX_GUESSES {
                return Some((start, Excess::Guesses));
            }
            scanner.expect_expression();
        }
        let passes = (1 + scanner.retries()).saturating_mul(1 << scanner.level.doublings);
        reread = reread.saturating_add((passes - 1).saturating_mul(scanner.at - start));
        if reread > MAX_REREAD {
            return Some((start, Excess::Rereading));
        }
        if scanner.outer.len() + scanner.level.angles > MAX_BRACKETS {
            return Some((start, Excess::Brackets));
        }
        if scanner.total > MAX_CHAIN {
            return Some((start, Excess::Chain));
        }
    }
    None
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..)
}

/// Whether what follows a `(` starts as parameters that can hold an expression. A comment may hide that.
fn may_be_parameters(rest: &[u8]) -> bool {
    let rest = rest.trim_ascii_start();
    let name = rest.iter().take_while(|&&byte| is_word(byte)).count();
    match rest[name..].trim_ascii_start() {
        [b'=', b'=' | b'>', ..] => false,
        [b'=' | b',', ..] | [b'/', b'*' | b'/', ..] | [b'.', b'.', ..] => true,
        [b'{' | b'[', ..] => name == 0,
        _ => false,
    }
}

impl Scanner<'_> {
    fn token(&mut self, byte: u8) {
        self.at += 1;
        match (byte, self.text.get(self.at)) {
            (b'\n' | b'\r', _) => self.line_start = true,
            (b' ' | b'\t', _) => {}
            (b'/', Some(b'/')) => {
                let rest = &self.text[self.at..];
                self.at += memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
            }
            (b'/', Some(b'*')) => {
                let rest = &self.text[self.at + 1..];
                self.at += 3 + memchr::memmem::find(rest, b"*/").unwrap_or(rest.len());
            }
            _ => {
                self.after_value = self.significant(byte);
                self.line_start = false;
                self.previous = byte;
            }
        }
    }

    /// Returns whether the token ends a value.
    fn significant(&mut self, byte: u8) -> bool {
        self.level.run += 1;
        self.total += 1;
        match byte {
            b',' => self.end_run(),
            b';' => self.end_statement(),
            b'(' => {
                let is_guess = !self.after_value && may_be_parameters(&self.text[self.at..]);
                self.open(false);
                self.level.retries += usize::from(is_guess);
            }
            b'{' => self.open(false),
            // A computed key and a decorator put an expression inside a type, as an assignment does.
            b'[' => {
                self.open(false);
                self.expect_expression();
            }
            b'@' => self.expect_expression(),
            b'?' => self.level.conditional = Conditional::Asked,
            b':' if self.previous == b')' && self.level.conditional == Conditional::Asked => {
                self.level.conditional = Conditional::Answered
            }
            b')' | b']' | b'}' => return self.close(),
            b'"' | b'\'' => return self.quoted(byte),
            b'/' if !self.after_value => return self.quoted(byte),
            b'`' => return self.template(),
            // A closing tag of JSX opens nothing.
            b'<' if self.text.get(self.at) != Some(&b'/') => self.level.angles += 1,
            b'>' if !self.text[..self.at].ends_with(b"=>") => {
                self.level.angles = self.level.angles.saturating_sub(1)
            }
            b'>' if self.level.conditional == Conditional::Answered => {
                self.level.arrows += 1;
                self.level.conditional = Conditional::Asked;
            }
            _ if is_word(byte) => return self.word(),
            _ => {}
        }
        false
    }

    fn word(&mut self) -> bool {
        let start = self.at - 1;
        self.at += self.text[self.at..].iter().take_while(|&&byte| is_word(byte)).count();
        match &self.text[start..self.at] {
            b"else" => {
                self.level.elses += 1;
                self.total += 1;
            }
            b"if" | b"for" | b"while" | b"with" | b"do" | b"new" | b"typeof" | b"void" | b"delete" => {}
            b"await" | b"yield" | b"as" | b"satisfies" | b"in" | b"instanceof" | b"keyof" => {}
            b"return" | b"case" | b"extends" | b"readonly" | b"async" => {}
            _ => {
                // A statement that follows another without a semicolon.
                if self.line_start && self.after_value {
                    self.end_statement();
                }
                return true;
            }
        }
        false
    }

    fn end_statement(&mut self) {
        self.end_run();
        self.level.angles = 0;
    }

    fn end_run(&mut self) {
        self.total -= std::mem::take(&mut self.level.run);
        (self.level.arrows, self.level.conditional) = (0, Conditional::Absent);
    }

    fn expect_expression(&mut self) {
        let most = MAX_REREAD.ilog2() as usize;
        self.level.doublings = if self.has_types { self.guesses.min(most) } else { 0 };
    }

    /// How many guesses are open here.
    fn retries(&self) -> usize {
        self.level.retries + if self.has_types { self.level.angles + self.level.arrows } else { 0 }
    }

    fn open(&mut self, in_template: bool) {
        self.guesses += usize::from(self.level.angles > 0);
        let (retries, doublings) = (self.retries(), self.level.doublings);
        let inner = Level { in_template, retries, doublings, ..Level::default() };
        self.outer.push(std::mem::replace(&mut self.level, inner));
    }

    fn close(&mut self) -> bool {
        let Some(outer) = self.outer.pop() else { return true };
        let closed = std::mem::replace(&mut self.level, outer);
        self.total -= closed.run + closed.elses;
        self.guesses -= usize::from(self.level.angles > 0);
        !closed.in_template || self.template()
    }

    /// A string or a regular expression. Neither goes past its line.
    fn quoted(&mut self, mark: u8) -> bool {
        let mut in_class = false;
        while let Some(&byte) = self.text.get(self.at).filter(|&&byte| byte != b'\n') {
            self.at += 1 + usize::from(byte == b'\\');
            match byte {
                b'[' | b']' if mark == b'/' => in_class = byte == b'[',
                _ if byte == mark && !in_class => break,
                _ => {}
            }
        }
        true
    }

    fn template(&mut self) -> bool {
        while let Some(&byte) = self.text.get(self.at) {
            self.at += 1 + usize::from(byte == b'\\');
            if byte == b'`' {
                break;
            }
            if byte == b'$' && self.text.get(self.at) == Some(&b'{') {
                self.at += 1;
                self.open(true);
                return false;
            }
        }
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_of_nesting_is_caught() {
        for unit in ["(", "[", "`${", "!", "a+", ".b()", "a=>", "A<B,", "if(a)b;else ", "new\n", "if(a)\n"] {
            assert!(excess(&unit.repeat(100_000), true).is_some(), "{unit}");
        }
    }

    #[test]
    fn guesses_are_counted_only_around_an_assignment() {
        assert!(matches!(excess(&"f<(a=".repeat(20), true), Some((_, Excess::Guesses))));
        assert_eq!(excess(&"A<{ a: () => ".repeat(20), true), None);
    }

    #[test]
    fn guesses_that_are_each_within_the_limits_add_up() {
        for (open, close, depth) in [
            ("a?(b):c=>", "", 100),
            ("(a=", ")", 100),
            ("async(a=", ")", 100),
            ("a<", "", 100),
            ("f<(a=", ")", 8),
            ("f<{[", "]:1}", 8),
        ] {
            let statement = format!("x = {}d{};", open.repeat(depth), close.repeat(depth));
            assert_eq!(excess(&statement, true), None, "{open}");
            assert!(matches!(excess(&statement.repeat(2_000), true), Some((_, Excess::Rereading))), "{open}");
        }
        assert_eq!(excess(&format!("x = {}d;", "a?(b):c=>".repeat(100)).repeat(2_000), false), None);
    }

    #[test]
    fn length_alone_is_not_depth() {
        for unit in [
            "a,",
            "type A = B<C>;",
            "f(1);",
            "x = a ? (b) : c => ({ d });",
            "const a = f()\n",
            "'(',",
            "/[(]/,",
            "// (\n",
            "/* ( */",
            "`(${a}(`,",
        ] {
            assert_eq!(excess(&unit.repeat(100_000), true), None, "{unit}");
        }
    }
}
