//! What is read from Rust source is what the real SDKs send, and stays so once it is fixed.

use std::process::Command;

use crate::environment::Environment;
use crate::python::exported;
use crate::support::{Scratch, fixture};

fn cargo(scratch: &Scratch, arguments: &[&str]) {
    let mut command = Command::new(env!("CARGO"));
    command.args(arguments).current_dir(scratch.path());
    let output = command.env("CARGO_TARGET_DIR", Environment::named("rust").folder()).output().unwrap();
    assert!(output.status.success(), "{}{}", output.stdout.escape_ascii(), output.stderr.escape_ascii());
}

fn assert_agreement(scratch: &Scratch) {
    cargo(scratch, &["build", "--quiet", "--frozen"]);
    cargo(scratch, &["fmt", "--all", "--check"]);
    for package in ["official", "community"] {
        let server = Environment::named("rust").folder().join("debug").join(package);
        assert_eq!(exported(scratch, &[package]), exported(scratch, &["--", server.to_str().unwrap()]));
    }
}

#[test]
fn both_sdks_agree_before_and_after_fixes() {
    let scratch = Scratch::new().with_copy_of(&fixture("rust"));
    assert_agreement(&scratch);
    scratch.toolvet("check . --fix --unsafe-fixes");
    for package in ["official", "community"] {
        let code = scratch.read(&format!("{package}/src/main.rs"));
        assert!(code.contains("read_only_hint = true") && code.contains(" = 9"), "{code}");
    }
    assert_agreement(&scratch);
}
