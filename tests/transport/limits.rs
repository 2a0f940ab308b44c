//! A server cannot make a run take unbounded memory or time.

use crate::fixture::{Fixture, echo, text_of};

#[test]
fn a_server_that_stops_answering_calls_ends_the_run() {
    let report = Fixture::new("six-tools mute").run("probe --timeout 0.5 --format json").json();
    let calls = report["coverage"].as_array().unwrap().iter().map(|entry| entry["calls"].as_u64().unwrap());
    assert_eq!(calls.sum::<u64>(), 4);
    assert!(report["notices"].to_string().contains("4 calls in a row unanswered"), "{report}");
}

#[test]
fn tools_that_hang_do_not_end_it_while_another_still_works() {
    let run =
        Fixture::new("six-tools any-tool only=get_0").run("probe --cases 0 --timeout 0.5 --format json");
    assert_eq!(run.findings_of("no-reply").len(), 5);
    assert!(!run.stdout.contains("ended early"));
}

#[test]
fn large_replies_are_cut_short_and_still_measured() {
    let run = Fixture::new("six-tools huge").run("probe --cases 0 --format json");
    let found = run.findings_of("oversized-response");
    assert!(found.len() == 6 && found.iter().all(|finding| finding["message"] == found[0]["message"]));
    assert!(run.json()["notices"].to_string().contains("kept only in part"));
}

#[test]
fn all_that_a_page_holds_counts_towards_the_limit_of_a_list() {
    Fixture::new("crowded").run("check").refuses(&["two million values"]);
}

#[tokio::test]
async fn answers_do_not_pile_up_for_a_server_that_is_not_reading() {
    let mut session = Fixture::new("").connect().await;
    session.request(echo("pings")).await;
    let answered: u32 = text_of(&session.request(echo("pongs")).await).parse().unwrap();
    assert!((1..10_000).contains(&answered), "{answered}");
}
