//! The `[rules]` table.

use toml::Value;
use toolvet_core::engine::{RuleSettings, Settings};
use toolvet_core::text::list;
use toolvet_core::{Level, OptionValue, Revision, Rule};

use super::document::Document;
use super::{Config, Selector};
use crate::Error;

pub const LEVELS: [&str; 4] = ["error", "warning", "info", "off"];

#[derive(Clone, Debug)]
pub struct RuleState {
    pub settings: RuleSettings,
    pub enabled: bool,
    /// Whether the file says anything about it.
    pub configured: bool,
}

pub fn defaults() -> Vec<RuleState> {
    let state = |rule: &'static Rule| RuleState {
        settings: RuleSettings::new(rule),
        enabled: rule.on_by_default,
        configured: false,
    };
    toolvet_lints::rules().map(state).collect()
}

/// A rule's own entry beats its family's, wherever each is written.
pub fn configure(
    states: &mut [RuleState],
    table: &toml::Table,
    document: &Document<'_>,
) -> Result<(), Error> {
    let select = |(name, value): (&String, _)| Ok((parse_selector(name, document)?, value));
    let mut entries: Vec<(Selector, &Value)> = table.iter().map(select).collect::<Result<_, Error>>()?;
    entries.sort_by_key(|(selector, _)| *selector);
    for (selector, value) in entries {
        for state in states.iter_mut().filter(|state| selector.matches(state.settings.rule)) {
            // Only its own entry switches on a rule that is a matter of taste.
            if matches!(selector, Selector::Rule(_)) || state.settings.rule.on_by_default {
                state.apply(selector, value, document)?;
            }
        }
    }
    Ok(())
}

fn parse_selector(name: &str, document: &Document<'_>) -> Result<Selector, Error> {
    Selector::parse(name).map_err(|error| error.at(document.key(&["rules", name])))
}

impl Config {
    /// The rules that a fix must not trip: `--select` narrows a run, and not what the next one finds.
    pub(crate) fn guarding_settings(&self) -> Settings {
        let is_on = |it: &&RuleState| it.enabled || it.settings.rule.on_by_default && !it.configured;
        Settings {
            rules: self.rules.iter().filter(is_on).map(|it| it.settings.clone()).collect(),
            ..self.settings()
        }
    }
}

impl RuleState {
    fn apply(&mut self, selector: Selector, value: &Value, document: &Document<'_>) -> Result<(), Error> {
        let name = selector.name();
        (self.enabled, self.configured) = (true, true);
        let Some(table) = value.as_table() else {
            return self.set_level(value).map_err(|error| error.at(document.value(&["rules", name])));
        };
        let declared = if matches!(selector, Selector::Rule(_)) { self.settings.rule.options } else { &[] };
        for (key, value) in table {
            let place = ["rules", name, key];
            let at_value = |error: Error| error.at(document.value(&place));
            if key == "level" {
                self.set_level(value).map_err(at_value)?;
                continue;
            }
            let Some(option) = declared.iter().find(|option| option.name == key) else {
                let known = || declared.iter().map(|option| option.name).chain(["level"]);
                let hint = format!("`{name}` takes {}", list(known().map(|key| format!("`{key}`")), "and"));
                return Err(Error::unknown("option", key, known(), &hint).at(document.key(&place)));
            };
            self.settings
                .options
                .insert(option.name, option_value(value, &option.default).map_err(at_value)?);
        }
        Ok(())
    }

    fn set_level(&mut self, value: &Value) -> Result<(), Error> {
        let name = value.as_str().map_or_else(|| value.to_string(), String::from);
        match Level::ALL.into_iter().find(|level| level.as_str() == name) {
            Some(level) => self.settings.level = level,
            None if name == "off" => self.enabled = false,
            None => {
                return Err(Error::unknown(
                    "level",
                    &name,
                    LEVELS,
                    "expected `error`, `warning`, `info` or `off`",
                ));
            }
        }
        Ok(())
    }
}

/// An option takes the kind of value that its default has.
fn option_value(value: &Value, default: &OptionValue) -> Result<OptionValue, Error> {
    let expected = |what: &str| Error::new(format!("expected {what}"));
    match default {
        OptionValue::Number(_) => {
            let number = value.as_float().or(value.as_integer().map(|integer| integer as f64));
            number
                .filter(|number| *number >= 0.0)
                .map(OptionValue::Number)
                .ok_or_else(|| expected("a number, 0 or more"))
        }
        OptionValue::Text(default) => {
            let text = value.as_str().map(String::from).or(value.as_datetime().map(ToString::to_string));
            let text = text.ok_or_else(|| expected("a string"))?;
            if default.parse::<Revision>().is_ok() {
                text.parse::<Revision>().map_err(Error::new)?;
            }
            Ok(OptionValue::Text(text.into()))
        }
        OptionValue::List(_) => {
            value.clone().try_into().map(OptionValue::List).map_err(|_| expected("a list of strings"))
        }
    }
}
