//! The arguments of a call, and how to make them again.

use rustc_hash::{FxHashMap, FxHashSet};
use toolvet_core::schema::Type;
use toolvet_core::transcript::Source;
use toolvet_core::{Json, Pointer};

use super::field::Field;
use super::safety::Manner;
use super::samples::WORD;
use super::target::Target;
use super::values::{Knowledge, Renewal, candidates};

const MAX_ITEMS: usize = 64;
const MAX_LEAVES: usize = 1000;

#[derive(Clone)]
pub struct Plan<'a> {
    pub arguments: Json,
    pub leaves: Vec<Leaf<'a>>,
    /// Every field that was considered, be it in the arguments or not, parents first.
    pub fields: Vec<(Pointer, &'a Field)>,
}

/// A place where one of several candidates was picked.
#[derive(Clone)]
pub struct Leaf<'a> {
    pub at: Pointer,
    pub field: &'a Field,
    pub options: usize,
    pub source: Source,
    pub renewal: Renewal,
}

/// The decisions that a plan is built from. With none, it has the best value for each required field.
#[derive(Clone, Default)]
pub struct Choices {
    pub picks: FxHashMap<Pointer, usize>,
    /// Optional fields to send.
    pub included: FxHashSet<Pointer>,
    pub hints: FxHashMap<Pointer, Vec<(String, Source)>>,
    pub round: usize,
    /// Every optional field is sent in the rounds before this one.
    pub all_until: usize,
}

impl Choices {
    pub fn includes(&self, at: &Pointer) -> bool {
        self.round < self.all_until || self.included.contains(at)
    }
}

struct Builder<'a, 'k> {
    target: &'a Target,
    known: &'k Knowledge,
    choices: &'k Choices,
    leaves: Vec<Leaf<'a>>,
    fields: Vec<(Pointer, &'a Field)>,
}

impl<'a> Plan<'a> {
    /// Fails with the field for which there is no value that is safe to send.
    pub fn new(target: &'a Target, known: &Knowledge, choices: &Choices) -> Result<Self, &'a Field> {
        let mut builder = Builder { target, known, choices, leaves: Vec::new(), fields: Vec::new() };
        let mut arguments = builder.value(&target.root, &Pointer::ROOT, 0)?;
        for (at, value) in &target.supplied {
            put(&mut arguments, at, Some(value.clone()));
        }
        Ok(Self { arguments, leaves: builder.leaves, fields: builder.fields })
    }

    /// This plan with one field added or replaced, using its candidate number `pick`.
    pub fn with(
        &self,
        target: &'a Target,
        known: &Knowledge,
        at: &Pointer,
        field: &'a Field,
        pick: usize,
    ) -> Option<Self> {
        let mut plan = self.without(at);
        let choices = &Choices::default();
        let mut builder = Builder { target, known, choices, leaves: Vec::new(), fields: Vec::new() };
        let value = builder.value(field, at, pick).ok()?;
        if pick > 0 && builder.leaves.iter().all(|leaf| leaf.options <= pick) {
            return None;
        }
        put(&mut plan.arguments, at, Some(value));
        plan.leaves.extend(builder.leaves);
        plan.fields.extend(builder.fields);
        Some(plan)
    }

    /// This plan with a given value in one place, or none.
    pub fn changed(&self, at: &Pointer, value: Option<Json>) -> Self {
        let mut plan = self.clone();
        plan.leaves.retain(|leaf| !leaf.at.is_within(at));
        plan.fields.retain(|(place, _)| place == at || !place.is_within(at));
        put(&mut plan.arguments, at, value);
        plan
    }

    pub fn without(&self, at: &Pointer) -> Self {
        self.changed(at, None)
    }

    pub fn has(&self, at: &Pointer) -> bool {
        self.arguments.pointer(at).is_some()
    }

    pub fn absent(&self) -> impl Iterator<Item = &(Pointer, &'a Field)> {
        self.fields.iter().filter(|(at, _)| !self.has(at))
    }

    pub fn makers(&self) -> impl Iterator<Item = usize> {
        self.leaves.iter().filter_map(|leaf| {
            if let Renewal::Made { maker, .. } = leaf.renewal { Some(maker) } else { None }
        })
    }

    pub fn sources(&self) -> Vec<Source> {
        let mut sources: Vec<Source> = self.leaves.iter().map(|leaf| leaf.source).collect();
        sources.sort_unstable();
        sources.dedup();
        sources
    }
}

/// Sets or removes the value at a pointer whose parent exists.
pub fn put(arguments: &mut Json, at: &Pointer, value: Option<Json>) {
    let Some((parent, step)) = at.split_last() else { return };
    match (value, arguments.pointer_mut(at)) {
        (Some(value), Some(slot)) => *slot = value,
        (Some(value), None) => {
            arguments.pointer_mut(parent).into_iter().for_each(|parent| parent.set(&step, value.clone()))
        }
        (None, _) => drop(arguments.pointer_mut(parent).and_then(|parent| parent.remove(&step))),
    }
}

impl<'a> Builder<'a, '_> {
    /// `shift` moves each pick along, so that the items of an array differ.
    fn value(&mut self, field: &'a Field, at: &Pointer, shift: usize) -> Result<Json, &'a Field> {
        if self.leaves.len() + self.fields.len() > MAX_LEAVES {
            return Err(field);
        }
        let leaf = |options, source, renewal| Leaf { at: at.clone(), field, options, source, renewal };
        if let Some((_, value)) = self.target.supplied.iter().find(|(place, _)| place == at) {
            self.leaves.push(leaf(1, Source::Supplied, Renewal::None));
            return Ok(value.clone());
        }
        let pick = self.choices.picks.get(at).copied().unwrap_or_default();
        if field.is_scalar() {
            let hints = self.choices.hints.get(at).map_or(&[][..], Vec::as_slice);
            let branches =
                std::iter::once(field).chain(field.alternatives.iter().filter(|other| other.is_scalar()));
            let mut found: Vec<_> =
                branches.flat_map(|branch| candidates(branch, self.target, self.known, hints)).collect();
            // "A string or a list" may mean a list, or that list as JSON text: the list is the second try.
            let container = field.alternatives.iter().find(|other| !other.is_scalar() && !found.is_empty());
            let options = found.len() + usize::from(container.is_some());
            let index = (pick + shift).checked_rem(options).ok_or(field)?;
            if let Some(container) = container.filter(|_| index == 1) {
                self.leaves.push(leaf(options, Source::Schema, Renewal::None));
                return self.container(field, container, at, 0);
            }
            let chosen = found.swap_remove(index - usize::from(container.is_some() && index > 1));
            self.leaves.push(leaf(options, chosen.source, chosen.renewal));
            return Ok(chosen.value);
        }
        let containers: Vec<&Field> = std::iter::once(field)
            .chain(field.alternatives.iter().filter(|other| !other.is_scalar()))
            .collect();
        if containers.len() > 1 {
            self.leaves.push(leaf(containers.len(), Source::Schema, Renewal::None));
        }
        self.container(field, containers[pick % containers.len()], at, shift)
    }

    fn container(
        &mut self,
        field: &'a Field,
        branch: &'a Field,
        at: &Pointer,
        shift: usize,
    ) -> Result<Json, &'a Field> {
        let value = if branch.kind() == Type::Array {
            self.array(branch, at, shift)?
        } else {
            self.object(branch, at, shift)?
        };
        if field.barred.is_empty() || field.permits(&value) { Ok(value) } else { Err(field) }
    }

    fn array(&mut self, field: &'a Field, at: &Pointer, shift: usize) -> Result<Json, &'a Field> {
        // A call that does real work beats an empty one.
        let wanted = (field.min.unwrap_or_default() as usize).max(field.prefix.len()).clamp(1, MAX_ITEMS);
        let mut items = Vec::new();
        for index in 0..wanted.min(field.max.map_or(usize::MAX, |max| max as usize)) {
            let item = match field.prefix.get(index).or(field.item.as_deref()) {
                Some(item) => {
                    let at = at.clone().index(index);
                    if index == 0 {
                        self.fields.push((at.clone(), item));
                    }
                    self.value(item, &at, shift + if field.prefix.is_empty() { index } else { 0 })?
                }
                None => format!("{WORD}{}", "x".repeat(index)).into(),
            };
            items.push(item);
        }
        Ok(Json::array(items))
    }

    fn object(&mut self, field: &'a Field, at: &Pointer, shift: usize) -> Result<Json, &'a Field> {
        let mut object = Json::empty_object();
        let mut spare = field
            .min_properties
            .saturating_sub(field.properties.iter().filter(|child| child.required).count());
        for child in &field.properties {
            let place = at.clone().key(&child.name);
            let is_needed =
                child.required || child.must_be_sent(self.target.manner, self.known.allow_network);
            let is_wanted = self.choices.includes(&place) || self.target.is_given(&place);
            self.fields.push((place.clone(), child));
            if is_needed || is_wanted || spare > 0 {
                match self.value(child, &place, shift) {
                    Ok(value) => object.set(&child.name, value),
                    Err(culprit) if is_needed => return Err(culprit),
                    Err(_) => continue,
                }
                spare = spare.saturating_sub(usize::from(!child.required));
            }
        }
        // A map that must be given is meant to hold something.
        let is_data = |item: &Field| !item.is_pinned(self.target.manner);
        if field.required && field.properties.is_empty() && field.item.as_deref().is_some_and(is_data) {
            spare = spare.max(usize::from(self.target.manner == Manner::Reads));
        }
        for index in 0..spare.min(MAX_ITEMS) {
            let key = format!("{WORD}{index}");
            let value = match &field.item {
                Some(item) => self.value(item, &at.clone().key(&key), shift)?,
                None => WORD.into(),
            };
            object.set(&key, value);
        }
        Ok(object)
    }
}
