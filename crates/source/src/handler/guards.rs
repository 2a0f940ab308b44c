//! What a handler refuses: read from the conditions under which it fails.

use rustc_hash::FxHashSet;
use toolvet_core::Json;
use toolvet_core::behaviour::{Demand, Guard};

use super::Run;
use super::arguments::{Path, dotted};
use super::exits::Exit;
use crate::eval::{Assumption, At, ConditionId, EventKind, FrameId, Kind, Term, Value};
use crate::ir::{Logical, Operator};

const MAX_CASES: usize = 16;
const MAX_DEPTH: usize = 24;
/// Functions that give the number or the length that they are given.
const NUMBERS: &[&str] = &["Number", "int", "float"];

/// One thing that holds of an argument.
#[derive(Clone, PartialEq)]
enum Fact<'r> {
    Absent(Path<'r>),
    Present(Path<'r>),
    /// It is none of these.
    Outside(Path<'r>, Vec<Json>),
    /// It breaks this keyword of JSON Schema.
    Breaks(Path<'r>, &'static str, f64),
    Other,
}

/// Facts that hold together.
type Case<'r> = Vec<Fact<'r>>;

struct Failure {
    path: Option<ConditionId>,
    frame: Option<FrameId>,
}

impl<'r> Run<'r, '_> {
    pub(super) fn guards(&self, exits: &[Exit]) -> Vec<Guard> {
        let failures = self.failures(exits);
        // Whatever comes past such a test has only avoided another failure.
        let failing: FxHashSet<_> =
            failures.iter().filter_map(|it| self.deciding_test(it.path)).map(key).collect();
        let mut guards = self.validations(&failing);
        for failure in &failures {
            let Some((last, _)) = self.tests(failure.path).next() else { continue };
            let Some(cases) = self.cases_of(failure.path, &failing) else { continue };
            for (path, demand) in cases.iter().filter_map(|case| demand(case)) {
                let Some(argument) = self.argument(&path) else { continue };
                if !guards.iter().any(|guard| guard.argument == argument && guard.demand == demand) {
                    let at = self
                        .machine
                        .symbol(last)
                        .map(|it| it.at)
                        .filter(|&at| at != At::NOWHERE)
                        .unwrap_or(last.at);
                    guards.push(Guard {
                        argument,
                        demand,
                        anchor: (self.place)(at),
                        route: self.route(failure.frame),
                    });
                }
            }
        }
        guards
    }

    fn failures(&self, exits: &[Exit]) -> Vec<Failure> {
        let returned = exits.iter().filter(|exit| exit.is_failure()).map(|it| (it.path, it.frame, None));
        let thrown = self.trace.events.iter().filter_map(|event| match event.kind {
            EventKind::Threw(_, attempt) => Some((event.path, event.frame, attempt)),
            _ => None,
        });
        let all: Vec<_> = returned.chain(thrown).collect();
        let failing_handlers: Vec<At> = all.iter().filter_map(|it| self.handler_of(it.0)).collect();
        // A `catch` may recover from what is thrown.
        let is_final = |attempt: At| failing_handlers.iter().any(|&handler| attempt.contains(handler));
        all.into_iter()
            .filter(|it| it.2.is_none_or(is_final))
            .map(|(path, frame, _)| Failure { path, frame })
            .collect()
    }

    /// Whether the latest test on a path found an argument absent or empty.
    pub(super) fn follows_absence(&self, path: Option<ConditionId>) -> bool {
        self.tests(path).next().is_some_and(|(test, holds)| {
            let cases = self.cases(test, holds, MAX_DEPTH);
            let is_absence = |fact: &Fact<'r>| match fact {
                Fact::Absent(own) | Fact::Breaks(own, "minLength", _) => self.argument(own).is_some(),
                _ => false,
            };
            cases.iter().flatten().all(is_absence)
        })
    }

    /// The latest test on a path, unless an exception was caught since.
    fn deciding_test(&self, path: Option<ConditionId>) -> Option<(Value, bool)> {
        let latest = self.machine.conditions(path).find(|it| !matches!(it.assumption, Assumption::Chance))?;
        if let Assumption::Test(test, holds) = latest.assumption { Some((test, holds)) } else { None }
    }

    /// The tests on a path, innermost first.
    fn tests(&self, path: Option<ConditionId>) -> impl Iterator<Item = (Value, bool)> {
        self.machine.conditions(path).filter_map(|condition| match condition.assumption {
            Assumption::Test(test, holds) => Some((test, holds)),
            _ => None,
        })
    }

    /// The ways in which a path comes about. `None` where it passes a handler of exceptions.
    fn cases_of(&self, path: Option<ConditionId>, failing: &FxHashSet<TestKey>) -> Option<Vec<Case<'r>>> {
        let mut cases = vec![Vec::new()];
        let mut is_last = true;
        for condition in self.machine.conditions(path) {
            let (test, holds) = match condition.assumption {
                Assumption::Test(test, holds) => (test, holds),
                Assumption::Caught(_) => return None,
                Assumption::Chance => continue,
            };
            if std::mem::take(&mut is_last) || !failing.contains(&key((test, !holds))) {
                cases = both(&cases, &self.cases(test, holds, MAX_DEPTH));
            }
        }
        Some(cases)
    }

    fn cases(&self, test: Value, holds: bool, depth: usize) -> Vec<Case<'r>> {
        match self.machine.term(test) {
            _ if depth == 0 => vec![vec![Fact::Other]],
            _ if let Some(absences) = self.none_given(test, holds) => vec![absences],
            Some(Term::Not(inner)) => self.cases(*inner, !holds, depth - 1),
            Some(Term::Logical(operator, sides)) => {
                let [left, right] = sides.map(|side| self.cases(side, holds, depth - 1));
                if (*operator == Logical::And) == holds {
                    both(&left, &right)
                } else {
                    [left, right].concat()
                }
            }
            Some(Term::Operation(operator, sides)) => {
                vec![vec![self.comparison(*operator, *sides, holds).unwrap_or(Fact::Other)]]
            }
            // `a || b` is a choice of its sides, and false where all are.
            _ => {
                let fact = |value: Value| match self.path_of(value).filter(|path| !path.is_empty()) {
                    Some(path) if holds => Fact::Present(path),
                    Some(path) => Fact::Absent(path),
                    None => Fact::Other,
                };
                let facts = self.machine.choices(test).into_iter().map(fact);
                if holds { facts.map(|fact| vec![fact]).collect() } else { vec![facts.collect()] }
            }
        }
    }

    /// What a test says that finds nothing left of a filtered list of arguments, as in
    /// `[url, text].filter(Boolean).length !== 1`.
    fn none_given(&self, test: Value, holds: bool) -> Option<Case<'r>> {
        let list = match self.machine.term(test) {
            Some(Term::Operation(Operator::Equal | Operator::LooselyEqual, [length, count])) => {
                self.counted(*length).filter(|_| count.number() == Some(if holds { 0.0 } else { 1.0 }))?
            }
            _ if holds => return None,
            _ => self.counted(test).unwrap_or(test),
        };
        let Kind::List(id) = list.kind else { return None };
        let absence = |item: &Value| self.path_of(*item).filter(|path| item.maybe && path.len() == 1);
        let absences: Case<'r> = self.machine[id]
            .items
            .iter()
            .map(|item| absence(item).map(Fact::Absent))
            .collect::<Option<_>>()?;
        (absences.len() > 1).then_some(absences)
    }

    /// What a value is the length of.
    fn counted(&self, length: Value) -> Option<Value> {
        if let Some((callee, call)) = self.machine.as_result(length) {
            return (self.machine.path_of(callee)? == "len").then(|| call.argument(0));
        }
        let (owner, name) = self.machine.as_member(length)?;
        (name == "length" && self.path_of(owner).is_none_or(|path| !path.is_empty())).then_some(owner)
    }

    fn comparison(&self, operator: Operator, [left, right]: [Value; 2], holds: bool) -> Option<Fact<'r>> {
        let presence = |path, is_present| if is_present { Fact::Present(path) } else { Fact::Absent(path) };
        match operator {
            Operator::In if self.is_arguments(right) => Some(presence(vec![self.machine.str(left)?], holds)),
            Operator::In if !holds => Some(Fact::Outside(self.subject(left)?, self.members(right)?)),
            Operator::Equal | Operator::LooselyEqual if right.is_nullish() => {
                Some(presence(self.path_of(left)?, !holds))
            }
            Operator::Equal if holds && self.machine.str(right) == Some("") => {
                Some(Fact::Breaks(self.subject(left)?, "minLength", 1.0))
            }
            Operator::Equal | Operator::LooselyEqual if !holds => {
                Some(Fact::Outside(self.subject(left)?, vec![self.constant(right)?]))
            }
            Operator::Less | Operator::LessOrEqual | Operator::Greater | Operator::GreaterOrEqual => {
                let is_greater = matches!(operator, Operator::Greater | Operator::GreaterOrEqual);
                let is_strict = matches!(operator, Operator::Less | Operator::Greater);
                let (measured, limit, is_above) = match left.number() {
                    Some(limit) => (right, limit, !is_greater),
                    None => (left, right.number()?, is_greater),
                };
                self.bound(measured, limit, is_above == holds, is_strict == holds)
            }
            _ => None,
        }
    }

    /// A value is refused above `limit`, or below it; and at it, unless `is_allowed`.
    fn bound(&self, measured: Value, limit: f64, is_upper: bool, is_allowed: bool) -> Option<Fact<'r>> {
        let call = self.machine.as_result(measured);
        let function = call.and_then(|(callee, _)| self.machine.path_of(callee)).unwrap_or_default();
        let given = call.map(|(_, call)| call.argument(0));
        if let Some(counted) = self.counted(measured) {
            let path = self.path_or_default(counted)?;
            let is_array = self.definition.pointer(&self.argument(&path)?.typed)?.get_str("type")? == "array";
            let keyword = [["minLength", "maxLength"], ["minItems", "maxItems"]][usize::from(is_array)]
                [usize::from(is_upper)];
            let step = if is_allowed {
                0.0
            } else if is_upper {
                -1.0
            } else {
                1.0
            };
            return Some(Fact::Breaks(path, keyword, limit + step));
        }
        let path =
            self.path_or_default(given.filter(|_| NUMBERS.contains(&function.as_str())).unwrap_or(measured))?;
        let keywords = [["exclusiveMinimum", "exclusiveMaximum"], ["minimum", "maximum"]];
        Some(Fact::Breaks(path, keywords[usize::from(is_allowed)][usize::from(is_upper)], limit))
    }

    /// The argument that a value is, but for its case or the space around it.
    fn subject(&self, value: Value) -> Option<Path<'r>> {
        std::iter::successors(Some(value), |&value| self.kept_by(value))
            .take(4)
            .find_map(|it| self.path_or_default(it))
    }

    /// The items of a list, or the keys of a map, where all are known.
    fn members(&self, whole: Value) -> Option<Vec<Json>> {
        let members: Vec<Json> = match whole.kind {
            Kind::List(id) => {
                let items = self.machine[id].items.iter().filter(|item| !item.is_nullish());
                items.map(|&item| self.constant(item)).collect::<Option<_>>()?
            }
            Kind::Object(id) if self.machine.length(whole).is_some() && self.machine[id].class.is_none() => {
                let keys = self.machine[id]
                    .own_entries()
                    .map(|it| (!it.key.starts_with('\0')).then(|| it.key.as_str().into()));
                keys.collect::<Option<_>>()?
            }
            _ => return None,
        };
        (!members.is_empty() && !whole.maybe).then_some(members)
    }

    /// What the schemas and models that the handler validates with ask of each argument.
    fn validations(&self, failing: &FxHashSet<TestKey>) -> Vec<Guard> {
        let mut guards = Vec::new();
        for event in &self.trace.events {
            let EventKind::Validated { value, schema } = &event.kind else { continue };
            let is_always = self.handler_of(event.path).is_none()
                && self.tests(event.path).all(|(test, holds)| failing.contains(&key((test, !holds))));
            let mut add = |value: Value, demand: Demand| {
                let argument = self.path_of(value).and_then(|path| self.argument(&path));
                let (anchor, route) = ((self.place)(event.at), self.route(event.frame));
                guards.extend(argument.map(|argument| Guard { argument, demand, anchor, route }));
            };
            let Kind::Object(id) = value.kind else {
                add(*value, Demand::Fits(schema.clone()));
                continue;
            };
            let required = schema.get("required").map_or(&[][..], Json::items);
            for member in schema.get("properties").map_or(&[][..], Json::members) {
                let Some(entry) = self.machine.entry(id, &member.key) else { continue };
                add(entry.value, Demand::Fits(dereferenced(schema, &member.value).clone()));
                if is_always
                    && self.is_arguments(*value)
                    && required.iter().any(|it| it.as_str() == Some(&member.key))
                {
                    add(entry.value, Demand::Present);
                }
            }
            // A record that an unknown object was spread into, as by `Model(**fields)`.
            if let Some(base) =
                self.machine[id].base.filter(|_| self.machine[id].own_entries().next().is_none())
            {
                add(base, Demand::Fits(schema.clone()));
            }
        }
        guards
    }

    /// Whether some test on the way has looked at what an argument holds, and not only whether it is there.
    pub(super) fn is_checked(&self, argument: &Path<'r>, path: Option<ConditionId>) -> bool {
        let mut waiting: Vec<_> = self.tests(path).map(|(test, holds)| (test, holds, false)).collect();
        for _ in 0..400 {
            let Some((value, holds, is_examined)) = waiting.pop() else { break };
            if self.machine.is_inert(value) {
                continue;
            }
            if let Some(own) = self.path_of(value) {
                if is_examined && !own.is_empty() && own.starts_with(argument) {
                    return true;
                }
                continue;
            }
            let examines = match self.machine.term(value) {
                Some(Term::Not(inner)) => {
                    waiting.push((*inner, !holds, is_examined));
                    continue;
                }
                Some(Term::Call(callee, _))
                    if self.machine.as_member(*callee).is_some_and(|it| EXAMINERS.contains(&it.1)) =>
                {
                    true
                }
                // What a request or a helper gave back says nothing of its arguments.
                Some(Term::Call(..)) if self.kept_by(value).is_none() => continue,
                Some(Term::Operation(Operator::In, [_, whole])) => !self.is_arguments(*whole),
                Some(Term::Operation(Operator::Equal, [_, other])) => holds && self.machine.is_text(*other),
                _ => false,
            };
            if !matches!(value.kind, Kind::Object(_)) {
                waiting.extend(
                    self.machine.parts(value).into_iter().map(|part| (part, holds, is_examined || examines)),
                );
            }
        }
        self.trace.events.iter().any(|event| match &event.kind {
            EventKind::Validated { value, schema } => {
                let own = self
                    .is_arguments(*value)
                    .then(|| schema.get("properties")?.get(argument.first()?))
                    .flatten();
                let own = own.or(Some(schema).filter(|_| self.path_of(*value).as_ref() == Some(argument)));
                own.is_some_and(|own| ["pattern", "enum", "format"].iter().any(|key| own.get(key).is_some()))
            }
            _ => false,
        })
    }
}

/// Functions and methods that look at the characters of a string.
pub const EXAMINERS: &[&str] = &[
    "test",
    "match",
    "fullmatch",
    "search",
    "exec",
    "includes",
    "has",
    "isdigit",
    "isalnum",
    "isalpha",
    "isidentifier",
    "isNaN",
    "MatchString",
    "Contains",
    "ContainsAny",
    "contains",
    "is_match",
];

type TestKey = (Option<(std::mem::Discriminant<Kind>, usize)>, bool);

fn key((test, holds): (Value, bool)) -> TestKey {
    (test.identity(), holds)
}

fn both<'r>(left: &[Case<'r>], right: &[Case<'r>]) -> Vec<Case<'r>> {
    left.iter().flat_map(|a| right.iter().map(move |b| [&a[..], &b[..]].concat())).take(MAX_CASES).collect()
}

/// What a case in which the handler fails asks of the client, where it is about one argument alone.
fn demand<'r>(case: &[Fact<'r>]) -> Option<(Path<'r>, Demand)> {
    let mut facts = case.iter().filter(|fact| !matches!(fact, Fact::Present(_)));
    let (path, demand) = match facts.next()? {
        Fact::Absent(path) => {
            let others = facts.map(|fact| if let Fact::Absent(other) = fact { Some(other) } else { None });
            let others = others.collect::<Option<Vec<_>>>()?.into_iter().filter(|other| *other != path);
            let mut names: Vec<String> = others.map(|other| dotted(other)).collect();
            names.dedup();
            (path, if names.is_empty() { Demand::Present } else { Demand::AnyOf(names) })
        }
        Fact::Outside(path, members) => {
            let mut all = members.clone();
            for fact in facts {
                let Fact::Outside(_, more) =
                    Some(fact).filter(|it| matches!(it, Fact::Outside(own, _) if own == path))?
                else {
                    return None;
                };
                // The path is read from its end.
                all.splice(..0, more.iter().filter(|it| !members.contains(it)).cloned());
            }
            // With one value, it is a special case whose other branch could not be followed to its end.
            (all.len() > 1).then_some(())?;
            (path, Demand::Fits(Json::object([("enum", Json::array(all))])))
        }
        Fact::Breaks(path, keyword, limit) => facts
            .next()
            .is_none()
            .then_some((path, Demand::Fits(Json::object([(*keyword, Json::from(*limit))]))))?,
        Fact::Present(_) | Fact::Other => return None,
    };
    // That another argument is there makes it a condition.
    let is_own = |fact: &Fact<'r>| match fact {
        // What is there and yet false is empty, and leaving it out is allowed.
        Fact::Present(other) if other == path => matches!(demand, Demand::Fits(_)),
        Fact::Present(other) => path.starts_with(other),
        _ => true,
    };
    case.iter().all(is_own).then(|| (path.clone(), demand))
}

/// The schema of a property, inside a nullable or behind a reference.
fn dereferenced<'j>(root: &'j Json, mut schema: &'j Json) -> &'j Json {
    for _ in 0..4 {
        let target = schema.get_str("$ref").and_then(|target| root.pointer(target.strip_prefix('#')?));
        let nullable = schema.get("anyOf").map(Json::items).and_then(|members| match members {
            [inner, null] if null.get_str("type") == Some("null") => Some(inner),
            _ => None,
        });
        schema = target.or(nullable).unwrap_or(schema);
    }
    schema
}
