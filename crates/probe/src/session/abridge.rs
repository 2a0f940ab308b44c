//! Keeps a run's memory from growing with the sum of its replies. Once a budget is spent, a large
//! reply is measured, and only its start is kept.

use rustc_hash::FxHashMap;
use toolvet_core::json::Kind;
use toolvet_core::text::credentials;
use toolvet_core::transcript::{Abridged, Exchange, Reply};
use toolvet_core::validate::Validator;
use toolvet_core::{Catalog, Json};
use toolvet_language::answer::{text_of, tool_result};

use super::size::Size;

const BUDGET: usize = 32 << 20;
/// For the replies that break an output schema, which a rule needs whole.
const RESERVE: usize = 64 << 20;
/// About how much is kept of a reply.
const KEPT_BYTES: usize = 16 << 10;
/// All that is read of an error.
const LONG_STRING: usize = 8 << 10;
/// With no room left, this much still keeps the message's own shape.
const SHORT_STRING: usize = 256;
const FEW_MEMBERS: usize = 16;
const FEW_LEVELS: usize = 6;

pub(super) struct Abridger {
    budget: usize,
    reserve: usize,
    /// By tool, until a reply has been kept for breaking it.
    output_schemas: FxHashMap<String, Json>,
}

impl Default for Abridger {
    fn default() -> Self {
        Self { budget: BUDGET, reserve: RESERVE, output_schemas: FxHashMap::default() }
    }
}

impl Abridger {
    pub fn notice() -> String {
        format!(
            "the replies came to more than {} MiB, so later large ones are kept only in part",
            BUDGET >> 20
        )
    }

    pub fn learn(&mut self, catalog: &Catalog) {
        let schemas = catalog.tools().filter_map(|(_, tool)| {
            Some((tool.name().to_owned(), tool.definition.get("outputSchema")?.clone()))
        });
        self.output_schemas = schemas.collect();
    }

    /// Lists have a limit of their own, and the rules need them whole.
    pub fn fit(&mut self, exchange: &mut Exchange) {
        let Some(subject) = &exchange.subject else { return };
        let mut size = Size::default();
        exchange.response().into_iter().chain(&exchange.interleaved).for_each(|message| size.add(message));
        let size = size.in_memory();
        if size <= KEPT_BYTES {
            return;
        }
        if size <= self.budget {
            self.budget -= size;
        } else if size <= self.reserve && self.breaks_schema(&subject.name, exchange) {
            self.reserve -= size;
            self.output_schemas.remove(&subject.name);
        } else {
            abridge(exchange);
        }
    }

    fn breaks_schema(&self, tool: &str, exchange: &Exchange) -> bool {
        let result = tool_result(exchange).filter(|_| exchange.intent.is_fair() && exchange.is_success());
        result.and_then(|result| result.get("structuredContent")).is_some_and(|content| {
            let validator = self.output_schemas.get(tool).and_then(Validator::new);
            validator.is_some_and(|validator| !validator.is_valid(content))
        })
    }
}

fn abridge(exchange: &mut Exchange) {
    let result = exchange.result();
    let text = result.map(text_of).unwrap_or_default();
    let structured = result.and_then(|result| result.get("structuredContent"));
    exchange.abridged = Some(Abridged {
        text_bytes: text.len(),
        structured_bytes: structured.map_or(0, |content| content.to_string().len()),
        credential: credentials(&text).first().map(|found| found.kind.into()),
    });
    if let Reply::Message(message) = &mut exchange.reply {
        cut(message, &mut { KEPT_BYTES }, 0);
    }
    let mut room = KEPT_BYTES;
    exchange.interleaved.retain_mut(|message| {
        let is_kept = room > 0;
        cut(message, &mut room, 0);
        is_kept
    });
}

fn cut(json: &mut Json, room: &mut usize, depth: usize) {
    *room = room.saturating_sub(size_of::<Json>());
    let least = |count: usize| if depth < FEW_LEVELS { count } else { 0 };
    let mut keep = |value: &mut Json, is_needed: bool| {
        let is_kept = is_needed || *room > 0;
        if is_kept {
            cut(value, room, depth + 1);
        }
        is_kept
    };
    let mut seen = 0;
    match &mut json.kind {
        Kind::String(text) => {
            *text = start_of(text, (*room).clamp(SHORT_STRING, LONG_STRING)).into();
            *room = room.saturating_sub(text.len());
        }
        Kind::Array(items) => {
            let mut kept = std::mem::take(items).into_vec();
            kept.retain_mut(|item| {
                seen += 1;
                keep(item, seen <= least(1))
            });
            *items = kept.into();
        }
        _ => json.edit_members(|members| {
            members.retain_mut(|member| {
                seen += 1;
                keep(&mut member.value, seen <= least(FEW_MEMBERS))
            });
        }),
    }
}

/// Base64 stays valid, and no credential is cut into a half that would not be recognised.
fn start_of(text: &str, bytes: usize) -> &str {
    let end = text.floor_char_boundary(bytes / 4 * 4);
    let found = credentials(&text[..text.floor_char_boundary(end + LONG_STRING)]);
    &text[..found.iter().find(|found| found.range.contains(&end)).map_or(end, |found| found.range.start)]
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};
    use toolvet_core::SubjectKind;
    use toolvet_core::transcript::{Intent, SubjectName};

    use super::*;

    fn fitted(abridger: &mut Abridger, result: Value) -> Exchange {
        let mut exchange = Exchange {
            subject: Some(SubjectName { kind: SubjectKind::Tool, name: "rows".into() }),
            intent: Intent::Reach { valid: true },
            request: json!({ "method": "tools/call" }).into(),
            reply: Reply::Message(json!({ "result": result }).into()),
            ..Exchange::default()
        };
        abridger.fit(&mut exchange);
        exchange
    }

    #[test]
    fn past_the_budget_a_reply_keeps_its_shape_and_its_measures() {
        let text = format!("{} ghp_{}", "word ".repeat(20_000), "q7Lm2ZxV9bTn4KwR8sYd1HfJ6cPg3UaE5oNi");
        let rows = vec![json!({ "id": 1 }); 5000];
        let result = json!({ "content": [{ "type": "text", "text": text }], "structuredContent": rows, "isError": true });
        let mut abridger = Abridger { budget: 1 << 20, ..Abridger::default() };
        assert!(fitted(&mut abridger, result.clone()).abridged.is_none());
        let kept = fitted(&mut abridger, result);
        assert!(kept.result().unwrap().to_string().len() < KEPT_BYTES && !kept.is_success());
        let measured = kept.abridged.unwrap();
        assert_eq!(
            (measured.text_bytes, measured.credential.as_deref()),
            (text.len(), Some("a GitHub token"))
        );
    }

    #[test]
    fn the_first_reply_that_breaks_its_schema_stays_whole() {
        let mut abridger = Abridger { budget: 0, ..Abridger::default() };
        abridger.output_schemas.insert("rows".into(), json!({ "items": { "type": "integer" } }).into());
        let mut is_whole = |last: Value| {
            let rows = [vec![json!(1); 5000], vec![last]].concat();
            fitted(&mut abridger, json!({ "structuredContent": rows })).abridged.is_none()
        };
        assert_eq!([json!(1), json!("x"), json!("x")].map(&mut is_whole), [false, true, false]);
    }
}
