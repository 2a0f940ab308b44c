//! What a parameter is for, judged from its name, its description and its tool's.

use toolvet_core::Json;
use toolvet_core::schema::Type;
use toolvet_language::answer::is_named;
use toolvet_language::prose::{ClaimKind, Format, mentions, name_words, words};
use toolvet_language::vocabulary::arguments::{
    ATTRIBUTES, CONTENT, DIRECTORIES, ENDPOINTS, FILES, IDENTIFIERS, NOUN_NOISE, SAVES,
};

use super::field::Field;
use super::hosts::{hosts_in, names_a_host};
use super::safety::Manner;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    #[default]
    Plain,
    /// Text that is stored or shown, and selects nothing.
    Content,
    /// Names something that exists.
    Reference,
    /// Names what the call will create.
    NewName,
    Path(Place),
    Url,
    Host,
    /// An email address or a telephone number.
    Recipient,
    Sql,
    /// A shell command, or code.
    Program,
    /// Sets how long the call takes.
    Effort,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    File,
    Directory,
    Either,
}

/// What a role depends on, beside the field itself.
pub struct Setting<'a> {
    pub tool: &'a str,
    pub description: &'a str,
    pub noun: &'a str,
    pub manner: Manner,
    pub creates: bool,
}

/// The words of a name, in lower case and in the singular.
pub fn stems(name: &str) -> Vec<String> {
    name_words(name).map(|word| singular(&word.to_lowercase())).collect()
}

fn singular(word: &str) -> String {
    if let Some(stem) = word.strip_suffix("ies") {
        return format!("{stem}y");
    }
    let sibilant =
        word.strip_suffix("es").filter(|stem| ["ch", "sh", "x", "ss"].iter().any(|end| stem.ends_with(end)));
    let plain = word.strip_suffix('s').filter(|stem| stem.len() > 1 && !stem.ends_with(['s', 'u']));
    sibilant.or(plain).unwrap_or(word).into()
}

/// What a tool is about: `order` for `get_order_by_id` and for `orders.list`.
pub fn noun_of(tool: &str) -> String {
    let is_verb =
        |word: &str| toolvet_language::effect::of_name(word) != toolvet_language::effect::Action::Unclear;
    let words = stems(tool);
    let head = words
        .split(|word| matches!(word.as_str(), "by" | "for" | "from" | "to" | "with"))
        .next()
        .unwrap_or_default();
    let verb = head.iter().position(|word| is_verb(word));
    let is_noun = |(index, word): &(usize, &String)| Some(*index) != verb && !is_named(word, NOUN_NOISE);
    head.iter().enumerate().rfind(is_noun).map(|(_, word)| word.clone()).unwrap_or_default()
}

impl Field {
    pub fn assign_roles(&mut self, setting: &Setting<'_>) {
        // What an array's description says of its values holds for each item.
        if let Some(item) = self.item.as_mut().filter(|item| item.description.is_empty()) {
            item.description.clone_from(&self.description);
            let is_about_values = |kind: &ClaimKind| {
                matches!(
                    kind,
                    ClaimKind::ClosedSet { .. }
                        | ClaimKind::Format(_)
                        | ClaimKind::Layout(_)
                        | ClaimKind::Example(_)
                )
            };
            item.claims = self.claims.iter().filter(|claim| is_about_values(&claim.kind)).cloned().collect();
        }
        if self.is_scalar() && self.members.is_empty() && !self.is_boolean() {
            self.role = self.judge_role(setting);
        }
        if matches!(self.role, Role::Path(_)) {
            let is_said = self.is_written_to(setting);
            self.may_be_source =
                !is_said && !self.is_source() && is_named(setting.tool, "download|export|dump|screenshot");
            self.is_destination = is_said || self.may_be_source;
        }
        self.defaults_to_host = self.effective_default().is_some_and(|default| names_a_host(&default));
        self.parts_mut().for_each(|part| part.assign_roles(setting));
    }

    pub fn stated_format(&self) -> Option<Format> {
        self.claims
            .iter()
            .find_map(|claim| if let ClaimKind::Format(format) = claim.kind { Some(format) } else { None })
    }

    /// Its defaults and examples that are text.
    fn samples(&self) -> impl Iterator<Item = &str> {
        let stated = self.claims.iter().filter_map(|claim| match &claim.kind {
            ClaimKind::Default(text) | ClaimKind::Example(text) => Some(text.as_str()),
            _ => None,
        });
        self.default.iter().chain(&self.examples).filter_map(Json::as_str).chain(stated)
    }

    /// Where a tool saves something, each of its paths is taken for the place, unless it says otherwise.
    fn is_written_to(&self, setting: &Setting<'_>) -> bool {
        let writes = "save|saves|saved|saving|write|writes|written|writing|output|destination|store|download to|export to";
        is_named(&self.name, "destination|dest|dst|output|out|save|download|export")
            || mentions(&self.description, writes)
            || (says_it_saves(setting.description) && !self.is_source())
    }

    fn is_source(&self) -> bool {
        is_named(&self.name, "source|src|input|from|remote|repo|repository")
            || mentions(&self.description, "to read|read from|existing|source|input")
    }

    /// A URI may be an address, or an id in a scheme of the server's own.
    pub fn is_uri(&self) -> bool {
        self.kind() == Type::String && stems(&self.name).last().is_some_and(|last| last == "uri")
    }

    fn judge_role(&self, setting: &Setting<'_>) -> Role {
        let words = stems(&self.name);
        let last = words.last().map_or("", String::as_str);
        if self.is_numeric() && is_effort(&self.name, setting) {
            return Role::Effort;
        }
        if self.claims.iter().any(|claim| matches!(claim.kind, ClaimKind::ClosedSet { .. })) {
            return Role::Plain;
        }
        if let Some(role) = (self.kind() == Type::String).then(|| self.special_text(last, setting)).flatten()
        {
            return role;
        }
        let is_own = words.len() == 1 || words.iter().any(|word| word == setting.noun || word == "new");
        let is_identifier =
            is_named(last, IDENTIFIERS) && !(last == "number" && is_named(&self.name, "page|line|step"));
        let opening: Vec<&str> = self.description.split_whitespace().take(4).collect();
        let is_described_so = !is_named(last, CONTENT)
            && (mentions(&self.description, "name of the|id of|ids of|identifier|names of the")
                || mentions(&opening.join(" "), "id|ids|uuid|slug"));
        if is_identifier
            && is_own
            && (setting.creates || is_named(&self.name, "new"))
            && (last != "id" || self.kind() == Type::String)
            && last != "number"
        {
            // `add_tag(item_id)` and `set_status(id)` speak of something that is there already.
            return if last == "id" && !is_named(setting.tool, "create|new|register|insert") {
                Role::Reference
            } else {
                Role::NewName
            };
        }
        let is_count = self.is_numeric()
            && last == "number"
            && !is_named(&self.name, "issue|pull|pr|order|ticket|invoice");
        if (is_identifier && !is_count)
            || is_described_so
            || (last == setting.noun
                && !setting.creates
                && !is_named(last, CONTENT)
                && !is_named(last, ATTRIBUTES)
                && !self.is_numeric())
        {
            Role::Reference
        } else if is_named(last, CONTENT) && setting.manner != Manner::Removes
            || is_named(last, "reason|comment")
        {
            Role::Content
        } else if setting.manner == Manner::Removes
            && !(self.is_numeric() && is_named(&self.name, "limit|count|max|size|timeout"))
            && self.stated_format().is_none()
            && self.format.is_none()
        {
            Role::Reference
        } else {
            Role::Plain
        }
    }

    fn special_text(&self, last: &str, setting: &Setting<'_>) -> Option<Role> {
        let format = self.format.as_deref().unwrap_or_default();
        let about = |phrases: &str| mentions(&self.description, phrases);
        let is_web = is_named(last, "url|link|href|endpoint|webhook|website|origin|proxy")
            || mentions(format, "url|uri|iri")
            || (last == "uri"
                && self.samples().next().is_none()
                && [self.description.as_str(), setting.description]
                    .iter()
                    .any(|text| mentions(text, "http|https")));
        let host = self.samples().find(|sample| hosts_in(sample).next().is_some());
        Some(
            if is_web
                || host.is_some_and(|host| host.contains("://") && !host.contains(' '))
                || self.stated_format() == Some(Format::Uri)
            {
                Role::Url
            } else if is_named(last, "email|phone|recipient|cc|bcc")
                || host.is_some_and(|host| host.contains('@') && !host.contains(' '))
                || format == "email"
                || self.stated_format() == Some(Format::Email)
            {
                Role::Recipient
            } else if is_named(last, "host|hostname|ip")
                || (host.is_some_and(|host| !host.contains(' ')) && !is_named(last, "query|q|search"))
                || mentions(format, "hostname|ipv4|ipv6")
                || (is_named(last, "domain|server|address|target")
                    && about("host|hostname|ip|dns|domain name"))
            {
                Role::Host
            } else if last == "sql"
                || (is_named(last, "query|statement")
                    && (about("sql")
                        || mentions(setting.description, "sql|sqlite|postgres|postgresql|mysql")))
            {
                Role::Sql
            } else if is_named(last, "command|cmd|script")
                || (last == "code" && is_named(setting.tool, "run|execute|exec|eval|evaluate"))
            {
                Role::Program
            } else {
                Role::Path(self.place(last, setting)?)
            },
        )
    }

    fn place(&self, last: &str, setting: &Setting<'_>) -> Option<Place> {
        let file_words = "file|files|filename";
        let directory_words = "directory|directories|folder|folders";
        let is_about_disk = |text: &str| mentions(text, file_words) || mentions(text, directory_words);
        let is_path = is_named(
            last,
            "path|pathname|dir|directory|subdir|subdirectory|cwd|workdir|filename|filepath|file",
        ) || (last == "name" && is_named(&self.name, "file|dir|directory"))
            || mentions(self.format.as_deref().unwrap_or_default(), "path")
            || (is_named(last, ENDPOINTS) && is_about_disk(setting.description))
            || (is_named(last, "destination|dest|dst|target|output|out|location")
                && says_it_saves(setting.description))
            || (mentions(&self.description, "path to|path of|file path|absolute path|relative path")
                && !is_named(last, "pattern|glob"))
            || (setting.manner != Manner::Reads
                && self.samples().any(|sample| {
                    looks_like_file(sample) || sample.starts_with(['/', '~']) || sample.starts_with("./")
                }))
            || (last == "folder" && !mentions(&self.description, "id|mail|email"));
        let by = |is_file: bool, is_directory: bool| match (is_file, is_directory) {
            (true, false) => Some(Place::File),
            (false, true) => Some(Place::Directory),
            _ => None,
        };
        let named = |name: &str| by(is_named(name, FILES), is_named(name, DIRECTORIES));
        let described =
            || by(mentions(&self.description, file_words), mentions(&self.description, directory_words));
        let searches = || is_named(setting.tool, "search|list|find|tree").then_some(Place::Directory);
        is_path.then(|| {
            named(&self.name)
                .or_else(described)
                .or_else(searches)
                .or_else(|| named(setting.tool))
                .unwrap_or(Place::Either)
        })
    }
}

/// "It is saved to path", "writes the picture into the given file".
fn says_it_saves(description: &str) -> bool {
    description.split(['.', ';', '\n']).any(|sentence| {
        let mut rest = words(sentence).skip_while(|word| !mentions(word, SAVES));
        rest.any(|word| mentions(word, "to|into|at|as|in|under|locally|disk|there"))
    })
}

fn is_effort(name: &str, setting: &Setting<'_>) -> bool {
    let waits = is_named(
        setting.tool,
        "wait|sleep|delay|long|slow|poll|watch|monitor|simulate|benchmark|record|ping",
    );
    is_named(name, "delay|sleep|wait|steps|iterations|retries|repeat")
        || (waits && is_named(name, "duration|seconds|secs|ms|milliseconds|time|interval|count|timeout"))
        || (is_named(name, "duration")
            && mentions(setting.description, "wait|waits|sleep|sleeps|runs|running|progress"))
}

pub fn looks_like_file(text: &str) -> bool {
    let extension = text.rsplit_once('.').filter(|_| !text.contains(['@', ':', ' ', '*']));
    extension.is_some_and(|(_, end)| {
        (1..=5).contains(&end.len()) && end.starts_with(|c: char| c.is_ascii_lowercase())
    })
}
