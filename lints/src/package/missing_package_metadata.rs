use toolvet_core::engine::{Context, Report};
use toolvet_core::manifest::ManifestKind::{Go, Python, Registry};
use toolvet_core::{Check, Json, Level, Rule};

use super::Package;

pub static RULE: Rule = Rule::new(
    "package",
    "missing-package-metadata",
    Level::Warning,
    include_str!("missing_package_metadata.md"),
    Check::Catalog(check),
);

fn check(context: &Context<'_>, report: &mut Report<'_>) {
    // A go.mod has none of these fields.
    let Some(package) = Package::of(context.catalog).filter(|it| it.manifest.kind != Go) else { return };
    let (kind, metadata) = (package.manifest.kind, package.metadata);
    let mut classifiers =
        metadata.get("classifiers").map_or(&[][..], Json::items).iter().filter_map(Json::as_str);
    let has = |key: &str| metadata.get(key).is_some_and(says_something) || package.is_dynamic(key);
    let licensed = ["license", "license-file", "license-files"].into_iter().any(has)
        || classifiers.any(|name| name.starts_with("License ::"));
    let repository = match kind {
        Python => "add `Repository` under `[project.urls]`",
        _ => "add `repository`",
    };
    // The registry demands the first three, which is another rule's finding, and has no field for a licence.
    let fields = [
        ("name", kind == Registry || has("name"), "it cannot be published", "add `name`"),
        ("version", kind == Registry || has("version"), "it cannot be published", "add `version`"),
        (
            "description",
            kind == Registry || has("description"),
            "a search does not say what it is for",
            "add `description`",
        ),
        (
            "licence",
            kind == Registry || licensed,
            "nobody knows on what terms they may use it",
            "add `license`, such as \"MIT\"",
        ),
        (
            "repository",
            has("repository") || has("urls"),
            "users cannot find the source of what they run",
            repository,
        ),
    ];
    for (field, _, harm, help) in fields.into_iter().filter(|(_, present, ..)| !present) {
        let message = format!("{} gives no {field}, so {harm}", kind.file_name());
        let level = if matches!(field, "name" | "version") { Level::Error } else { Level::Warning };
        report.at(package.pointer.clone(), message).key(field).level(level).help(help);
    }
}

fn says_something(value: &Json) -> bool {
    match value.as_str() {
        // The second is what `uv init` writes.
        Some(text) => !matches!(text.trim(), "" | "Add your description here"),
        None => {
            !value.items().is_empty() || value.members().iter().any(|member| says_something(&member.value))
        }
    }
}
