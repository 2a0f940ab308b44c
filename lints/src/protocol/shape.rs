//! The shape that each revision gives a result. The definitions in a list are not judged here.

use toolvet_core::text::{code, list, shorten};
use toolvet_core::transcript::{is_redacted, list_method};
use toolvet_core::{Json, Level, Revision, SubjectKind};

pub struct Fault {
    pub key: String,
    /// Completes "the reply to METHOD ...".
    pub what: String,
    pub help: String,
    pub level: Level,
    /// Made by the code that writes every reply, and not by one tool.
    pub is_general: bool,
}

impl Fault {
    pub fn new(key: impl Into<String>, what: impl Into<String>, help: impl Into<String>) -> Self {
        Self { key: key.into(), what: what.into(), help: help.into(), level: Level::Error, is_general: false }
    }

    pub fn general(self) -> Self {
        Self { is_general: true, ..self }
    }
}

#[derive(Clone, Copy)]
enum Type {
    Text,
    Boolean,
    Object,
    Array,
    Count,
    Fraction,
    Roles,
    Base64,
    OneOf(&'static [&'static str]),
}

use Type::{Array, Base64, Boolean, Count, Fraction, Object, OneOf, Roles, Text};

const ROLE: Type = OneOf(&["user", "assistant"]);

impl Type {
    fn admits(self, value: &Json) -> bool {
        match self {
            Text => value.as_str().is_some(),
            Boolean => value.as_bool().is_some(),
            Object => value.is_object(),
            Array => value.as_array().is_some(),
            Count => value.as_f64().is_some_and(|number| number >= 0.0 && number.fract() == 0.0),
            Fraction => value.as_f64().is_some_and(|number| (0.0..=1.0).contains(&number)),
            Roles => value.as_array().is_some_and(|all| all.iter().all(|role| ROLE.admits(role))),
            Base64 => value.as_str().is_some_and(|text| is_base64(text) || is_redacted(text)),
            OneOf(choices) => value.as_str().is_some_and(|text| choices.contains(&text)),
        }
    }

    fn name(self) -> String {
        match self {
            Text => "a string".into(),
            Boolean => "a boolean".into(),
            Object => "an object".into(),
            Array => "an array".into(),
            Count => "a whole number, 0 or more".into(),
            Fraction => "a number from 0 to 1".into(),
            Roles => "an array of `user` and `assistant`".into(),
            Base64 => "plain base64".into(),
            OneOf(choices) => list(choices.iter().map(|choice| code(choice)), "or"),
        }
    }
}

/// As lenient as `atob`, which the TypeScript SDK checks with.
fn is_base64(text: &str) -> bool {
    let mut digits = text.trim_end().trim_end_matches('=').bytes().filter(|byte| !byte.is_ascii_whitespace());
    digits.all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/'))
}

struct Checker {
    revision: Revision,
    faults: Vec<Fault>,
}

pub fn faults(method: &str, result: &Json, revision: Revision) -> Vec<Fault> {
    let mut checker = Checker { revision, faults: Vec::new() };
    if checker.expect(result, "result", Object) && checker.is_final(method, result) {
        checker.result(method, result);
    }
    checker.faults
}

impl Checker {
    fn add(&mut self, path: &str, what: String, help: String) {
        if self.faults.iter().all(|fault| fault.key != path) {
            let what =
                format!("{what}, so a client that checks it against revision {} drops it", self.revision);
            let is_general = matches!(path, "resultType" | "ttlMs" | "cacheScope");
            self.faults.push(Fault { is_general, ..Fault::new(path, what, help) });
        }
    }

    fn expect(&mut self, value: &Json, path: &str, expected: Type) -> bool {
        let is_right = expected.admits(value);
        if !is_right {
            let found = match (value.as_str(), expected) {
                (Some(text), Base64 | OneOf(_)) => code(&shorten(text, 30)).to_string(),
                (None, Fraction) if value.as_f64().is_some() => value.to_string(),
                _ => value.describe().into(),
            };
            self.add(path, format!("has {found} as `{path}`"), format!("make `{path}` {}", expected.name()));
        }
        is_right
    }

    /// The last step of `path` is the member's key.
    fn required<'a>(&mut self, holder: &'a Json, path: &str, expected: Type) -> Option<&'a Json> {
        let Some(value) = holder.get(last_step(path)) else {
            self.add(path, format!("has no `{path}`"), format!("add `{path}`: {}", expected.name()));
            return None;
        };
        self.expect(value, path, expected).then_some(value)
    }

    fn optional(&mut self, holder: &Json, path: &str, expected: Type) {
        match holder.get(last_step(path)) {
            Some(value) if value.is_null() => {
                self.add(
                    path,
                    format!("has null as `{path}`"),
                    format!("leave `{path}` out when it has no value"),
                );
            }
            Some(value) => drop(self.expect(value, path, expected)),
            None => {}
        }
    }

    fn each(&mut self, holder: &Json, path: &str, check: fn(&mut Self, &Json, &str)) {
        let item_path = format!("{path}[]");
        for item in self.required(holder, path, Array).map_or(&[][..], Json::items) {
            if self.expect(item, &item_path, Object) {
                check(self, item, &item_path);
            }
        }
    }

    /// Whether this is the method's own result, and not a task or a request for input.
    fn is_final(&mut self, method: &str, result: &Json) -> bool {
        if !self.revision.is_stateless() {
            return !(method == "tools/call"
                && result.get("task").is_some()
                && result.get("content").is_none());
        }
        let kind = self.required(result, "resultType", OneOf(&["complete", "input_required", "task"]));
        match kind.and_then(Json::as_str) {
            Some("input_required") if result.get("requestState").is_none() => {
                self.required(result, "inputRequests", Object);
                false
            }
            Some("input_required" | "task") => false,
            _ => true,
        }
    }

    fn result(&mut self, method: &str, result: &Json) {
        let listed = SubjectKind::ALL.into_iter().find(|&kind| list_method(kind) == method);
        if self.revision.is_stateless()
            && (listed.is_some() || matches!(method, "server/discover" | "resources/read"))
        {
            self.required(result, "ttlMs", Count);
            self.required(result, "cacheScope", OneOf(&["public", "private"]));
        }
        self.optional(result, "_meta", Object);
        if let Some(kind) = listed {
            self.required(result, kind.list_key(), Array);
            self.optional(result, "nextCursor", Text);
        }
        match method {
            "initialize" | "server/discover" => self.handshake(result),
            "tools/call" => {
                self.each(result, "content", Self::content);
                self.optional(result, "isError", Boolean);
                if !self.revision.is_stateless() {
                    self.optional(result, "structuredContent", Object);
                }
            }
            "resources/read" => self.each(result, "contents", Self::resource),
            "prompts/get" => {
                self.optional(result, "description", Text);
                self.each(result, "messages", Self::prompt_message);
            }
            "completion/complete" => {
                if let Some(completion) = self.required(result, "completion", Object) {
                    self.required(completion, "completion.values", Array);
                }
            }
            _ => {}
        }
    }

    fn handshake(&mut self, result: &Json) {
        self.optional(result, "instructions", Text);
        if let Some(capabilities) = self.required(result, "capabilities", Object) {
            for name in ["tools", "prompts", "resources", "logging", "completions"] {
                self.optional(capabilities, &format!("capabilities.{name}"), Object);
            }
        }
        if self.revision.is_stateless() {
            self.required(result, "supportedVersions", Array);
            return;
        }
        self.required(
            result,
            "protocolVersion",
            OneOf(&["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"]),
        );
        if let Some(info) = self.required(result, "serverInfo", Object) {
            self.required(info, "serverInfo.name", Text);
            self.required(info, "serverInfo.version", Text);
        }
    }

    fn prompt_message(&mut self, message: &Json, path: &str) {
        self.required(message, &format!("{path}.role"), ROLE);
        let path = format!("{path}.content");
        if let Some(content) = self.required(message, &path, Object) {
            self.content(content, &path);
        }
    }

    fn content(&mut self, block: &Json, path: &str) {
        let kinds: &[&str] = match self.revision {
            Revision::V2024_11_05 => &["text", "image", "resource"],
            Revision::V2025_03_26 => &["text", "image", "audio", "resource"],
            _ => &["text", "image", "audio", "resource", "resource_link"],
        };
        let fields: &[(&str, Type)] =
            match self.required(block, &format!("{path}.type"), OneOf(kinds)).and_then(Json::as_str) {
                Some("text") => &[("text", Text)],
                Some("image" | "audio") => &[("data", Base64), ("mimeType", Text)],
                Some("resource_link") => &[("uri", Text), ("name", Text)],
                Some(_) => &[("resource", Object)],
                None => return,
            };
        for &(field, expected) in fields {
            let path = format!("{path}.{field}");
            if let Some(resource) = self.required(block, &path, expected).filter(|_| field == "resource") {
                self.resource(resource, &path);
            }
        }
        self.optional(block, &format!("{path}.annotations"), Object);
        if let Some(annotations) = block.get("annotations") {
            for (key, expected) in [("audience", Roles), ("priority", Fraction), ("lastModified", Text)] {
                self.optional(annotations, &format!("{path}.annotations.{key}"), expected);
            }
        }
    }

    fn resource(&mut self, contents: &Json, path: &str) {
        self.required(contents, &format!("{path}.uri"), Text);
        self.optional(contents, &format!("{path}.mimeType"), Text);
        match contents.get("blob").filter(|_| contents.get_str("text").is_none()) {
            Some(_) => self.required(contents, &format!("{path}.blob"), Base64),
            None => self.required(contents, &format!("{path}.text"), Text),
        };
    }
}

fn last_step(path: &str) -> &str {
    path.rsplit('.').next().unwrap_or(path)
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn keys(method: &str, result: Value, revision: Revision) -> Vec<String> {
        faults(method, &result.into(), revision).into_iter().map(|fault| fault.key).collect()
    }

    #[test]
    fn each_revision_has_its_own_shape() {
        let link = json!({ "content": [{ "type": "resource_link", "uri": "a:b", "name": "b" }], "structuredContent": [1] });
        assert_eq!(
            keys("tools/call", link.clone(), Revision::V2025_03_26),
            ["content[].type", "structuredContent"]
        );
        assert_eq!(keys("tools/call", link, Revision::V2026_07_28), ["resultType"]);
        let list = json!({ "resultType": "complete", "tools": [], "ttlMs": -1, "nextCursor": null });
        assert_eq!(keys("tools/list", list, Revision::V2026_07_28), ["ttlMs", "cacheScope", "nextCursor"]);
    }

    #[test]
    fn interim_results_have_no_content() {
        assert!(keys("tools/call", json!({ "task": { "taskId": "1" } }), Revision::V2025_11_25).is_empty());
        let asks = json!({ "resultType": "input_required", "requestState": "x" });
        assert!(keys("tools/call", asks, Revision::V2026_07_28).is_empty());
    }

    #[test]
    fn annotations_have_roles_and_a_fraction() {
        let text =
            |annotations| json!({ "content": [{ "type": "text", "text": "", "annotations": annotations }] });
        let faults = |annotations| keys("tools/call", text(annotations), Revision::V2025_11_25).len();
        assert_eq!(faults(json!({ "audience": ["user"], "priority": 1 })), 0);
        assert_eq!(faults(json!({ "audience": "user", "priority": 2 })), 2);
    }

    #[test]
    fn a_data_url_is_not_base64() {
        let image = |data| json!({ "content": [{ "type": "image", "mimeType": "image/png", "data": data }] });
        assert_eq!(
            keys("tools/call", image("data:image/png;base64,AA=="), Revision::V2025_11_25),
            ["content[].data"]
        );
        assert!(keys("tools/call", image("AA\nAA==\n"), Revision::V2025_11_25).is_empty());
    }
}
