//! The experiments on the server as a whole. Only upstream faults call a real tool.

use std::collections::BTreeSet;
use std::time::Duration;

use serde_json::json;
use toolvet_core::transcript::{Exchange, ProtocolCheck, Transport, declares, list_method};
use toolvet_core::{Catalog, Json, Revision, SubjectKind};

use super::exchange::{CAPABILITIES_KEY, VERSION_KEY};
use super::headers::{METHOD_HEADER, VERSION_HEADER};
use super::{Request, Session, State};
use crate::link::Link;

/// None of these requests asks for any work.
const PATIENCE: Duration = Duration::from_secs(3);
/// For a request whose silence is a finding.
const LONG_PATIENCE: Duration = Duration::from_secs(10);
const UNKNOWN_NAME: &str = "toolvet_no_such_thing";
const UNKNOWN_VERSION: &str = "1900-01-01";

impl Session {
    /// Leaves a stdio server shut down; the next request starts it again.
    pub async fn check_protocol(&mut self, catalog: &Catalog) {
        if self.options.watch.fault_upstream && !self.options.watch.sandbox {
            self.fault_upstream().await;
        }
        self.check_lists(catalog).await;
        self.check_subscription().await;
        self.read_app_pages(catalog).await;
        self.check_unknowns(catalog).await;
        if self.revision.is_stateless() {
            self.try_altered(ProtocolCheck::MissingMeta, None, |meta| drop(meta.remove(CAPABILITIES_KEY)))
                .await;
        }
        match self.transcript().header.transport {
            Transport::Stdio => self.check_end_of_input().await,
            Transport::Http | Transport::Sse => self.check_headers().await,
        }
    }

    async fn try_request(&mut self, check: ProtocolCheck, method: &str, params: Option<Json>) -> Exchange {
        let timeout = Some(self.patience_for(check).min(self.options.timeout));
        self.request(Request { timeout, ..Request::protocol(check, method, params) }).await
    }

    /// Only the first silence is reported, so a server that ignores requests costs one long wait.
    fn patience_for(&self, check: ProtocolCheck) -> Duration {
        let exchanges = &self.transcript().exchanges;
        if !check.needs_reply() || exchanges.iter().any(Exchange::is_ignored_check) {
            return PATIENCE;
        }
        let pages = exchanges.iter().filter(|page| page.protocol_check() == Some(ProtocolCheck::Listing));
        let slowest = pages.map(|page| page.elapsed_ms).fold(0.0, f64::max);
        LONG_PATIENCE.max(Duration::from_millis((3.0 * slowest) as u64))
    }

    async fn check_lists(&mut self, catalog: &Catalog) {
        for kind in SubjectKind::ALL {
            if catalog.of_kind(kind).next().is_some() {
                // Calls may have changed the list since it was first read, so it is read twice anew.
                self.read_pages(kind, ProtocolCheck::Listing).await;
                self.read_pages(kind, ProtocolCheck::Relisting).await;
            } else if !declares(&self.server, list_method(kind))
                && matches!(kind, SubjectKind::Prompt | SubjectKind::Resource)
            {
                self.try_request(ProtocolCheck::Capability, list_method(kind), None).await;
            }
        }
        if declares(&self.server, "logging") && !self.revision.is_stateless() {
            let params = json!({ "level": "error" });
            self.try_request(ProtocolCheck::Capability, "logging/setLevel", Some(params.into())).await;
        }
        if let Some(params) = completion_of(catalog).filter(|_| declares(&self.server, "completion")) {
            self.try_request(ProtocolCheck::Capability, "completion/complete", Some(params)).await;
        }
    }

    async fn check_subscription(&mut self) {
        let changes = |kind: &&str| {
            self.server.pointer(&format!("/capabilities/{kind}/listChanged")).and_then(Json::as_bool)
                == Some(true)
        };
        let kinds = ["tools", "prompts", "resources"].into_iter().filter(changes);
        let filter = Json::object(kinds.map(|kind| (format!("{kind}ListChanged"), true.into())));
        if self.revision.is_stateless() && !filter.members().is_empty() {
            let params = Json::object([("notifications", filter)]);
            self.try_request(ProtocolCheck::Capability, "subscriptions/listen", Some(params)).await;
        }
    }

    /// A server need not list the pages that its tools name for MCP Apps.
    async fn read_app_pages(&mut self, catalog: &Catalog) {
        let uris = catalog
            .tools()
            .filter_map(|(_, tool)| tool.definition.pointer("/_meta/ui/resourceUri")?.as_str());
        for uri in uris.filter(|uri| uri.starts_with("ui://")).collect::<BTreeSet<_>>() {
            let params = Json::object([("uri", uri.into())]);
            if self.try_request(ProtocolCheck::Capability, "resources/read", Some(params)).await.is_silent() {
                break;
            }
        }
    }

    async fn check_unknowns(&mut self, catalog: &Catalog) {
        if !self.revision.is_stateless() {
            self.try_request(ProtocolCheck::Ping, "ping", None).await;
        }
        self.try_request(ProtocolCheck::UnknownMethod, "toolvet/no-such-method", None).await;
        if catalog.tools().next().is_some() && catalog.tools().all(|(_, tool)| tool.name() != UNKNOWN_NAME) {
            let params = json!({ "name": UNKNOWN_NAME, "arguments": {} });
            self.try_request(ProtocolCheck::UnknownTool, "tools/call", Some(params.into())).await;
        }
        // A template that starts with a variable may stand for any URI at all.
        let mut templates = catalog.of_kind(SubjectKind::Template);
        let takes_any = templates.any(|(_, template)| {
            template.definition.get_str("uriTemplate").is_some_and(|uri| uri.starts_with('{'))
        });
        if declares(&self.server, "resources/read") && !takes_any {
            let params = json!({ "uri": format!("toolvet-unknown://example.invalid/{UNKNOWN_NAME}") });
            self.try_request(ProtocolCheck::UnknownResource, "resources/read", Some(params.into())).await;
        }
    }

    async fn check_headers(&mut self) {
        self.try_altered(ProtocolCheck::ForeignOrigin, Some(("origin", "https://toolvet.invalid")), |_| {})
            .await;
        if self.revision.is_stateless() {
            self.try_altered(ProtocolCheck::UnknownVersion, None, name_unknown_version).await;
            self.try_altered(ProtocolCheck::HeaderMismatch, Some((METHOD_HEADER, "tools/list")), |_| {})
                .await;
        } else if self.revision >= Revision::V2025_06_18
            && self.transcript().header.transport == Transport::Http
        {
            self.try_altered(ProtocolCheck::UnknownVersion, Some((VERSION_HEADER, UNKNOWN_VERSION)), |_| {})
                .await;
        }
    }

    /// Sends a harmless request with one header replaced, or with a change to its `_meta`.
    async fn try_altered(
        &mut self,
        check: ProtocolCheck,
        header: Option<(&str, &str)>,
        change: impl FnOnce(&mut Json),
    ) {
        if self.make_ready().await.is_ok() {
            let exchange = self.draft_altered(check, change);
            self.perform(exchange, PATIENCE.min(self.options.timeout), header).await;
        }
    }

    fn draft_altered(&mut self, check: ProtocolCheck, change: impl FnOnce(&mut Json)) -> Exchange {
        let mut exchange = self.draft(Request::protocol(check, self.harmless_method(), None));
        exchange.request.pointer_mut("/params/_meta").map(change);
        exchange
    }

    /// On a fresh process, so that no call that is still at work can be what keeps it alive.
    async fn check_end_of_input(&mut self) {
        self.hang_up().await;
        if self.open_link().is_err() {
            return;
        }
        // The TypeScript SDK looks at the revision of a process's first request only.
        if self.revision.is_stateless() {
            let exchange = self.draft_altered(ProtocolCheck::UnknownVersion, name_unknown_version);
            self.perform(exchange, self.options.timeout, None).await;
        }
        if self.shake_hands().await.is_err() {
            return;
        }
        self.try_request(ProtocolCheck::Liveness, list_method(SubjectKind::Tool), None).await;
        self.state = State::Down;
        if let Some(Link::Stdio(stdio)) = self.link.take() {
            let observation = stdio.close(PATIENCE).await;
            self.observe(observation);
        }
    }
}

fn name_unknown_version(meta: &mut Json) {
    meta.set(VERSION_KEY, UNKNOWN_VERSION);
}

/// Asks to complete the first argument of a prompt that has one.
fn completion_of(catalog: &Catalog) -> Option<Json> {
    catalog.of_kind(SubjectKind::Prompt).find_map(|(_, prompt)| {
        let argument = prompt.definition.pointer("/arguments/0/name")?;
        let reference = json!({ "type": "ref/prompt", "name": prompt.name() });
        Some(json!({ "ref": reference, "argument": { "name": argument, "value": "" } }).into())
    })
}
