//! What could not be worked out, and why.

use rustc_hash::FxHashSet;
use toolvet_core::gap::Cause;

use super::{At, Kind, Machine, Root, Term, Value};

/// How many values are looked at for a cause.
const MAX_VISITS: usize = 64;

#[derive(Default)]
pub(super) struct Gaps {
    unread: Vec<Gap>,
    unknown: Vec<Gap>,
    seen: FxHashSet<(At, bool)>,
    /// Where the fuel first ran out in the search.
    limit: Option<At>,
    /// Which value of each choice is being written.
    variant: Option<usize>,
    widest_choice: usize,
}

#[derive(Clone)]
pub struct Gap {
    pub at: At,
    pub cause: Cause,
    /// Where the cause is written.
    pub origin: At,
}

impl Machine<'_> {
    /// Definitions may be missing at `at`, because `value` could not be followed.
    pub fn note_unread(&mut self, at: At, value: Value) {
        if self.trace.is_none() && self.gaps.seen.insert((at, true)) {
            let gap = self.explained(at, value);
            self.gaps.unread.push(gap);
        }
    }

    /// A value as it is to be written into a definition: no choice, and with the cause of what is
    /// unknown in it noted.
    pub fn settled(&mut self, value: Value) -> Value {
        let known: Vec<Value> = match value.kind {
            Kind::OneOf(_) => self.choices(value).into_iter().filter(|choice| !choice.is_unknown()).collect(),
            _ => Vec::new(),
        };
        self.gaps.widest_choice = self.gaps.widest_choice.max(known.len());
        if let Some(variant) = self.gaps.variant.filter(|_| !known.is_empty()) {
            return known[variant % known.len()];
        }
        let is_whole = value.is_certain() && self.text_of(value).is_none_or(|text| !text.has_hole());
        if !is_whole && self.gaps.seen.insert((value.at, false)) {
            let gap = self.explained(value.at, value);
            self.gaps.unknown.push(gap);
        }
        self.merged(value)
    }

    /// Runs `write` as it is, and then once for each known value of the choices that it settles.
    pub fn with_variants<T>(&mut self, write: &mut dyn FnMut(&mut Self) -> T) -> (T, Vec<T>) {
        self.gaps.widest_choice = 0;
        let whole = write(self);
        let variants = (0..self.gaps.widest_choice).map(|variant| {
            self.gaps.variant = Some(variant);
            write(self)
        });
        let variants = variants.collect();
        self.gaps.variant = None;
        (whole, variants)
    }

    /// The places where definitions may be missing.
    pub fn unread(&self) -> Vec<Gap> {
        let limit = self.gaps.limit.map(|at| Gap { at, cause: Cause::Limit, origin: at });
        self.gaps.unread.iter().cloned().chain(limit).collect()
    }

    /// The values that were written without being known in full.
    pub fn unknown_values(&self) -> &[Gap] {
        &self.gaps.unknown
    }

    pub(super) fn note_limit(&mut self, at: At) {
        if let Some(trace) = &mut self.trace {
            trace.stopped_at.get_or_insert(at);
        } else if self.has_unreached_sites_in(at) {
            self.gaps.limit.get_or_insert(at);
        }
    }

    /// The most telling cause among what a value is made of.
    fn explained(&self, at: At, value: Value) -> Gap {
        let (mut waiting, mut best) = (std::collections::VecDeque::from([value]), None::<(u8, Cause, At)>);
        for _ in 0..MAX_VISITS {
            let Some(value) = waiting.pop_front() else { break };
            if let Some((rank, cause)) = self.own_cause(value)
                && best.as_ref().is_none_or(|(best, ..)| rank > *best)
            {
                let origin = self
                    .lineage_of(value)
                    .last()
                    .and_then(|root| self.symbol(root))
                    .map_or(value.at, |it| it.at);
                let is_import = matches!(cause, Cause::MissingImport(_));
                best = Some((rank, cause, if is_import { origin } else { value.at }));
            }
            let parts = match self.term(value) {
                // No key would make an item of something unknown known.
                Some(Term::Index(object, _)) if self.symbol(*object).is_some() => vec![*object],
                _ => self.parts(value),
            };
            waiting.extend(parts.into_iter().filter(|part| !part.is_scalar() || self.is_text(*part)).take(8));
        }
        let (cause, origin) = best.map_or((Cause::RunTime, value.at), |(_, cause, origin)| (cause, origin));
        Gap { at, cause, origin }
    }

    fn own_cause(&self, value: Value) -> Option<(u8, Cause)> {
        Some(match self.root_of(value) {
            Some(Root::MissingImport(specifier)) => (5, Cause::MissingImport(specifier.to_string())),
            Some(Root::Limit) => (4, Cause::Limit),
            Some(Root::Library(_)) => {
                let path = self.path_of(value)?;
                // A built-in's name says less than a library's.
                let rank = if self.library_of(value) == Some("") { 1 } else { 3 };
                (!path.is_empty() && !path.starts_with('%')).then_some((rank, Cause::Outside(path)))?
            }
            Some(Root::Parameter) => (2, Cause::Parameter),
            _ if value.maybe || matches!(value.kind, Kind::OneOf(_)) => (0, Cause::Branch),
            _ => return None,
        })
    }

    /// The values that one is directly made of, or holds.
    pub fn parts(&self, value: Value) -> Vec<Value> {
        match (value.kind, self.term(value)) {
            (Kind::OneOf(_), _) => self.choices(value),
            (Kind::Text(id), _) => self[id].holes.clone(),
            (Kind::List(id), _) => self[id].items.clone(),
            (Kind::Object(id), _) => {
                self[id].own_entries().map(|entry| entry.value).chain(self[id].base).collect()
            }
            (_, Some(Term::Member(inner, _) | Term::Item(inner) | Term::Not(inner))) => vec![*inner],
            (_, Some(Term::Index(object, key))) => vec![*object, *key],
            (_, Some(Term::Call(callee, call))) => [*callee].into_iter().chain(call.values()).collect(),
            (_, Some(Term::Operation(_, sides) | Term::Logical(_, sides) | Term::Either(sides))) => {
                sides.to_vec()
            }
            (_, Some(Term::Mixture(parts))) => parts.to_vec(),
            _ => Vec::new(),
        }
    }
}
