//! URI templates (RFC 6570), for variables that hold one string each.

use percent_encoding::{AsciiSet, CONTROLS, NON_ALPHANUMERIC, utf8_percent_encode};
use toolvet_core::Json;
use toolvet_language::answer::plain_text;

const OPERATORS: [char; 7] = ['+', '#', '.', '/', ';', '?', '&'];
const NOT_UNRESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
const NOT_IN_A_URI: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'"')
    .add(b'%')
    .add(b'<')
    .add(b'>')
    .add(b'\\')
    .add(b'^')
    .add(b'`')
    .add(b'{')
    .add(b'|')
    .add(b'}');

/// Each variable, and whether a URI needs it: those of a query can be left out.
pub fn variables(template: &str) -> impl Iterator<Item = (&str, bool)> {
    let expressions = template.split('{').skip(1).filter_map(|part| Some(part.split_once('}')?.0));
    expressions
        .flat_map(|expression| names(expression).map(|name| (name, !expression.starts_with(['?', '&']))))
}

fn names(expression: &str) -> impl Iterator<Item = &str> {
    expression.trim_start_matches(OPERATORS).split(',').filter_map(|name| name.split([':', '*']).next())
}

pub fn expand(template: &str, values: &Json) -> String {
    let mut parts = template.split('{');
    let mut uri = parts.next().unwrap_or_default().to_owned();
    for (expression, literal) in parts.map(|part| part.split_once('}').unwrap_or(("", part))) {
        let operator = expression.chars().next().filter(|first| OPERATORS.contains(first));
        let present = names(expression).filter_map(|name| Some((name, plain_text(values.get(name)?))));
        for (position, (name, value)) in present.enumerate() {
            uri.extend(match (operator, position) {
                (None | Some('+'), 0) => None,
                (None | Some('+' | '#'), 1..) => Some(','),
                (Some('?'), 1..) => Some('&'),
                _ => operator,
            });
            if matches!(operator, Some(';' | '?' | '&')) {
                uri.extend([name, "="]);
            }
            let escaped = if matches!(operator, Some('+' | '#')) { NOT_IN_A_URI } else { NOT_UNRESERVED };
            uri.extend(utf8_percent_encode(&value, escaped));
        }
        uri.push_str(literal);
    }
    uri
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn expands_each_operator() {
        let values = serde_json::json!({ "id": "a b", "path": "x/y", "q": "1", "n": "2" }).into();
        assert_eq!(expand("notes://{id}/{+path}{?q,gone,n}", &values), "notes://a%20b/x/y?q=1&n=2");
        assert_eq!(expand("notes://root{/q,n}{.q}", &values), "notes://root/1/2.1");
        assert_eq!(variables("a://{id}{?q}").collect::<Vec<_>>(), [("id", true), ("q", false)]);
    }
}
