//! The pages that tools name for MCP Apps (2026-01-26).

use rustc_hash::FxHashMap;
use toolvet_core::text::code;
use toolvet_core::transcript::{Exchange, ProtocolCheck};
use toolvet_core::{Catalog, Transcript};

use super::violation::{Violation, must};

pub const PAGE: &str = "/_meta/ui/resourceUri";
const MEDIA_TYPE: &str = "text/html;profile=mcp-app";

/// Each page is reported on the first tool that names it, with the exchange that read it.
pub fn unusable_pages(transcript: &Transcript, catalog: &Catalog) -> Vec<(usize, Violation, u32)> {
    let reads =
        transcript.exchanges.iter().filter(|read| read.protocol_check() == Some(ProtocolCheck::Capability));
    let mut reads: FxHashMap<_, _> =
        reads.filter_map(|read| Some((read.request.pointer("/params/uri")?.as_str()?, read))).collect();
    let found = catalog.tools().filter_map(|(index, tool)| {
        let (uri, read) = reads.remove_entry(tool.definition.pointer(PAGE)?.as_str()?)?;
        Some((index, judge(uri, read)?, read.number))
    });
    found.collect()
}

fn judge(uri: &str, read: &Exchange) -> Option<Violation> {
    read.response().filter(|_| !read.is_forbidden())?;
    let Some(page) = read.result().and_then(|result| result.pointer("/contents/0")) else {
        let message = format!("the tool's page {} cannot be read, so a host has nothing to show", code(uri));
        return Some(must("app-missing", message, "serve a resource at that URI"));
    };
    let found = page.get_str("mimeType").unwrap_or_default();
    (!found.replace([' ', '"'], "").to_lowercase().starts_with(MEDIA_TYPE)).then(|| {
        let found =
            if found.is_empty() { "no `mimeType`".into() } else { format!("the type {}", code(found)) };
        let message = format!("the tool's page {} has {found}, so a host does not show it", code(uri));
        must("app-type", message, format!("give its contents the `mimeType` `{MEDIA_TYPE}`"))
    })
}
