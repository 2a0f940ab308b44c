//! Values that point a call at something: ids, paths, addresses and programs.

use toolvet_core::Json;
use toolvet_core::transcript::Source;
use toolvet_language::answer::{has_word, is_named, plain_text};
use toolvet_language::prose::{Format, mentions};
use toolvet_language::vocabulary::arguments::{EXTENDS, WHOLES};

use super::{DIRECTORY_KEY, FILE_KEY, FRESH, Renewal, Search};
use crate::explore::file_kind;
use crate::explore::hosts::{RESERVED_ADDRESS, RESERVED_HOST};
use crate::explore::pool::{Entry, SURE};
use crate::explore::role::looks_like_file;
use crate::explore::role::{Place, Role, stems};
use crate::explore::safety::Manner;
use crate::explore::samples::{self, IMPROBABLE, WORD};

impl Search<'_> {
    pub(super) fn reference(&mut self) {
        if self.target.manner == Manner::Reads {
            self.mined(|_, fit| fit >= 3);
            self.declared();
            self.mined(|entry, fit| fit == 2 || (fit == 1 && entry.maker.is_some()));
            self.generated();
            return self.mined(|_, fit| fit == 1);
        }
        // An id that the server gave out is ours only for that kind of thing; a name that we made up, for any.
        let is_ours = |entry: &Entry, fit: u8, search: &Search<'_>| {
            let is_minted = entry.value.as_str().is_some_and(|text| text.contains(WORD));
            entry.maker.is_some() && (is_minted || fit >= SURE || search.speaks_of(&entry.noun))
        };
        let view = Search { found: Vec::new(), ..*self };
        self.mined(|entry, fit| is_ours(entry, fit, &view));
        let can_create =
            self.known.makers.iter().any(|(maker, noun)| *maker != self.target.index && self.speaks_of(noun));
        if self.target.manner != Manner::Removes && !can_create {
            self.mined(|entry, fit| fit >= 3 && !view.known.is_file(&entry.value));
            if self.field.default.iter().chain(&self.field.examples).all(|value| !self.known.is_file(value))
                && !mentions(&self.target.description, "file|files")
            {
                self.declared();
            }
        }
        self.fresh_name();
    }

    /// Whether the parameter names a thing of this kind.
    fn speaks_of(&self, noun: &str) -> bool {
        let words = stems(&self.field.name);
        if words.len() > 1 {
            return words.iter().any(|word| word == noun);
        }
        let plural = format!("{noun}s");
        let said = |text: &str| has_word(text, noun) || has_word(text, &plural);
        let is_other_kind =
            self.known.pool.entries.iter().any(|entry| entry.noun == self.target.noun && entry.key == "id");
        words.iter().any(|word| word == noun)
            || self.target.noun == noun
            || (!is_other_kind && (said(&self.field.description) || said(&self.target.description)))
    }

    /// `append_note(name)` may want a name that is new, or one that the run has given to a note.
    pub(super) fn new_name(&mut self) {
        self.fresh_name();
        if is_named(self.target.name(), EXTENDS) {
            let others = self.found.split_off(self.found.len().min(1));
            self.mined(|entry, fit| {
                fit >= SURE && entry.maker.is_some() && plain_text(&entry.value).contains(WORD)
            });
            self.found.extend(others);
        }
    }

    /// Names that nothing has yet.
    fn fresh_name(&mut self) {
        if samples::format_of(self.field) == Some(Format::Uuid) {
            samples::honouring(Format::Uuid, "")
                .into_iter()
                .for_each(|uuid| self.push(uuid.into(), Source::Generated, Renewal::Fresh));
        }
        self.push(FRESH.into(), Source::Generated, Renewal::Fresh);
        let unlikely = |example: String| example.replace(|c: char| c.is_ascii_digit(), "9");
        let examples = self.pattern_examples().into_iter().rev().map(unlikely).map(Json::from);
        for value in [IMPROBABLE.into()].into_iter().chain(examples).chain([samples::text(self.field).into()])
        {
            self.push(value, Source::Generated, Renewal::Fresh);
        }
    }

    pub(super) fn path(&mut self, place: Place) {
        let keys = match place {
            Place::File => [FILE_KEY, DIRECTORY_KEY],
            Place::Directory => [DIRECTORY_KEY, FILE_KEY],
            Place::Either => [FILE_KEY, DIRECTORY_KEY],
        };
        let known = self.known;
        let kind = file_kind::of(self.field, self.target, known.file_kind);
        let made = |key: &'static str| {
            let mut made: Vec<&Entry> = known.pool.entries.iter().filter(|entry| entry.key == key).collect();
            made.sort_by_key(|entry| !is_of_kind(&plain_text(&entry.value), kind));
            made.into_iter()
        };
        let is_read =
            known.sources.iter().any(|(tool, at)| *tool == self.target.index && *at == self.field.schema);
        if self.target.manner == Manner::Reads && self.field.is_destination && !is_read {
            // A tool that is trusted to read is asked to write only where it cannot be called otherwise.
            if self.field.required || self.field.must_be_sent(Manner::Reads, true) {
                self.fresh_path(place);
            }
            return;
        }
        if self.target.manner == Manner::Reads {
            for key in keys {
                if key == DIRECTORY_KEY {
                    self.offer_all(known.disk.roots.iter().map(String::as_str), Source::Disk);
                }
                // A document that was there has something in it to read.
                if key == FILE_KEY && known.file_kind.is_some() {
                    self.existing_files(kind);
                }
                made(key).for_each(|entry| self.offer_entry(entry));
                if key == FILE_KEY {
                    self.existing_files(kind);
                }
                self.mined(|entry, fit| {
                    fit >= 4 || (key == FILE_KEY && entry.value.as_str().is_some_and(looks_like_file))
                });
                self.declared();
                if key == DIRECTORY_KEY {
                    self.offer_all(self.spellings(".", ""), Source::Generated);
                }
            }
            return self.fresh_path(place);
        }
        // The folder that a tool works in is not what it writes, unless the tool may destroy.
        let is_context = is_named(
            &self.field.name,
            "repo|repository|cwd|workdir|workspace|project|root|working|base|parent",
        );
        if is_context && place != Place::File && !known.disk.roots.is_empty() {
            let roots = known.disk.roots.iter().filter(|_| self.target.is_additive || known.is_disposable);
            self.offer_all(roots.map(String::as_str).collect::<Vec<_>>(), Source::Disk);
            made(DIRECTORY_KEY).for_each(|entry| self.offer_entry(entry));
            if !self.target.creates
                || !is_named(self.target.name(), "init|create|new")
                || !self.found.is_empty()
            {
                return;
            }
        }
        let is_source = is_named(&self.field.name, "source|src|input|from|old");
        let is_new = is_named(&self.field.name, "destination|dest|dst|output|out|new|to|target")
            || (self.target.creates && !is_source && !self.extends_a_file(kind));
        if is_new {
            self.fresh_path(place);
        }
        keys.into_iter().flat_map(made).for_each(|entry| self.offer_entry(entry));
        self.fresh_path(place);
        if known.is_disposable && place != Place::Directory {
            self.offer_all(known.disk.files.iter().take(2).map(|(path, _)| path.as_str()), Source::Disk);
        }
    }

    /// `add_paragraph(filename)` wants a document that the run has created.
    fn extends_a_file(&self, kind: Option<&str>) -> bool {
        let is_document = kind.is_some() && kind == self.known.file_kind;
        (is_document || is_named(self.target.name(), EXTENDS)) && !is_named(&self.target.noun, WHOLES)
    }

    fn wants_absolute(&self) -> bool {
        self.known.disk.wants_absolute
            || is_named(&self.field.name, "absolute|abs")
            || (mentions(&self.field.description, "absolute")
                && !mentions(&self.field.description, "relative"))
    }

    /// A name in the server's working folder, as it is and in full, the likelier first.
    fn spellings(&self, relative: &str, name: &str) -> Vec<String> {
        let mut paths: Vec<String> =
            [relative.into()].into_iter().chain(self.known.disk.absolute(name)).collect();
        if self.wants_absolute() {
            paths.reverse();
        }
        paths
    }

    fn existing_files(&mut self, kind: Option<&str>) {
        let is_wanted = |path: &str| {
            let extension = path.rsplit_once('.').map_or("", |(_, extension)| extension);
            is_of_kind(path, kind)
                || has_word(&self.field.description, extension)
                || is_named(self.target.name(), extension)
                || (extension == "txt" && is_named(self.target.name(), "text"))
        };
        // A working folder is often the server's own source: only a file of the right kind is taken from it.
        let is_given = !self.known.disk.roots.is_empty();
        let mut files: Vec<_> =
            self.known.disk.files.iter().filter(|(path, _)| is_given || is_wanted(path)).collect();
        files.sort_by_key(|(path, _)| !is_wanted(path));
        for (path, relative) in files.into_iter().take(2) {
            self.offer_all([path.as_str(), relative], Source::Disk);
        }
    }

    fn fresh_path(&mut self, place: Place) {
        let extension = file_kind::of(self.field, self.target, self.known.file_kind);
        let name = if place == Place::Directory {
            FRESH.into()
        } else {
            format!("{FRESH}.{}", extension.unwrap_or("txt"))
        };
        let roots =
            self.known.disk.roots.iter().take(2).map(|root| format!("{}/{name}", root.trim_end_matches('/')));
        let mut paths: Vec<String> = roots.chain([name.clone()]).collect();
        if self.known.disk.roots.is_empty() {
            paths = self.spellings(&name, &name);
        } else if is_named(&self.field.name, "name|filename") || mentions(&self.field.description, "relative")
        {
            paths.reverse();
        }
        paths.into_iter().for_each(|path| self.push(path.into(), Source::Generated, Renewal::Fresh));
    }

    pub(super) fn address(&mut self) {
        if self.known.allow_network {
            self.declared();
        }
        let values = match self.field.role {
            Role::Host => vec![RESERVED_HOST.into(), RESERVED_ADDRESS.into()],
            // Numbers from 555-0100 to 555-0199 are kept for fiction.
            Role::Recipient if is_named(&self.field.name, "phone") => {
                vec!["+12025550100".into(), "2025550100".into()]
            }
            Role::Recipient => samples::honouring(Format::Email, ""),
            _ => {
                let inline = (mentions(&self.field.description, "data uri|data url|data:")
                    || mentions(&self.target.description, "data uri|data: uri"))
                .then(|| format!("data:text/plain,{WORD}"));
                inline
                    .into_iter()
                    .chain(self.known.url.clone())
                    .chain(samples::honouring(Format::Uri, ""))
                    .collect()
            }
        };
        if self.field.role != Role::Host && self.target.manner == Manner::Reads {
            self.mined(|entry, fit| fit >= 4 && plain_text(&entry.value).contains([':', '@']));
        }
        if self.field.role == Role::Recipient && self.target.creates && !is_named(&self.field.name, "phone") {
            self.push(format!("{FRESH}@{RESERVED_HOST}").into(), Source::Generated, Renewal::Fresh);
        }
        self.offer_all(values, Source::Generated);
    }

    /// Statements and commands that are harmless wherever they run. Examples are never sent.
    pub(super) fn program(&mut self) {
        if self.field.role == Role::Program {
            let echo = format!("echo {WORD}");
            let is_shell = is_named(&self.field.name, "command|cmd");
            return self.offer_all(
                if is_shell { [echo.as_str(), "1"] } else { ["1", echo.as_str()] },
                Source::Generated,
            );
        }
        let create = format!("CREATE TABLE {FRESH} (id INTEGER)");
        let about = format!("{} {}", self.field.description, self.target.description);
        if self.target.manner != Manner::Reads && mentions(&about, "create|insert|update|write") {
            self.push(create.into(), Source::Generated, Renewal::Fresh);
        }
        self.offer("SELECT 1", Source::Generated);
    }
}

fn is_of_kind(path: &str, kind: Option<&str>) -> bool {
    path.rsplit_once('.').is_some_and(|(_, extension)| Some(extension) == kind)
}
