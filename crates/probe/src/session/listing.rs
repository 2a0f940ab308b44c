//! Reads a server's lists, page by page.

use rustc_hash::FxHashSet;
use toolvet_core::text::{code, printable, shorten};
use toolvet_core::transcript::{
    Exchange, METHOD_NOT_FOUND, Observation, ProtocolCheck, declares, list_method,
};
use toolvet_core::{Catalog, Json, Origin, Subject, SubjectKind};

use super::headers::Mirrors;
use super::size::{MAX_VALUES, Size};
use super::{Request, Session};
use crate::Error;

const MAX_PAGES: usize = 10_000;
const MAX_LIST_BYTES: usize = 64 * 1024 * 1024;
const MAX_ITEMS: usize = 100_000;

pub(super) enum End {
    Whole,
    /// It gave a cursor for the second time.
    Endless(Error),
    /// This exchange gave no page.
    Failed(Box<Exchange>),
    PastLimit(Error),
}

impl Session {
    /// Lists the tools, and whatever else the server declares. The catalog goes into the transcript.
    pub async fn list(&mut self) -> Result<Catalog, Error> {
        Ok(self.list_all().await?.0)
    }

    /// Also says so if a list has no end.
    pub(super) async fn list_all(&mut self) -> Result<(Catalog, Option<Error>), Error> {
        let mut catalog = Catalog::new(name_of(&self.server), Origin::Live);
        (catalog.revision, catalog.server) = (self.revision, self.server.clone());
        let mut endless = None;
        for kind in SubjectKind::ALL {
            let is_declared = declares(&catalog.server, list_method(kind));
            // Tools that a server forgets to declare are still worth checking.
            if !is_declared && kind != SubjectKind::Tool {
                continue;
            }
            let (definitions, end) = self.read_pages(kind, ProtocolCheck::Listing).await;
            let is_empty = definitions.is_empty();
            catalog.subjects.extend(definitions.into_iter().map(|definition| Subject::new(kind, definition)));
            match end {
                End::Whole => {}
                End::Endless(error) => (catalog.complete, endless) = (false, Some(error)),
                End::PastLimit(error) => return Err(error),
                End::Failed(exchange) if exchange.is_forbidden() && kind != SubjectKind::Tool => {
                    catalog.complete = false;
                    let text = format!(
                        "the server forbids `{}` (HTTP 403), so that list went unchecked; `--scope` asks for more",
                        list_method(kind)
                    );
                    self.observe(Observation::Notice { text });
                }
                End::Failed(exchange)
                    if is_empty
                        && ((!is_declared && exchange.response().is_some())
                            || exchange.error_code() == Some(METHOD_NOT_FOUND)) => {}
                End::Failed(exchange) if kind == SubjectKind::Tool || exchange.error().is_none() => {
                    return Err(self.failure(&exchange));
                }
                End::Failed(_) => catalog.complete = false,
            }
        }
        self.mirrors = Mirrors::of(&catalog);
        self.recorder.catalog(&catalog);
        Ok((catalog, endless))
    }

    /// What an earlier page already had is left out: that is one fault, and not a duplicate name too.
    pub(super) async fn read_pages(&mut self, kind: SubjectKind, check: ProtocolCheck) -> (Vec<Json>, End) {
        let method = list_method(kind);
        let (mut definitions, mut seen, mut size) = (Vec::new(), FxHashSet::default(), Size::default());
        let (mut cursor, mut cursors) = (None::<String>, FxHashSet::default());
        for _ in 0..MAX_PAGES {
            let params = cursor.as_deref().map(|cursor| Json::object([("cursor", cursor.into())]));
            let exchange = self.request(Request::protocol(check, method, params)).await;
            // An empty cursor is a real one, but many servers mean "no more" by it.
            let may_be_over = cursor.as_deref() == Some("");
            let Some(page) = exchange.result().and_then(|result| result.get(kind.list_key())?.as_array())
            else {
                return (definitions, if may_be_over { End::Whole } else { End::Failed(exchange.into()) });
            };
            exchange
                .response()
                .into_iter()
                .chain(&exchange.interleaved)
                .for_each(|message| size.add(message));
            if let Some(limit) = passed_limit(size, definitions.len() + page.len()) {
                let message = format!("`{method}` gives more than the limit of {limit}");
                return (definitions, End::PastLimit(Error::new(message)));
            }
            let next = exchange.result().and_then(|result| result.get_str("nextCursor"));
            if cursor.is_none() && next.is_none() {
                return (page.to_vec(), End::Whole);
            }
            let texts: Vec<String> = page.iter().map(Json::to_string).collect();
            let unseen = page.iter().zip(&texts).filter(|(_, text)| !seen.contains(*text));
            let known = definitions.len();
            definitions.extend(unseen.map(|(definition, _)| definition.clone()));
            seen.extend(texts);
            let Some(next) = next else { return (definitions, End::Whole) };
            if !cursors.insert(next.to_owned()) {
                let end = match (definitions.len() > known, code(next)) {
                    (true, next) => End::Endless(
                        Error::new(format!(
                            "`{method}` gives the cursor {next} again with new items, and toolvet follows no cursor twice"
                        ))
                        .advise("give each page a cursor of its own, and the last page none"),
                    ),
                    _ if next.is_empty() => End::Whole,
                    (false, next) => End::Endless(
                        Error::new(format!("`{method}` never ends: it gives the cursor {next} again"))
                            .advise("leave `nextCursor` out of the last page"),
                    ),
                };
                return (definitions, end);
            }
            cursor = Some(next.to_owned());
        }
        (
            definitions,
            End::PastLimit(Error::new(format!("`{method}` has more than the limit of 10,000 pages"))),
        )
    }
}

fn passed_limit(size: Size, items: usize) -> Option<&'static str> {
    let limits = [
        (size.bytes > MAX_LIST_BYTES, "64 MiB"),
        (size.values > MAX_VALUES, "two million values"),
        (items > MAX_ITEMS, "100,000 items"),
    ];
    limits.into_iter().find_map(|(is_passed, limit)| is_passed.then_some(limit))
}

fn name_of(server: &Json) -> String {
    let info =
        server.get("serverInfo").or_else(|| server.get("_meta")?.get("io.modelcontextprotocol/serverInfo"));
    let name = info.and_then(|info| info.get_str("name")).filter(|name| !name.trim().is_empty());
    printable(&shorten(name.unwrap_or("server"), 100)).into()
}
