//! The readings of a definition that its rules share, each made at most once.

use std::cell::OnceCell;

use toolvet_core::Definition;
use toolvet_core::schema::Node;

use crate::effect::{self, Effect};
use crate::prose::{self, Claim, Section};

pub trait DefinitionText {
    /// What the subject's own description claims.
    fn claims(&self) -> &[Claim];

    /// Those of its claims that name parameters or tools.
    fn references(&self) -> &[Claim];

    /// The parts of its description that are about one parameter each, ordered by name.
    fn sections(&self) -> &[Section];

    /// What its description says about one parameter, as a docstring's `Args:` does.
    fn section(&self, parameter: &str) -> Option<&Section> {
        let sections = self.sections();
        let first = sections.partition_point(|section| section.name.as_str() < parameter);
        sections.get(first).filter(|section| section.name == parameter)
    }

    /// What a tool does, whatever its hints declare.
    fn effect(&self) -> &Effect;
}

pub trait NodeText<'a> {
    /// What its own description claims.
    fn claims(self) -> &'a [Claim];
}

#[derive(Default)]
struct Readings {
    claims: OnceCell<Vec<Claim>>,
    references: OnceCell<Vec<Claim>>,
    sections: OnceCell<Vec<Section>>,
    effect: OnceCell<Effect>,
}

fn readings<'a>(definition: &'a Definition<'_>) -> &'a Readings {
    definition.memo.get_or_init(Readings::default)
}

impl DefinitionText for Definition<'_> {
    fn claims(&self) -> &[Claim] {
        readings(self).claims.get_or_init(|| self.description.map(prose::claims).unwrap_or_default())
    }

    fn references(&self) -> &[Claim] {
        readings(self).references.get_or_init(|| self.description.map(prose::references).unwrap_or_default())
    }

    fn sections(&self) -> &[Section] {
        readings(self).sections.get_or_init(|| self.description.map(prose::sections).unwrap_or_default())
    }

    fn effect(&self) -> &Effect {
        readings(self).effect.get_or_init(|| effect::infer(self))
    }
}

impl<'a> NodeText<'a> for Node<'a> {
    fn claims(self) -> &'a [Claim] {
        let schema = self.schema();
        let by_node = schema.memo.get_or_init(|| vec![OnceCell::<Vec<Claim>>::new(); schema.nodes().len()]);
        by_node[self.index()].get_or_init(|| self.description().map(prose::claims).unwrap_or_default())
    }
}
