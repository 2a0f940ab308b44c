//! One cause, one finding; and no fix that a selected target would refuse.

use rustc_hash::{FxHashMap, FxHashSet};
use toolvet_core::engine::Settings;
use toolvet_core::schema::{Keyword, Schema, Side};
use toolvet_core::validate::Dialect;
use toolvet_core::{Catalog, Finding, Json, Level, Operation, Pointer, Rule};

use super::node::NodeCondition;
use super::scan::{Client, EVIDENCE, WHICH, consequences, sources};
use super::target::{Condition, rows};
use super::{client_degrades, client_rejects};

/// A general rule, and the cause by which the client rules know the same fault.
const TWINS: [(&str, &str); 19] = [
    ("array-without-items", "no-items"),
    ("array-without-items", "nullable-no-items"),
    ("dialect-mismatch", "unknown-dialect"),
    ("invalid-definition", "boolean-schema"),
    ("invalid-definition", "root-type"),
    ("invalid-name", "length"),
    ("invalid-name", "name-symbol"),
    ("invalid-pattern", "broken-pattern"),
    ("invalid-schema", "older-form"),
    ("misread-pattern", "not-unicode"),
    ("missing-tool-description", "empty-description"),
    ("non-unicode-pattern", "not-unicode"),
    ("open-input", "open"),
    ("too-many-tools", "tool-count"),
    ("unanchored-pattern", "unanchored"),
    ("unknown-format", "format"),
    ("unsatisfiable-schema", "enum-outside-type"),
    ("untyped-property", "boolean-schema"),
    ("untyped-property", "untyped"),
];

pub(crate) fn reconcile(findings: &mut Vec<Finding>, catalog: &Catalog, settings: &Settings) {
    merge_twins(findings, settings);
    for finding in findings {
        if finding.level == Level::Error && !is(finding, &client_rejects::RULE) {
            name_clients(finding, catalog, settings);
        }
        if finding
            .fix
            .as_ref()
            .is_some_and(|fix| fix.patch.iter().any(|operation| is_refused(operation, settings)))
        {
            finding.fix = None;
        }
    }
}

fn is(finding: &Finding, rule: &Rule) -> bool {
    std::ptr::eq(finding.rule, rule)
}

/// Pairs of a finding and a `client-rejects` finding for the same fault, then likewise for
/// `client-degrades`.
fn twins(findings: &[Finding]) -> Vec<(usize, usize)> {
    let mut by_cause = FxHashMap::default();
    let mut pairs = Vec::new();
    let is_client =
        |finding: &Finding| is(finding, &client_rejects::RULE) || is(finding, &client_degrades::RULE);
    let mut clients: Vec<_> = findings.iter().enumerate().filter(|(_, finding)| is_client(finding)).collect();
    if clients.is_empty() {
        return pairs;
    }
    clients.sort_by_key(|(_, finding)| is(finding, &client_degrades::RULE));
    for (index, finding) in clients {
        let first = *by_cause
            .entry((finding.subject, finding.pointer.as_str(), finding.key.as_deref()))
            .or_insert(index);
        pairs.extend((first != index).then_some((first, index)));
    }
    let subjects: FxHashSet<_> = by_cause.keys().map(|(subject, ..)| *subject).collect();
    for (index, finding) in
        findings.iter().enumerate().filter(|(_, finding)| subjects.contains(&finding.subject))
    {
        let causes = TWINS.iter().filter(|(rule, _)| *rule == finding.rule.id);
        let clients = causes.filter_map(|(_, cause)| {
            by_cause.get(&(finding.subject, finding.pointer.as_str(), Some(*cause)))
        });
        pairs.extend(clients.map(|&client| (index, client)));
    }
    pairs
}

fn merge_twins(findings: &mut Vec<Finding>, settings: &Settings) {
    let mut is_dropped = vec![false; findings.len()];
    for (other, client) in twins(findings) {
        let Ok([kept, merged]) = findings.get_disjoint_mut([other, client]) else { continue };
        let is_plain_array =
            kept.rule.id == "array-without-items" && merged.key.as_deref() == Some("no-items");
        if kept.rule.level < Level::Error && !is_plain_array {
            merged.level = merged.level.max(kept.level.min(Level::Warning));
            merged.fix = merged.fix.take().or(kept.fix.take());
            is_dropped[other] = true;
        } else if !std::mem::replace(&mut is_dropped[client], true) {
            let consequences = merged.message.rsplit_once(WHICH).map_or("", |(_, consequences)| consequences);
            let sources =
                merged.help.as_deref().and_then(|help| help.get(help.rfind(EVIDENCE)?..)).unwrap_or_default();
            append(kept, consequences, sources, merged.targets.iter().copied());
            kept.level = kept
                .level
                .max(settings.rule(kept.rule.id).map_or(merged.level, |rule| rule.level_for(merged.level)));
        }
    }
    let mut is_dropped = is_dropped.into_iter();
    findings.retain(|_| is_dropped.next() == Some(false));
}

fn append(
    finding: &mut Finding,
    consequences: &str,
    sources: &str,
    targets: impl Iterator<Item = &'static str>,
) {
    finding.message.extend([if finding.targets.is_empty() { "; this " } else { ", and " }, consequences]);
    finding.help = Some(match finding.help.as_deref() {
        Some(help) if help.contains(EVIDENCE) => {
            let others =
                sources.trim_start_matches(EVIDENCE).split(", ").filter(|source| !help.contains(source));
            std::iter::once(help).chain(others).collect::<Vec<_>>().join(", ").into()
        }
        Some(help) if help.ends_with('?') => [help, sources.trim_start_matches(';')].concat().into(),
        help => [help.unwrap_or("correct it"), sources].concat().into(),
    });
    for target in targets {
        if !finding.targets.contains(&target) {
            finding.targets.push(target);
        }
    }
}

/// For the rows that name a general rule.
fn name_clients(finding: &mut Finding, catalog: &Catalog, settings: &Settings) {
    let Some(side) = side_of(&finding.pointer) else { return };
    // What only draft-04 forbids is fine for a client that reads every schema in a newer dialect.
    let definition = catalog.definition(finding.subject);
    if definition.get(side.key()).map(Dialect::of) == Some(Dialect::Draft4) {
        return;
    }
    let naming = rows(settings).filter(|selected| {
        matches!(&selected.row.when, Condition::Error(rule) if rule == finding.rule.id)
            && selected.row.schema.cover(side)
            && selected.row.reaches(definition, &finding.pointer)
            && selected.level().is_some()
            && !finding.targets.contains(&selected.id)
    });
    let mut clients: Vec<Client> = naming.map(|selected| Client { selected, limit: None }).collect();
    clients.dedup_by_key(|client| client.selected.id);
    if !clients.is_empty() {
        append(
            finding,
            &consequences(&clients),
            &sources(&clients),
            clients.iter().map(|client| client.selected.id),
        );
    }
}

fn side_of(pointer: &Pointer) -> Option<Side> {
    [Side::Input, Side::Output].into_iter().find(|side| {
        pointer
            .get(1..)
            .and_then(|rest| rest.strip_prefix(side.key()))
            .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    })
}

/// Tries the keyword that an operation writes, on its own, against every row: a fix has no reason to
/// risk even an uncertain one.
fn is_refused(operation: &Operation, settings: &Settings) -> bool {
    let path = operation.path();
    let Some(side) = side_of(path) else { return false };
    let (Some(value), Some((parent, key))) = (operation.value(), path.split_last()) else { return false };
    // Every client takes a description, though one may cut it.
    let is_checked = |keyword: &Keyword| *keyword != Keyword::Description && !parent.ends_with("/properties");
    let Some(keyword) = Keyword::parse(&key).filter(is_checked) else {
        return false;
    };
    let alone = Json::object([(keyword.as_str(), value.clone())]);
    let is_root = parent.len() == 1 + side.key().len();
    let json = if is_root { alone } else { Json::object([("not", alone)]) };
    let schema = Schema::new(&json, side);
    let Some(holder) = schema.nodes().nth(usize::from(!is_root)) else { return false };
    let refuses = |condition: &NodeCondition| {
        let nodes = schema.nodes().take(condition.reach(schema.root())).skip(holder.index());
        nodes
            .filter_map(|node| condition.in_node(node))
            .any(|hit| hit.pointer.is_within(&holder.pointer_to(keyword)))
    };
    let mut rejecting = rows(settings)
        .filter(|selected| selected.row.then.level() == Level::Error && selected.row.schema.cover(side));
    rejecting.any(|selected| matches!(&selected.row.when, Condition::Node(condition) if refuses(condition)))
}
