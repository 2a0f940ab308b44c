//! The set-up in `editors/neovim`, in a headless Neovim.

use std::path::Path;
use std::process::Command;
use std::{env, iter};

use crate::environment::Environment;
use crate::support::{BINARY, Run, Scratch, fixture, repository};

/// Runs a scenario of `neovim.lua` on a copy of a fixture, and returns that copy as it was saved.
fn in_neovim(scenario: &str, folder: &str, file: &str) -> Scratch {
    let (scratch, home) = (Scratch::new().with_copy_of(&fixture(folder)), Scratch::new());
    let path = env::var_os("PATH").unwrap();
    let folders = iter::once(Path::new(BINARY).parent().unwrap().into()).chain(env::split_paths(&path));
    let mut neovim = Command::new(Environment::named("neovim").program("nvim"));
    neovim
        .args(["--headless", "-u", "NORC", "-i", "NONE", "-n", "-l"])
        .arg(repository().join("tests/e2e/neovim.lua"));
    neovim.arg(repository().join("editors/neovim")).arg(scratch.path().join(file)).arg(scenario);
    neovim.env("PATH", env::join_paths(folders).unwrap()).env("HOME", home.path());
    Run::of(&mut neovim).exits(0);
    scratch
}

fn fix_in_neovim(file: &str) -> String {
    in_neovim("fix", "editor", file).read(file)
}

#[test]
fn a_description_is_typed_where_the_cursor_is_put() {
    let saved = in_neovim("describe", "editor-languages", "python/server.py").read("python/server.py");
    assert!(saved.contains(r#"Field(description="The zone's letter.")"#), "{saved}");
}

#[test]
fn a_rule_is_turned_off_where_there_is_no_configuration() {
    let saved = in_neovim("turn_off", "editor", "python/server.py");
    assert!(saved.read("python/toolvet.toml").contains(r#"prose-enum = "off""#));
}

#[test]
fn a_typescript_finding_is_shown_fixed_and_cleared() {
    assert!(fix_in_neovim("typescript/server.ts").contains(r#"z.enum(["open", "closed", "archived"])"#));
}

#[test]
fn a_python_finding_is_shown_fixed_and_cleared() {
    assert!(fix_in_neovim("python/server.py").contains(r#"Literal["open", "closed", "archived"]"#));
}
