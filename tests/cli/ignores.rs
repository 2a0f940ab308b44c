use crate::support::Scratch;
use crate::{NOTES, list, notes, undescribed};

fn with_ignore(entry: &str) -> Scratch {
    let tools = list([undescribed("legacy_a", "id"), undescribed("get_b", "id")]);
    Scratch::new().with("a.json", tools).with("toolvet.toml", format!("[[ignore]]\nreason = 'Old'\n{entry}"))
}

#[test]
fn an_entry_ignores_only_what_it_matches() {
    for (entry, left) in [
        ("rule = 'missing-param-description'\ntool = 'legacy_*'", 1),
        ("rule = ['description', 'effect']\nuntil = 2999-01-01", 0),
        ("rule = 'all'\npath = 'a.json'\npointer = '/inputSchema/properties/id'", 0),
    ] {
        assert_eq!(
            with_ignore(entry).toolvet("check --format json").rules(),
            vec!["missing-param-description"; left]
        );
    }
}

#[test]
fn an_expired_entry_stops_applying_and_says_so() {
    let run = with_ignore("rule = 'description'\nuntil = 2020-01-01").toolvet("check --format json");
    assert_eq!(run.findings_of("missing-param-description").len(), 2);
    let expired = &run.findings_of("unused-ignore")[0];
    assert_eq!(
        (&expired["location"]["path"], &expired["location"]["line"]),
        (&"toolvet.toml".into(), &3.into())
    );
}

#[test]
fn an_entry_is_unused_only_once_it_had_its_chance() {
    let scratch = with_ignore("rule = 'prose-enum'\ntool = 'list_*'");
    let unused =
        |line: &str| scratch.toolvet(&format!("{line} --format json")).findings_of("unused-ignore").len();
    assert_eq!((unused("check"), unused("check a.json"), unused("check --ignore prose-enum")), (1, 1, 0));
    scratch.write("notes.json", NOTES);
    assert_eq!((unused("check"), unused("check a.json")), (0, 0));
    scratch.write("toolvet.toml", "[[ignore]]\nrule = 'server-crash'");
    assert_eq!(unused("check"), 0);
}

#[test]
fn a_comment_covers_the_next_item_or_its_own_line() {
    let text = NOTES
        .replace("\"state\": {", "// toolvet-ignore: prose-enum -- they change often\n\"state\": {")
        .replace(
            "{ \"type\": \"string\" },",
            "{ \"type\": \"string\" }, // toolvet-ignore: description, invalid-pattern, prose",
        );
    let run = notes().with("notes.json", text).toolvet("check --format json");
    assert_eq!(run.rules(), ["unused-ignore", "unused-ignore", "invalid-pattern", "wrong-effect-hint"]);
}

#[test]
fn among_many_entries_each_kind_of_glob_finds_its_finding() {
    let tools = ["get_a", "get_bb", "find_c", "list_d"].map(|name| undescribed(name, "id"));
    let places = [
        "tool = 'get_a'",
        "tool = 'get_b*'",
        "tool = '*_c'",
        "tool = '{x,list}_d'",
        "path = './deep/*.json'",
    ];
    let entries = places.map(|place| format!("[[ignore]]\nrule = 'missing-param-description'\n{place}\n"));
    let scratch = Scratch::new()
        .with("tools.json", list(tools))
        .with("deep/more.json", list([undescribed("read_e", "id")]))
        .with("toolvet.toml", entries.concat());
    let run = scratch.toolvet("check --format json --select missing-param-description,unused-ignore");
    assert_eq!(run.rules(), [""; 0]);
}
