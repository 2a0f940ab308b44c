use proptest::prelude::*;

use super::*;

fn kinds(text: &str) -> Vec<ClaimKind> {
    claims(text).into_iter().map(|claim| claim.kind).collect()
}

fn closed_set(text: &str) -> Option<String> {
    kinds(text).into_iter().find_map(|kind| match kind {
        ClaimKind::ClosedSet { values, .. } => Some(values.join(" ")),
        _ => None,
    })
}

/// Reports every case that fails, not only the first.
fn assert_all<T: PartialEq + std::fmt::Debug>(
    cases: impl IntoIterator<Item = (&'static str, T)>,
    read: fn(&str) -> T,
) {
    let wrong: Vec<_> = cases
        .into_iter()
        .filter(|(text, wanted)| read(text) != *wanted)
        .map(|(text, _)| (text, read(text)))
        .collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn reads_closed_sets_in_many_shapes() {
    let cases = [
        ("Which bin. Must be one of \"paper\", \"glass\" or \"garden\".", "paper glass garden"),
        ("Brew method (drip, press, or cold-brew)", "drip press cold-brew"),
        ("Tide state: rising|falling", "rising falling"),
        ("Wind unit (knots/mph)", "knots mph"),
        ("Sort order, up or down", "up down"),
        ("Crust. Valid values are: thin, deep (default), stuffed.", "thin deep stuffed"),
        ("Seat: 'aisle' for easy exits, 'window' for the view, or 'any'", "aisle window any"),
        ("Oven mode (fan, grill, default: fan)", "fan grill"),
        ("Wash cycle. Options:\n- `eco`: slow, cheap\n- `quick`: 20 minutes\nPick with care.", "eco quick"),
        ("Whether to show ferries ('sea') or trains ('rail').", "sea rail"),
        ("Spice, where 1=mild, 2=medium, 3=hot", "1 2 3"),
        ("Lanes to book (1, 2 or 4)", "1 2 4"),
        ("杯型，可选值：small、large", "small large"),
        ("座位类型：0表示靠窗，1表示靠过道", "0 1"),
        ("船的种类，1帆船，2渡轮", "1 2"),
        ("What to stow. Any of: ropes, flares, charts.", "ropes flares charts"),
        ("Hull state (dry docked, afloat, sunk)", "dry docked afloat sunk"),
        ("Tack. Options are port, starboard, or none.", "port starboard none"),
        ("Valid values -> oak, ash, elm", "oak ash elm"),
        ("Which side; port or starboard.", "port starboard"),
        ("Swell (low, medium, high)", "low medium high"),
        ("Only 'oak' and 'ash' are supported.", "oak ash"),
        ("Tipo de masa (fina o gruesa)", "fina gruesa"),
    ];
    assert_all(cases.map(|(text, values)| (text, Some(values.to_owned()))), closed_set);
}

#[test]
fn other_lists_are_not_closed_sets() {
    let cases = [
        "Bird type (e.g., 'wren', 'robin')",
        "Bird type (wren, robin, etc.)",
        "Bird type (wren, robin, ...)",
        "Bird type. Valid values include: wren, robin.",
        "Bird type: 'wren' or 'robin', or any Latin name",
        "The boat to find (name, slug, or id)",
        "Rows to return (default: 10, max: 50)",
        "Berth, or 'next'/'last'",
        "Cannot be 'admin' or 'root'",
        "Sail size (width, height)",
        "Body type (text/html)",
        "Must be unique and lowercase",
        "How many floors to search: 1 means this one, 2 means the next too, and so on",
        "Sail colour. Options: red, blue. Example: '#ff8800'",
        "Dock (required for load, unload)",
        "停留多久，1天，2天",
        "鸟的类型（如麻雀、燕子等）",
    ];
    assert_all(cases.map(|text| (text, None)), closed_set);
}

#[test]
fn reads_single_claims() {
    use ClaimKind::*;
    let bounds = |min, max| Bounds { min, max };
    let default = |value: &str| Default(value.into());
    let cases = [
        ("Guests (1-12, default 2)", vec![bounds(Some(1.0), Some(12.0)), default("2")]),
        ("Tilt between -90 and 90.", vec![bounds(Some(-90.0), Some(90.0))]),
        ("Rows, max 1,000", vec![bounds(None, Some(1000.0))]),
        ("Max 100 results.", vec![bounds(None, Some(100.0))]),
        ("True by default.", vec![default("true")]),
        ("Ignored if true by default.", vec![]),
        ("Wait in milliseconds, max 5 minutes", vec![]),
        ("Pages, typically 1-5", vec![]),
        ("Greeting, at most 80 characters", vec![Length { min: None, max: Some(80) }]),
        ("Defaults to 'oak' if omitted.", vec![default("oak")]),
        ("Default: True", vec![default("true")]),
        ("Defaults to the nearest pier.", vec![]),
        ("Defaults to 5 for boats. Defaults to 9 for ships.", vec![]),
        ("Arrival day (YYYY-MM-DD)", vec![Format(super::Format::Date)]),
        ("Arrival day, as DD/MM/YYYY.", vec![Layout("dd/mm/yyyy".into())]),
        ("Arrival (YYYY-MM-DD HH:mm:ss)", vec![Layout("yyyy-mm-dd hh:mm:ss".into())]),
        ("日期，格式YYYYMMDD", vec![Layout("yyyymmdd".into())]),
        ("The log, named tide-YYYYMM.txt", vec![]),
        ("Draught in mm", vec![]),
        ("Arrival day (YYYY-MM-DD or a weekday)", vec![]),
        ("Start, as a Unix timestamp in milliseconds", vec![Format(super::Format::EpochMilliseconds)]),
        ("Required. The tag number.", vec![Required]),
        ("The tag number (required when lending)", vec![]),
        ("Hours of work required.", vec![]),
        ("(Optional) A nickname", vec![Optional]),
        ("A berth such as 'B4' or 'C1'", vec![Example("B4".into()), Example("C1".into())]),
        ("Array of berths", vec![Type(toolvet_core::schema::Type::Array)]),
        (
            "Either isbn or shelf_mark must be given.",
            vec![AnyRequired(vec!["isbn".into(), "shelf_mark".into()])],
        ),
        ("Requires isbn or title.", vec![AnyRequired(vec!["isbn".into(), "title".into()])]),
        ("You must pass `isbn` or `title`.", vec![AnyRequired(vec!["isbn".into(), "title".into()])]),
        ("Lending requires isbn or title.", vec![]),
        ("The tag number. Must be provided.", vec![Required]),
        ("The tag number. Must be provided when lending.", vec![]),
        ("Set `dry_run` to true to rehearse.", vec![Parameter("dry_run".into())]),
        ("Set DRY_RUN=true in the shell.", vec![]),
        ("Put it in the `film` parameter.", vec![Parameter("film".into())]),
        ("Call list_piers first.", vec![Tool("list_piers".into())]),
    ];
    assert_all(cases, kinds);
}

#[test]
fn finds_parameter_sections_in_each_docstring_style() {
    fn outline(text: &str) -> String {
        let entries =
            sections(text).into_iter().map(|section| format!("{}={}", section.name, &text[section.text]));
        entries.collect::<Vec<_>>().join(";")
    }
    let cases = [
        (
            "Moor.\n\nArgs:\n  pier (str): Where\n    to go\n  bow: Side\n\nReturns:\n  berth: Its name",
            "bow=Side;pier=Where\n    to go",
        ),
        ("Moor.\n:param str pier: Where\n:return: nothing", "pier=Where"),
        ("Moor.\n@param {string} pier - Where", "pier=Where"),
        ("Moor.\n- `pier`: Where\n- **bow** (optional): Side", "bow=Side;pier=Where"),
    ];
    assert_all(cases.map(|(text, wanted)| (text, wanted.to_owned())), outline);
}

#[test]
fn splits_names_in_every_style() {
    assert_eq!(
        name_words("getHTTPStatus.by-IDs_v2").collect::<Vec<_>>(),
        ["get", "HTTP", "Status", "by", "IDs", "v2"]
    );
}

#[test]
fn references_are_the_claims_that_name_things() {
    let text = "Someone may USE list_piers, via get_map or the `moor` tool; see free_berth. Set the `bow` argument, \
                using find_dock. Calling tie_up, set_flag. Either `a` or `b` is required. The `keel` param. Requires a or b. Pass dry_run=true.";
    let names = |claim: &Claim| {
        matches!(claim.kind, ClaimKind::Tool(_) | ClaimKind::Parameter(_) | ClaimKind::AnyRequired(_))
    };
    assert!(references(text).len() >= 9, "{:?}", references(text));
    assert_eq!(references(text), claims(text).into_iter().filter(names).collect::<Vec<_>>());
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn every_range_lies_on_the_text(pieces in prop::collection::vec(prop::sample::select(vec![
        "one of", "default", "e.g.", "max", "tool", "use", "or", "for", "Args:", ":param", "a", "get_b", "1", "-", "- ",
        " ", " ", "\n", "(", ")", "（", "'", "`", "“", ",", "，", ":", "=", ".", "。", "é", "默认", "**", "/", "|", "{",
    ]), 0..40)) {
        let text = pieces.concat();
        let nested = sections(&text).into_iter().flat_map(|section| section.claims);
        for claim in claims(&text).into_iter().chain(nested) {
            prop_assert!(text.get(claim.range).is_some());
        }
    }
}

#[test]
fn qualities_dates_layouts_and_cases_are_no_sets() {
    let cases = [
        "The style of the title should be accurate, rich, creative, and short.",
        "Sailing period: '2024-01-31' or '2024-02-29'",
        "The place, format: north, east",
        "Corners, format: [[n1,e1], [n2,e2]]",
        "地点，格式为：经度，纬度",
        "Rig mode: 'fore'/'aft' for ships, 'oars' for boats",
        "Drive type: sail, motor, tow (ships); oar, motor, tow (boats).",
    ];
    assert_all(cases.map(|text| (text, None)), closed_set);
}

#[test]
fn spaces_that_do_not_break_are_spaces() {
    let text = "One\u{a0}of:\u{202f}open,\u{a0}done.";
    assert_eq!(&text[claims(text)[0].range.clone()], "open,\u{a0}done");
}

#[test]
fn a_purpose_is_no_hedge_and_a_comparison_no_alternative() {
    assert_eq!(kinds("Times to try (max 3)"), [ClaimKind::Bounds { min: None, max: Some(3.0) }]);
    assert_eq!(kinds("On or after this day (yyyy-mm-dd)"), [ClaimKind::Format(Format::Date)]);
}
