//! The URLs of an entry.

use toolvet_core::Json;
use toolvet_core::engine::Report;

use super::{Part, is_made_of};

pub(super) const HTTP_TRANSPORTS: [&str; 2] = ["streamable-http", "sse"];

/// The host and the path of an HTTP URL.
pub(super) fn split(url: &str) -> Option<(&str, &str)> {
    let rest = url.strip_prefix("https://").or_else(|| url.strip_prefix("http://"))?;
    let (authority, path) = rest.split_once('/').unwrap_or((rest, ""));
    let host = authority.split(':').next().unwrap_or(authority);
    (!host.is_empty()).then_some((host.strip_prefix("www.").unwrap_or(host), path))
}

pub(super) fn is_https(url: &str) -> bool {
    url.starts_with("https://") && split(url).is_some()
}

pub(super) fn check_links(entry: &Part<'_>, report: &mut Report<'_>) {
    let is_link = |url: &str| is_https(url) && !url.contains(['"', '\'', '<', '>', ' ']);
    let help = "use https, and percent-encode quotes and spaces";
    entry.expect("websiteUrl", is_link, "is not a plain https URL", help, report);
    for icon in entry.items("icons") {
        icon.require("this icon", &["src"], report);
        icon.expect("src", is_https, "is not an https URL", "host the image, and link to it", report);
    }
    let Some(repository) = entry.child("repository").filter(|it| !it.json.members().is_empty()) else {
        return;
    };
    repository.require("the repository", &["url", "source"], report);
    let is_known = |source: &str| matches!(source, "github" | "gitlab");
    repository.expect("source", is_known, "is not a known source", "use `github` or `gitlab`", report);
    if let Some(source) = repository.text("source").filter(|source| is_known(source)) {
        let is_project = |url: &str| {
            split(url).is_some_and(|(host, path)| {
                let steps: Vec<_> = path.strip_suffix('/').unwrap_or(path).split('/').collect();
                let is_deep_enough = steps.len() == 2 || (source == "gitlab" && steps.len() > 2);
                host.strip_suffix(".com") == Some(source)
                    && is_deep_enough
                    && steps.iter().all(|step| is_made_of(step, "_.-"))
            })
        };
        let help = format!("write it as `https://{source}.com/OWNER/NAME`");
        repository.expect("url", is_project, "is not the web address of a repository", &help, report);
    }
    let is_clean =
        |path: &str| path.split('/').all(|step| is_made_of(step, "_.-") && !matches!(step, "." | ".."));
    repository.expect(
        "subfolder",
        is_clean,
        "is not a clean relative path",
        "write it as `src/server`",
        report,
    );
}

pub(super) fn check_remote(remote: &Part<'_>, report: &mut Report<'_>) {
    remote.require("this remote", &["type", "url"], report);
    let is_transport = |kind: &str| HTTP_TRANSPORTS.contains(&kind);
    remote.expect(
        "type",
        is_transport,
        "is not a remote transport",
        "use `streamable-http` or `sse`",
        report,
    );
    let is_public = |url: &str| {
        let is_local = |(host, _): (&str, &str)| {
            matches!(host, "localhost" | "127.0.0.1") || host.ends_with(".localhost")
        };
        is_https(url) && !split(url).is_some_and(is_local)
    };
    let help = "give the address that users reach; a local server goes under `packages`";
    remote.expect("url", is_public, "is not a public https URL", help, report);
    let declared = remote.json.get("variables").map_or(&[][..], Json::members);
    let is_filled =
        |url: &str| !is_public(url) || variables(url).all(|name| declared.iter().any(|it| it.key == name));
    remote.expect("url", is_filled, "has an undeclared variable", "declare each under `variables`", report);
}

fn variables(url: &str) -> impl Iterator<Item = &str> {
    url.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0))
}
