//! The gate's promise, on random servers. Nothing here shares code with the gate.

mod servers;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use servers::{GENERATORS, Server};
use toolvet_project::{Config, Inputs, Level, Outcome, Safety};

const SEEDS: u64 = 40;

#[test]
fn all_fixes_together_do_no_harm() {
    for generate in GENERATORS {
        let fixed: usize =
            (0..SEEDS).map(|seed| fix_and_check(&generate(&mut fastrand::Rng::with_seed(seed)))).sum();
        assert!(fixed > 2 * SEEDS as usize, "a gate that withholds everything does no harm either: {fixed}");
    }
}

/// How many fixes were made.
fn fix_and_check(server: &Server) -> usize {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(server.name);
    fs::write(&path, &server.text).unwrap();
    fs::write(folder.path().join(server.manifest.0), &server.manifest.1).unwrap();
    let (inputs, config) = (Inputs::default().path(folder.path()), Config::default());
    let mut before = toolvet_project::lint(&inputs, &config).unwrap();
    toolvet_project::prove_fixes(&mut before, &inputs, &config).unwrap();
    let (left, changes) =
        toolvet_project::fix(&inputs, &config, Safety::Unsafe).unwrap().into_report(&config).unwrap();
    toolvet_project::write_changes(&changes, &false.into()).unwrap();
    let (after, text) =
        (toolvet_project::lint(&inputs, &config).unwrap(), fs::read_to_string(&path).unwrap());
    let holds =
        |promise: &str, is_kept: bool| assert!(is_kept, "{promise}:\n{}\nbecame\n{text}", server.text);

    let (old, new) = (definitions(&before), definitions(&after));
    holds("every tool is read, before and after", old.len() >= 2 && old.keys().eq(new.keys()));
    holds("it is read as fully as before", after.summary().partial <= before.summary().partial);
    for (old, new) in old.values().zip(new.values()) {
        holds("no text is lost, and none comes from another tool", marks(old) == marks(new));
        holds("no comment becomes a description", !new.contains("remark"));
        holds("a heading keeps its entries", !new.contains("For a barge") || new.contains("tide: "));
    }
    let mut kept = server.text.lines().filter(|line| line.ends_with(" keep"));
    holds("what other code uses stays", kept.all(|line| text.contains(line)));
    holds("comments stay", server.text.matches("remark").count() == text.matches("remark").count());
    holds(
        "nothing that the SDK lacks",
        !server.lacks_hints || !text.contains("Hint=") && !text.contains("readOnlyHint"),
    );
    holds("names are bound", server.name != "server.py" || has_its_imports(&text));
    let (old, new) = (warnings(&before), warnings(&after));
    holds("no new warning", new.iter().all(|(kind, count)| old.get(kind).is_some_and(|old| count <= old)));

    let offers = |outcome: &Outcome| outcome.diagnostics.iter().any(|found| found.finding.fix.is_some());
    holds("fixes are advertised if and only if some are made", offers(&before) == (text != server.text));
    holds("the fixes have settled", !offers(&left));
    left.fixed
}

fn definitions(outcome: &Outcome) -> BTreeMap<String, String> {
    let subjects = outcome.readings.iter().flat_map(|reading| &reading.catalog.subjects);
    subjects.map(|subject| (subject.name().into(), subject.definition.to_string())).collect()
}

fn marks(definition: &str) -> BTreeSet<&str> {
    definition.match_indices("mark").map(|(at, _)| &definition[at..at + "mark0x0".len()]).collect()
}

fn warnings(outcome: &Outcome) -> BTreeMap<(&str, &str), usize> {
    let mut counts = BTreeMap::new();
    for found in outcome.diagnostics.iter().filter(|found| found.finding.level > Level::Info) {
        *counts.entry((found.subject().1, found.finding.rule.id)).or_default() += 1;
    }
    counts
}

/// Whether each name that a fix writes is imported above its first use, and from nowhere else.
fn has_its_imports(text: &str) -> bool {
    let names = [
        ("typing", "Annotated["),
        ("typing", "Literal["),
        ("pydantic", "Field("),
        ("mcp.types", "ToolAnnotations("),
    ];
    names.into_iter().all(|(module, usage)| {
        let Some((above, _)) = text.split_once(usage) else { return true };
        let name = usage.trim_end_matches(['[', '(']);
        let imports = |text: &str| -> Vec<bool> {
            let statements = text.split("from ").skip(1).filter_map(|rest| rest.split_once(" import "));
            let listed = statements.filter(|(_, rest)| {
                rest.split(if rest.starts_with('(') { ')' } else { '\n' }).next().unwrap().contains(name)
            });
            listed
                .map(|(from, rest)| {
                    from == module && !rest.lines().next().unwrap().contains(&format!(" as {name}"))
                })
                .collect()
        };
        !imports(above).is_empty() && !imports(text).contains(&false) && !text.contains(&format!("{name} = "))
    })
}
