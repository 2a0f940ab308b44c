//! Client credentials proved by a signed assertion (RFC 7523). rmcp's own version of this would
//! bring in a second cryptography library.

use std::net::SocketAddr;
use std::path::Path;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use ring::rand::SystemRandom;
use ring::signature::{ECDSA_P256_SHA256_FIXED_SIGNING, EcdsaKeyPair, RSA_PKCS1_SHA256, RsaKeyPair};
use rmcp::transport::auth::{AuthorizationMetadata, OAuthAddressPolicy};
use rustls::pki_types::PrivatePkcs8KeyDer;
use rustls::pki_types::pem::PemObject;
use serde_json::{Value, json};
use toolvet_core::text::{code, shorten};
use url::Url;

use super::OAuthClient;
use crate::Error;
use crate::endpoint::{is_loopback, parse_url};
use crate::link::client_for;
use crate::secrets::random_hex;

const LIFETIME_SECONDS: i64 = 120;

pub(super) async fn exchange(
    resource: &str,
    client: &OAuthClient,
    key: &Path,
    metadata: &AuthorizationMetadata,
    scopes: &[String],
) -> Result<Option<String>, Error> {
    let now = jiff::Timestamp::now().as_second();
    let audience = metadata.issuer.as_ref().unwrap_or(&metadata.token_endpoint);
    let claims = json!({
        "iss": client.id, "sub": client.id, "aud": audience,
        "iat": now, "exp": now + LIFETIME_SECONDS, "jti": random_hex(16)?,
    });
    let assertion = sign(key, &claims).ok_or_else(|| {
        Error::new(format!("`{}` is not a P-256 or RSA private key in PKCS #8 PEM form", key.display()))
    })?;
    let scope = scopes.join(" ");
    let form = [
        ("grant_type", "client_credentials"),
        ("client_assertion_type", "urn:ietf:params:oauth:client-assertion-type:jwt-bearer"),
        ("client_assertion", &assertion),
        ("resource", resource),
        ("scope", &scope),
    ];
    let form: Vec<_> = form.into_iter().filter(|(_, value)| !value.is_empty()).collect();
    let endpoint = parse_url(&metadata.token_endpoint)?;
    let addresses = allowed_addresses(&endpoint, &parse_url(resource)?).await?;
    let post = async {
        let http =
            client_for(&endpoint).resolve_to_addrs(endpoint.host_str().unwrap_or_default(), &addresses);
        http.build()?.post(endpoint.clone()).form(&form).send().await?.bytes().await
    };
    let body = post.await.map_err(|error| Error::caused("cannot get an access token", &error))?;
    let answer: Value = serde_json::from_slice(&body).unwrap_or_default();
    if let Some(reason) = answer["error"].as_str() {
        return Err(Error::new(format!(
            "the authorization server refused the client: {}",
            shorten(reason, 80)
        )));
    }
    Ok(answer["access_token"].as_str().map(str::to_owned))
}

/// The metadata chose the endpoint, so it gets the same address checks as rmcp's own requests.
async fn allowed_addresses(endpoint: &Url, resource: &Url) -> Result<Vec<SocketAddr>, Error> {
    let policy = OAuthAddressPolicy::new(resource).allowing_private_addresses();
    let lookup = endpoint.clone();
    let found = tokio::task::spawn_blocking(move || lookup.socket_addrs(|| None)).await;
    let mut addresses = found.ok().and_then(Result::ok).unwrap_or_default();
    addresses.retain(|address| policy.allows_resolved_ip(address.ip()));
    if addresses.is_empty() || (endpoint.scheme() != "https" && !is_loopback(endpoint)) {
        return Err(Error::new(format!(
            "the token endpoint {} is not a usable HTTPS address",
            code(endpoint.as_str())
        )));
    }
    Ok(addresses)
}

fn sign(key: &Path, claims: &Value) -> Option<String> {
    let key = PrivatePkcs8KeyDer::from_pem_file(key).ok()?;
    let (der, random) = (key.secret_pkcs8_der(), SystemRandom::new());
    let elliptic = EcdsaKeyPair::from_pkcs8(&ECDSA_P256_SHA256_FIXED_SIGNING, der, &random).ok();
    let header = json!({ "alg": if elliptic.is_some() { "ES256" } else { "RS256" }, "typ": "JWT" });
    let signed = [&header, claims].map(|part| URL_SAFE_NO_PAD.encode(part.to_string())).join(".");
    let signature = if let Some(key) = elliptic {
        key.sign(&random, signed.as_bytes()).ok()?.as_ref().to_vec()
    } else {
        let key = RsaKeyPair::from_pkcs8(der).ok()?;
        let mut signature = vec![0; key.public().modulus_len()];
        key.sign(&RSA_PKCS1_SHA256, &random, signed.as_bytes(), &mut signature).ok()?;
        signature
    };
    Some(format!("{signed}.{}", URL_SAFE_NO_PAD.encode(signature)))
}
