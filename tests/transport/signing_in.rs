use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use crate::fixture::Fixture;
use crate::support::{Run, Scratch};

/// Someone with a folder for their sign-ins.
struct User(Scratch);

impl User {
    fn command(&self, line: &str, url: &str) -> Command {
        let mut command = self.0.command(line.split_whitespace().chain(["--url", url]));
        command.env("XDG_STATE_HOME", self.0.path()).env("SECRET", "tv-client-secret");
        command
    }

    fn run(&self, line: &str, url: &str) -> Run {
        Run::of(&mut self.command(line, url))
    }

    /// Pastes the browser's last address, with `STATE` filled in.
    fn sign_in(&self, url: &str, query: &str) -> Option<i32> {
        let mut command = self.command("login --no-browser --client-id me", url);
        let mut login = command.stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(login.stderr.take().unwrap()).lines().map(Result::unwrap);
        let page = lines.find(|line| line.contains("code_challenge_method=S256")).unwrap();
        let query = query.replace("STATE", page.split('&').find(|pair| pair.starts_with("state=")).unwrap());
        writeln!(login.stdin.as_mut().unwrap(), "http://127.0.0.1/callback?{query}").unwrap();
        login.wait().unwrap().code()
    }
}

#[test]
fn a_pasted_sign_in_is_saved_refreshed_and_forgotten() {
    let (fixture, user) = (Fixture::new("http token=fresh-token"), User(Scratch::new()));
    let url = fixture.url();
    assert_eq!(user.sign_in(url, "code=1&state=someone-elses"), Some(2));
    user.run("export", url).refuses(&["toolvet login"]);
    assert_eq!(user.sign_in(url, "code=1&STATE"), Some(0));
    user.run("export", url).exits(0);
    let saved = user.0.path().join("toolvet/logins-v1").read_dir().unwrap().next().unwrap().unwrap();
    assert!(std::fs::read_to_string(saved.path()).unwrap().contains("fresh-token"));
    user.run("login --forget", url).exits(0);
    user.run("export", url).refuses(&["401"]);
}

#[test]
fn runs_that_overlap_share_one_refresh() {
    let (fixture, user) = (Fixture::new("http token=fresh-token"), User(Scratch::new()));
    user.sign_in(fixture.url(), "code=1&STATE");
    let runs = [(); 3].map(|()| user.command("export", fixture.url()).stdout(Stdio::null()).spawn().unwrap());
    assert_eq!(runs.map(|mut run| run.wait().unwrap().code()), [Some(0); 3]);
}

#[test]
fn a_sign_in_is_for_one_query() {
    let (fixture, user) = (Fixture::new("http token=fresh-token"), User(Scratch::new()));
    let tenant = |name: &str| format!("{}?tenant={name}", fixture.url());
    user.sign_in(&tenant("a"), "code=1&STATE");
    user.run("export", &tenant("a")).exits(0);
    user.run("export", &tenant("b")).refuses(&["asks for authorization"]);
}

#[test]
fn a_secret_goes_only_to_a_named_issuer_and_for_the_metadatas_resource() {
    let (fixture, user) = (Fixture::new("http token=fresh-token resource-metadata"), User(Scratch::new()));
    let (url, client) = (fixture.url(), "--client-id ci --client-secret-env SECRET");
    let issuer = url.trim_end_matches("/mcp");
    user.run(&format!("export {client}"), url).refuses(&["--issuer", issuer]);
    user.run(&format!("login --no-browser {client}"), url).refuses(&["--issuer"]);
    user.run("export --client-id ci --client-key key.pem", url).refuses(&["--issuer"]);
    user.run(&format!("export {client} --issuer {issuer}/mine"), url).refuses(&["/mine"]);
    user.run(&format!("export {client} --issuer {issuer}"), url).exits(0);
}

#[test]
fn a_sign_in_needs_metadata_of_the_right_issuer_that_declares_pkce() {
    for (fault, cause) in [("no-pkce", "PKCE"), ("no-metadata", "PKCE"), ("wrong-issuer", "/other")] {
        let fixture = Fixture::new(&format!("http token=fresh-token {fault}"));
        let line = fixture.arguments("login --no-browser --client-id me").join(" ");
        Scratch::new().pipe(&line, b"http://127.0.0.1/callback\n").refuses(&[cause]);
    }
}

#[test]
fn an_error_is_shown_only_if_it_is_from_this_sign_in() {
    let fixture = Fixture::new("http token=fresh-token");
    let issuer = fixture.url().trim_end_matches("/mcp");
    for (query, is_shown) in [
        (format!("STATE&iss={issuer}"), true),
        ("STATE".into(), true),
        (format!("STATE&iss={issuer}/other"), false),
        ("state=someone-elses".into(), false),
    ] {
        let scratch = Scratch::new();
        let mut command = scratch.command(fixture.arguments("login --no-browser --client-id me"));
        let mut login = command.stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(login.stderr.take().unwrap()).lines().map(Result::unwrap);
        let page = lines.find(|line| line.contains("state=")).unwrap();
        let query = query.replace("STATE", page.split('&').find(|pair| pair.starts_with("state=")).unwrap());
        writeln!(login.stdin.as_mut().unwrap(), "http://127.0.0.1/callback?error=call_us&{query}").unwrap();
        assert_eq!(lines.collect::<String>().contains("call_us"), is_shown, "{query}");
        assert_eq!(login.wait().unwrap().code(), Some(2));
    }
}
