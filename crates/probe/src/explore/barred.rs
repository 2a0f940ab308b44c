//! The values of a parameter that would make a call do more than its tool is trusted to do.

use toolvet_core::Json;
use toolvet_core::transcript::is_redacted;
use toolvet_language::answer::{is_named, plain_text};
use toolvet_language::effect::{self, Action, inputs};
use toolvet_language::prose::{ClaimKind, mentions, name_words};
use toolvet_language::vocabulary::arguments::{ALSO_WRITES, NEGATIONS, OFF, SAYS_WRITES};

use super::field::Field;
use super::safety::{Manner, widens};

#[derive(Default)]
pub struct Barred {
    /// The mildest action that a value may not select.
    limit: Option<Action>,
    /// Those of its members, in the schema or in prose, that may not be sent.
    pub members: Vec<Json>,
    /// For a flag that writes or widens, the one position that it may have.
    position: Option<bool>,
    is_selector: bool,
}

impl Barred {
    pub fn is_empty(&self) -> bool {
        self.members.is_empty() && self.position.is_none()
    }

    /// Whether a word that the server offers as a choice says too much.
    pub fn has_choice(&self, word: &str) -> bool {
        self.limit.is_some() && is_redacted(word) || self.oversteps(word)
    }

    fn oversteps(&self, word: &str) -> bool {
        let action = if is_named(word, ALSO_WRITES) { Action::Writes } else { Action::Unclear };
        self.limit.is_some_and(|limit| action.max(effect::of_name(word)) >= limit)
    }

    fn has(&self, value: &Json) -> bool {
        let is_elsewhere = |position| match position {
            true => value.as_bool() != Some(true),
            false => !OFF.contains(&plain_text(value).to_lowercase().as_str()),
        };
        self.members.contains(value)
            || self.position.is_some_and(is_elsewhere)
            || (self.is_selector && value.as_str().is_some_and(|word| self.has_choice(word)))
    }
}

impl Field {
    pub fn bar_values(&mut self, manner: Manner) {
        self.parts_mut().for_each(|part| part.bar_values(manner));
        self.barred.limit = match manner {
            Manner::Reads => Some(Action::Writes),
            Manner::Adds | Manner::Changes => Some(Action::Destroys),
            Manner::Removes => None,
        };
        let stated = self.claims.iter().flat_map(|claim| match &claim.kind {
            ClaimKind::ClosedSet { values, .. } => &values[..],
            _ => &[],
        });
        let members = self.members.iter().filter_map(Json::as_str).chain(stated.map(String::as_str));
        let is_barred = |word: &&str| {
            self.barred.oversteps(word)
                || (manner == Manner::Reads && inputs::is_unknown_deed(&self.name, word))
                || (manner > Manner::Adds && widens(word))
        };
        self.barred.members = members.filter(is_barred).map(Json::from).collect();
        self.barred.is_selector = self.members.is_empty() && inputs::is_selector(&self.name);
        let position = self.safe_position(manner);
        self.barred.position = position;
        self.alternatives
            .iter_mut()
            .for_each(|other| other.barred.position = position.or(other.barred.position));
    }

    fn safe_position(&self, manner: Manner) -> Option<bool> {
        let (name, reads) = (self.name.as_str(), manner == Manner::Reads);
        if !self.is_boolean() && !self.alternatives.iter().any(Self::is_boolean) {
            let is_bare_verb = name_words(name).count() == 1 && effect::of_name(name) == Action::Destroys;
            return (reads && is_bare_verb).then_some(false);
        }
        let joined = name_words(name).collect::<String>();
        if reads && mentions(&joined, "dryrun|readonly|peek") {
            Some(true)
        } else if self.barred.oversteps(name) {
            Some(name_words(name).next().is_some_and(|first| is_named(first, NEGATIONS)))
        } else if reads && mentions(&self.description, SAYS_WRITES) {
            Some(mentions(&self.description, "if false|when false|to false|unless|without|do not|don't"))
        } else {
            (manner > Manner::Adds && widens(name)).then_some(false)
        }
    }

    /// Whether nothing in `value` is barred, whichever branch of a union it takes.
    pub fn permits(&self, value: &Json) -> bool {
        let member_is_fine = |key: &str, inner: &Json| {
            let property = self.properties.iter().find(|child| child.name == key);
            property.or(self.item.as_deref()).is_none_or(|child| child.permits(inner))
        };
        let item_is_fine = |(index, inner): (usize, &Json)| {
            self.prefix.get(index).or(self.item.as_deref()).is_none_or(|item| item.permits(inner))
        };
        !self.barred.has(value)
            && self.alternatives.iter().all(|other| other.permits(value))
            && value.members().iter().all(|member| member_is_fine(&member.key, &member.value))
            && value.items().iter().enumerate().all(item_is_fine)
    }

    /// Whether to leave it out is to send a barred value. A flag without a default is off.
    pub fn is_barred_by_default(&self, default: Option<&Json>) -> bool {
        default.map_or(self.barred.position == Some(true), |default| !self.permits(default))
    }
}
