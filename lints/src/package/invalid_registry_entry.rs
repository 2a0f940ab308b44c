use toolvet_core::engine::{Context, Report};
use toolvet_core::manifest::ManifestKind;
use toolvet_core::text::code;
use toolvet_core::{Check, Level, Pointer, Rule};

use super::Package;
use super::registry::{check_entry, refuse};

pub static RULE: Rule = Rule::new(
    "package",
    "invalid-registry-entry",
    Level::Error,
    include_str!("invalid_registry_entry.md"),
    Check::Catalog(check),
);

fn check(context: &Context<'_>, report: &mut Report<'_>) {
    let Some(package) = Package::of(context.catalog) else { return };
    if package.manifest.kind == ManifestKind::Registry {
        check_entry(package.tree, report);
    } else if package.listing().is_some() {
        check_ownership(&package, report);
    }
}

/// The registry looks in the published package for the name of its entry.
fn check_ownership(package: &Package<'_>, report: &mut Report<'_>) {
    let Some(name) = package.manifest.sibling(ManifestKind::Registry).and_then(|entry| entry.get_str("name"))
    else {
        return;
    };
    if package.manifest.kind == ManifestKind::Npm {
        if package.tree.get_str("mcpName") != Some(name) {
            let pointer =
                if package.tree.get("mcpName").is_some() { "/mcpName".into() } else { Pointer::ROOT };
            refuse(report, pointer, &format!("package.json does not have {} as its `mcpName`", code(name)))
                .help("set `mcpName` to the `name` in server.json");
        }
        return;
    }
    let marker = format!("mcp-name: {name}");
    if !package.is_dynamic("readme")
        && !package.manifest.readme.as_ref().is_some_and(|readme| readme.contains(&marker))
    {
        refuse(
            report,
            package.pointer.clone().key("readme"),
            &format!("the package's README does not have {}", code(&marker)),
        )
        .help("put that in the file that `readme` names; an HTML comment will do");
    }
}
