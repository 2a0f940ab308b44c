//! A certificate authority that is made for one run. Its key never leaves toolvet's memory.

use std::io::Write;
use std::sync::{Arc, Mutex, PoisonError};

use jiff::Timestamp;
use jiff::tz::TimeZone;
use rcgen::{
    BasicConstraints, CertificateParams, CertifiedIssuer, DnType, ExtendedKeyUsagePurpose, IsCa, KeyPair,
    KeyUsagePurpose, date_time_ymd,
};
use rustc_hash::FxHashMap;
use rustls::ServerConfig;
use rustls::crypto::CryptoProvider;
use rustls::pki_types::PrivatePkcs8KeyDer;
use tempfile::NamedTempFile;

pub(crate) const SYSTEM_BUNDLES: [&str; 4] = [
    "/etc/ssl/certs/ca-certificates.crt",
    "/etc/pki/tls/certs/ca-bundle.crt",
    "/etc/ssl/ca-bundle.pem",
    "/etc/ssl/cert.pem",
];
/// Each names a file that takes the place of a client's own list.
pub(crate) const TRUST_VARIABLES: [&str; 7] = [
    "SSL_CERT_FILE",
    "REQUESTS_CA_BUNDLE",
    "CURL_CA_BUNDLE",
    "AWS_CA_BUNDLE",
    "HTTPLIB2_CA_CERTS",
    "GIT_SSL_CAINFO",
    "DENO_CERT",
];
const MAX_HOSTS: usize = 256;

pub(super) struct Authority {
    issuer: CertifiedIssuer<'static, KeyPair>,
    hosts: Mutex<FxHashMap<String, Arc<ServerConfig>>>,
}

fn parameters(name: &str, hosts: Vec<String>) -> Result<CertificateParams, rcgen::Error> {
    let mut parameters = CertificateParams::new(hosts)?;
    parameters.distinguished_name.push(DnType::CommonName, name);
    // Some clients refuse a certificate that lasts for more than 825 days.
    let year = i32::from(TimeZone::UTC.to_datetime(Timestamp::now()).year());
    (parameters.not_before, parameters.not_after) =
        (date_time_ymd(year - 1, 12, 1), date_time_ymd(year + 1, 2, 1));
    Ok(parameters)
}

impl Authority {
    pub fn new() -> Result<Self, rcgen::Error> {
        let mut own = parameters("toolvet, for one run", Vec::new())?;
        own.is_ca = IsCa::Ca(BasicConstraints::Constrained(0));
        own.key_usages = vec![KeyUsagePurpose::KeyCertSign, KeyUsagePurpose::CrlSign];
        Ok(Self { issuer: CertifiedIssuer::self_signed(own, KeyPair::generate()?)?, hosts: Mutex::default() })
    }

    pub fn pem(&self) -> String {
        self.issuer.pem()
    }

    pub fn posing_as(&self, host: &str) -> Option<Arc<ServerConfig>> {
        let mut hosts = self.hosts.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(config) = hosts.get(host) {
            return Some(Arc::clone(config));
        }
        let mut leaf = parameters("toolvet's stand-in", vec![host.trim_matches(['[', ']']).into()]).ok()?;
        leaf.use_authority_key_identifier_extension = true;
        leaf.extended_key_usages = vec![ExtendedKeyUsagePurpose::ServerAuth];
        let key = KeyPair::generate().ok()?;
        let chain = vec![leaf.signed_by(&key, &self.issuer).ok()?.der().clone()];
        crate::link::install_tls();
        let builder = ServerConfig::builder_with_provider(Arc::clone(CryptoProvider::get_default()?));
        let builder = builder.with_safe_default_protocol_versions().ok()?.with_no_client_auth();
        let mut config =
            builder.with_single_cert(chain, PrivatePkcs8KeyDer::from(key.serialize_der()).into()).ok()?;
        config.alpn_protocols = vec![b"http/1.1".into()];
        if hosts.len() >= MAX_HOSTS {
            hosts.clear();
        }
        Some(Arc::clone(hosts.entry(host.into()).or_insert(config.into())))
    }

    /// Outside a sandbox the server also talks to real hosts, so each list keeps what it had.
    pub fn add_to_trust(
        &self,
        env: &mut Vec<(String, String)>,
        inherits: bool,
    ) -> std::io::Result<Vec<NamedTempFile>> {
        let system = SYSTEM_BUNDLES.iter().find_map(|path| std::fs::read(path).ok());
        let lists = TRUST_VARIABLES.map(|name| (name, system.as_deref()));
        let mut files = Vec::new();
        for (name, usual) in lists.into_iter().chain([("NODE_EXTRA_CA_CERTS", Some(&[][..]))]) {
            let given = env.iter().rfind(|(given, _)| given == name).map(|(_, path)| path.clone());
            let given = given.or_else(|| std::env::var(name).ok().filter(|_| inherits));
            let Some(list) = given.map_or(usual.map(Vec::from), |path| std::fs::read(path).ok()) else {
                continue;
            };
            let file = files.push_mut(NamedTempFile::with_suffix(".pem")?);
            file.write_all(&[&list[..], b"\n", self.pem().as_bytes()].concat())?;
            env.push((name.into(), file.path().display().to_string()));
        }
        Ok(files)
    }
}
