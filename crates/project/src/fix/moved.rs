//! A description may lose the lines that a fix moves to the parameters, and nothing else.

use toolvet_core::Fix;

pub fn is_all_kept(old: &str, new: &str, fix: &Fix) -> bool {
    let moved = fix.patch.iter().filter_map(|operation| {
        let (_, name) = operation.path().strip_suffix("/description")?.rsplit_once('/')?;
        Some((words(name), words(operation.value()?.as_str()?)))
    });
    let moved: Vec<(String, String)> = moved.collect();
    let is_moved = |line: &str| {
        let is_heading =
            line.split_whitespace().count() <= 2 && [" arg", " param"].iter().any(|it| line.contains(it));
        // The first line of an entry has the name, or an alias of it and the start of the text.
        let starts = |text: &str| {
            line.match_indices(' ').any(|(at, _)| at + 1 < line.len() && text.starts_with(&line[at..]))
        };
        is_heading
            || moved.iter().any(|(name, text)| text.contains(line) || line.contains(name) || starts(text))
    };
    let mut kept = lines(new).peekable();
    lines(old).all(|line| kept.next_if_eq(&line).is_some() || is_moved(&words(line))) && kept.next().is_none()
}

fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().map(str::trim).filter(|line| !line.is_empty())
}

/// In lower case, with a space before and after each.
fn words(text: &str) -> String {
    let words = text.split(|it: char| !it.is_alphanumeric()).filter(|word| !word.is_empty());
    words.fold(" ".into(), |all, word| all + &word.to_lowercase() + " ")
}

#[cfg(test)]
mod tests {
    use toolvet_core::Safety;

    use super::*;

    #[test]
    fn only_what_was_moved_may_go() {
        let fix =
            Fix::new(Safety::Safe, "").add("/inputSchema/properties/pier/description", "Which one to use");
        let old = "Gets a berth.\n\nArgs:\n  pier (str): Which one\n    to use\n\nNever on Sundays.";
        assert!(is_all_kept(old, "Gets a berth.\n\nNever on Sundays.", &fix));
        assert!(!is_all_kept(old, "Gets a berth.", &fix));
        assert!(!is_all_kept(old, "Gets a berth.\n\nNever on Sundays.\nOr Mondays.", &fix));
    }
}
