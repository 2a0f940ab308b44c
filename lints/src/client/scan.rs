use std::borrow::Cow;
use std::sync::OnceLock;

use rustc_hash::FxHashMap;
use toolvet_core::engine::{Context, Report, Settings};
use toolvet_core::text::list;
use toolvet_core::{Definition, Level};

use super::Hit;
use super::target::{Condition, Row, Selected, rows};

/// Joins a fact and its consequences in a message. No client's name has it.
pub(super) const WHICH: &str = ", which ";

/// Reports the rows whose consequence is of this level, one finding for each cause.
pub(super) fn report_hits(
    kind: Level,
    definition: &Definition<'_>,
    context: &Context<'_>,
    report: &mut Report<'_>,
) {
    let rows = applying(kind, context.settings);
    let applying = || rows.iter().copied();
    // A rule sees either subjects or the catalog, so the server's turn comes with the first subject.
    if report.subject() == Some(0) {
        let hits = applying().filter_map(|selected| match &selected.row.when {
            Condition::Tool(condition) => Some((condition.in_server(context.catalog)?, selected)),
            _ => None,
        });
        report_groups(hits.collect(), None, report);
    }
    if definition.is_tool() {
        let mut hits = Vec::new();
        for selected in applying() {
            find(selected.row, definition, &mut |hit| hits.push((hit, selected)));
        }
        if !hits.is_empty() {
            report_groups(hits, report.subject(), report);
        }
    }
}

/// Asked for each tool, so the answer for the default targets is kept.
fn applying(kind: Level, settings: &Settings) -> Cow<'static, [Selected]> {
    static DEFAULTS: [OnceLock<Vec<Selected>>; Level::ALL.len()] = [const { OnceLock::new() }; _];
    let select = || -> Vec<Selected> {
        rows(settings)
            .filter(|selected| selected.row.then.level() == kind && selected.level().is_some())
            .collect()
    };
    match settings.targets {
        None => DEFAULTS[kind as usize].get_or_init(select).into(),
        Some(_) => select().into(),
    }
}

pub(super) fn find(row: &Row, definition: &Definition<'_>, found: &mut impl FnMut(Hit)) {
    let found = &mut |hit: Hit| {
        if row.reaches(definition.json, &hit.pointer) {
            found(hit);
        }
    };
    let schemas = definition.schemas().filter(|schema| row.schema.cover(schema.side));
    match &row.when {
        Condition::Tool(condition) => condition.in_tool(definition.json).into_iter().for_each(found),
        Condition::Total(total) => schemas.filter_map(|schema| total.in_schema(schema)).for_each(found),
        Condition::Node(condition) => {
            for schema in schemas {
                let nodes = schema.nodes().take(condition.reach(schema.root()));
                nodes.filter_map(|node| condition.in_node(node)).for_each(&mut *found);
            }
        }
        Condition::Error(_) => {}
    }
}

fn report_groups(hits: Vec<(Hit, Selected)>, subject: Option<usize>, report: &mut Report<'_>) {
    let mut groups: Vec<(Hit, Vec<Client>)> = Vec::new();
    let mut positions = FxHashMap::default();
    for (hit, selected) in hits {
        let client = Client { selected, limit: hit.limit };
        let position = *positions.entry((hit.pointer.clone(), hit.cause)).or_insert(groups.len());
        match groups.get_mut(position) {
            Some((_, clients)) if clients.iter().any(|known| known.selected.id == selected.id) => {}
            Some((_, clients)) => clients.push(client),
            None => groups.push((hit, vec![client])),
        }
    }
    for (hit, clients) in groups {
        let level =
            clients.iter().filter_map(|client| client.selected.level()).max().unwrap_or(Level::Warning);
        let finding =
            report.about(subject, hit.pointer, [&hit.fact, WHICH, &consequences(&clients)].concat());
        finding.level(level).key(hit.cause).help(format!("{}{}", hit.help, sources(&clients))).fix(hit.fix);
        finding.part = hit.part;
        finding.targets = clients.iter().map(|client| client.selected.id).collect();
    }
}

pub(super) struct Client {
    pub selected: Selected,
    pub limit: Option<usize>,
}

/// "fails the whole request in A and B, and drops the tool in C".
pub(super) fn consequences(clients: &[Client]) -> String {
    let mut clients: Vec<&Client> = clients.iter().collect();
    clients.sort_by_key(|client| client.selected.row.then);
    let name = |client: &&Client| {
        let name = client.selected.name();
        client.limit.map_or_else(|| name.clone(), |limit| format!("{name} (limit {limit})"))
    };
    let groups = clients.chunk_by(|a, b| a.selected.row.then == b.selected.row.then);
    let clauses = groups.map(|group| {
        format!("{} {}", group[0].selected.row.then.phrase(), list(group.iter().map(name), "and"))
    });
    clauses.collect::<Vec<_>>().join(", and ")
}

pub(super) const EVIDENCE: &str = "; evidence: ";

/// The end of a help line.
pub(super) fn sources(clients: &[Client]) -> String {
    let mut sources: Vec<String> = Vec::new();
    for source in clients.iter().map(|client| client.selected.basis()) {
        sources.extend((!sources.contains(&source)).then_some(source));
    }
    [EVIDENCE, &sources.join(", ")].concat()
}
