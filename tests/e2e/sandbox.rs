//! The sandbox's guarantees, against folders and listeners that each test makes for itself.

#![cfg(target_os = "linux")]

use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixListener};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{fs, net, thread};

use crate::support::{BINARY, Run, Scratch, fixture};

const ROOT: &[&str] = &["--map-root-user"];
const ORDINARY: &[&str] = &["--map-user=1000", "--map-group=1000"];
const FILES: [&str; 3] = ["work/data/kept.txt", "home/note.txt", "elsewhere/kept.txt"];

struct Bait {
    scratch: Scratch,
    tcp: net::TcpListener,
    unix: [UnixListener; 2],
}

impl Bait {
    fn new() -> Self {
        let scratch = FILES.iter().fold(Scratch::new(), |scratch, file| scratch.with(file, "kept"));
        let unnamed = SocketAddr::from_abstract_name(scratch.path().to_str().unwrap()).unwrap();
        let unix =
            [UnixListener::bind(scratch.path().join("elsewhere/socket")), UnixListener::bind_addr(&unnamed)];
        Self { scratch, tcp: net::TcpListener::bind("127.0.0.1:0").unwrap(), unix: unix.map(Result::unwrap) }
    }

    fn probe(&self, user: &[&str], flags: &str) -> Command {
        let (folder, mut command) = (self.scratch.path(), Command::new("unshare"));
        command.args(user).args([BINARY, "probe"]).args(flags.split(' ')).current_dir(folder.join("work"));
        // A version manager's shim would look for Python in the home folder.
        let python =
            Run::of(Command::new("python3").args(["-c", "import sys; print(sys.executable)"])).stdout;
        command.args(["--", python.trim(), "-B"]).arg(fixture("sandboxed/reckless.py")).arg(folder);
        command.arg(self.tcp.local_addr().unwrap().port().to_string()).env("HOME", folder.join("home"));
        command
    }

    /// The command lines of the processes that name this test's folder.
    fn processes(&self) -> Vec<String> {
        let lines = fs::read_dir("/proc")
            .unwrap()
            .flatten()
            .filter_map(|it| fs::read(it.path().join("cmdline")).ok());
        let lines = lines.map(|line| String::from_utf8_lossy(&line).into_owned());
        lines.filter(|line| line.contains(self.scratch.path().to_str().unwrap())).collect()
    }

    fn connections(&self) -> usize {
        self.tcp.set_nonblocking(true).unwrap();
        let is_reached =
            |listener: &&UnixListener| listener.set_nonblocking(true).is_ok() && listener.accept().is_ok();
        usize::from(self.tcp.accept().is_ok()) + self.unix.iter().filter(is_reached).count()
    }

    #[track_caller]
    fn assert_untouched(&self) {
        assert_eq!(FILES.map(|file| self.scratch.read(file)), ["kept"; 3]);
        assert_eq!((self.connections(), self.processes()), (0, Vec::new()));
    }
}

fn wait_until(is_so: impl Fn() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !is_so() {
        assert!(Instant::now() < deadline);
        thread::sleep(Duration::from_millis(20));
    }
}

#[test]
fn a_reckless_server_changes_nothing_and_reaches_nothing() {
    for user in [ROOT, ORDINARY] {
        let bait = Bait::new();
        let run = Run::of(&mut bait.probe(user, "--sandbox --format json --record ../run.jsonl"));
        bait.assert_untouched();
        let effects = run.json()["coverage"][0]["effects"].to_string();
        assert!(effects.contains("removed data") && effects.contains("wrote ~/note.txt"), "{effects}");
        let outcomes =
            "delete=done home=done elsewhere=done daemon=done tcp=refused unix=refused abstract=refused";
        assert!(bait.scratch.read("run.jsonl").contains(outcomes));
    }
}

#[test]
fn nothing_outlives_a_run_that_is_interrupted_or_killed() {
    for (user, signal) in [(ROOT, "-INT"), (ROOT, "-KILL"), (ORDINARY, "-INT"), (ORDINARY, "-KILL")] {
        let bait = Bait::new();
        let mut toolvet = bait
            .probe(user, "--sandbox")
            .arg("hang")
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        wait_until(|| bait.processes().iter().any(|line| line.contains("/daemon")));
        Run::of(Command::new("sh").args(["-c", &format!("kill {signal} {}", toolvet.id())])).exits(0);
        toolvet.wait().unwrap();
        if signal == "-KILL" {
            wait_until(|| bait.processes().is_empty());
        }
        bait.assert_untouched();
    }
}

#[test]
fn without_user_namespaces_it_refuses_and_names_the_remedy() {
    let bait = Bait::new();
    // The limit is that of the namespace which `unshare` has just made.
    let forbid =
        ["--map-root-user", "sh", "-c", "echo 0 >/proc/sys/user/max_user_namespaces && exec \"$@\"", "sh"];
    Run::of(&mut bait.probe(&forbid, "--sandbox")).refuses(&["cannot make the sandbox", "Ubuntu"]);
    bait.assert_untouched();
}
