use fastrand::Rng;

use super::*;

fn random_pattern(random: &mut Rng, depth: usize) -> String {
    const ATOMS: [&str; 13] =
        ["a", "b", "é", ".", r"\d", r"\w", r"\S", "[^a]", "[a-c1]", r"\p{L}", "^", "$", r"\b"];
    const GROUPS: [&str; 8] = ["(", "(", "(?:", "(?:", "(?=", "(?!", "(?<=", "(?<!"];
    const REPEATS: [&str; 10] = ["", "", "", "", "", "*", "+", "?", "{2}", "{1,2}?"];
    let mut pattern = String::new();
    for _ in 0..random.usize(1..4) {
        match random.usize(..12) {
            0..=2 if depth > 0 => {
                let open = GROUPS[random.usize(..GROUPS.len())];
                pattern += &format!("{open}{})", random_pattern(random, depth - 1));
            }
            3 => pattern += "|b",
            4 if pattern.contains('(') => pattern += r"\1",
            _ => pattern += ATOMS[random.usize(..ATOMS.len())],
        }
        pattern += REPEATS[random.usize(..REPEATS.len())];
    }
    pattern
}

#[test]
fn agrees_with_another_engine() {
    let mut random = Rng::with_seed(1);
    let mut compared = 0;
    for _ in 0..1500 {
        let pattern = random_pattern(&mut random, 2);
        let Ok(engine) = regress::Regex::with_flags(&pattern, "u") else {
            assert!(!matches!(*parse(&pattern), Pattern::Valid(_)), "{pattern}");
            continue;
        };
        for _ in 0..6 {
            let text: String =
                (0..random.usize(..5)).filter_map(|_| random.choice(['a', 'b', '1', 'é', ' '])).collect();
            if let Some(found) = is_match(&pattern, &text) {
                assert_eq!(found, engine.find(&text).is_some(), "{pattern} on {text:?}");
                compared += 1;
            }
        }
    }
    assert!(compared > 4000, "{compared}");
}

#[test]
fn shorthands_are_ascii_and_the_end_is_the_end() {
    assert_eq!(is_match(r"^\w+$", "José"), Some(false));
    assert_eq!(is_match(r"^\d$", "1\n"), Some(false));
    assert_eq!(is_match(r"^[\w-.]+$", "a-b.c"), Some(true));
    assert_eq!(is_match("", "a"), Some(true));
    assert_eq!(is_match("(?P<n>a)", "a"), None);
}

#[test]
fn hostile_patterns_end() {
    assert_eq!(is_match("^(a+)+$", &format!("{}!", "a".repeat(5000))), Some(false));
    assert_eq!(is_match("((a*){9999}){9999}b", "aaaa"), None);
    assert!(matches!(*parse(&"(".repeat(10_000)), Pattern::TooLarge));
    assert!(examples("[a-z]{511766218}", 0, None).is_empty());
    assert_eq!(examples("^a{4096}$", 0, None)[0].len(), 4096);
    assert!(examples("^((a{9999}){9999}){9999}$", 0, None).is_empty());
}

#[test]
fn examples_match_and_fit() {
    let cases = [
        (r"^[A-Z]{3}-\d{4}$", 0, None),
        (r"^(?=.*[A-Z])(?=.*\d)(?=.*[#%]).{8,}$", 0, Some(20)),
        (r"^https://", 20, None),
        (r"\.pdf$", 9, Some(9)),
        (r"^(\w+)=\1$", 0, None),
        (r"^[a-f0-9]+(-[a-f0-9]+)*$", 40, Some(40)),
        (r"^(?!0)[0-9]{4}$", 0, Some(4)),
        (r"^\p{Script=Greek}+$", 2, None),
    ];
    for (pattern, min, max) in cases {
        let found = examples(pattern, min, max);
        let engine = regress::Regex::with_flags(pattern, "u").unwrap();
        assert!(!found.is_empty(), "{pattern}");
        assert_eq!(found, examples(pattern, min, max));
        for text in found {
            assert!(engine.find(&text).is_some(), "{pattern} on {text:?}");
            assert!((min..=max.unwrap_or(usize::MAX)).contains(&text.chars().count()));
        }
    }
    assert_eq!(examples(r"^[A-Z]{3}-\d{4}$", 0, None)[0], "AAA-1111");
    assert!(examples("^a{5}$", 0, Some(4)).is_empty());
}

#[test]
fn refuses_the_escapes_that_javascript_refuses() {
    for pattern in [r"(a)\01", r"[a\c1]", r"[0-\cA]"] {
        assert!(!matches!(*parse(pattern), Pattern::Valid(_)), "{pattern}");
    }
    assert_eq!(is_match(r"^[\cA-0][\cJ]$", "\u{2}\n"), Some(true));
}
