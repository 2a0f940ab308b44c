//! From a package to its catalog.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use toolvet_core::fault::typescript::{Fault, Printer};
use toolvet_core::{Catalog, Fact, Origin, Reading, Subject, fault};

use super::emit::{Output, anchor, definition, new_fact, server_json};
use super::find::{self, Found, Registration, wrapper};
use super::lower::lower;
use super::project::Project;
use super::runtime::JavaScript;
use super::survey::{Survey, is_orphan, survey};
use crate::eval::{At, Machine};
use crate::handler::Handler;
use crate::ir::Rank;
use crate::package::{Package, unreadable};
use crate::{assemble, cache};

/// Far more than any client takes, and few enough to be checked in a second or two.
const MAX_DEFINITIONS: usize = 50_000;

/// A package that has been evaluated, before the definitions that another has too are given to one of them.
pub struct Draft<'f> {
    root: &'f Path,
    machine: Machine<'f>,
    definitions: Vec<Registration>,
    /// The files that could not be read as text.
    unread: Vec<&'f PathBuf>,
    /// What writes to standard output.
    printing: BTreeMap<At, Printer>,
}

/// A definition's name, and where that is written.
type Identity = (PathBuf, u32, String);

fn identity(machine: &Machine<'_>, definition: &Registration) -> Option<Identity> {
    let (at, name) = (definition.name.at, machine.text_of(definition.name)?);
    Some((machine.syntax(at.module)?.file.path().into(), at.range.start, name.as_str().into()))
}

pub fn draft<'f>(project: &Rc<Project<'f>>, package: &'f Package, is_alone: bool) -> Option<Draft<'f>> {
    let unread: Vec<_> = package.paths.iter().filter(|path| project.file(path).is_none()).collect();
    let survey = survey(project, package, is_alone).or_else(|| (!unread.is_empty()).then(Survey::default))?;
    cache::prepare(&survey.paths.iter().filter_map(|path| project.file(path)).collect::<Vec<_>>(), lower);
    let mut machine = Machine::new(Rc::new(JavaScript { project: Rc::clone(project) }), project.files);
    machine.state::<Found>().likely = survey.sdk;
    crate::data::begin(&mut machine, &package.root);
    let mut paths = survey.paths;
    paths.retain(|path| {
        machine.load(path).and_then(|id| machine.syntax(id)).is_some_and(|it| !it.sites.is_empty())
    });
    let roots = machine.search(paths);
    find::run_listers(&mut machine);
    machine.refuel();
    let mut definitions = wrapper::definitions(&mut machine, survey.guess);
    // Code that is followed twice, as for two transports, still defines each thing once.
    let mut seen = FxHashSet::default();
    definitions.retain(|definition| {
        let name = machine.text_of(definition.name).map(|name| name.as_str().to_owned());
        seen.insert((definition.kind, definition.name.at, name, machine.key_of(definition.uri)))
    });
    drop_dead(&mut machine, &mut definitions, &|path| is_orphan(project, package, path));
    let mut printing = find::stdout_writes(&mut machine, if survey.redirects { &[] } else { &roots });
    printing.retain(|_, &mut printer| printer != Printer::Dotenv || survey.is_dotenv_loud);
    Some(Draft { root: &package.root, machine, definitions, unread, printing })
}

/// Beside a server that is wholly read, takes out what is registered only by a file that nothing uses.
fn drop_dead(
    machine: &mut Machine<'_>,
    definitions: &mut Vec<Registration>,
    is_orphan: &dyn Fn(&Path) -> bool,
) {
    if machine.state::<Found>().unresolved {
        return;
    }
    let mut verdicts = FxHashMap::default();
    let mut is_dead = |definition: &Registration| {
        let Some(module) = definition.entered.map(|entered| entered.module) else { return false };
        *verdicts.entry(module).or_insert_with(|| {
            let library =
                machine.syntax(module).filter(|it| it.sites.iter().all(|site| site.rank > Rank::Server));
            library.is_some_and(|library| is_orphan(library.file.path()))
        })
    };
    if !definitions.iter().all(&mut is_dead) {
        definitions.retain(|definition| !is_dead(definition));
    }
}

/// A definition that several packages serve, as when one imports the other, is listed once: for
/// the package that it is written in, if that is among them.
pub fn readings(drafts: Vec<Draft<'_>>) -> Vec<Reading> {
    let mut owners = FxHashMap::default();
    for draft in drafts.iter().filter(|_| drafts.len() > 1) {
        let identities = draft.definitions.iter().filter_map(|it| identity(&draft.machine, it));
        // Packages are in order, so a nested one comes later and wins.
        owners
            .extend(identities.filter(|(path, ..)| path.starts_with(draft.root)).map(|it| (it, draft.root)));
    }
    drafts.into_iter().filter_map(|draft| draft.reading(&owners)).collect()
}

impl Draft<'_> {
    fn reading(self, owners: &FxHashMap<Identity, &Path>) -> Option<Reading> {
        let Self { root, mut machine, mut definitions, unread, printing } = self;
        let (machine, count) = (&mut machine, definitions.len());
        definitions
            .retain(|it| identity(machine, it).and_then(|it| owners.get(&it)).is_none_or(|&it| it == root));
        let mut catalog = Catalog::new("", Origin::Source);
        catalog.server = server_json(machine);
        catalog.facts = syntax_errors(machine, root);
        catalog
            .facts
            .extend(unread.iter().map(|path| unreadable(path, &mut machine.state::<Output>().anchors)));
        catalog.facts.extend(definitions.get(MAX_DEFINITIONS).map(|first| too_many(machine, first.name.at)));
        definitions.truncate(MAX_DEFINITIONS);
        catalog.complete =
            !machine.state::<Found>().unresolved && catalog.facts.is_empty() && definitions.len() == count;
        catalog.facts.extend(printing.into_iter().map(|(at, printer)| stdout_write(machine, at, printer)));
        let handlers = add_subjects(machine, &mut catalog, &definitions);
        let Output { mut anchors, modules, .. } = std::mem::take(machine.state::<Output>());
        assemble::finish(machine, &mut catalog, &mut anchors, &handlers);
        let used = machine.modules().filter(|(id, _)| modules.contains(id));
        let ignores = used.flat_map(|(_, module)| module.ignores.iter().cloned()).collect();
        let is_empty = catalog.subjects.is_empty() && catalog.facts.is_empty();
        let (path, locator) = (Some(root.into()), Arc::new(anchors));
        (!is_empty).then(|| Reading { catalog, path, transcript: None, locator, ignores })
    }
}

/// Gives the handlers, each with the index of its subject.
fn add_subjects(
    machine: &mut Machine<'_>,
    catalog: &mut Catalog,
    all: &[Registration],
) -> Vec<(usize, Handler)> {
    let (mut servers, mut handlers) = (FxHashMap::default(), Vec::new());
    // What the program converted itself may be in any definition.
    let has_assumed = machine.state::<Output>().is_zod_assumed;
    for (index, registration) in all.iter().enumerate() {
        let write =
            &mut |machine: &mut Machine<'_>| machine.task(|machine| definition(machine, registration));
        let ((json, facts), variants) = machine.with_variants(write);
        let key = (registration.kind, machine.key_of(registration.name));
        let first = *servers.entry(key).or_insert(registration.server);
        catalog.subjects.push(Subject {
            conditional: registration.conditional || first != registration.server || first.is_none(),
            assumed: std::mem::replace(&mut machine.state::<Output>().is_zod_assumed, has_assumed),
            variants: variants.into_iter().map(|(json, _)| json).collect(),
            ..Subject::new(registration.kind, json)
        });
        catalog.facts.extend(facts.into_iter().map(|fact| Fact { subject: Some(index), ..fact }));
        handlers.extend(find::handler_of(machine, registration).map(|handler| (index, handler)));
    }
    handlers
}

fn too_many(machine: &mut Machine<'_>, at: At) -> Fact {
    Fact::new(fault::Fault::TooManyDefinitions(MAX_DEFINITIONS), anchor(machine, at, None))
}

fn syntax_errors(machine: &mut Machine<'_>, root: &Path) -> Vec<Fact> {
    let own = machine.modules().filter(|(_, syntax)| syntax.file.path().starts_with(root));
    let errors = own.flat_map(|(module, syntax)| {
        syntax.errors.iter().map(move |error| (At { module, range: error.range }, error.message.clone()))
    });
    let errors: Vec<_> = errors.collect();
    let fact =
        |(at, message): (At, String)| Fact::new(fault::Fault::Syntax(message), anchor(machine, at, None));
    errors.into_iter().map(fact).collect()
}

fn stdout_write(machine: &mut Machine<'_>, at: At, printer: Printer) -> Fact {
    let callee = machine.source(at).into();
    new_fact(machine, Fault::Prints { callee, printer }, at)
}
