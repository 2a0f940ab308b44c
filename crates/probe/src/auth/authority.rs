//! Finds a server's authorization server, and decides whether toolvet may deal with it.

use rmcp::transport::auth::{AuthorizationManager, AuthorizationMetadata, InMemoryCredentialStore};
use toolvet_core::text::code;
use url::Url;

use super::OAuthClient;
use crate::Error;
use crate::link::install_tls;

/// What discovery found, and the manager that acts on it.
pub(super) struct Authority {
    pub manager: AuthorizationManager,
    pub metadata: AuthorizationMetadata,
    pub store: InMemoryCredentialStore,
}

/// All of a response's `WWW-Authenticate` headers as one. The first `scope` counts, so Bearer leads.
pub(crate) fn challenge_in<'a>(headers: impl Iterator<Item = &'a str>) -> Option<String> {
    let mut challenges: Vec<&str> = headers.collect();
    challenges.sort_by_key(|challenge| !challenge.to_ascii_lowercase().starts_with("bearer"));
    (!challenges.is_empty()).then(|| challenges.join(", "))
}

impl Authority {
    pub async fn discover(url: &Url, issuer: Option<&str>, challenge: Option<&str>) -> Result<Self, Error> {
        install_tls();
        let mut manager = match issuer {
            Some(_) => AuthorizationManager::new_allowing_private_addresses(url.clone()).await?,
            None => AuthorizationManager::new(url.clone()).await?,
        };
        issuer.map(|issuer| manager.set_expected_issuer(issuer)).transpose()?;
        let store = InMemoryCredentialStore::new();
        manager.set_credential_store(store.clone());
        let metadata = manager.resolve_metadata_from_challenge(challenge).await?.metadata;
        manager.set_metadata(metadata.clone());
        Ok(Self { manager, metadata, store })
    }

    /// The server under test may not choose who gets a client's secret or signature.
    pub async fn for_client(url: &Url, client: &OAuthClient, challenge: Option<&str>) -> Result<Self, Error> {
        let found = Self::discover(url, client.issuer.as_deref(), challenge).await;
        if client.issuer.is_some() || (client.secret.is_none() && client.key.is_none()) {
            return found;
        }
        let named = found.ok().and_then(|authority| authority.metadata.issuer);
        let named = named.map(|issuer| format!("; this server names {}", code(&issuer))).unwrap_or_default();
        Err(Error::new("a client's secret or key is used only with an authorization server that you name")
            .advise(format!("add `--issuer URL` for the one that registered the client{named}")))
    }

    pub async fn scopes_for(&self, client: &OAuthClient) -> Vec<String> {
        if client.scopes.is_empty() {
            self.manager.select_initial_scopes(&[]).await
        } else {
            client.scopes.clone()
        }
    }

    /// The `resource` of the server's metadata, else its URL. rmcp has checked it, but shows it only in
    /// the address of a sign-in page, so one is made up. Nothing is sent.
    pub async fn resource(&mut self) -> Result<String, Error> {
        let mut stand_in = AuthorizationMetadata::default();
        stand_in.authorization_endpoint.clone_from(&self.metadata.token_endpoint);
        stand_in.token_endpoint.clone_from(&self.metadata.token_endpoint);
        stand_in.issuer.clone_from(&self.metadata.issuer);
        self.manager.set_metadata(stand_in);
        self.manager.configure_client_id("toolvet")?;
        let page = Url::parse(&self.manager.get_authorization_url(&[]).await?).ok();
        self.manager.set_metadata(self.metadata.clone());
        let resource = page.iter().flat_map(Url::query_pairs).filter(|(name, _)| name == "resource").last();
        resource.map(|(_, value)| value.into()).ok_or_else(|| Error::new("the server names no resource"))
    }
}
