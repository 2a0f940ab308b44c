//! One of an entry's `packages`.

use toolvet_core::engine::Report;

use super::Part;
use super::address::{HTTP_TRANSPORTS, is_https, split};

const THIS: &str = "this package";
/// The one host of each kind that the registry looks packages up on.
const PUBLIC_HOSTS: [(&str, &str); 3] =
    [("npm", "registry.npmjs.org"), ("pypi", "pypi.org"), ("nuget", "api.nuget.org")];

pub(super) fn check(listing: &Part<'_>, report: &mut Report<'_>) {
    listing.require(THIS, &["registryType", "identifier", "transport.type"], report);
    listing.expect(
        "identifier",
        |name| !name.contains(' '),
        "has a space",
        "give only the package's name",
        report,
    );
    let kind = listing.text("registryType").unwrap_or_default();
    if kind == "oci" {
        for key in ["version", "registryBaseUrl", "fileSha256"] {
            let help = format!("leave `{key}` out; `identifier` holds the host and the tag");
            listing.expect(key, |_| false, &format!("is the `{key}` of an OCI package"), &help, report);
        }
    } else {
        listing.check_version(report);
    }
    if kind == "mcpb" {
        listing.require(THIS, &["fileSha256"], report);
        let help = "link an asset of a GitHub or GitLab release, with `mcp` somewhere in its URL";
        listing.expect("identifier", is_release_asset, "is not where a bundle may be", help, report);
    }
    if let Some((_, public)) = PUBLIC_HOSTS.iter().find(|(known, _)| *known == kind) {
        listing.require(THIS, &["version"], report);
        let is_public = |url: &str| split(url).is_some_and(|(host, _)| host == *public);
        let help = "publish to the public one, and leave `registryBaseUrl` out";
        listing.expect("registryBaseUrl", is_public, "is not the public registry", help, report);
    }
    if let Some(transport) = listing.child("transport") {
        check_transport(&transport, report);
    }
    for argument in ["runtimeArguments", "packageArguments"].into_iter().flat_map(|key| listing.items(key)) {
        if argument.text("type") == Some("named") {
            check_named_argument(&argument, report);
        }
    }
}

fn is_release_asset(url: &str) -> bool {
    let is_asset = match split(url) {
        Some(("github.com", path)) => path.contains("/releases/download/"),
        Some(("gitlab.com", path)) => path.contains("/-/releases/") || path.contains("/-/package_files/"),
        _ => false,
    };
    is_asset && is_https(url) && url.to_lowercase().contains("mcp")
}

fn check_transport(transport: &Part<'_>, report: &mut Report<'_>) {
    let is_known = |kind: &str| kind == "stdio" || HTTP_TRANSPORTS.contains(&kind);
    transport.expect(
        "type",
        is_known,
        "is not a transport",
        "use `stdio`, `streamable-http` or `sse`",
        report,
    );
    match transport.text("type") {
        Some("stdio") => {
            transport.expect("url", |_| false, "is the URL of a stdio transport", "leave it out", report)
        }
        Some(kind) if is_known(kind) => transport.require("this transport", &["url"], report),
        _ => {}
    }
}

fn check_named_argument(argument: &Part<'_>, report: &mut Report<'_>) {
    argument.require("this argument", &["name"], report);
    let is_bare = |name: &str| !name.contains([' ', '<', '>', '$']);
    argument.expect("name", is_bare, "is more than an argument's name", "move the rest to `value`", report);
    let Some(name) = argument.text("name") else { return };
    for key in ["value", "default"] {
        argument.expect(
            key,
            |value| !value.starts_with(name),
            "repeats the argument's name",
            "give only the value",
            report,
        );
    }
}
