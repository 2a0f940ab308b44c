use std::fs;
#[cfg(unix)]
use std::process::{Command, Stdio};

use crate::support::{Scratch, fixture};
use crate::{NOTES, notes, utf16};

const ENUM_LINE: &str = r#""enum": ["open", "done", "archived"]"#;

#[test]
fn unsafe_fixes_wait_to_be_asked_for() {
    let scratch = notes();
    scratch.toolvet("check --fix --select prose-enum").exits(0);
    assert_eq!(scratch.read("notes.json"), NOTES);
    assert!(
        scratch.toolvet("check --fix --unsafe-fixes --select prose-enum").stdout.contains("Fixed 1 finding.")
    );
    let expected = NOTES.replace("archived.\"\n", &format!("archived.\",\n            {ENUM_LINE}\n"));
    assert_eq!(scratch.read("notes.json"), expected);
}

#[test]
fn a_fix_keeps_encoding_line_ends_and_comments() {
    let saved = |text: &str| utf16(&format!("// Notes é\n{text}").replace('\n', "\r\n"));
    let (plain, odd) = (notes(), Scratch::new().with("notes.json", saved(NOTES)));
    for scratch in [&plain, &odd] {
        assert_eq!(
            scratch.toolvet("check --fix --unsafe-fixes --format json").exits(0).rules(),
            ["missing-param-description"]
        );
    }
    assert_eq!(fs::read(odd.path().join("notes.json")).unwrap(), saved(&plain.read("notes.json")));
}

#[test]
fn diff_shows_the_fixes_and_changes_nothing() {
    let scratch = notes();
    let diff = scratch.toolvet("check --diff --unsafe-fixes").exits(1).stdout;
    assert!(
        diff.starts_with("--- notes.json\n+++ notes.json\n")
            && diff.contains(&format!("+            {ENUM_LINE}")),
        "{diff}"
    );
    assert_eq!(scratch.read("notes.json"), NOTES);
    assert!(scratch.pipe("check - --diff --unsafe-fixes", NOTES.as_bytes()).stdout.contains(ENUM_LINE));
    scratch.pipe("check - --fix", NOTES.as_bytes()).refuses(&["--diff"]);
}

#[test]
fn a_file_that_is_read_only_or_broken_is_left_as_it_was() {
    let scratch = notes().with("another.json", NOTES);
    let path = scratch.path().join("notes.json");
    let mut permissions = fs::metadata(&path).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&path, permissions).unwrap();
    scratch.toolvet("check --fix --unsafe-fixes").refuses(&[
        "notes.json",
        "read-only",
        "no file was changed",
    ]);
    assert_eq!(
        (scratch.read("another.json").as_str(), fs::read_dir(scratch.path()).unwrap().count()),
        (NOTES, 2)
    );

    let broken = NOTES.replacen("\"list_notes\",", "\"list_notes\"", 1);
    let scratch = Scratch::new().with("notes.json", &broken);
    scratch.toolvet("check --fix --unsafe-fixes").exits(1);
    assert_eq!(scratch.read("notes.json"), broken);
}

#[cfg(unix)]
#[test]
fn a_fix_goes_through_a_link_and_keeps_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let scratch = notes();
    let path = scratch.path().join("notes.json");
    fs::set_permissions(&path, fs::Permissions::from_mode(0o640)).unwrap();
    symlink("notes.json", scratch.path().join("link.json")).unwrap();
    scratch.toolvet("check link.json --fix --unsafe-fixes").exits(0);
    assert!(scratch.read("notes.json").contains(ENUM_LINE) && scratch.path().join("link.json").is_symlink());
    assert_eq!(fs::metadata(&path).unwrap().permissions().mode() & 0o777, 0o640);
}

#[cfg(unix)]
#[test]
fn a_fix_keeps_the_owner_and_every_name_of_a_file() {
    use std::os::unix::fs::{MetadataExt, chown};
    for has_other_name in [false, true] {
        let scratch = notes();
        let (path, other) = (scratch.path().join("notes.json"), scratch.path().join("notes.bak"));
        // Only root may give a file away.
        let _ = chown(&path, Some(1234), Some(1234));
        has_other_name.then(|| fs::hard_link(&path, &other).unwrap());
        let identity = || fs::metadata(&path).map(|it| (it.uid(), it.gid(), it.nlink())).unwrap();
        let before = identity();
        scratch.toolvet("check --fix --unsafe-fixes").exits(0);
        assert!(scratch.read("notes.json").contains(ENUM_LINE) && identity() == before);
    }
}

#[cfg(unix)]
#[test]
fn an_interrupted_fix_changes_all_files_or_none_and_leaves_nothing_behind() {
    const FILES: usize = 100;
    let scratch = (0..FILES).fold(Scratch::new(), |all, number| all.with(&format!("{number}.json"), NOTES));
    let entries = || fs::read_dir(scratch.path()).unwrap().count();
    let mut command = scratch.command(["check", "--fix", "--unsafe-fixes"]);
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    while child.try_wait().unwrap().is_none() {
        if entries() > FILES {
            Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
            break;
        }
    }
    child.wait().unwrap();
    let untouched = (0..FILES).filter(|number| scratch.read(&format!("{number}.json")) == NOTES).count();
    assert!(entries() == FILES && [0, FILES].contains(&untouched), "{} {untouched}", entries());
}

#[test]
fn all_fixes_settle_and_keep_every_name() {
    let scratch = Scratch::new().with_copy_of(&fixture("cases"));
    let names = || {
        scratch.toolvet("export").json()["tools"]
            .as_array()
            .unwrap()
            .iter()
            .map(|tool| tool["name"].clone())
            .collect::<Vec<_>>()
    };
    let before = names();
    assert!(scratch.toolvet("check --fix --unsafe-fixes --select all").stdout.contains("Fixed "));
    assert_eq!(scratch.toolvet("check --diff --unsafe-fixes --select all").stdout, "");
    assert_eq!(names(), before);
}
