use std::cell::OnceCell;

use crate::behaviour::Behaviour;
use crate::json::Kind;
use crate::schema::{Node, Schema, Side};
use crate::validate::Validator;
use crate::{Json, Memo, Subject, SubjectKind};

/// A subject with the analyses that its rules share, each done at most once.
pub struct Definition<'a> {
    pub kind: SubjectKind,
    pub json: &'a Json,
    pub name: &'a str,
    pub description: Option<&'a str>,
    /// Present for a tool whose `inputSchema` is an object.
    pub input: Option<Schema<'a>>,
    pub output: Option<Schema<'a>>,
    pub behaviour: Option<&'a Behaviour>,
    pub memo: Memo,
    all_text: OnceCell<String>,
    output_validator: OnceCell<Option<Validator>>,
}

impl<'a> Definition<'a> {
    pub fn new(subject: &'a Subject) -> Self {
        let json = &subject.definition;
        let schema = |side: Side| {
            let root =
                json.get(side.key()).filter(|root| subject.kind == SubjectKind::Tool && root.is_object());
            root.map(|root| Schema::new(root, side))
        };
        Self {
            kind: subject.kind,
            json,
            name: subject.name(),
            description: json.get_str("description"),
            input: schema(Side::Input),
            output: schema(Side::Output),
            behaviour: subject.behaviour.as_deref(),
            memo: Memo::default(),
            all_text: OnceCell::new(),
            output_validator: OnceCell::new(),
        }
    }

    pub fn is_tool(&self) -> bool {
        self.kind == SubjectKind::Tool
    }

    pub fn schemas(&self) -> impl Iterator<Item = &Schema<'a>> {
        self.input.iter().chain(&self.output)
    }

    /// Every schema and subschema, input first.
    pub fn nodes(&self) -> impl Iterator<Item = Node<'_>> {
        self.schemas().flat_map(Schema::nodes)
    }

    pub fn input_nodes(&self) -> impl Iterator<Item = Node<'_>> {
        self.input.iter().flat_map(Schema::nodes)
    }

    /// The properties declared directly on the input's root.
    pub fn parameters(&self) -> impl Iterator<Item = (&str, Node<'_>)> {
        self.input.iter().flat_map(|schema| schema.root().properties())
    }

    pub fn output_validator(&self) -> Option<&Validator> {
        self.output_validator.get_or_init(|| Validator::new(self.output.as_ref()?.root().json())).as_ref()
    }

    /// A declared annotation such as `readOnlyHint`.
    pub fn hint(&self, name: &str) -> Option<bool> {
        self.json.get("annotations")?.get(name)?.as_bool()
    }

    /// Every string in it and the name of every property, each ending a clause and a line. One
    /// search of this is much cheaper than one of each.
    pub fn all_text(&self) -> &str {
        self.all_text.get_or_init(|| {
            let mut text = String::with_capacity(2048);
            gather_text(self.json, false, &mut text);
            text
        })
    }
}

fn gather_text(json: &Json, with_keys: bool, text: &mut String) {
    let add = |text: &mut String, piece: &str| text.extend([piece, ";\n"]);
    match &json.kind {
        Kind::String(string) => add(text, string),
        Kind::Array(items) => items.iter().for_each(|item| gather_text(item, false, text)),
        Kind::Object(object) => {
            for member in object.members() {
                if with_keys {
                    add(text, &member.key);
                }
                gather_text(&member.value, member.key == "properties", text);
            }
        }
        _ => {}
    }
}
