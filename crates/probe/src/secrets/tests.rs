use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::json;

use super::*;
use crate::Endpoint;

fn secrets(pairs: &[(&str, &str)]) -> Secrets {
    let mut secrets = Secrets::default();
    pairs.iter().for_each(|(name, value)| secrets.add(name, value));
    secrets
}

#[test]
fn every_spelling_goes_and_comes_back() {
    let secrets = secrets(&[("KEY", "s3cr\"t/value")]);
    let echoed = json!({ "s3cr\"t/value": ["?k=s3cr%22t%2Fvalue", r#"{"k":"s3cr\"t/value"}"#] });
    let mut json = Json::from(&echoed);
    secrets.redact_json(&mut json);
    assert!(!json.to_string().contains("s3cr") && json.get("__redacted_KEY__").is_some(), "{json}");
    secrets.fill_json(&mut json);
    assert_eq!(json.to_value(), echoed);
}

#[test]
fn credentials_are_found_in_arguments_urls_and_headers() {
    let command = [
        "db",
        "--api-key",
        "first-secret",
        "--token=second-secret",
        "pg://u:third-secret@h/db",
        "--dir",
        "some/folder",
    ];
    let stdio = crate::StdioServer { command: command.map(String::from).into(), ..Default::default() };
    let text = Secrets::of(&Endpoint::Stdio(stdio)).redact(&command.join(" ")).into_owned();
    assert!(!text.contains("-secret") && text.ends_with("some/folder"), "{text}");
    let headers = vec![("Authorization".into(), "Bearer first-secret".into())];
    let http =
        crate::HttpServer { url: "http://h/mcp?apiKey=second-secret".into(), headers, ..Default::default() };
    let secrets = Secrets::of(&Endpoint::Http(http));
    assert_eq!(
        secrets.redact("first-secret second-secret"),
        "__redacted_Authorization__ __redacted_apiKey__"
    );
}

#[test]
fn credentials_are_found_inside_an_argument() {
    for word in [
        "--db=postgres://u:open-sesame@h/db",
        "DB=redis://:open-sesame@h",
        "node server.js --db 'pg://u:open-sesame@h/db' --quiet",
        "--db=https://h/db?mode=ro&token=open-sesame",
        "--db=Server=h;Password=open-sesame;Pooling=true",
        "--header=Authorization: Bearer open-sesame",
        "https://open-sesame:x@h/",
        "https://h/key/open-sesame/mcp",
    ] {
        let stdio = crate::StdioServer { command: vec![word.into()], ..Default::default() };
        assert!(is_redacted(&Secrets::of(&Endpoint::Stdio(stdio)).redact("open-sesame")), "{word}");
    }
}

#[test]
fn a_user_name_without_a_real_password_is_the_key() {
    for (pair, is_key) in
        [("open-sesame:", true), ("open-sesame:X", true), ("open-sesame:long-enough", false)]
    {
        let headers = vec![("Authorization".into(), format!("Basic {}", STANDARD.encode(pair)))];
        let secrets = Secrets::of(&Endpoint::Http(crate::HttpServer { headers, ..Default::default() }));
        assert_eq!(is_redacted(&secrets.redact("open-sesame")), is_key, "{pair}");
    }
}

#[test]
fn the_words_of_a_path_stay() {
    let url = "https://h/servers/my-weather-server-v2/2025-06-18/streamable-http";
    let http = crate::HttpServer { url: url.into(), ..Default::default() };
    assert_eq!(Secrets::of(&Endpoint::Http(http)).redact(url), url);
}

#[test]
fn a_secret_echoed_as_a_number_goes() {
    let mut json = Json::from(json!([123456789, 7]));
    secrets(&[("PIN", "123456789")]).redact_json(&mut json);
    assert_eq!(json.to_value(), json!(["__redacted_PIN__", 7]));
}

#[test]
fn short_values_and_the_protocols_own_words_stay() {
    let secrets = secrets(&[("A", "debug"), ("B", "resources"), ("C", "2025-06-18")]);
    assert_eq!(secrets.redact("debug resources 2025-06-18"), "debug resources 2025-06-18");
}

fn environment(pairs: &[(&str, &str)]) -> Secrets {
    let env = pairs.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect();
    Secrets::of(&Endpoint::Stdio(crate::StdioServer { env, ..Default::default() }))
}

#[test]
fn a_secret_is_found_under_any_escapes() {
    for (secret, echoed) in [
        ("Kq7Zx+Tail4==", r"Kq7Zx\u002BTail4=="),
        ("Kq7Zx&Tail4", r"Kq7Zx\u0026Tail4"),
        ("Kq7Zx/Tail4", r"Kq7Zx\/Tail4"),
        ("éKq7Zx😀Tail4é", r"\u00e9Kq7Zx\ud83d\ude00Tail4\u00E9"),
        ("Kq7ZxéTail4", r"Kq7Zx\xc3\xa9Tail4"),
        (r#"Kq7"Zx\Tail4"#, r#"Kq7\\\"Zx\\\\Tail4"#),
        ("Kq7%41'Tail4", r"Kq7%41\'Tail4"),
        ("Kq7Zx+Tail4!", "Kq7Zx%2bTail4!"),
        ("Kq7Zx/Tail4", "Kq7Zx%5C%2FTail4"),
        ("Kq7<Zx+Tail4", "Kq7&lt;Zx&#x2B;Tail4"),
    ] {
        let text = format!(r"é\n 5% & {echoed}\n");
        assert_eq!(environment(&[("KEY", secret)]).redact(&text), r"é\n 5% & __redacted_KEY__\n", "{echoed}");
    }
}

#[test]
fn a_token_may_hold_a_space() {
    let secrets = environment(&[("Authorization", "Bearer Kq7Zx Tail4")]);
    assert_eq!(secrets.redact("Kq7Zx Tail4"), "__redacted_Authorization__");
}

#[test]
fn a_short_secret_goes_where_it_stands_alone() {
    let secrets =
        environment(&[("DB_PASSWORD", "test"), ("PIN", "1234"), ("TOKEN_TTL", "300"), ("AUTH", "true")]);
    assert_eq!(secrets.redact(r"u:test@h\ntest"), r"u:__redacted_DB_PASSWORD__@h\n__redacted_DB_PASSWORD__");
    assert_eq!(secrets.redact("run_test latest 300 true"), "run_test latest 300 true");
    let mut json = Json::from(json!({ "id": 1234, "pin": 1234 }));
    secrets.redact_json(&mut json);
    assert_eq!(json.to_value(), json!({ "id": 1234, "pin": "__redacted_PIN__" }));
}

#[test]
fn a_setting_stays_and_anything_doubtful_goes() {
    let is_hidden = |name, value| is_redacted(&environment(&[(name, value)]).redact(value));
    for value in ["production", "dryRunFirst", "eu-west-1", "/srv/shop/data", "https://api.example.com/v2"] {
        assert!(!is_hidden("MODE", value) && is_hidden("API_KEY", value), "{value}");
    }
    for value in
        ["hunter2-hunter2", "123456789", "topsecretword", "abcd efgh ijkl mnop", "pg://ann:rose@h/db"]
    {
        assert!(is_hidden("MODE", value), "{value}");
    }
    assert_eq!(environment(&[("MODE", "production")]).fill("__redacted_MODE__"), "production");
}

#[test]
fn a_placeholder_says_where_the_real_text_was_a_leak() {
    let token = format!("ghp_{}", "q7Lm2ZxV9bTn4KwR8sYd1HfJ6cPg3UaE5oNi");
    let given = environment(&[("KEY", &token)]);
    let redacted = given.redact(&token);
    assert_eq!(toolvet_core::text::credentials(&redacted)[0].kind, "a GitHub token");
    assert_eq!(given.fill(&redacted), token);
    assert_eq!(secrets(&[("canary", &token)]).redact(&token), "__redacted_canary__");
}

proptest::proptest! {
    #![proptest_config(proptest::prelude::ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]
    #[test]
    fn no_text_around_a_secret_hides_it(around in r#"(\\|%|&|#|;|x|u|00|e9|é|c3|"|Kq7Zx){0,12}"#, tail in r#"[\\%&"/é+]{1,3}"#) {
        let secret = format!("Kq7Zx{tail}Tail4");
        let text = json!(json!(format!("{around} {secret} {around}")).to_string()).to_string();
        proptest::prop_assert!(!environment(&[("KEY", &secret)]).redact(&text).contains("Tail4"));
    }
}
