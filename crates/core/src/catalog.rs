use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::behaviour::Behaviour;
use crate::fault::Fault;
use crate::gap::Gap;
use crate::manifest::Manifest;
use crate::{Anchor, Json, Pointer, Revision};

/// What one server offers, in the shape it has on the wire, whatever it was read from.
#[derive(Clone, Debug)]
pub struct Catalog {
    /// A path relative to the project, or a live server's own name.
    pub name: String,
    pub origin: Origin,
    pub revision: Revision,
    /// The result of `initialize` or `server/discover`, or as much of one as is known. Findings
    /// about the server point into it.
    pub server: Json,
    pub subjects: Vec<Subject>,
    /// False where the server may have definitions that are not among `subjects`.
    pub complete: bool,
    pub facts: Vec<Fact>,
    pub gaps: Vec<Gap>,
    /// Present where this stands for a package's manifest, and not for a list of definitions.
    pub manifest: Option<Box<Manifest>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Saved,
    Source,
    Live,
}

#[derive(Clone, Debug)]
pub struct Subject {
    pub kind: SubjectKind,
    pub definition: Json,
    /// Registered only under some condition, so a namesake is not a duplicate.
    pub conditional: bool,
    /// Read on an assumption, such as an unknown decorator keeping a signature, so it gets no error
    /// and no fix.
    pub assumed: bool,
    /// Its input schema is derived from types, with no known way to state an enum.
    pub takes_no_enum: bool,
    /// Where a part of it has a few possible values: the definition with each of them.
    pub variants: Vec<Json>,
    /// What its handler does, where that was read.
    pub behaviour: Option<Arc<Behaviour>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SubjectKind {
    Tool,
    Prompt,
    Resource,
    Template,
}

/// Something that only a reader can see, because it leaves no trace in a definition. A rule
/// decides whether it is reported.
#[derive(Clone, Debug)]
pub struct Fact {
    pub fault: Fault,
    pub anchor: Anchor,
    /// An index into [`Catalog::subjects`].
    pub subject: Option<usize>,
    pub pointer: Pointer,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FactKind {
    SyntaxError,
    DuplicateKey,
    SchemaLost,
    RegistrationFails,
    ConstraintLost,
    DescriptionLost,
    StdoutWrite,
}

impl Catalog {
    pub fn new(name: impl Into<String>, origin: Origin) -> Self {
        Self {
            name: name.into(),
            origin,
            revision: Revision::default(),
            server: Json::empty_object(),
            subjects: Vec::new(),
            complete: true,
            facts: Vec::new(),
            gaps: Vec::new(),
            manifest: None,
        }
    }

    /// Takes the definitions out of a list result, such as `{"tools": [...]}`.
    pub fn extend_from_list(&mut self, mut list: Json) {
        for kind in SubjectKind::ALL {
            let definitions = list.remove(kind.list_key()).unwrap_or_default().into_items();
            self.subjects.extend(definitions.into_iter().map(|definition| Subject::new(kind, definition)));
        }
    }

    /// The subjects of one kind, each with its index.
    pub fn of_kind(&self, kind: SubjectKind) -> impl Iterator<Item = (usize, &Subject)> {
        self.subjects.iter().enumerate().filter(move |(_, subject)| subject.kind == kind)
    }

    pub fn tools(&self) -> impl Iterator<Item = (usize, &Subject)> {
        self.of_kind(SubjectKind::Tool)
    }

    /// What a finding's pointer is relative to: a subject's definition, or the server's.
    pub fn definition(&self, subject: Option<usize>) -> &Json {
        subject.and_then(|index| self.subjects.get(index)).map_or(&self.server, |subject| &subject.definition)
    }
}

impl Subject {
    pub fn new(kind: SubjectKind, definition: Json) -> Self {
        Self {
            kind,
            definition,
            conditional: false,
            assumed: false,
            takes_no_enum: false,
            variants: Vec::new(),
            behaviour: None,
        }
    }

    /// Whether something in it is unknown, and not only one of a few known values.
    pub fn is_partial(&self) -> bool {
        let has_known_variants =
            !self.variants.is_empty() && self.variants.iter().all(Json::is_wholly_certain);
        !self.definition.is_wholly_certain() && !has_known_variants
    }

    /// Its name or, failing that, its URI; an ellipsis where that is unknown, and empty where it has neither.
    pub fn name(&self) -> &str {
        let field = |key| self.definition.get_str(key);
        let unknown = || self.definition.get("name").filter(|name| name.is_unknown()).map(|_| "…");
        field("name")
            .or_else(|| field("uri"))
            .or_else(|| field("uriTemplate"))
            .or_else(unknown)
            .unwrap_or_default()
    }

    /// False for a tool that only an MCP App may call.
    pub fn is_for_model(&self) -> bool {
        let audience = self.definition.pointer("/_meta/ui/visibility").and_then(Json::as_array);
        audience.is_none_or(|audience| audience.iter().any(|who| who.as_str() == Some("model")))
    }

    /// The size of what a model is sent of it with every request.
    pub fn estimated_tokens(&self) -> usize {
        fn bytes(json: &Json) -> usize {
            let members = json.members().iter().map(|member| member.key.len() + 4 + bytes(&member.value));
            let items = json.items().iter().map(|item| bytes(item) + 1);
            json.as_str().map_or(0, str::len) + 2 + members.sum::<usize>() + items.sum::<usize>()
        }
        let sent = ["name", "description", "inputSchema"].iter().filter_map(|key| self.definition.get(key));
        crate::text::estimated_tokens(sent.map(bytes).sum())
    }
}

impl SubjectKind {
    pub const ALL: [Self; 4] = [Self::Tool, Self::Prompt, Self::Resource, Self::Template];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Tool => "tool",
            Self::Prompt => "prompt",
            Self::Resource => "resource",
            Self::Template => "template",
        }
    }

    /// The field by which a request names one.
    pub fn address_key(self) -> &'static str {
        match self {
            Self::Tool | Self::Prompt => "name",
            Self::Resource => "uri",
            Self::Template => "uriTemplate",
        }
    }

    /// The key of its array in a list result.
    pub fn list_key(self) -> &'static str {
        match self {
            Self::Tool => "tools",
            Self::Prompt => "prompts",
            Self::Resource => "resources",
            Self::Template => "resourceTemplates",
        }
    }
}

impl Fact {
    pub fn new(fault: Fault, anchor: Anchor) -> Self {
        Self { fault, anchor, subject: None, pointer: Pointer::ROOT }
    }

    pub fn kind(&self) -> FactKind {
        self.fault.kind()
    }
}
