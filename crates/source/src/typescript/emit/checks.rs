//! Bounds, formats and patterns.

use toolvet_core::Json;
use toolvet_core::fault::typescript::Fault;

use super::schema::Writer;
use super::{anchor, string};
use crate::eval::Kind;
use crate::typescript::fix::Syntax;
use crate::typescript::runtime::Regex;
use crate::typescript::zod::{Form, Keyword, Zod};

const MAX_SAFE_INTEGER: i64 = (1 << 53) - 1;

impl Writer<'_, '_> {
    pub fn checks(&mut self, zod: &Zod, json: &mut Json) {
        let (least, most) = match zod.form {
            Form::Primitive("string") => ("minLength", "maxLength"),
            Form::Primitive("number") => ("minimum", "maximum"),
            Form::Array(_) => ("minItems", "maxItems"),
            _ => ("", ""),
        };
        let mut patterns = Vec::new();
        for check in &zod.checks {
            match check.name.as_str() {
                "refine" => self.lost_refinement(check),
                "meta" => self.note(Fault::MetaOnZod3, check.name_at),
                "check" => json.partial = true,
                _ if least.is_empty() => {}
                "min" => self.bound(json, least, check, f64::gt),
                "max" => self.bound(json, most, check, f64::lt),
                "length" => [least, most].into_iter().for_each(|key| self.keyword(json, key, check)),
                "gt" => self.bound(json, "exclusiveMinimum", check, f64::gt),
                "lt" => self.bound(json, "exclusiveMaximum", check, f64::lt),
                "multipleOf" => self.keyword(json, &check.name, check),
                "safe" if !zod.is_v4 => set_bounds(json, -MAX_SAFE_INTEGER, MAX_SAFE_INTEGER),
                name @ ("int" | "safe" | "int32" | "uint32") => {
                    json.get_mut("type").into_iter().for_each(|it| *it = Json::from("integer").at(it.anchor));
                    match name {
                        "int32" => set_bounds(json, i32::MIN.into(), i32::MAX.into()),
                        "uint32" => set_bounds(json, 0, u32::MAX.into()),
                        _ => {}
                    }
                }
                "regex" => patterns.push((check, self.pattern(check))),
                _ => patterns.extend(self.format(json, check, zod.is_v4).map(|pattern| (check, pattern))),
            }
        }
        if let [(check, pattern)] = &patterns[..] {
            self.keyword_as(json, "pattern", check, pattern.clone());
        } else if !patterns.is_empty() {
            let part = |(_, pattern)| {
                let name = (zod.is_v4 && !self.options.modern).then(|| ("type", "string".into()));
                Json::object(name.into_iter().chain([("pattern", pattern)]))
            };
            json.set("allOf", Json::array(patterns.into_iter().map(part)));
        }
        if zod.is_v4 && least == "minimum" {
            settle_bounds(json);
        }
    }

    fn bound(&mut self, json: &mut Json, key: &str, check: &Keyword, is_tighter: fn(&f64, &f64) -> bool) {
        let present = json.get(key).and_then(Json::as_f64);
        if check.value.number().zip(present).is_none_or(|(new, old)| is_tighter(&new, &old)) {
            self.keyword(json, key, check);
        }
    }

    fn pattern(&mut self, check: &Keyword) -> Json {
        let Some(&Regex { source, flags }) = self.machine.model_ref(check.value) else {
            return Json::UNKNOWN;
        };
        self.lost_flags(check.value, source, flags);
        string(self.machine, source, check.value.at, Syntax::Regex)
    }

    /// Sets the format of a check, and gives its pattern. The long one that zod 4 adds to a standard
    /// format is left out: it is not the author's, and it changes between versions.
    fn format(&mut self, json: &mut Json, check: &Keyword, is_v4: bool) -> Option<Json> {
        let is_local = self.machine.get(check.value, "local").kind == Kind::Bool(true);
        let around = |before: &str, after: &str| {
            let part = self.machine.str(check.value).map(|part| escaped(part, is_v4));
            Some(part.map_or(Json::UNKNOWN, |part| format!("{before}{part}{after}").into()))
        };
        let any = if is_v4 { ".*" } else { "" };
        let (format, is_standard, pattern) = match check.name.as_str() {
            "trim" | "toLowerCase" | "toUpperCase" | "normalize" | "overwrite" | "superRefine" | "finite" => {
                return None;
            }
            "datetime" if is_v4 && is_local => return Some(Json::UNKNOWN),
            "time" if is_v4 => return Some(Json::UNKNOWN),
            "url" | "httpUrl" => ("uri", true, None),
            "datetime" => ("date-time", true, None),
            "uuid" | "guid" | "uuidv4" | "uuidv6" | "uuidv7" => ("uuid", true, None),
            name @ ("email" | "date" | "time" | "duration" | "ipv4" | "ipv6" | "hostname") => {
                (name, true, None)
            }
            "startsWith" => ("starts_with", false, around("^", any)),
            "endsWith" => ("ends_with", false, around(any, "$")),
            "includes" => ("includes", false, around("", "")),
            "lowercase" => ("lowercase", false, Some("^[^A-Z]*$".into())),
            "uppercase" => ("uppercase", false, Some("^[^a-z]*$".into())),
            "jwt" if is_v4 => ("jwt", false, None),
            name => (name, false, (is_v4 || name != "base64").then_some(Json::UNKNOWN)),
        };
        if is_standard || is_v4 {
            let name = Json::from(format).at(anchor(self.machine, check.name_at, None));
            self.keyword_as(json, "format", check, name);
        }
        if format == "base64" || is_v4 && format == "base64url" {
            self.keyword_as(json, "contentEncoding", check, format.into());
        }
        pattern
    }
}

/// Text as a pattern that matches it. zod 3 escapes all but letters and digits.
fn escaped(text: &str, is_v4: bool) -> String {
    let is_special =
        |it: char| if is_v4 { ".*+?^${}()|[]\\".contains(it) } else { !it.is_ascii_alphanumeric() };
    text.chars().flat_map(|it| is_special(it).then_some('\\').into_iter().chain([it])).collect()
}

/// Sets the bounds that a schema lacks.
fn set_bounds(json: &mut Json, least: i64, most: i64) {
    for (key, bound) in [("minimum", least), ("maximum", most)] {
        if json.get(key).is_none() {
            json.set(key, bound);
        }
    }
}

/// zod 4 keeps only the tighter of two bounds, and bounds an integer by what JavaScript can hold.
fn settle_bounds(json: &mut Json) {
    for (inclusive, exclusive, sign) in
        [("minimum", "exclusiveMinimum", -1), ("maximum", "exclusiveMaximum", 1)]
    {
        let outward = |key| json.get(key).and_then(Json::as_f64).map(|bound| bound * sign as f64);
        if let Some((closed, open)) = outward(inclusive).zip(outward(exclusive)) {
            json.remove(if open <= closed { inclusive } else { exclusive });
        } else if json.get_str("type") == Some("integer")
            && json.get(inclusive).or(json.get(exclusive)).is_none()
        {
            json.set(inclusive, sign * MAX_SAFE_INTEGER);
        }
    }
}
