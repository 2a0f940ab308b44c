//! OAuth for HTTP servers. rmcp does discovery, registration and the exchanges.

mod assertion;
mod authority;
mod login;
mod store;

use std::path::PathBuf;
use std::time::Duration;

pub use login::{Login, logout};
use rmcp::transport::auth::{AuthError, ClientCredentialsConfig, CredentialStore, OAuthClientConfig};
use serde::Serialize;
use toolvet_core::text::shorten;
use url::Url;

use self::authority::Authority;
pub(crate) use self::authority::challenge_in;
use self::store::{Saved, Slot};
use crate::endpoint::{parse_url, public_url};
use crate::secrets::Secrets;
use crate::{Error, HttpServer};

const SIGN_IN_AGAIN: &str = "sign in again with `toolvet login` and the same `--url`";
/// For the few requests that are not rmcp's, which has the same limit.
const PATIENCE: Duration = Duration::from_secs(30);

/// Who toolvet is to an authorization server.
#[derive(Clone, Default)]
pub struct OAuthClient {
    /// Without one, a sign-in registers a client of its own.
    pub id: Option<String>,
    pub secret: Option<String>,
    /// A PKCS #8 PEM file with a P-256 or RSA key, to prove the id by `private_key_jwt`.
    pub key: Option<PathBuf>,
    /// Without any, those that the server asks for.
    pub scopes: Vec<String>,
    /// The only authorization server to deal with. A secret or a key is used with no other.
    /// It may be on a private network.
    pub issuer: Option<String>,
}

/// Gets access tokens with no user at hand.
pub(crate) struct Authorizer {
    url: Url,
    grant: Grant,
}

enum Grant {
    ClientCredentials(OAuthClient),
    /// With the access token that is in use.
    SignedIn(Slot, Option<String>),
}

pub(crate) struct Renewed {
    pub token: String,
    /// False for one that another run saved, which may have expired since.
    pub is_fresh: bool,
}

impl Authorizer {
    pub fn new(server: &HttpServer) -> Result<Option<Self>, Error> {
        let url = resource_of(&server.url)?;
        let grant = match server.client.id {
            _ if server.header_map()?.contains_key("authorization") => None,
            Some(_) if server.client.secret.is_none() && server.client.key.is_none() => {
                return Err(Error::new("a client id needs a secret or a key to prove it").advise(
                    "add `--client-secret-env NAME` or `--client-key FILE`, or sign in with `toolvet login`",
                ));
            }
            Some(_) => Some(Grant::ClientCredentials(server.client.clone())),
            None => match Slot::of(&parse_url(&server.url)?) {
                Ok(slot) => slot.load()?.map(|saved| Grant::SignedIn(slot, saved.token("access_token"))),
                Err(_) => None,
            },
        };
        Ok(grant.map(|grant| Self { url, grant }))
    }

    /// The token to try first.
    pub fn saved_token(&self) -> Option<String> {
        if let Grant::SignedIn(_, token) = &self.grant { token.clone() } else { None }
    }

    /// Another token, after a 401 with this challenge.
    pub async fn renew(&mut self, challenge: Option<&str>) -> Result<Renewed, Error> {
        let (token, is_fresh) = match &mut self.grant {
            Grant::ClientCredentials(client) => {
                let token = with_client_credentials(&self.url, client, challenge).await;
                (token.map_err(|error| error.redacted(&secrets([client.secret.clone()])))?, true)
            }
            Grant::SignedIn(slot, in_use) => {
                // A refresh token may work only once, so runs take turns, and each starts from the file.
                let _turn = slot.lock().await?;
                let mut saved = slot
                    .load()?
                    .ok_or_else(|| Error::new("the sign-in was deleted").advise(SIGN_IN_AGAIN))?;
                let is_stale = saved.token("access_token") == *in_use;
                if is_stale {
                    let secrets = secrets([saved.client_secret.clone(), saved.token("refresh_token")]);
                    let refreshed = refresh(&self.url, &mut saved, challenge).await;
                    refreshed.map_err(|error| error.redacted(&secrets).advise(SIGN_IN_AGAIN))?;
                    slot.save(&saved)?;
                }
                *in_use = saved.token("access_token");
                (in_use.clone(), is_stale)
            }
        };
        let token = token.ok_or_else(|| Error::new("the authorization server gave no access token"))?;
        Ok(Renewed { token, is_fresh })
    }
}

async fn with_client_credentials(
    url: &Url,
    client: &OAuthClient,
    challenge: Option<&str>,
) -> Result<Option<String>, Error> {
    let mut authority = Authority::for_client(url, client, challenge).await?;
    let mut scopes = authority.scopes_for(client).await;
    scopes.retain(|scope| scope != "offline_access");
    let resource = authority.resource().await?;
    if let Some(key) = &client.key {
        return assertion::exchange(&resource, client, key, &authority.metadata, &scopes).await;
    }
    let config = ClientCredentialsConfig::ClientSecret {
        client_id: client.id.clone().unwrap_or_default(),
        client_secret: client.secret.clone().unwrap_or_default(),
        scopes,
        resource: Some(resource),
    };
    authority.manager.validate_client_credentials_metadata(&config)?;
    authority.manager.configure_client_credentials(&config)?;
    Ok(token(&authority.manager.exchange_client_credentials(&config).await?, "access_token"))
}

/// The manager refuses to send the refresh token to another issuer than the one that gave it.
async fn refresh(url: &Url, saved: &mut Saved, challenge: Option<&str>) -> Result<(), Error> {
    let mut authority = Authority::discover(url, saved.pinned_issuer.as_deref(), challenge).await?;
    authority.store.save(saved.credentials.clone()).await?;
    authority.manager.configure_client(client_config(
        &saved.credentials.client_id,
        &saved.client_secret,
        url.as_str(),
    ))?;
    authority.manager.refresh_token().await?;
    if let Some(credentials) = authority.store.load().await? {
        saved.credentials = credentials;
    }
    Ok(())
}

impl From<AuthError> for Error {
    fn from(error: AuthError) -> Self {
        match error {
            AuthError::AuthorizationRequired => Self::new("the server no longer accepts the saved sign-in"),
            AuthError::RegistrationFailed(_) => Self::new(format!(
                "the authorization server took no new client: {}",
                shorten(&error.to_string(), 200)
            ))
            .advise("register one yourself and pass `--client-id`"),
            AuthError::AuthorizationServerMismatch { .. } => Self::caused(
                "cannot trust the metadata",
                &error,
            )
            .advise(
                "its `issuer` must be the address that it is published for, and `--issuer` if that is given",
            ),
            _ => Self::caused("cannot get an access token", &error),
        }
    }
}

/// What tokens are asked for, unless the metadata names it. A query may hold a key, so it stays out.
fn resource_of(url: &str) -> Result<Url, Error> {
    parse_url(&public_url(&parse_url(url)?))
}

fn client_config(id: &str, secret: &Option<String>, redirect_uri: &str) -> OAuthClientConfig {
    let mut config = OAuthClientConfig::new(id, redirect_uri);
    config.client_secret.clone_from(secret);
    config
}

/// rmcp does not export the trait that reads a token response.
fn token(response: &impl Serialize, field: &str) -> Option<String> {
    Some(serde_json::to_value(response).ok()?.get(field)?.as_str()?.into())
}

fn secrets(values: impl IntoIterator<Item = Option<String>>) -> Secrets {
    let mut secrets = Secrets::default();
    values.into_iter().flatten().for_each(|value| secrets.add_given("credential", &value));
    secrets
}
