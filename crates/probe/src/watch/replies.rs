//! The stand-in's made-up successes, and how they are changed until a handler takes one.

use hyper::Method;
use serde_json::{Value, json};
use url::Url;

const WORD: &str = "toolvet";
/// Where APIs usually put a list.
const LIST_KEYS: [&str; 6] = ["data", "items", "results", "values", "value", "records"];
const MAX_MEMBERS: usize = 200;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Shape {
    /// A list for `GET /orders`, and otherwise an envelope.
    #[default]
    ByPath,
    /// One thing, which also holds lists under the usual keys.
    Envelope,
    List,
    /// One thing, which also holds one under `data` and `result`.
    Wrapped,
    EmptyList,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Replies {
    shape: Shape,
    /// What the handler's errors have asked for: steps into the reply, and the value there.
    members: Vec<(Vec<String>, Value)>,
}

pub(super) fn is_sign_in(url: &Url) -> bool {
    let last = url.path().trim_end_matches('/').rsplit('/').next().unwrap_or_default().to_lowercase();
    last.ends_with("token")
        || url.path().contains("oauth")
        || ["login", "auth", "authenticate"].contains(&&*last)
}

fn thing() -> Value {
    let time = "2026-01-15T10:00:00Z";
    json!({
        "id": "1", "name": WORD, "title": WORD, "description": WORD, "status": "completed",
        "url": "https://example.invalid/toolvet", "created_at": time, "updated_at": time,
    })
}

impl Replies {
    pub(super) fn to(&self, method: &Method, url: &Url) -> Value {
        let last = url.path().trim_end_matches('/').rsplit('/').next().unwrap_or_default();
        let noun = last.trim_end_matches(".json");
        let is_plural = noun.ends_with('s') && !noun.ends_with("ss") && !noun.ends_with("us");
        let mut reply = thing();
        (reply["ok"], reply["success"]) = (true.into(), true.into());
        match self.shape {
            _ if method == Method::POST && is_sign_in(url) => {
                let token = "made-up-by-toolvet";
                (reply["access_token"], reply["token"]) = (token.into(), token.into());
                (reply["token_type"], reply["expires_in"]) = ("Bearer".into(), 3600.into());
            }
            Shape::ByPath if method == Method::GET && is_plural => reply = json!([thing()]),
            Shape::List => reply = json!([thing()]),
            Shape::EmptyList => reply = json!([]),
            Shape::Wrapped => (reply["data"], reply["result"]) = (thing(), thing()),
            Shape::ByPath | Shape::Envelope => {
                for key in LIST_KEYS.into_iter().chain(is_plural.then_some(noun)) {
                    reply[key] = json!([thing()]);
                }
                (reply["total"], reply["count"]) = (1.into(), 1.into());
            }
        }
        for (steps, value) in &self.members {
            if steps.first().is_some_and(|first| first.parse::<usize>().is_ok() == reply.is_array()) {
                set(&mut reply, steps, value);
            }
        }
        reply
    }

    /// What to try after a handler has failed with this message, if anything is left.
    pub fn after(&self, message: &str) -> Option<Self> {
        let mut wanted =
            [zod_issues(message), zod_sentences(message), pydantic_errors(message), go_errors(message)]
                .concat();
        wanted.retain(|member| !member.0.is_empty() && !self.members.contains(member));
        wanted.extend(self.named_member(message));
        if !wanted.is_empty() && self.members.len() < MAX_MEMBERS {
            return Some(Self { shape: self.shape, members: [self.members.clone(), wanted].concat() });
        }
        let shape = match self.shape {
            Shape::ByPath => Shape::Envelope,
            Shape::Envelope => Shape::List,
            Shape::List => Shape::Wrapped,
            Shape::Wrapped => Shape::EmptyList,
            Shape::EmptyList => return None,
        };
        Some(Self { shape, members: Vec::new() })
    }

    /// Python's `KeyError: 'orders'`, or JavaScript's `data.orders is not iterable`.
    fn named_member(&self, message: &str) -> Option<(Vec<String>, Value)> {
        let last = message.trim().rsplit(": ").next()?;
        let key = last.strip_prefix('\'').and_then(|key| key.strip_suffix('\''));
        let key = key.or_else(|| Some(last.strip_suffix(" is not iterable")?.rsplit_once('.')?.1))?;
        let steps = vec![key.to_owned()];
        let value = if key.ends_with('s') { json!([thing()]) } else { thing() };
        self.members.iter().all(|(known, _)| *known != steps).then_some((steps, value))
    }
}

fn set(place: &mut Value, steps: &[String], value: &Value) {
    let Some((step, rest)) = steps.split_first() else { return place.clone_from(value) };
    if step.parse::<usize>().is_ok() {
        if place.get(0).is_none() {
            *place = json!([null]);
        }
        return set(&mut place[0], rest, value);
    }
    if !place.is_object() {
        *place = json!({});
    }
    set(&mut place[step], rest, value);
}

fn of_type(name: &str) -> Value {
    match name.trim_matches('\'') {
        "string" => WORD.into(),
        "number" | "integer" | "int" => 1.into(),
        "boolean" => false.into(),
        "array" | "list" => json!([]),
        "object" | "record" | "dictionary" => json!({}),
        "datetime" => thing()["created_at"].take(),
        // Zod 3 lists an enum's members: `'open' | 'closed'`.
        other => other.split('\'').next().unwrap_or(other).into(),
    }
}

fn zod_issues(message: &str) -> Vec<(Vec<String>, Value)> {
    let step = |step: &Value| step.as_str().map_or_else(|| step.to_string(), String::from);
    let read = |issue: &Value| {
        let steps = issue.get("path")?.as_array()?.iter().map(step).collect();
        let member = ["/values/0", "/options/0"].iter().find_map(|place| issue.pointer(place).cloned());
        Some((steps, member.or_else(|| Some(of_type(issue.get("expected")?.as_str()?)))?))
    };
    let start = message.find("[\n").or_else(|| message.find("[{")).unwrap_or(message.len());
    let issues = serde_json::Deserializer::from_str(&message[start..]).into_iter::<Vec<Value>>().next();
    issues.into_iter().flatten().flatten().filter_map(|issue| read(&issue)).collect()
}

/// "user.id: Invalid input: expected number, received undefined".
fn zod_sentences(message: &str) -> Vec<(Vec<String>, Value)> {
    let parts: Vec<&str> = message.split(": Invalid input: expected ").collect();
    let read = |pair: &[&str]| {
        let (path, kind) = (pair[0].rsplit(' ').next()?, pair[1].split(',').next()?);
        (!path.is_empty()).then(|| (path.split('.').map(String::from).collect(), of_type(kind)))
    };
    parts.windows(2).filter_map(read).collect()
}

/// Each is a line with a dotted path, and an indented one with the complaint.
fn pydantic_errors(message: &str) -> Vec<(Vec<String>, Value)> {
    let read = |(path, complaint): (&str, &str)| {
        let complaint = complaint.strip_prefix("  ").filter(|_| !path.contains(' '))?;
        let kind = match complaint.strip_prefix("Input should be ") {
            Some(wanted) => wanted.trim_start_matches("a valid ").split([' ', ',']).next()?,
            None => complaint.starts_with("Field required").then_some("string")?,
        };
        Some((path.split('.').map(String::from).collect(), of_type(kind)))
    };
    message.lines().zip(message.lines().skip(1)).filter_map(read).collect()
}

/// "cannot unmarshal string into Go struct field User.id of type int64", which leaves out any list on the way.
fn go_errors(message: &str) -> Vec<(Vec<String>, Value)> {
    let read = || {
        let (path, kind) = message.split_once(" into Go struct field ")?.1.split_once(" of type ")?;
        let value = match kind.trim_start_matches(['*', 'u']) {
            kind if kind.starts_with("int") || kind.starts_with("float") => of_type("number"),
            kind if kind.starts_with("bool") => of_type("boolean"),
            kind if kind.starts_with("string") => of_type("string"),
            kind if kind.starts_with("[]") => of_type("array"),
            _ => Value::Null,
        };
        let steps: Vec<String> = path.split('.').skip(1).map(String::from).collect();
        let listed =
            |at: usize| (at < steps.len()).then(|| [&steps[..at], &["0".into()], &steps[at..]].concat());
        let is_in_envelope = steps.len() > 1 && LIST_KEYS.contains(&steps[0].as_str());
        let own = if is_in_envelope { listed(1)? } else { steps.clone() };
        Some(vec![(own, value.clone()), (listed(0)?, value)])
    };
    read().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reply_after(message: &str) -> Value {
        Replies::default().after(message).unwrap().to(&Method::GET, &"https://a.invalid/me".parse().unwrap())
    }

    #[test]
    fn a_reply_gains_what_the_error_names() {
        assert!(reply_after("Error executing tool a: 'orders'")["orders"].is_array());
        assert!(reply_after("body.rows is not iterable")["rows"].is_array());
        let zod = r#"Invalid: [{"expected": "number", "path": ["user", "id"]}, {"values": ["a"], "path": ["kind"]}]."#;
        assert_eq!((&reply_after(zod)["user"]["id"], &reply_after(zod)["kind"]), (&json!(1), &json!("a")));
        assert_eq!(reply_after("Bad: a.b: Invalid input: expected number, received undefined")["a"]["b"], 1);
        let go = |field: &str| {
            reply_after(&format!("cannot unmarshal string into Go struct field {field} of type uint64"))
        };
        assert_eq!((&go("User.id")["id"], &go("Page.items.id")["items"][0]["id"]), (&json!(1), &json!(1)));
        let pydantic = "2 validation errors for A\nrows.0.n\n  Input should be a valid integer, no\nb\n  Field required [";
        assert_eq!(
            (&reply_after(pydantic)["rows"][0]["n"], &reply_after(pydantic)["b"]),
            (&json!(1), &json!(WORD))
        );
    }

    #[test]
    fn the_tries_come_to_an_end() {
        assert_eq!(std::iter::successors(Some(Replies::default()), |last| last.after("'a'")).count(), 10);
    }
}
