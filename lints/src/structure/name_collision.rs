use rustc_hash::FxHashMap;
use toolvet_core::text::code;
use toolvet_core::{Catalog, Check, Finding, Level, Rule};

pub static RULE: Rule = Rule::new(
    "structure",
    "name-collision",
    Level::Warning,
    include_str!("name_collision.md"),
    Check::Together(check),
);

fn check(tools: &Catalog, servers: &[&str]) -> Vec<Finding> {
    let mut first_with = FxHashMap::default();
    let collisions = tools.tools().filter_map(|(index, tool)| {
        let name = tool.definition.get("name").filter(|name| name.is_certain())?.as_str()?;
        let other = *first_with.entry(name).or_insert(servers[index]);
        (other != servers[index]).then(|| {
            let message = format!(
                "{} and {} both have a tool named {}, so a client that adds no prefix refuses or hides one",
                code(other),
                code(servers[index]),
                code(name)
            );
            let mut finding = Finding::new(&RULE, Some(index), "/name".into(), message);
            finding.help("say in the name what it acts on, or start it with the name of the service");
            finding
        })
    });
    collisions.collect()
}
