//! The HTTP statuses that are about toolvet's access to a server, not about the request.

use std::time::Duration;

use tokio::time::{Instant, timeout};
use toolvet_core::text::{code, shorten};
use toolvet_core::transcript::{Exchange, Http, METHOD_NOT_FOUND, ProtocolCheck};
use url::Url;

use super::{Session, State};
use crate::Error;
use crate::auth::{Renewed, challenge_in};
use crate::endpoint::public_url;
use crate::link::Link;

const MAX_RATE_LIMITED_ATTEMPTS: u32 = 4;
const MAX_RETRY_AFTER: Duration = Duration::from_secs(120);

impl Session {
    /// Whether the request should be sent again. One that was turned away is marked as unsent.
    pub(super) async fn recover(&mut self, exchange: &mut Exchange, attempt: u32) -> bool {
        let Some(http) = &exchange.http else { return false };
        let has_session = matches!(&self.link, Some(Link::Http(link)) if link.has_session());
        let offered = http.response_headers.iter().filter(|header| header.0 == "www-authenticate");
        let challenge = challenge_in(offered.map(|header| header.1.as_str()));
        let challenge = challenge.as_deref();
        let error = match http.status {
            _ if exchange.protocol_check() == Some(ProtocolCheck::ForeignOrigin) && http.status != 429 => {
                return false;
            }
            300..=399 => redirected(http),
            401 if self.authorizer.is_some() && !self.token_is_new => match self.renew_token(challenge).await
            {
                Ok(()) => return true,
                Err(error) => error,
            },
            401 => unauthorized(http),
            403 if challenge.is_some() => {
                self.token_is_new = false;
                Error::new("the token does not allow this request (HTTP 403)")
                    .advise("ask for the scope that the server names, with `--scope`")
                    .quote("it says", &shorten(challenge.unwrap_or_default(), 300))
            }
            404 if has_session
                && exchange
                    .error_code()
                    .is_none_or(|code| !matches!(code, METHOD_NOT_FOUND | -32602 | -32002)) =>
            {
                self.state = State::Down;
                Error::new("the server ended the session")
            }
            429 => {
                let wait = retry_after(http).unwrap_or(Duration::from_secs(1 << attempt.min(6)));
                if wait <= MAX_RETRY_AFTER {
                    self.next_send = Instant::now() + wait;
                    if attempt + 1 < MAX_RATE_LIMITED_ATTEMPTS {
                        return true;
                    }
                } else {
                    // Nothing more may be sent in any time that a run could wait.
                    self.give_up();
                }
                Error::new("the server refuses more requests for now (HTTP 429)")
                    .advise("try again later, or slow down with `--rps`")
            }
            _ => {
                self.token_is_new = false;
                return false;
            }
        };
        exchange.reply = self.obstructed(error);
        false
    }

    async fn renew_token(&mut self, challenge: Option<&str>) -> Result<(), Error> {
        let Some(authorizer) = &mut self.authorizer else { return Ok(()) };
        self.token_is_new = true;
        let challenge = challenge.map(|challenge| self.secrets.fill(challenge));
        let renewed = timeout(self.options.timeout, authorizer.renew(challenge.as_deref())).await;
        let Renewed { token, is_fresh } =
            renewed.map_err(|_| Error::new("the authorization server did not answer in time"))??;
        self.token_is_new = is_fresh;
        self.use_token(token);
        Ok(())
    }

    pub(super) fn use_token(&mut self, token: String) {
        self.secrets.add_given("access_token", &token);
        if let Some(Link::Http(http)) = &mut self.link {
            http.set_header("authorization", &format!("Bearer {token}"));
        }
        self.token = Some(token);
    }
}

fn retry_after(http: &Http) -> Option<Duration> {
    let value = http.response_header("retry-after")?.trim();
    if let Ok(seconds) = value.parse() {
        return Duration::try_from_secs_f64(seconds).ok();
    }
    let until = jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(value).ok()?;
    Some(until.duration_since(jiff::Timestamp::now()).try_into().unwrap_or_default())
}

fn redirected(http: &Http) -> Error {
    let target =
        http.response_header("location").and_then(|location| Url::parse(&http.url).ok()?.join(location).ok());
    let target = target.map_or("nowhere".into(), |url| code(&public_url(&url)).to_string());
    Error::new(format!("the server redirects to {target} (HTTP {})", http.status)).advise(
        "only a 307 or 308 on the same origin is followed; if you trust that address, pass it to `--url`",
    )
}

fn unauthorized(http: &Http) -> Error {
    let was_given = http.request_headers.iter().any(|(name, _)| name == "authorization");
    let message =
        if was_given { "the server refused the token" } else { "the server asks for authorization" };
    Error::new(format!("{message} (HTTP 401)")).advise(
        "pass a valid token with `--token-env NAME`, or sign in with `toolvet login` and the same `--url`",
    )
}
