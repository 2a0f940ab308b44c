//! An in-toto statement whose subjects are catalogs.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use toolvet_core::{Catalog, Reading};

use crate::digest::{artifact_digest, catalog_digest, sha256};

const STATEMENT_TYPE: &str = "https://in-toto.io/Statement/v1";
const PREDICATE_TYPE: &str = "urn:toolvet:attestation:run:v1";

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Statement {
    #[serde(rename = "_type")]
    kind: String,
    pub subject: Vec<Subject>,
    predicate_type: String,
    pub predicate: Run,
}

#[derive(Serialize, Deserialize)]
pub struct Subject {
    pub name: String,
    pub digest: SubjectDigest,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SubjectDigest {
    sha256: String,
    /// The same in any order and layout. A statement without it has that digest as its `sha256`.
    toolvet_catalog: Option<String>,
}

#[derive(PartialEq, Eq, Serialize, Deserialize)]
pub struct Digest {
    pub sha256: String,
}

#[derive(Serialize, Deserialize)]
pub struct Run {
    /// The version that judged.
    pub toolvet: String,
    /// An RFC 3339 time.
    pub signed: String,
    /// Whether tools were called, and not only listed.
    pub probed: bool,
    /// Whether no finding reached the configuration's `failOn`.
    pub passed: bool,
    /// Of the report in the JSON format, byte for byte.
    pub findings: Digest,
    pub summary: Value,
    pub configuration: Value,
}

impl Statement {
    pub fn new<'a>(readings: impl Iterator<Item = &'a Reading>, predicate: Run) -> Self {
        let subject = readings.map(Subject::of).collect();
        Self { kind: STATEMENT_TYPE.into(), subject, predicate_type: PREDICATE_TYPE.into(), predicate }
    }

    pub(crate) fn is_ours(&self) -> bool {
        self.kind == STATEMENT_TYPE && self.predicate_type == PREDICATE_TYPE
    }

    pub fn covers(&self, catalog: &Catalog) -> bool {
        let wanted = catalog_digest(catalog);
        let mut digests = self.subject.iter().map(|subject| &subject.digest);
        digests.any(|digest| *digest.toolvet_catalog.as_ref().unwrap_or(&digest.sha256) == wanted)
    }
}

impl Subject {
    fn of(reading: &Reading) -> Self {
        let (sha256, toolvet_catalog) = (artifact_digest(reading), Some(catalog_digest(&reading.catalog)));
        Self { name: reading.catalog.name.clone(), digest: SubjectDigest { sha256, toolvet_catalog } }
    }
}

impl Digest {
    pub fn of(bytes: &[u8]) -> Self {
        Self { sha256: sha256(bytes) }
    }
}
