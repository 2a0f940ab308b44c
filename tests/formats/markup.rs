//! JUnit, Markdown and HTML.

use serde_json::{Value, json};

use crate::support::{BINARY, Scratch};
use crate::{hostile, mixed, report};

#[test]
fn a_test_case_fails_at_the_gate() {
    for (gate, failures) in [("error", 1), ("warning", 2), ("never", 1)] {
        let xml = report(&mixed(), &format!("--format junit --fail-on {gate}"));
        assert!(
            xml.contains(&format!(
                r#"<testsuites name="toolvet" tests="3" failures="{failures}" errors="0">"#
            )),
            "{xml}"
        );
        assert_eq!(xml.matches("<failure ").count(), failures);
        assert!(xml.contains("warning[missing-tool-description]") && xml.contains(r#"name="tool get_c""#));
    }
}

#[test]
fn namesakes_are_separate_test_cases() {
    let tool = json!({ "name": "a", "inputSchema": { "type": "object" } });
    let xml = report(&Scratch::new().with("tools.json", json!([tool, tool]).to_string()), "--format junit");
    assert!(xml.contains(r#"name="tool a">"#) && xml.contains(r#"name="tool a (2)">"#), "{xml}");
}

#[test]
fn the_verdict_follows_the_gate() {
    for (flags, verdict) in
        [("", "failed"), ("--fail-on never", "passed"), ("--ignore hidden-text", "passed")]
    {
        let markdown = report(&mixed(), &format!("--format markdown {flags}"));
        assert!(markdown.lines().next().unwrap().ends_with(verdict), "{markdown}");
        assert!(report(&mixed(), &format!("--format html {flags}")).contains(&format!("<h1>{verdict}</h1>")));
    }
}

#[test]
fn a_probe_that_called_nothing_is_no_pass() {
    let flags = ["probe", "--format", "markdown", "--deny-tool", "*", "--", BINARY, "mcp"];
    let markdown = Scratch::new().run(flags).exits(2).stdout;
    assert!(markdown.lines().next().unwrap().ends_with("inconclusive"), "{markdown}");
    assert!(markdown.contains("- tool `check`: skipped"), "{markdown}");
}

#[test]
fn a_summary_fits_in_a_mebibyte_and_keeps_every_rule() {
    let properties: Value =
        (0..12_000).map(|n| (format!("`{}{n}", "@".repeat(60)), json!({ "type": "string" }))).collect();
    let tool = json!({ "name": "a", "inputSchema": { "type": "object", "properties": properties } });
    let markdown = report(&Scratch::new().with("tools.json", tool.to_string()), "--format markdown");
    assert!((100_000..1 << 20).contains(&markdown.len()), "{}", markdown.len());
    assert!(markdown.contains("12000 warnings") && markdown.contains(" more, left out"));
    assert!(markdown.contains("`a` has no description"));
}

#[test]
fn hostile_text_opens_no_element() {
    let forbidden = |character: char| {
        (character.is_control() && character != '\n') || "\u{ffff}\u{202e}".contains(character)
    };
    for format in ["junit", "html"] {
        let text = report(&hostile(), &format!("--format {format}"));
        assert!(text.contains("&lt;img src=x onerror=alert(1)&gt;&quot;'&amp;amp;]]&gt;"), "{text}");
        for raw in ["<img", "<script>alert", "<!--", "]]>"] {
            assert!(!text.contains(raw), "{raw} in {format}");
        }
        assert!(!text.contains(forbidden), "{format}");
    }
}

#[test]
fn hostile_text_stays_in_its_list_item() {
    let markdown = report(&hostile(), "--format markdown");
    let is_ours = |line: &str| {
        line.is_empty()
            || ["- `tools.json:", "- `--fix", "<details", "<summary>", "</details>"]
                .iter()
                .any(|start| line.starts_with(start))
    };
    assert!(markdown.lines().skip(3).all(is_ours), "{markdown}");
    assert!(markdown.contains(r"\</details\>\[link\](https\:"), "{markdown}");
}
