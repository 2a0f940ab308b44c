//! No process is left behind, on any way out.

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{fs, thread};

use crate::fixture::Fixture;
use crate::support::Scratch;

const STUBBORN: &str = "pids=pids detached-orphan ignore-eof";

#[track_caller]
fn eventually(condition: impl Fn() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(20);
    while !condition() {
        assert!(Instant::now() < deadline, "it never happened");
        thread::sleep(Duration::from_millis(20));
    }
}

fn started(scratch: &Scratch) -> Vec<String> {
    fs::read_to_string(scratch.path().join("pids")).unwrap_or_default().lines().map(String::from).collect()
}

#[track_caller]
fn assert_all_gone(scratch: &Scratch) {
    let is_gone = |id: &String| {
        fs::read_to_string(format!("/proc/{id}/stat")).map_or(true, |stat| stat.contains(") Z "))
    };
    assert!(!started(scratch).is_empty());
    eventually(|| started(scratch).iter().all(is_gone));
}

#[test]
fn after_success_and_after_failure() {
    for (flags, line, code) in
        [("", "export", 0), ("silent", "export --timeout 2", 2), ("cursor-loop", "export", 2)]
    {
        let scratch = Scratch::new();
        scratch.run(Fixture::new(&format!("{STUBBORN} {flags}")).arguments(line)).exits(code);
        assert_all_gone(&scratch);
    }
}

#[test]
fn after_a_signal() {
    let probe = "probe --plant-canaries --watch-egress";
    for (signal, line) in
        [("INT", "check"), ("TERM", "check"), ("HUP", "check"), ("INT", probe), ("TERM", probe)]
    {
        let (scratch, temporary) = (Scratch::new(), Scratch::new());
        let arguments = Fixture::new(&format!("{STUBBORN} silent")).arguments(line);
        let mut toolvet =
            scratch.command(arguments).env("TMPDIR", temporary.path()).stderr(Stdio::null()).spawn().unwrap();
        eventually(|| started(&scratch).len() == 2);
        Command::new("sh").args(["-c", &format!("kill -{signal} {}", toolvet.id())]).status().unwrap();
        assert_eq!(toolvet.wait().unwrap().code(), Some(2));
        assert_all_gone(&scratch);
        assert_eq!(temporary.path().read_dir().unwrap().count(), 0, "a scratch folder is left");
    }
}

#[test]
fn a_daemon_whose_parent_is_long_gone() {
    let scratch = Scratch::new();
    scratch.run(Fixture::new("pids=pids daemon").arguments("export")).exits(0);
    assert_eq!(started(&scratch).len(), 3);
    assert_all_gone(&scratch);
}
