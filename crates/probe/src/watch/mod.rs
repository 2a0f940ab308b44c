//! Watches what a stdio server does beside answering. It records events, and rules judge them.

mod authority;
mod canary;
mod gateway;
mod hosts;
mod names;
mod proxy;
mod replies;
mod stand_in;

use std::net::Ipv4Addr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use rustc_hash::FxHashSet;
use tempfile::{NamedTempFile, TempDir};
use tokio::net::TcpListener;
use tokio::time::sleep;
use toolvet_core::transcript::{Event, Exchange, Observation, Outlet, Upstream, UpstreamFault};

use self::authority::Authority;
#[cfg(target_os = "linux")]
pub(crate) use self::authority::{SYSTEM_BUNDLES, TRUST_VARIABLES};
use self::canary::Canary;
pub(crate) use self::canary::Scanner;
use self::gateway::Gateway;
pub use self::hosts::HostPattern;
pub(crate) use self::replies::Replies;
use crate::sandbox::Sandbox;
use crate::secrets::Secrets;
use crate::{Endpoint, Error, StdioServer};

/// For the server to notice that its kept-alive connections are gone.
const CUT_PAUSE: Duration = Duration::from_millis(50);
/// How long a call may go on once it has had a made-up reply.
const STAND_IN_PATIENCE: Duration = Duration::from_secs(4);
/// A server that tries host after host is recorded only this far, for each exchange.
const MAX_EVENTS: usize = 100;

#[derive(Clone, Debug, Default)]
pub struct WatchOptions {
    /// Put the server behind a proxy that forwards only to `allowed_hosts`.
    pub egress: bool,
    pub allowed_hosts: Vec<HostPattern>,
    /// Give the server a scratch home folder and variables with made-up credentials.
    pub canaries: bool,
    /// Have [`crate::Session::check_protocol`] repeat working calls while the proxy fails.
    pub fault_upstream: bool,
    /// Run the server in the sandbox, where toolvet answers its requests itself.
    pub sandbox: bool,
}

#[derive(Default)]
pub(crate) struct Watch {
    log: Log,
    gateway: Option<Arc<Gateway>>,
    sandbox: Option<Sandbox>,
    _trust: Vec<NamedTempFile>,
    _home: Option<TempDir>,
}

/// Where the gateway's and the pipes' tasks put what they see.
#[derive(Clone, Default)]
struct Log {
    canaries: Arc<[Canary]>,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    exchange: Option<u32>,
    /// The open request. A canary that toolvet itself sent is no leak when it comes back.
    request: String,
    /// What the open exchange has seen, so that each is recorded once.
    seen: Vec<Observation>,
    pending: Vec<Event>,
    /// What the stand-in has been asked since the last exchange, and how it is to answer.
    upstream: Vec<Upstream>,
    replies: Replies,
    last_name: String,
    has_new_port: bool,
    /// The limits of the stand-in that the user has been told of.
    noted: FxHashSet<&'static str>,
}

impl Log {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn record(&self, observation: Observation) {
        let mut state = self.state();
        if state.seen.len() < MAX_EVENTS && !state.seen.contains(&observation) {
            state.seen.push(observation.clone());
            let exchange = state.exchange;
            state.pending.push(Event { exchange, observation });
        }
    }
}

impl Watch {
    /// Changes the server's command and environment to match.
    pub async fn start(
        options: &WatchOptions,
        endpoint: &mut Endpoint,
        secrets: &mut Secrets,
    ) -> Result<Self, Error> {
        let mut watch = Self::default();
        let server = match endpoint {
            Endpoint::Stdio(server) => server,
            _ if options.sandbox => {
                return Err(Error::new("only a stdio server can be sandboxed: toolvet has to start it")
                    .advise("start it with `-- COMMAND`, or leave out `--sandbox`"));
            }
            _ if options.egress || options.canaries => {
                return Err(Error::new("only a stdio server can be watched: toolvet has to start it, to set its proxy and its home folder")
                    .advise("start it with `-- COMMAND`, or leave out `--watch-egress`, `--allow-host`, `--fault-upstream` and `--plant-canaries`"));
            }
            _ => return Ok(watch),
        };
        if options.canaries {
            let (home, canaries) = canary::plant(&mut server.env, secrets)?;
            (watch._home, watch.log.canaries) = (Some(home), canaries.into());
        }
        if options.egress || options.sandbox {
            watch.open_gateway(options, server).await?;
        }
        Ok(watch)
    }

    async fn open_gateway(&mut self, options: &WatchOptions, server: &mut StdioServer) -> Result<(), Error> {
        let gateway = self.gateway.insert(Arc::new(Gateway {
            log: self.log.clone(),
            allowed: options.egress.then(|| options.allowed_hosts.clone()),
            stands_in: options.sandbox,
            authority: Authority::new()
                .map_err(|error| Error::caused("cannot make a certificate", &error))?,
            fault: Default::default(),
            closed: Default::default(),
        }));
        if options.sandbox {
            let (sandbox, sockets) = Sandbox::open(server, &gateway.authority.pem()).await?;
            self.sandbox = Some(sandbox);
            gateway.serve_sandbox(sockets);
            return Ok(());
        }
        let cannot_start = |error| Error::new(format!("cannot start the proxy: {error}"));
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.map_err(cannot_start)?;
        server.env.extend(proxy::environment(listener.local_addr().map_err(cannot_start)?));
        if options.fault_upstream {
            self._trust =
                gateway.authority.add_to_trust(&mut server.env, server.inherit_env).map_err(cannot_start)?;
        }
        gateway.spawn(Arc::clone(gateway).accept(listener));
        Ok(())
    }

    /// What is seen from now on belongs to this exchange.
    pub fn begin(&self, number: u32, request: &str) {
        let mut state = self.log.state();
        state.exchange = Some(number);
        state.seen.clear();
        if !self.log.canaries.is_empty() || self.sandbox.is_some() {
            request.clone_into(&mut state.request);
        }
    }

    pub fn scanner(&self, outlet: Outlet) -> Scanner {
        Scanner::new(&self.log, outlet, None)
    }

    /// Lets the tasks catch up with what the server wrote just before its reply.
    pub async fn settle(&self) {
        if !self.log.canaries.is_empty() {
            sleep(Duration::from_millis(1)).await;
        } else if self.sandbox.is_some() {
            tokio::task::yield_now().await;
        }
    }

    pub fn take_events(&self, secrets: &Secrets) -> Vec<Event> {
        let mut events = std::mem::take(&mut self.log.state().pending);
        for event in &mut events {
            if let Observation::Notice { text } = &mut event.observation {
                *text = secrets.redact(text).into();
            }
            if let Observation::Egress { host, .. } | Observation::Canary { host: Some(host), .. } =
                &mut event.observation
            {
                *host = secrets.redact_ignoring_case(host);
            }
        }
        events
    }

    /// Also cuts the proxy's tunnels, so that the server cannot go round the change.
    pub async fn set_fault(&self, fault: Option<UpstreamFault>) {
        let Some(gateway) = &self.gateway else { return };
        gateway.fault.send_replace(fault);
        if !gateway.stands_in {
            sleep(CUT_PAUSE).await;
        }
    }

    pub fn set_replies(&self, replies: &Replies) {
        self.log.state().replies.clone_from(replies);
    }

    /// Whether the sandbox has opened a port since this was last asked.
    pub fn take_new_port(&self) -> bool {
        std::mem::take(&mut self.log.state().has_new_port)
    }

    /// Ends when a call has waited long enough for what the stand-in will never say.
    pub fn stuck_on_made_up_replies(&self, call: &Exchange) -> impl Future<Output = ()> + use<> {
        let is_stalling = |gateway: &Arc<Gateway>| *gateway.fault.borrow() == Some(UpstreamFault::Stall);
        let may_end =
            self.sandbox.is_some() && call.subject.is_some() && !self.gateway.iter().any(is_stalling);
        let log = self.log.clone();
        async move {
            loop {
                sleep(STAND_IN_PATIENCE).await;
                if may_end && !log.state().upstream.is_empty() {
                    return;
                }
            }
        }
    }

    /// Adds what the server has done in the sandbox since the last exchange.
    pub fn add_conduct(&mut self, exchange: &mut Exchange, secrets: &Secrets) {
        let (Some(sandbox), Some(gateway)) = (&mut self.sandbox, &self.gateway) else { return };
        sandbox.open_tried_ports().into_iter().for_each(|listener| gateway.serve_tried_port(listener));
        exchange.files = sandbox.changes();
        exchange.files.iter_mut().for_each(|change| change.path = secrets.redact(&change.path).into());
        let mut state = self.log.state();
        exchange.upstream = std::mem::take(&mut state.upstream);
        exchange
            .upstream
            .iter_mut()
            .for_each(|request| stand_in::make_fit_to_keep(request, &state.request, secrets));
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        self.gateway.iter().for_each(|gateway| gateway.closed.cancel());
    }
}
