use std::sync::OnceLock;

use serde::Deserialize;
use toolvet_core::engine::Settings;
use toolvet_core::schema::Side;
use toolvet_core::validate::Dialect;
use toolvet_core::{Json, Level, Pointer};

use super::node::NodeCondition;
use super::tool::ToolCondition;
use super::total::Total;

macro_rules! files {
    ($($id:literal,)*) => { [$(($id, include_str!(concat!("targets/", $id, ".toml"))),)*] };
}

/// The default targets come first.
const FILES: [(&str, &str); 22] = files![
    "anthropic",
    "claude-code",
    "openai",
    "vscode",
    "typescript-sdk-1",
    "anthropic-strict",
    "claude-desktop",
    "openai-strict",
    "azure-openai",
    "codex",
    "gemini",
    "gemini-cli",
    "copilot-cli",
    "opencode",
    "typescript-sdk-2",
    "python-sdk-1",
    "python-sdk-2",
    "cursor",
    "copilot-studio",
    "bedrock",
    "llama-cpp",
    "deepseek",
];
const DEFAULTS: usize = 5;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Target {
    /// As it reads in a sentence.
    pub name: String,
    /// What its rows were tested on, where that has another name.
    program: Option<String>,
    /// The API that it sends tools to, whose rows apply as they do by default.
    through: Option<String>,
    /// The forms that it mends or holds back first. The API's rows for these do not apply.
    #[serde(default)]
    repairs: Vec<String>,
    #[serde(rename = "row")]
    rows: Vec<Row>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Row {
    pub when: Condition,
    #[serde(default)]
    pub schema: Sides,
    /// It holds only at pointers that end in one of these.
    #[serde(default)]
    at: Vec<String>,
    /// The keywords under which it does not hold.
    #[serde(default)]
    outside: Vec<String>,
    /// Whether it holds only for schemas in the default dialect, or only for the others.
    #[serde(rename = "in-2020-12")]
    in_2020_12: Option<bool>,
    pub then: Consequence,
    /// True, but seldom worth a change.
    #[serde(default)]
    minor: bool,
    #[serde(default)]
    evidence: Evidence,
    /// The version on which `cargo xtask clients` saw it.
    pub tested: Option<String>,
    /// The tools of that command that have the fault.
    #[serde(default)]
    pub forms: Vec<String>,
    /// Its nearest tool without the fault.
    #[serde(default, rename = "control")]
    _control: String,
    /// For a row that is not tested.
    #[serde(default)]
    pub source: String,
    /// Of the source, or of the day it was read where it has none.
    #[serde(default)]
    pub date: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Condition {
    Tool(ToolCondition),
    Node(NodeCondition),
    Total(Total),
    /// The id of a general rule, whose errors in a schema then name this client.
    Error(String),
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Sides {
    #[default]
    Input,
    Output,
    Both,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Consequence {
    FailsRequest,
    LosesServer,
    DropsTool,
    FailsCalls,
    CutsText,
    ChangesName,
    ChangesSchema,
    HidesKeyword,
    MayHideTool,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Evidence {
    #[default]
    Firm,
    /// Firm, but the specification recommends the form: a warning unless the target is named.
    Recommended,
    /// Uncertain or second-hand: applies only where the target is named.
    Uncertain,
    /// True of some versions or models only: a warning, and only where the target is named.
    Partial,
    /// The version that was tested has since been mended: advice, and only where the target is named.
    Old,
}

impl Sides {
    pub fn cover(self, side: Side) -> bool {
        self == Self::Both || (self == Self::Input) == (side == Side::Input)
    }
}

impl Consequence {
    /// Which of the two rules reports it.
    pub fn level(self) -> Level {
        if self <= Self::FailsCalls { Level::Error } else { Level::Warning }
    }

    /// Goes between "which" and a client's name.
    pub fn phrase(self) -> &'static str {
        match self {
            Self::FailsRequest => "fails the whole request in",
            Self::LosesServer => "loses all of the server's tools in",
            Self::DropsTool => "drops the tool in",
            Self::FailsCalls => "fails calls to the tool in",
            Self::CutsText => "is silently cut in",
            Self::ChangesName => "changes the name in",
            Self::ChangesSchema => "silently changes the schema in",
            Self::HidesKeyword => "is hidden from the model in",
            Self::MayHideTool => "can make the model ignore the tool in",
        }
    }
}

impl Row {
    /// Whether a place is among those that the client looks at.
    pub fn reaches(&self, definition: &Json, pointer: &Pointer) -> bool {
        let is_current = || {
            let schema = pointer.steps().next().and_then(|key| definition.get(&key));
            schema.is_none_or(|schema| Dialect::of(schema) == Dialect::V2020)
        };
        (self.at.is_empty() || self.at.iter().any(|end| pointer.ends_with(end.as_str())))
            && !self.outside.iter().any(|keyword| pointer.steps().any(|step| step == keyword.as_str()))
            && self.in_2020_12.is_none_or(|wanted| wanted == is_current())
    }
}

/// A row of a selected target.
#[derive(Clone, Copy)]
pub(super) struct Selected {
    pub id: &'static str,
    pub target: &'static Target,
    pub row: &'static Row,
    is_named: bool,
}

impl Selected {
    /// `None` where the row does not apply.
    pub fn level(&self) -> Option<Level> {
        match (self.row.evidence, self.is_named) {
            (Evidence::Uncertain | Evidence::Partial | Evidence::Old, false) => None,
            (Evidence::Recommended, false) | (Evidence::Partial, true) => Some(Level::Warning),
            (Evidence::Old, true) => Some(Level::Info),
            _ if self.row.minor => Some(Level::Info),
            _ => Some(self.row.then.level()),
        }
    }

    /// The client, as it reads in a sentence.
    pub fn name(&self) -> String {
        match self.row.tested.as_ref().filter(|_| self.row.evidence == Evidence::Old) {
            Some(version) => format!("the old {} {version}", self.target.name),
            None => self.target.name.clone(),
        }
    }

    /// What the row rests on.
    pub fn basis(&self) -> String {
        let Row { tested, source, date, .. } = self.row;
        match tested {
            Some(version) => {
                format!("tested on {} {version}", self.target.program.as_ref().unwrap_or(&self.target.name))
            }
            None => format!("documented at {source} ({date})"),
        }
    }
}

fn load(index: usize) -> &'static Target {
    static TARGETS: [OnceLock<Target>; FILES.len()] = [const { OnceLock::new() }; _];
    TARGETS[index].get_or_init(|| toml::from_str(FILES[index].1).expect("the embedded files are tested"))
}

/// Why a target is checked.
enum Choice {
    Default,
    Named,
    /// It is the API of these clients, which were named.
    Behind(Vec<&'static Target>),
}

/// The positions of the selected targets.
fn selection(settings: &Settings) -> Vec<(usize, Choice)> {
    let Some(names) = &settings.targets else {
        return (0..DEFAULTS).map(|index| (index, Choice::Default)).collect();
    };
    let is_named = |index: &usize| names.iter().any(|name| name == FILES[*index].0);
    let choose = |index: usize| {
        let named = (0..FILES.len()).filter(is_named).map(load);
        let clients: Vec<_> =
            named.filter(|client| client.through.as_deref() == Some(FILES[index].0)).collect();
        match is_named(&index) {
            true => Some((index, Choice::Named)),
            false => (!clients.is_empty()).then_some((index, Choice::Behind(clients))),
        }
    };
    (0..FILES.len()).filter_map(choose).collect()
}

pub(super) fn rows(settings: &Settings) -> impl Iterator<Item = Selected> + use<> {
    selection(settings).into_iter().flat_map(|(index, choice)| {
        let (id, target, is_named) = (FILES[index].0, load(index), matches!(choice, Choice::Named));
        let is_repaired = move |row: &Row| match &choice {
            Choice::Behind(clients) => {
                clients.iter().all(|client| row.forms.iter().any(|form| client.repairs.contains(form)))
            }
            _ => false,
        };
        let rows = target.rows.iter().filter(move |row| !is_repaired(row));
        rows.map(move |row| Selected { id, target, row, is_named })
    })
}

/// The names that `--target` takes.
pub fn target_names() -> impl Iterator<Item = &'static str> {
    FILES.iter().map(|file| file.0)
}

/// The id and the name in prose of each target that is checked, with the APIs behind those that
/// were named. [`Finding::targets`](toolvet_core::Finding::targets) holds such ids.
pub fn selected_targets(settings: &Settings) -> impl Iterator<Item = (&'static str, &'static str)> + use<> {
    selection(settings).into_iter().map(|(index, _)| (FILES[index].0, load(index).name.as_str()))
}
