use toolvet_core::engine::{Context, Report};
use toolvet_core::manifest::{EntryPoint, ManifestKind};
use toolvet_core::text::code;
use toolvet_core::{Check, Level, Pointer, Rule};

use super::Package;

pub static RULE: Rule = Rule::new(
    "package",
    "broken-entry-point",
    Level::Error,
    include_str!("broken_entry_point.md"),
    Check::Catalog(check),
);

const BUILD_SCRIPTS: [&str; 5] = ["build", "prepare", "prepack", "prepublishOnly", "prepublish"];

fn check(context: &Context<'_>, report: &mut Report<'_>) {
    let Some(package) = Package::of(context.catalog) else { return };
    let (runner, key) = match package.manifest.kind {
        ManifestKind::Npm => ("npx", "`bin`"),
        ManifestKind::Python => ("uvx", "`[project.scripts]`"),
        ManifestKind::Cargo => return check_crate(&package, report),
        ManifestKind::Go => return check_module(&package, report),
        ManifestKind::Registry => return,
    };
    let entry_points = &package.manifest.entry_points;
    if entry_points.is_empty() && !is_excused(&package) {
        let message = format!("the package installs no command, so `{runner}` has nothing to start");
        report
            .at(package.pointer.clone(), message)
            .level(Level::Warning)
            .help(format!("name the server's entry point in {key}"));
    }
    for entry in entry_points {
        if package.manifest.kind == ManifestKind::Npm {
            check_bin(entry, &package, report)
        } else {
            check_script(entry, report)
        }
    }
    check_default(&package, runner, report);
}

fn check_crate(package: &Package<'_>, report: &mut Report<'_>) {
    let entry_points = &package.manifest.entry_points;
    // In a workspace, the tools are often in a library that another member serves.
    let is_library = package.manifest.is_workspace_member;
    if entry_points.is_empty() && !is_library && !is_excused(package) {
        report
            .at(package.pointer.clone(), "the crate has no binary, so `cargo install` has nothing to install")
            .level(Level::Warning)
            .help("add src/main.rs, or a `[[bin]]` table");
    }
    for entry in entry_points.iter().filter(|entry| entry.start.is_none()) {
        let message = format!("{} does not exist, so the crate does not build", code(&entry.target));
        report.at(entry.pointer.clone(), message).help("correct the path");
    }
}

/// What keeps `go install MODULE@latest` from working. A server may ship as a binary all the same.
fn check_module(package: &Package<'_>, report: &mut Report<'_>) {
    let module = package.tree.get_str("module").unwrap_or_default();
    let has_host = module.split('/').next().is_some_and(|first| first.contains('.'));
    let faults = [
        (
            "main",
            package.manifest.entry_points.is_empty(),
            "/module",
            "the module has no `package main`, so `go install` has nothing to install",
            "add one, such as cmd/NAME/main.go",
        ),
        (
            "host",
            !has_host,
            "/module",
            "the module's path names no host, so `go install` cannot fetch it",
            "use the address of its repository, such as github.com/OWNER/NAME",
        ),
        (
            "replace",
            package.tree.pointer("/replace/0").is_some(),
            "/replace/0",
            "go.mod has a `replace` directive, so `go install MODULE@VERSION` refuses the module",
            "require the replacement itself, or move the directive to a go.work file",
        ),
    ];
    for (key, _, pointer, message, help) in faults.into_iter().filter(|fault| fault.1 && !is_excused(package))
    {
        report.at(Pointer::from(pointer), message).key(key).level(Level::Warning).help(help);
    }
}

/// A server that is only hosted needs no command, and a build backend may add one.
fn is_excused(package: &Package<'_>) -> bool {
    let registry = package.manifest.sibling(ManifestKind::Registry);
    let is_hosted =
        registry.is_some_and(|entry| entry.get("remotes").is_some()) && package.listing().is_none();
    is_hosted
        || package.is_dynamic("scripts")
        || ["/directories/bin", "/tool/maturin"].iter().any(|pointer| package.tree.pointer(pointer).is_some())
}

fn check_bin(entry: &EntryPoint, package: &Package<'_>, report: &mut Report<'_>) {
    let target = code(&entry.target);
    let is_built = package
        .tree
        .get("scripts")
        .is_some_and(|scripts| BUILD_SCRIPTS.iter().any(|name| scripts.get(name).is_some()));
    let is_script = [".js", ".mjs", ".cjs", ".ts"].iter().any(|extension| entry.target.ends_with(extension));
    match &entry.start {
        None if is_built => {
            let message = format!("{target} is not there yet, so the command was not checked");
            report.at(entry.pointer.clone(), message).level(Level::Warning).help("build the package first");
        }
        None => {
            let message = format!("{target} does not exist, so the installed command cannot start");
            report.at(entry.pointer.clone(), message).help("correct the path");
        }
        Some(start) if is_script && !start.starts_with(b"#!") => {
            let message =
                format!("{target} does not start with `#!`, so the system runs it as a shell script");
            report.at(entry.pointer.clone(), message).help("make `#!/usr/bin/env node` its first line");
        }
        Some(_) => {}
    }
}

fn check_script(entry: &EntryPoint, report: &mut Report<'_>) {
    let target = code(&entry.target);
    if !entry.target.contains(':') {
        report
            .at(entry.pointer.clone(), format!("{target} names no function, so the package does not install"))
            .help("write it as `module:function`");
    } else if entry.start.is_none() {
        // A build backend can take modules from a folder that we do not look in.
        let message =
            format!("the module of {target} was not found, so the installed command will probably not start");
        report.at(entry.pointer.clone(), message).level(Level::Warning).help("correct the module's name");
    }
}

/// Given only a package's name, `npx` runs its one program or the one with that name, and `uvx` the latter.
fn check_default(package: &Package<'_>, runner: &str, report: &mut Report<'_>) {
    let entries = &package.manifest.entry_points;
    let (Some(first), Some(name)) = (entries.first(), package.metadata.get_str("name")) else { return };
    let command = name.rsplit('/').next().unwrap_or(name);
    let is_sole = package.manifest.kind == ManifestKind::Npm
        && entries.iter().all(|entry| entry.target == first.target);
    let is_named =
        entries.iter().any(|entry| entry.name == command || entry.name == command.replace('_', "-"));
    if !is_sole && !is_named {
        let message = format!(
            "no command has the package's name, so {} finds none to run",
            code(&format!("{runner} {name}"))
        );
        report
            .at(first.pointer.clone(), message)
            .on_key()
            .key("name")
            .level(Level::Warning)
            .help(format!("add a command named {}", code(command)));
    }
}
