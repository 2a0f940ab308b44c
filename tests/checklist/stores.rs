use serde_json::json;

use crate::{bare, checklist, edited, item, package, project};

#[test]
fn each_store_is_an_item_with_its_own_findings() {
    let scratch = project().with("package.json", edited(package(), "/license", json!("AGPL-3.0-or-later")));
    let run = checklist(&scratch, "--store anthropic,openai,docker").exits(1);
    let statuses = ["anthropic", "openai", "docker"]
        .map(|store| item(&run, &format!("store:{store}"))["status"].clone());
    assert_eq!(statuses, ["fail", "warn", "fail"]);
    let found = run.findings_of("store-rejects");
    assert!(found.iter().any(|finding| finding["location"]["path"] == "package.json"));
    assert!(
        found
            .iter()
            .all(|it| (it["level"] == "warning") == it["message"].as_str().unwrap().contains("second-hand"))
    );
}

#[test]
fn what_no_code_shows_is_listed_and_a_missing_licence_is_no_pass() {
    let configured = project().with("toolvet.toml", "stores = ['docker']");
    let docker = item(&checklist(&configured, "").exits(0), "store:docker");
    assert!(
        docker["status"] == "pass" && docker["detail"].as_str().unwrap().contains("a Dockerfile"),
        "{docker}"
    );
    assert_eq!(item(&checklist(&bare(), "--store docker"), "store:docker")["status"], "not-checked");
    checklist(&bare(), "--store dokcer").refuses(&["did you mean `docker`?"]);
}
