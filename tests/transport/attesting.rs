use serde_json::Value;
use toolvet_evidence::{Digest, Envelope, PublicKey};

use crate::fixture::Fixture;
use crate::support::Scratch;

fn signed() -> Scratch {
    let scratch = Scratch::new();
    scratch.toolvet("attest --generate-key --key key").exits(0);
    scratch
        .run(Fixture::new("paged").arguments("attest --key key -o signed.json --report report.json"))
        .exits(0);
    scratch
}

#[test]
fn the_server_its_saved_list_and_the_report_must_be_the_signed_ones() {
    let scratch = signed();
    let verify = "verify signed.json --key key.pub";
    assert!(scratch.toolvet(verify).exits(0).stdout.contains("a check of `fixture`"));
    scratch.run(Fixture::new("modern shuffle").arguments(verify)).exits(0);
    assert!(scratch.run(Fixture::new("").arguments(verify)).exits(1).stdout.contains("FAILED  the catalog"));
    scratch.run(Fixture::new("paged").arguments("export -o tools.json")).exits(0);
    scratch.toolvet(&format!("{verify} tools.json --report report.json")).exits(0);
    for file in ["tools.json", "report.json"] {
        scratch.write(
            &format!("changed-{file}"),
            scratch.read(file).replacen('1', "2", 1).replace("echo", "ecco"),
        );
    }
    scratch.toolvet(&format!("{verify} changed-tools.json")).exits(1);
    scratch.toolvet(&format!("{verify} --report changed-report.json")).exits(1);
}

#[test]
fn the_subjects_sha256_is_that_of_the_export_or_the_saved_list() {
    let scratch = signed();
    let matches_list = || {
        let envelope: Envelope = serde_json::from_str(&scratch.read("signed.json")).unwrap();
        let statement = envelope.verify(&PublicKey::from_pem(&scratch.read("key.pub")).unwrap()).ok();
        let statement = serde_json::to_value(statement).unwrap();
        statement["subject"][0]["digest"]["sha256"]
            == Digest::of(scratch.read("tools.json").as_bytes()).sha256
    };
    scratch.run(Fixture::new("paged").arguments("export -o tools.json")).exits(0);
    assert!(matches_list());
    scratch.write("tools.json", scratch.read("tools.json").replace("  ", "\t"));
    scratch.toolvet("attest --key key -o signed.json tools.json").exits(0);
    assert!(matches_list());
}

#[test]
fn a_wrong_key_or_a_changed_envelope_fails() {
    let scratch = signed();
    scratch.toolvet("attest --generate-key --key other").exits(0);
    scratch.toolvet("verify signed.json --key other.pub").exits(1);
    for pointer in ["/payload", "/payloadType", "/signatures/0/sig"] {
        let mut envelope: Value = serde_json::from_str(&scratch.read("signed.json")).unwrap();
        let field = envelope.pointer_mut(pointer).unwrap();
        *field = format!("AAAA{}", &field.as_str().unwrap()[4..]).into();
        scratch.write("changed.json", envelope.to_string());
        scratch.toolvet("verify changed.json --key key.pub").exits(1);
    }
}

#[test]
fn what_cannot_be_read_is_refused() {
    let scratch = signed();
    scratch.toolvet("verify report.json --key key.pub").refuses(&["not a DSSE envelope"]);
    scratch.toolvet("verify missing.json --key key.pub").refuses(&["`missing.json`"]);
    scratch.toolvet("verify signed.json --key report.json").refuses(&["Ed25519 public key"]);
    scratch.toolvet("attest --key key.pub").refuses(&["private key"]);
    scratch.toolvet("attest --generate-key --key key").refuses(&["never overwrites"]);
}

#[test]
fn the_help_says_what_a_path_is_compared_with() {
    let help = Scratch::new().toolvet("verify --help").exits(0).stdout;
    assert!(help.contains("whose catalog must be the one") && !help.contains("[default: .]"), "{help}");
}
