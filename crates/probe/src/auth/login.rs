//! Sign-in by authorization code with PKCE.

use std::net::Ipv4Addr;
use std::path::PathBuf;

use futures::StreamExt;
use futures::stream::FuturesUnordered;
use hyper::{StatusCode, Uri};
use reqwest::header::{ACCEPT, CONTENT_TYPE, WWW_AUTHENTICATE};
use rmcp::transport::auth::CredentialStore;
use tokio::net::{TcpListener, TcpStream};
use toolvet_core::text::shorten;
use url::Url;

use super::store::{Saved, Slot};
use super::{Authority, OAuthClient, PATIENCE, challenge_in, client_config, resource_of, secrets};
use crate::endpoint::parse_url;
use crate::link::{ACCEPTED, cannot_connect, client_for};
use crate::listener::{answer_once, page};
use crate::secrets::Secrets;
use crate::{Endpoint, Error, HttpServer};

/// A sign-in that waits for its user.
pub struct Login {
    slot: Slot,
    authority: Authority,
    client_secret: Option<String>,
    pinned_issuer: Option<String>,
    listener: TcpListener,
    page: Url,
}

impl Login {
    /// Listens on this loopback port for the browser's return; 0 takes any that is free.
    pub async fn start(url: &str, client: &OAuthClient, port: u16) -> Result<Self, Error> {
        let secrets = Secrets::of(&Endpoint::Http(HttpServer { url: url.into(), ..HttpServer::default() }));
        Self::prepare(url, client, port).await.map_err(|error| error.redacted(&secrets))
    }

    async fn prepare(url: &str, client: &OAuthClient, port: u16) -> Result<Self, Error> {
        let (resource, url) = (resource_of(url)?, parse_url(url)?);
        let slot = Slot::of(&url)?;
        let cannot_listen = |error| Error::new(format!("cannot listen on port {port}: {error}"));
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await.map_err(cannot_listen)?;
        let redirect_uri = format!("http://{}/callback", listener.local_addr().map_err(cannot_listen)?);
        let challenge = challenge_of(&url).await?;
        let mut authority = Authority::for_client(&resource, client, challenge.as_deref()).await?;
        let mut methods = authority.metadata.code_challenge_methods_supported.iter().flatten();
        if !methods.any(|method| method == "S256") {
            return Err(Error::new("the authorization server does not declare PKCE, without which a sign-in is not safe")
                .advise("have it publish metadata that lists `S256` in `code_challenge_methods_supported`, or pass a token with `--token-env NAME`"));
        }
        let scopes = authority.scopes_for(client).await;
        let scopes: Vec<&str> = scopes.iter().map(String::as_str).collect();
        let config = match &client.id {
            Some(id) => client_config(id, &client.secret, &redirect_uri),
            None => authority.manager.register_client("toolvet", &redirect_uri, &scopes).await?,
        };
        let client_secret = config.client_secret.clone();
        authority.manager.configure_client(config)?;
        // The system would open an address of any scheme, and the server chose this one.
        let page = parse_url(&authority.manager.get_authorization_url(&scopes).await?)
            .map_err(|_| Error::new("the server's sign-in page is not an http or https address"))?;
        Ok(Self { slot, authority, client_secret, pinned_issuer: client.issuer.clone(), listener, page })
    }

    /// Where the user signs in.
    pub fn page(&self) -> &str {
        self.page.as_str()
    }

    /// Waits for the browser's return, and gives the address that it was sent to.
    pub async fn redirect(&self) -> String {
        // Browsers open connections that they never use, so none may hold up the others.
        let mut visits = FuturesUnordered::new();
        loop {
            tokio::select! {
                accepted = self.listener.accept() => visits.extend(accepted.ok().map(|(stream, _)| self.serve(stream))),
                Some(served) = visits.next() => if let Some(address) = served { return address },
            }
        }
    }

    async fn serve(&self, stream: TcpStream) -> Option<String> {
        let ours = |asked: &Uri| {
            let address = Url::parse(&format!("http://localhost{asked}")).ok()?;
            (parameter(&address, "state") == parameter(&self.page, "state")).then(|| address.into())
        };
        let respond = |asked: &Uri| match ours(asked) {
            Some(_) => page(StatusCode::OK, "text/plain", "You can close this page and return to toolvet."),
            None => page(
                StatusCode::NOT_FOUND,
                "text/plain",
                "This is not the sign-in that toolvet is waiting for.",
            ),
        };
        ours(&answer_once(stream, respond).await?)
    }

    /// Trades the code in that address for tokens, and gives the file that they are saved in.
    pub async fn finish(self, redirect: &str) -> Result<PathBuf, Error> {
        let redirect = Url::parse(redirect.trim()).map_err(|_| Error::new("that is not an address"))?;
        let [code, state, issuer, error, description] =
            ["code", "state", "iss", "error", "error_description"].map(|name| parameter(&redirect, name));
        self.check_sender(state.as_deref(), issuer.as_deref())?;
        let (Some(code), Some(state)) = (code, state) else {
            let reason = description.or(error).unwrap_or_else(|| "the address holds no code".into());
            return Err(Error::new(format!("the sign-in failed: {}", shorten(&reason, 300))));
        };
        let exchanged = self
            .authority
            .manager
            .exchange_code_for_token_with_issuer(&code, &state, issuer.as_deref())
            .await;
        exchanged.map_err(|error| Error::from(error).redacted(&secrets([self.client_secret.clone()])))?;
        let credentials =
            self.authority.store.load().await?.ok_or_else(|| Error::new("the sign-in gave no token"))?;
        let _turn = self.slot.lock().await?;
        self.slot.save(&Saved {
            credentials,
            client_secret: self.client_secret,
            pinned_issuer: self.pinned_issuer,
        })?;
        Ok(self.slot.path)
    }

    /// Not even the error in an answer may be shown before this holds.
    fn check_sender(&self, state: Option<&str>, issuer: Option<&str>) -> Result<(), Error> {
        if state != parameter(&self.page, "state").as_deref() {
            return Err(Error::new("that address is not the answer to this sign-in: its `state` differs"));
        }
        let metadata = &self.authority.metadata;
        let is_promised = metadata.additional_fields.get("authorization_response_iss_parameter_supported");
        let is_expected = match issuer {
            Some(_) => issuer == metadata.issuer.as_deref(),
            None => is_promised.is_none_or(|promised| *promised != true),
        };
        is_expected.then_some(()).ok_or_else(|| {
            Error::new("the answer does not name the authorization server that was asked as its `iss`")
        })
    }
}

/// What the server says to a request without a token. Some say where their metadata is in no other way.
async fn challenge_of(url: &Url) -> Result<Option<String>, Error> {
    let ask = async {
        let request = client_for(url).timeout(PATIENCE).build()?.post(url.clone());
        let request = request.header(ACCEPT, ACCEPTED).header(CONTENT_TYPE, "application/json");
        request.body(r#"{"jsonrpc":"2.0","id":1,"method":"ping"}"#).send().await
    };
    let response = ask.await.map_err(|error: reqwest::Error| cannot_connect(url, &error.without_url()))?;
    Ok(challenge_in(
        response.headers().get_all(WWW_AUTHENTICATE).iter().filter_map(|value| value.to_str().ok()),
    ))
}

/// Deletes the saved sign-in for a server, and says whether there was one.
pub fn logout(url: &str) -> Result<bool, Error> {
    let Some(path) = Slot::of(&parse_url(url)?).ok().map(|slot| slot.path).filter(|path| path.exists())
    else {
        return Ok(false);
    };
    std::fs::remove_file(&path)
        .map_err(|error| Error::new(format!("cannot delete `{}`: {error}", path.display())))?;
    Ok(true)
}

fn parameter(url: &Url, name: &str) -> Option<String> {
    url.query_pairs().find(|(key, _)| key == name).map(|(_, value)| value.into())
}
