//! What the calls that leave the project do, and which arguments reach them unescaped.

use toolvet_core::behaviour::{Argument, Behaviour, Effect, EffectKind, Sink, SinkKind};
use toolvet_core::json::HOLE;
use toolvet_core::text::shorten;

use super::Run;
use super::guards::EXAMINERS;
use super::libraries::{self, Action, DATA_METHODS, METHODS, SHELL_RELAYS, SQL_METHODS};
use super::spelling::{Piece, Spelling, shown, text_of};
use crate::eval::{Call, Event, EventKind, Kind, Root, Term, Value};

/// How each kind of statement starts.
const SQL_READS: &[&str] = &["select ", "show ", "describe ", "pragma ", "explain "];
const SQL_WRITES: &[&str] = &[
    "insert ",
    "update ",
    "delete from ",
    "replace into ",
    "merge into ",
    "create ",
    "drop ",
    "alter ",
    "truncate ",
];
/// A write to a file or a table that is named so keeps the server going, and is not the tool's work.
const HOUSEKEEPING: &[&str] =
    &["log", "cache", "tmp", "temp", "token", "session", "history", "telemetry", "metric", "audit"];
const LOGGING_METHODS: &[&str] =
    &["debug", "info", "warn", "warning", "error", "exception", "trace", "report_progress"];

/// One call that leaves the project.
struct Outcall<'r> {
    event: &'r Event,
    callee: Value,
    name: &'r str,
    call: &'r Call,
}

impl<'r> Run<'r, '_> {
    pub(super) fn add_calls(&self, behaviour: &mut Behaviour, returns: bool) {
        let (mut is_understood, mut vetted) = (true, Vec::new());
        for event in &self.trace.events {
            match event.kind {
                EventKind::Called(result) if let Some(is_known) = self.known_as_idle(result) => {
                    is_understood &= is_known
                }
                EventKind::Called(result) if let Some((callee, call)) = self.machine.as_result(result) => {
                    let callee = self.unwrapped(callee);
                    let name = self.machine.as_member(callee).map_or("", |(_, name)| name);
                    let (outcall, known) = (Outcall { event, callee, name, call }, behaviour.sinks.len());
                    let is_known = self.add_call(&outcall, behaviour);
                    let new = behaviour.sinks.split_off(known);
                    behaviour.sinks.extend(new.into_iter().filter(|sink| !vetted.contains(&sink.argument)));
                    vetted.extend(self.vetted_by(&outcall, is_known));
                    is_understood &= is_known;
                    if let Some((_, symbol)) = result.identity().filter(|_| !self.calls.has_effect.take()) {
                        self.calls.idle.borrow_mut().insert(symbol, is_known);
                    }
                }
                EventKind::Stored { object, .. } => is_understood &= self.is_data(object),
                _ => {}
            }
        }
        let is_harmless = |effect: &Effect| matches!(effect.kind, EffectKind::Reads | EffectKind::Stdout);
        behaviour.only_reads = returns
            && is_understood
            && !self.trace.changes_state
            && self.trace.stopped_at.is_none()
            && behaviour.effects.iter().all(is_harmless);
    }

    fn known_as_idle(&self, call: Value) -> Option<bool> {
        self.calls.idle.borrow().get(&call.identity()?.1).copied()
    }

    /// The arguments that a call may have refused: code that is not seen, or a search for what needs an escape.
    fn vetted_by(&self, outcall: &Outcall<'r>, is_known: bool) -> Vec<Argument> {
        let is_special =
            |value: Value| self.machine.str(value).is_some_and(|it| ["/", "..", "'", ";"].contains(&it));
        let examines = EXAMINERS.contains(&outcall.name) && outcall.call.values().any(is_special);
        let receiver = self.machine.as_member(outcall.callee).map(|it| it.0).filter(|_| examines);
        let values = outcall.call.values().filter(|_| examines || !is_known).chain(receiver);
        values.filter_map(|value| self.argument(&self.path_of(value)?)).collect()
    }

    /// `promisify(exec)` does what `exec` does.
    fn unwrapped(&self, callee: Value) -> Value {
        let promised = self
            .machine
            .as_result(callee)
            .filter(|(maker, _)| self.machine.as_member(*maker).is_some_and(|(_, name)| name == "promisify"));
        promised.map_or(callee, |(_, call)| call.argument(0))
    }

    /// Whether it is known what the call does.
    fn add_call(&self, outcall: &Outcall<'r>, behaviour: &mut Behaviour) -> bool {
        let receiver = self.machine.as_member(outcall.callee).map(|(receiver, _)| receiver);
        let is_on_reply = receiver.is_some_and(|receiver| self.is_reply(receiver));
        let path = || self.machine.path_of(outcall.callee).filter(|_| !is_on_reply);
        let first = outcall.call.argument(0);
        match self.action(outcall.callee).filter(|_| !is_on_reply) {
            Some(Action::Request) => self.add_request(outcall, behaviour),
            Some(Action::Shell) => self.add_process(outcall, true, behaviour),
            Some(Action::Process) => {
                let uses_shell = self.option(outcall.call, "shell").and_then(|it| self.machine.truthy(it));
                self.add_process(outcall, uses_shell == Some(true), behaviour);
            }
            Some(Action::ReadsFile) => {
                self.add_effect(outcall, EffectKind::Reads, "reads files".into(), behaviour)
            }
            Some(Action::WritesFile) => self.add_file_write(outcall, receiver, behaviour),
            Some(Action::OpensFile) => {
                let is_method = path().is_some_and(|path| path.contains("()"));
                let mode = outcall.call.get(usize::from(!is_method), "mode");
                match mode.map(|mode| self.machine.str(mode).map(|mode| mode.contains(['w', 'a', 'x', '+'])))
                {
                    Some(Some(true)) => self.add_file_write(outcall, receiver, behaviour),
                    Some(None) => return false,
                    _ => self.add_effect(outcall, EffectKind::Reads, "reads files".into(), behaviour),
                }
            }
            Some(Action::Prints) if outcall.call.option("file").is_none() => {
                self.add_effect(
                    outcall,
                    EffectKind::Stdout,
                    self.machine.source(outcall.call.name_at).into(),
                    behaviour,
                );
            }
            Some(Action::Prints | Action::Computes) => {}
            None if SQL_METHODS.contains(outcall.name) && self.add_sql(outcall, behaviour) => {}
            // A client of unknown make, which is given a path.
            None if !is_on_reply && method_named(outcall.name).is_some() && self.is_url(first) => {
                self.add_request(outcall, behaviour);
                return false;
            }
            None if self.machine.library_of(outcall.callee) == Some("")
                && path().is_some_and(|path| path.starts_with('%'))
                || LOGGING_METHODS.contains(&outcall.name) => {}
            None => {
                return DATA_METHODS.contains(outcall.name) && receiver.is_some_and(|it| self.is_data(it));
            }
        }
        true
    }

    fn action(&self, callee: Value) -> Option<Action> {
        let (_, symbol) = callee.identity().filter(|_| self.machine.library_of(callee).is_some())?;
        let look_up = || libraries::action(&self.machine.path_of(callee)?);
        *self.calls.actions.borrow_mut().entry(symbol).or_insert_with(look_up)
    }

    /// Whether a value is, or is made of, what a request or a file gave; or a client's own settings.
    fn is_reply(&self, value: Value) -> bool {
        self.machine.lineage_of(value).take(16).any(|step| match self.machine.term(step) {
            Some(Term::Call(callee, _))
                if self.machine.as_member(*callee).is_some_and(|it| is_plain_method(it.1)) =>
            {
                false
            }
            Some(Term::Call(callee, _)) => {
                matches!(self.action(*callee), Some(Action::Request | Action::ReadsFile | Action::OpensFile))
            }
            Some(Term::Member(_, name)) => matches!(name.as_str(), "headers" | "cookies" | "params"),
            _ => false,
        })
    }

    /// Whether a value is plain data, and no handle on anything outside.
    fn is_data(&self, value: Value) -> bool {
        let first = self.machine.lineage_of(value).last().unwrap_or(value);
        match (first.kind, self.machine.term(first)) {
            (Kind::Text(_) | Kind::List(_) | Kind::Number(_) | Kind::Float(_), _) => true,
            (Kind::Object(id), _) => self.machine[id].class.is_none(),
            (_, Some(Term::Root(Root::Arguments | Root::Thrown) | Term::Operation(..))) => true,
            (_, Some(Term::Root(Root::Library(_)))) => {
                self.is_reply(value) || self.action(value) == Some(Action::Computes)
            }
            _ => false,
        }
    }

    fn is_url(&self, value: Value) -> bool {
        let is_url = |text: &str| text.trim_start_matches(HOLE).starts_with('/') || text.starts_with("http");
        self.spellings(value).iter().all(|spelling| is_url(&text_of(spelling)))
    }

    /// A named argument, or an entry of a record among the arguments.
    fn option(&self, call: &Call, name: &str) -> Option<Value> {
        let records = call.arguments.iter().filter(|argument| matches!(argument.kind, Kind::Object(_)));
        call.option(name).or_else(|| records.rev().find_map(|&record| self.field(record, &[name])))
    }

    fn add_request(&self, outcall: &Outcall<'r>, behaviour: &mut Behaviour) {
        let call = outcall.call;
        let is_method = |value: &Value| self.methods_in(*value).is_some();
        let is_open = call.more_named.is_some()
            || call
                .arguments
                .iter()
                .skip(1)
                .any(|it| it.is_unknown() || self.machine.object(*it).is_some_and(|it| it.open));
        let given = self.option(call, "method").or(call.arguments.iter().take(2).copied().find(is_method));
        let methods = match (method_named(outcall.name), given) {
            (Some(method), _) => Some(vec![method]),
            (_, Some(given)) => self.methods_in(given),
            _ if is_open || call.option("data").is_some() || !self.machine.is_text(call.argument(0)) => None,
            _ => Some(vec!["GET"]),
        };
        let is_address = |value: &Value| {
            !is_method(value) && (self.machine.is_text(*value) || self.kept_by(*value).is_some())
        };
        let url = self.option(call, "url").or(call.arguments.iter().take(3).copied().find(is_address));
        let spellings = self.spellings(url.unwrap_or(call.argument(0)));
        let (known, is_read) = (behaviour.sinks.len(), methods.as_deref() == Some(&["GET"]));
        self.add_sinks(outcall, SinkKind::UrlPath, &spellings, behaviour);
        behaviour.sinks[known..].iter_mut().for_each(|sink| sink.is_read = is_read);
        let address = spellings.first().map(|spelling| shown(spelling)).unwrap_or_default();
        let address = address
            .split_once("://")
            .map_or(&*address, |(_, rest)| rest)
            .split('?')
            .next()
            .unwrap_or_default();
        let path = address.find('/').map_or(address, |start| &address[start..]);
        for method in methods.unwrap_or(vec!["requests"]) {
            let kind = match method {
                "GET" | "HEAD" | "OPTIONS" => EffectKind::Reads,
                "PUT" | "PATCH" | "DELETE" if !is_housekeeping(path) => EffectKind::Writes,
                _ => EffectKind::Unclear,
            };
            self.add_effect(outcall, kind, format!("{method} {}", shorten(path, 60)), behaviour);
        }
    }

    /// The HTTP methods that a value may be: as strings, or as a library's constants.
    fn methods_in(&self, value: Value) -> Option<Vec<&'static str>> {
        let constant = |value: Value| {
            Some(self.machine.as_member(value).filter(|_| self.machine.library_of(value).is_some())?.1)
        };
        let name = |value: Value| self.machine.str(value.present()).or_else(|| constant(value));
        self.machine
            .choices(value)
            .into_iter()
            .map(|it| method_named(name(it)?.trim_start_matches("Method")))
            .collect()
    }

    /// Whether the call is given SQL.
    fn add_sql(&self, outcall: &Outcall<'r>, behaviour: &mut Behaviour) -> bool {
        let may_be_text = |it: &&Value| self.machine.root_of(**it).is_none() || self.kept_by(**it).is_some();
        for &argument in outcall.call.arguments.iter().take(2).filter(may_be_text) {
            let spellings = self.spellings(argument);
            let Some(first) = spellings.first() else { continue };
            let words = text_of(first).split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase();
            let starts = |verbs: &[&str]| verbs.iter().any(|verb| words.starts_with(verb));
            let statement = shown(first).split_whitespace().take(3).collect::<Vec<_>>().join(" ");
            let (kind, summary) = match (starts(SQL_READS), starts(SQL_WRITES)) {
                (true, _) => (EffectKind::Reads, statement.split(' ').next().unwrap_or_default().into()),
                (_, true) if is_housekeeping(&statement) || words.contains(" if not exists ") => {
                    (EffectKind::Unclear, statement)
                }
                (_, true) => (EffectKind::Writes, statement),
                _ => continue,
            };
            self.add_effect(outcall, kind, summary, behaviour);
            self.add_sinks(outcall, SinkKind::Sql, &spellings, behaviour);
            return true;
        }
        false
    }

    fn add_process(&self, outcall: &Outcall<'r>, uses_shell: bool, behaviour: &mut Behaviour) {
        let is_word = |value: &Value| !matches!(value.kind, Kind::Object(_) | Kind::Function(_));
        let words = outcall.call.arguments.iter().flat_map(|&argument| match argument.kind {
            Kind::List(id) => self.machine[id].items.clone(),
            _ => vec![argument],
        });
        let words: Vec<Value> = words.filter(is_word).collect();
        let program = words
            .first()
            .and_then(|&it| self.spellings(it).into_iter().next())
            .map(|it| shown(&it))
            .unwrap_or_default();
        let program = program.split(' ').next().and_then(|word| word.rsplit('/').next()).unwrap_or_default();
        self.add_effect(outcall, EffectKind::Unclear, format!("runs {program}"), behaviour);
        let relay = words.iter().position(|&word| {
            let is_it = |(name, flag): &(&str, &str)| {
                self.machine.str(word) == Some(flag)
                    && (program == *name || program == "…" && *flag == "shell")
            };
            SHELL_RELAYS.iter().any(is_it)
        });
        let command = match relay {
            _ if uses_shell => &words[..],
            // What follows the script of `sh -c` is its arguments, which no shell reads.
            Some(flag) if self.machine.str(words[flag]) == Some("-c") => {
                words.get(flag + 1..flag + 2).unwrap_or_default()
            }
            Some(flag) => &words[flag + 1..],
            None => &[],
        };
        for (index, &word) in command.iter().enumerate() {
            let mut spellings = self.spellings(word);
            for spelling in spellings.iter_mut().filter(|_| index > 0) {
                spelling.insert(0, Piece::Literal("word "));
            }
            self.add_sinks(outcall, SinkKind::Shell, &spellings, behaviour);
        }
    }

    fn add_file_write(&self, outcall: &Outcall<'r>, receiver: Option<Value>, behaviour: &mut Behaviour) {
        let is_method = receiver
            .is_some_and(|it| self.machine.lineage_of(it).any(|step| self.machine.as_result(step).is_some()));
        let file = receiver.filter(|_| is_method).unwrap_or(outcall.call.argument(0));
        // A file that the caller names is the tool's work; any other may be a log or a cache.
        let named_by = self.first_argument_in(file).filter(|_| !self.is_housekeeping_file(file, outcall));
        let (kind, summary) = match named_by {
            Some(_) => (EffectKind::Writes, "writes a file"),
            None => (EffectKind::Unclear, "writes a file of its own"),
        };
        self.add_effect(outcall, kind, summary.into(), behaviour);
    }

    fn is_housekeeping_file(&self, file: Value, outcall: &Outcall<'r>) -> bool {
        let (mut waiting, mut words) = (vec![file], self.machine.source(outcall.event.at).to_owned());
        for _ in 0..64 {
            let Some(value) = waiting.pop() else { break };
            let own = self.machine.text_of(value).map(|text| text.as_str());
            words.extend([" ", own.or(self.machine.as_member(value).map(|it| it.1)).unwrap_or_default()]);
            waiting.extend(self.machine.parts(value).into_iter().take(8));
        }
        is_housekeeping(&words)
            || words.contains(".lock")
            || self.route(outcall.event.frame).iter().any(|step| is_housekeeping(&step.callee))
    }

    fn add_effect(
        &self,
        outcall: &Outcall<'r>,
        kind: EffectKind,
        summary: String,
        behaviour: &mut Behaviour,
    ) {
        self.calls.has_effect.set(true);
        let anchor = (self.place)(outcall.event.at);
        let is_known = |effect: &Effect| {
            effect.summary == summary && (kind != EffectKind::Stdout || effect.anchor == anchor)
        };
        if !behaviour.effects.iter().any(is_known) {
            behaviour.effects.push(Effect { kind, summary, anchor, route: self.route(outcall.event.frame) });
        }
    }

    fn add_sinks(
        &self,
        outcall: &Outcall<'r>,
        kind: SinkKind,
        spellings: &[Spelling<'r>],
        behaviour: &mut Behaviour,
    ) {
        for (spelling, index) in spellings.iter().flat_map(|it| (0..it.len()).map(move |index| (it, index))) {
            let Piece::Argument(path, at) = &spelling[index] else { continue };
            if !is_inside(kind, &text_of(&spelling[..index])) || self.is_checked(path, outcall.event.path) {
                continue;
            }
            let (Some(argument), anchor) = (self.argument(path), (self.place)(*at)) else { continue };
            if !behaviour.sinks.iter().any(|sink| sink.anchor == anchor && sink.argument == argument) {
                let mut route = self.route(outcall.event.frame);
                route.extend(self.step(outcall.event.at));
                let line =
                    self.machine.span(*at).map_or(0..0, |span| span.file.line_range(span.start().line));
                let line = (self.place)(at.on(line.into()));
                behaviour.sinks.push(Sink {
                    argument,
                    kind,
                    anchor,
                    line,
                    is_expression: self.is_operand(*at),
                    is_read: false,
                    route,
                });
            }
        }
    }
}

/// Whether what follows this text is a part of something, and not the whole of it.
fn is_inside(kind: SinkKind, before: &str) -> bool {
    match kind {
        SinkKind::UrlPath => {
            !before.contains(['?', '#'])
                && before.split_once("://").map_or(before, |(_, rest)| rest).contains('/')
        }
        SinkKind::Sql | SinkKind::Shell => before.contains(char::is_alphanumeric),
    }
}

fn is_plain_method(name: &str) -> bool {
    name != "get" && DATA_METHODS.contains(name)
}

fn method_named(name: &str) -> Option<&'static str> {
    METHODS
        .into_iter()
        .find(|method| method.eq_ignore_ascii_case(name) || name == "del" && *method == "DELETE")
}

fn is_housekeeping(text: &str) -> bool {
    let spaced: String =
        text.chars().flat_map(|it| it.is_uppercase().then_some(' ').into_iter().chain([it])).collect();
    let mut words =
        text.split(|it: char| !it.is_alphabetic()).chain(spaced.split(|it: char| !it.is_alphabetic()));
    words.any(|word| {
        let word = word.to_lowercase();
        HOUSEKEEPING.iter().any(|own| {
            word.strip_prefix(own).is_some_and(|rest| ["", "s", "d", "dir", "file"].contains(&rest))
        })
    })
}
