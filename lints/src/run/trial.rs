//! The experiments of a transcript, grouped by the parameter that they vary.

use std::collections::BTreeMap;

use toolvet_core::engine::{Context, Report};
use toolvet_core::json::Member;
use toolvet_core::text::{code, printable, shorten};
use toolvet_core::transcript::{Change, Exchange, Experiment};
use toolvet_core::{Finding, Json, Pointer, Transcript};
use toolvet_language::answer::{Answer, Cause, has_word, listed_values, plain_text};
use toolvet_language::prose::{mentions, sections};
use toolvet_language::vocabulary::rules::{COMMON_WORDS, PLAIN_REFUSALS};

const MAX_QUOTED_CHARACTERS: usize = 160;

pub struct Trial<'a> {
    pub exchange: &'a Exchange,
    pub experiment: &'a Experiment,
    pub answer: Answer,
    /// The unchanged call, where this trial repeats another with the same result and that call
    /// worked in between.
    pub control: Option<&'a Exchange>,
}

pub struct Parameter<'a> {
    pub subject: usize,
    pub definition: &'a Json,
    pub schema: &'a Pointer,
    pub name: String,
    pub trials: Vec<Trial<'a>>,
}

/// Only the experiments whose change is `wanted`.
pub fn parameters<'a>(
    transcript: &'a Transcript,
    context: &'a Context<'_>,
    wanted: impl Fn(&Change) -> bool,
) -> impl Iterator<Item = Parameter<'a>> {
    let mut found = BTreeMap::new();
    for exchange in &transcript.exchanges {
        let Some(experiment) = exchange.intent.experiment().filter(|found| wanted(&found.change)) else {
            continue;
        };
        let Some(subject) = context.subject_of(exchange) else { continue };
        let parameter = found.entry((subject, &experiment.schema)).or_insert_with(|| Parameter {
            subject,
            definition: context.catalog.definition(Some(subject)),
            schema: &experiment.schema,
            name: argument_name(&experiment.argument),
            trials: Vec::new(),
        });
        parameter.trials.push(Trial::new(exchange, experiment, transcript));
    }
    found.into_values()
}

/// The members of the object that has, or would have, this argument.
pub fn holder_in<'a>(exchange: &'a Exchange, argument: &Pointer) -> &'a [Member] {
    let holder = argument.split_last().map_or("", |(holder, _)| holder);
    exchange.arguments().and_then(|sent| sent.pointer(holder)).map_or(&[], Json::members)
}

/// The last step that is not a position in an array.
pub fn argument_name(argument: &Pointer) -> String {
    argument.steps().filter(|step| step.parse::<usize>().is_err()).last().unwrap_or_default().into_owned()
}

/// The server's own words, for a label.
pub fn quote(answer: &Answer) -> String {
    format!("the server said: {}", printable(&shorten(&answer.gist(), MAX_QUOTED_CHARACTERS)))
}

impl<'a> Trial<'a> {
    fn new(exchange: &'a Exchange, experiment: &'a Experiment, transcript: &'a Transcript) -> Self {
        let answer = Answer::of(exchange);
        let control = experiment.repeats.and_then(|repeat| {
            let first = Answer::of(transcript.exchange(repeat.first)?);
            let control = transcript.exchange(repeat.control)?;
            let is_alike = (first.ending, first.cause) == (answer.ending, answer.cause);
            (is_alike && Answer::of(control).succeeded()).then_some(control)
        });
        Self { exchange, experiment, answer, control }
    }

    pub fn change(&self) -> &'a Change {
        &self.experiment.change
    }

    pub fn is_confirmed(&self) -> bool {
        self.control.is_some()
    }

    pub fn value(&self) -> Option<&'a Json> {
        self.exchange.arguments()?.pointer(&self.experiment.argument)
    }

    /// What was sent in the object that holds the argument.
    pub fn beside(&self) -> &'a [Member] {
        holder_in(self.exchange, &self.experiment.argument)
    }

    pub fn shown(&self) -> String {
        code(&self.value().map(Json::to_string).unwrap_or_default()).to_string()
    }

    /// The value of a number; the length of a string or an array.
    pub fn size(&self) -> Option<f64> {
        let value = self.value()?;
        let length =
            || value.as_str().map(|text| text.chars().count()).or(value.as_array().map(<[Json]>::len));
        value.as_f64().or_else(|| length().map(|length| length as f64))
    }
}

impl<'a> Parameter<'a> {
    pub fn with(&self, change: Change) -> impl Iterator<Item = &Trial<'a>> {
        self.trials.iter().filter(move |trial| *trial.change() == change)
    }

    pub fn accepted(&self) -> impl Iterator<Item = &Trial<'a>> {
        self.trials.iter().filter(|trial| trial.answer.succeeded())
    }

    /// Its own description, its array's, or the part of its tool's that is about it; with the place
    /// of that text and how far into it this part starts.
    pub fn described_at(&self) -> Option<(Pointer, usize, &'a str)> {
        let own =
            [self.schema.as_str(), self.schema.trim_end_matches("/items")].into_iter().find_map(|schema| {
                let text = self.definition.pointer(schema)?.get_str("description")?;
                Some((Pointer::from(schema).key("description"), 0, text))
            });
        own.or_else(|| {
            let text = self.definition.get_str("description")?;
            let section = sections(text).into_iter().find(|section| section.name == self.name)?;
            Some(("/description".into(), section.text.start, text.get(section.text)?))
        })
    }

    pub fn description(&self) -> &'a str {
        self.described_at().map_or("", |(_, _, text)| text)
    }

    /// Its description and its tool's, in lower case.
    pub fn prose(&self) -> String {
        let own = self.description();
        format!("{own}\n{}", self.definition.get_str("description").unwrap_or_default()).to_lowercase()
    }

    /// The subschema that holds its type, which for an optional value is one branch.
    pub fn typed_schema(&self) -> Option<(Pointer, &'a Json)> {
        let schema = self.definition.pointer(self.schema)?;
        if schema.get("type").is_some() {
            return Some((self.schema.clone(), schema));
        }
        let branches = schema.get("anyOf")?.items().iter().enumerate();
        let mut real = branches.filter(|(_, branch)| branch.get_str("type") != Some("null"));
        let (index, branch) = real.next().filter(|_| real.next().is_none())?;
        branch.get("type").map(|_| (self.schema.clone().key("anyOf").index(index), branch))
    }

    /// Whether the server refused this very value, and not the state or its mix with other values.
    pub fn refuses(&self, trial: &Trial<'_>) -> bool {
        let answer = &trial.answer;
        let lower = answer.message.to_lowercase();
        let sent = trial.value().map(plain_text).unwrap_or_default();
        let is_about_it = answer.names(&self.name) || has_word(&answer.message, &sent);
        let is_refusal = match answer.cause {
            Some(Cause::Invalid) => {
                let blunt = "invalid|unsupported|bad request|must|too|at most|maximum|exceeds";
                is_about_it || mentions(&lower, blunt) || !listed_values(&lower).is_empty()
            }
            // A tool that only reads has no business rule to break, so the experiment decides.
            Some(Cause::Unclear) => is_about_it || self.is_read_only() || self.words_like_nonsense(trial),
            Some(Cause::NotFound) => has_word(&lower, "unknown") && is_about_it,
            _ => false,
        };
        // "Only paid orders can be shipped" is a rule about the order, and not about `shipped`.
        let is_plain = mentions(&lower, PLAIN_REFUSALS)
            || !listed_values(&lower).is_empty()
            || self.words_like_nonsense(trial);
        let may_be_about_state = *trial.change() == Change::Member && !self.is_read_only() && !is_plain;
        is_refusal
            && !may_be_about_state
            && !self.blames_another(trial)
            && !quotes_another(trial, is_about_it)
    }

    fn is_read_only(&self) -> bool {
        self.definition.pointer("/annotations/readOnlyHint").and_then(Json::as_bool) == Some(true)
    }

    /// Whether the server answers it just as it answers a value that the schema rules out.
    fn words_like_nonsense(&self, trial: &Trial<'_>) -> bool {
        let is_nonsense =
            |other: &&Trial<'_>| matches!(other.change(), Change::NotMember | Change::PastBound);
        self.trials.iter().filter(is_nonsense).any(|other| other.answer.message == trial.answer.message)
    }

    fn blames_another(&self, trial: &Trial<'_>) -> bool {
        let answer = &trial.answer;
        let siblings = self.definition.pointer("/inputSchema/properties").map_or(&[][..], Json::members);
        let listed = listed_values(&answer.message);
        let mut names = siblings.iter().chain(trial.beside()).map(|member| member.key.as_str());
        names.any(|name| {
            let is_own =
                self.schema.steps().any(|step| step == name) || has_word(&self.name.replace('_', " "), name);
            let is_value = listed.iter().any(|value| value == name);
            !is_own && !is_value && !COMMON_WORDS.contains(&name) && answer.names(name)
        })
    }

    /// The accepted size next to a refused one, where the probe narrowed the limit down to one step.
    pub fn limit_before(&self, refused: &Trial<'_>) -> Option<&Trial<'a>> {
        let far = refused.size()?;
        let distance = |trial: &&Trial<'_>| trial.size().map_or(f64::MAX, |size| (size - far).abs());
        // A real value that works beside made-up text that does not says nothing about length.
        let same_kind = |trial: &&Trial<'_>| match (trial.value(), refused.value().and_then(Json::as_str)) {
            (Some(value), Some(text)) => {
                value.as_str().is_some_and(|other| text.starts_with(other) || other.starts_with(text))
            }
            (value, _) => value.map(Json::describe) == refused.value().map(Json::describe),
        };
        let nearest = self.accepted().filter(same_kind).min_by(|a, b| distance(a).total_cmp(&distance(b)))?;
        let beyond = nearest.size()? + (far - nearest.size()?).signum();
        self.trials.iter().any(|trial| trial.size() == Some(beyond) && self.refuses(trial)).then_some(nearest)
    }

    /// A finding that a confirmed trial proves.
    pub fn report<'r>(
        &self,
        report: &'r mut Report<'_>,
        trial: &Trial<'_>,
        pointer: Pointer,
        message: String,
    ) -> &'r mut Finding {
        let finding = report.about(Some(self.subject), pointer, message);
        finding.evidence(trial.control.map(|control| control.number)).evidence([trial.exchange.number]);
        if trial.answer.cause.is_some() {
            finding.label(quote(&trial.answer));
        }
        finding
    }
}

/// "Unknown unit 'm' in weight" is about the `m` that was sent along with `weight`. Where the varied
/// argument goes unmentioned, as in "A1 holds no formula", it takes no quotes to show that.
fn quotes_another(trial: &Trial<'_>, mentions_own: bool) -> bool {
    let (message, listed) = (trial.answer.gist(), listed_values(&trial.answer.message));
    let sent = trial.exchange.arguments().map_or(&[][..], Json::members);
    let others = sent.iter().filter(|member| Some(&member.value) != trial.value());
    others.filter_map(|member| member.value.as_str()).any(|text| {
        listed.iter().all(|value| value != text)
            && ((!mentions_own && listed.is_empty() && text.len() > 1 && has_word(&message, text))
                || message.ends_with(&format!(": {text}"))
                || ['\'', '"', '`'].iter().any(|mark| message.contains(&format!("{mark}{text}{mark}"))))
    })
}

/// The keyword that bounds a value of this kind, and the unit that it counts.
pub fn bound_keyword(value: &Json, is_upper: bool) -> (&'static str, &'static str) {
    let (lower, upper, unit) = match (value.as_str(), value.as_array()) {
        (Some(_), _) => ("minLength", "maxLength", " characters"),
        (_, Some(_)) => ("minItems", "maxItems", " items"),
        _ => ("minimum", "maximum", ""),
    };
    (if is_upper { upper } else { lower }, unit)
}

/// The parameter that an experiment varied; for any other call, the whole subject.
pub fn place(exchange: &Exchange) -> Pointer {
    exchange.intent.experiment().map_or(Pointer::ROOT, |experiment| experiment.schema.clone())
}

pub fn size(exchange: &Exchange) -> usize {
    exchange.arguments().map_or(0, |arguments| arguments.to_string().len())
}

/// What set a call apart: "when `limit` is `0`".
pub fn circumstance(exchange: &Exchange) -> String {
    let Some(experiment) = exchange.intent.experiment() else {
        return exchange.arguments().map_or("on a request for it".into(), |sent| {
            format!("when the arguments are {}", code(&sent.to_string()))
        });
    };
    let name = argument_name(&experiment.argument);
    let value = exchange.arguments().and_then(|sent| sent.pointer(&experiment.argument));
    match (&experiment.change, value) {
        (Change::NoArguments, _) => "when the call has no `arguments`".into(),
        (Change::NonAscii | Change::NonAsciiEscaped, _) => {
            format!("when {} holds text that is not ASCII", code(&name))
        }
        (_, None) => format!("when {} is left out", code(&name)),
        (_, Some(value)) => match value.as_str().map(|text| text.chars().count()) {
            Some(length) if length > 60 => format!("when {} is {length} characters long", code(&name)),
            _ => format!("when {} is {}", code(&name), code(&value.to_string())),
        },
    }
}
