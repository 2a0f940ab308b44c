//! One pass over the bytes. Only a cue word or a mark that can open a claim leads to more work.

use std::ops::Range;

use toolvet_core::text::Needles;
use toolvet_core::text::is_word_byte;

use super::cursor::{Cursor, closing_quote};
use super::{Claim, ClaimKind, bounds, format, literal, presence, reference, set};
use crate::vocabulary::claims::{CUES, OTHER_CUES};

#[derive(Clone, Copy)]
pub enum Cue {
    Default,
    Example,
    Required,
    Optional,
    Choice,
    Copula,
    Limit,
    Format,
    Parameter,
    Tool,
    Call,
    Demand,
    Switch,
}

struct Scan<'a> {
    text: &'a str,
    claims: Vec<Claim>,
    /// No list starts before this: it would be a part of one that was already judged.
    lists_from: usize,
}

pub fn scan(text: &str) -> Vec<Claim> {
    let mut scan = Scan { text, claims: Vec::new(), lists_from: 0 };
    format::opening(Cursor::new(text, 0), &mut scan.claims);
    scan.list(0, set::Opening::Start);
    let bytes = text.as_bytes();
    let mut at = 0;
    while let Some(&byte) = bytes.get(at) {
        if is_word_byte(byte) {
            let start = at;
            at += bytes[at..].iter().position(|byte| !is_word_byte(*byte)).unwrap_or(bytes.len() - at);
            if byte.is_ascii_digit() {
                scan.number(start);
            } else if let Some(cue) = CUES.get(&text[start..at]) {
                scan.cue(cue, start, at);
            }
        } else if byte == b' ' {
            at += 1;
        } else {
            at = scan.mark(at);
        }
    }
    scan.finish()
}

/// Only the claims that name other things, at a fraction of the cost.
pub fn references(text: &str) -> Vec<Claim> {
    /// How each cue that can name something starts.
    static STEMS: Needles = Needles::new(|| {
        vec![
            "one", "either", "param", "arg", "tool", "use", "using", "call", "see", "via", "must",
            "requires", "set", "pass",
        ]
    });
    let mut scan = Scan { text, claims: Vec::new(), lists_from: usize::MAX };
    let bytes = text.as_bytes();
    for Range { start, end } in STEMS.find_in(&text.to_ascii_lowercase()) {
        if bytes[..start].last().is_some_and(|before| is_word_byte(*before)) {
            continue;
        }
        let end = end + bytes[end..].iter().take_while(|byte| is_word_byte(**byte)).count();
        if let Some(cue) = CUES.get(&text[start..end]) {
            scan.cue(cue, start, end);
        }
    }
    scan.claims
}

impl Scan<'_> {
    /// Handles the character at `at`, and returns where to go on.
    fn mark(&mut self, at: usize) -> usize {
        let cursor = Cursor::new(self.text, at);
        let Some(character) = cursor.peek() else { return self.text.len() };
        let next = at + character.len_utf8();
        let spaced = || cursor.previous() == Some(' ');
        match character {
            '(' | '（' | '[' => self.list(next, set::Opening::Parenthesis),
            ':' | '：' => self.list(next, set::Opening::Colon),
            '-' | '–' | '—' if spaced() && self.text[next..].starts_with(' ') => {
                self.list(next, set::Opening::Colon);
            }
            '-' | '=' if spaced() && self.text[next..].starts_with("> ") => {
                self.list(next + 1, set::Opening::Colon);
            }
            ',' | '，' | ';' if at < set::SHORT_LEAD => self.list(next, set::Opening::Running),
            '.' if at < set::SHORT_LEAD && self.text[next..].starts_with(' ') => {
                self.list(next, set::Opening::Start);
            }
            '"' | '\'' | '`' | '“' if spaced() => self.list(at, set::Opening::Running),
            '\u{3000}'.. => {
                if let Some((word, cue)) =
                    OTHER_CUES.iter().find(|(word, _)| starts_with(cursor.bytes(), word))
                {
                    self.cue(*cue, at, at + word.len());
                    return at + word.len();
                }
            }
            _ => {}
        }
        next
    }

    fn cue(&mut self, cue: Cue, start: usize, end: usize) {
        let (before, after) = (Cursor::new(self.text, start), Cursor::new(self.text, end));
        let claim = match cue {
            Cue::Default => literal::default(before, after),
            Cue::Example => return literal::examples(before, after, &mut self.claims),
            Cue::Required => presence::required(before, after),
            // In Chinese, one word says both "optional" and "may be chosen from".
            Cue::Optional if after.peek().and_then(closing_quote).is_some() => {
                return self.list(end, set::Opening::Verb);
            }
            Cue::Optional => presence::optional(before, after),
            Cue::Choice => return self.choice(before),
            Cue::Copula => return self.list(end, set::Opening::Verb),
            Cue::Limit => bounds::limit(before, after),
            Cue::Format => format::named(before),
            Cue::Parameter => reference::parameter(before, after),
            Cue::Tool => reference::tool(before, after),
            Cue::Call => reference::call(after),
            Cue::Demand => presence::demanded(before, after),
            Cue::Switch => reference::switch(after),
        };
        self.claims.extend(claim);
    }

    fn choice(&mut self, before: Cursor<'_>) {
        let mut after = before;
        if after.eat_any(&["one of", "either"]).is_none() {
            return;
        }
        after.eat_any(&["the following values", "the following", "these values", "these"]);
        after.eat(":");
        match presence::any_required(before, after) {
            Some(claim) => {
                self.lists_from = self.lists_from.max(claim.range.end);
                self.claims.push(claim);
            }
            None => self.list(after.at, set::Opening::Verb),
        }
    }

    fn number(&mut self, start: usize) {
        let cursor = Cursor::new(self.text, start);
        self.claims.extend(bounds::range(cursor));
        if start >= self.lists_from {
            self.judged(set::numbered(cursor));
        }
    }

    fn list(&mut self, start: usize, opening: set::Opening) {
        if start >= self.lists_from {
            self.judged(set::at(Cursor::new(self.text, start), opening));
        }
    }

    fn judged(&mut self, verdict: Option<set::Verdict>) {
        if let Some(verdict) = verdict {
            self.lists_from = verdict.end;
            self.claims.extend(verdict.claim);
        }
    }

    fn finish(mut self) -> Vec<Claim> {
        if self.claims.len() > 1 {
            keep_if_sole(&mut self.claims, |kind| matches!(kind, ClaimKind::Default(_)));
            set::settle(&mut self.claims);
        }
        self.claims
    }
}

/// The third byte tells most Chinese characters apart, which spares a comparison of the whole word.
fn starts_with(text: &[u8], word: &str) -> bool {
    text.get(2) == word.as_bytes().get(2) && text.starts_with(word.as_bytes())
}

/// Keeps the first claim of a sort if the others repeat it, and none if they differ.
fn keep_if_sole(claims: &mut Vec<Claim>, of_sort: fn(&ClaimKind) -> bool) {
    let mut all = claims.iter().filter(|claim| of_sort(&claim.kind));
    let Some(first) = all.next() else { return };
    let kept = all.all(|claim| claim.kind == first.kind).then_some(first.range.start);
    claims.retain(|claim| !of_sort(&claim.kind) || Some(claim.range.start) == kept);
}
