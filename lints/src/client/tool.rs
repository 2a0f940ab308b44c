//! Conditions on a tool's name and description, and on the server as a whole.

use serde::Deserialize;
use toolvet_core::text::code;
use toolvet_core::{Catalog, Json, Part, Pointer};

use super::Hit;

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum ToolCondition {
    /// The symbols that a name may have beside ASCII letters and digits.
    NameSymbolsBeyond(String),
    NameHasDash,
    NameStartsOddly,
    NameLongerThan(usize),
    DescriptionLongerThan(usize),
    EmptyDescription,
    InstructionsLongerThan(usize),
    MoreToolsThan(usize),
}

impl ToolCondition {
    pub fn in_tool(&self, tool: &Json) -> Option<Hit> {
        match self {
            Self::NameSymbolsBeyond(allowed) => {
                let name = tool.get_str("name")?;
                let (start, symbol) = stray_symbol(name, allowed)?;
                let fact = format!("the name {} has {}", code(name), code(symbol));
                Some(
                    Hit::new("/name", "name-symbol", fact, "use only letters, digits, `_` and `-`")
                        .on(Part::Range(start..start + symbol.len())),
                )
            }
            Self::NameHasDash => tool.get_str("name").filter(|name| name.contains('-')).map(|name| {
                let fact = format!("the name {} has `-`", code(name));
                Hit::new(
                    "/name",
                    "name-dash",
                    fact,
                    "use `_`, if any text tells the model to call it by name",
                )
            }),
            Self::NameStartsOddly => {
                let name = tool.get_str("name").filter(|name| {
                    name.starts_with(|first: char| !first.is_ascii_alphabetic() && first != '_')
                })?;
                Some(Hit::new(
                    "/name",
                    "name-start",
                    format!("the name {} does not start with a letter", code(name)),
                    "start it with a letter",
                ))
            }
            Self::NameLongerThan(limit) => {
                let hit = too_long(tool, "name", *limit, || Pointer::ROOT)?;
                Some(Hit {
                    help: "shorten it, and leave room for the server's name, which clients put in front",
                    ..hit
                })
            }
            Self::DescriptionLongerThan(limit) => too_long(tool, "description", *limit, || Pointer::ROOT),
            Self::EmptyDescription => (tool.get_str("description")?.is_empty()).then(|| {
                Hit::new(
                    "/description",
                    "empty-description",
                    "the description is the empty string".into(),
                    "say what the tool does",
                )
            }),
            Self::InstructionsLongerThan(_) | Self::MoreToolsThan(_) => None,
        }
    }

    pub fn in_server(&self, catalog: &Catalog) -> Option<Hit> {
        match *self {
            Self::InstructionsLongerThan(limit) => {
                too_long(&catalog.server, "instructions", limit, || Pointer::ROOT)
            }
            Self::MoreToolsThan(limit) => {
                let count =
                    catalog.tools().filter(|(_, tool)| !tool.conditional && tool.is_for_model()).count();
                let help = "merge similar tools, or let users switch groups of them on";
                (count > limit).then(|| {
                    Hit::new(Pointer::ROOT, "tool-count", format!("the server has {count} tools"), help)
                        .limit(limit)
                })
            }
            _ => None,
        }
    }
}

pub(super) fn stray_symbol<'a>(name: &'a str, allowed: &str) -> Option<(usize, &'a str)> {
    let is_stray = |byte: u8| !byte.is_ascii_alphanumeric() && allowed.bytes().all(|symbol| symbol != byte);
    let start = name.bytes().position(is_stray)?;
    Some((start, &name[start..name.ceil_char_boundary(start + 1)]))
}

/// Marks the part that is past the limit.
pub(super) fn too_long(
    object: &Json,
    key: &str,
    limit: usize,
    pointer: impl FnOnce() -> Pointer,
) -> Option<Hit> {
    let text = object.get_str(key).filter(|text| text.len() > limit)?;
    let (cut, _) = text.char_indices().nth(limit)?;
    let fact = format!("`{key}` has {} characters", text.chars().count());
    Some(
        Hit::new(pointer().key(key), "length", fact, "shorten it, and put what matters most first")
            .on(Part::Range(cut..text.len()))
            .limit(limit),
    )
}
