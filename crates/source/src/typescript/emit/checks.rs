//! Bounds, formats and patterns.

use toolvet_core::Json;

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
                "meta" => self.needs_zod_4(check),
                "check" => json.partial = true,
                _ if least.is_empty() => {}
                "min" => self.bound(json, least, check, f64::gt),
                "max" => self.bound(json, most, check, f64::lt),
                "length" => [least, most].into_iter().for_each(|key| self.keyword(json, key, check)),
                "gt" => self.bound(json, "exclusiveMinimum", check, f64::gt),
                "lt" => self.bound(json, "exclusiveMaximum", check, f64::lt),
                "multipleOf" => self.keyword(json, &check.name, check),
                "int" => json
                    .get_mut("type")
                    .into_iter()
                    .for_each(|name| *name = Json::from("integer").at(name.anchor)),
                "regex" => patterns.push((check, self.pattern(check))),
                _ => match self.format(check, zod.is_v4) {
                    Format::Named(name) => {
                        let name = Json::from(name).at(anchor(self.machine, check.name_at, None));
                        self.keyword_as(json, "format", check, name);
                    }
                    Format::Generated => patterns.push((check, Json::UNKNOWN)),
                    Format::None => {}
                },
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

    /// The long patterns that zod 4 adds to a format are left out: they are not the author's, and
    /// they change between its versions.
    fn format(&mut self, check: &Keyword, is_v4: bool) -> Format {
        let is_local = self.machine.get(check.value, "local").kind == Kind::Bool(true);
        match check.name.as_str() {
            "trim" | "toLowerCase" | "toUpperCase" | "normalize" | "overwrite" | "superRefine" | "finite"
            | "safe" => Format::None,
            "datetime" if is_v4 && is_local => Format::Generated,
            "time" if is_v4 => Format::Generated,
            "url" | "httpUrl" => Format::Named("uri"),
            "datetime" => Format::Named("date-time"),
            "uuid" | "guid" | "uuidv4" | "uuidv6" | "uuidv7" => Format::Named("uuid"),
            name => {
                let standard = ["email", "date", "time", "duration", "ipv4", "ipv6", "hostname"];
                standard.into_iter().find(|&format| format == name).map_or(Format::Generated, Format::Named)
            }
        }
    }
}

enum Format {
    Named(&'static str),
    /// A pattern of zod's own making.
    Generated,
    None,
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
