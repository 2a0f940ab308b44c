//! Whether one schema accepts all that another does. The only user of jsonschema's experimental
//! canonical form.

use jsonschema::canonical::{self, Containment};
use rustc_hash::FxHashSet;

use super::{Dialect, Validator};
use crate::{Json, pattern};

/// The canonical form compares each value of an `enum` with each other.
const LONG_ENUM: usize = 256;

/// `None` where it cannot be decided. Neither schema may have a `$ref`.
pub(crate) fn covers(wide: &Json, narrow: &Json) -> Option<bool> {
    if has_long_enum(wide) || has_long_enum(narrow) {
        return covers_each_value(wide, narrow)
            .or_else(|| has_counterexample(wide, narrow)?.then_some(false));
    }
    let canonical = |schema: &Json| {
        [Dialect::V2020, Dialect::Draft7, Dialect::Draft4].into_iter().find_map(|dialect| {
            let options =
                canonical::options().offline().with_draft(dialect.draft()).should_validate_formats(true);
            options.canonicalize(&schema.to_value()).ok()
        })
    };
    match canonical(wide).zip(canonical(narrow)).map(|(wide, narrow)| wide.covers(&narrow)) {
        Some(Ok(Containment::Yes)) => Some(true),
        Some(Ok(Containment::No)) => Some(false),
        _ => has_counterexample(wide, narrow)?.then_some(false),
    }
}

fn has_long_enum(schema: &Json) -> bool {
    schema.get("enum").is_some_and(|values| values.items().len() > LONG_ENUM)
        || schema.items().iter().any(has_long_enum)
        || schema.members().iter().any(|member| has_long_enum(&member.value))
}

/// For a narrow schema that lists its values.
fn covers_each_value(wide: &Json, narrow: &Json) -> Option<bool> {
    let key = |value: &Json| value.as_f64().map_or_else(|| value.to_string(), |number| number.to_string());
    let without_enum = |schema: &Json| {
        let mut rest = schema.clone();
        rest.remove("enum");
        Validator::new(&rest)
    };
    let values = narrow.get("enum")?.as_array().filter(|values| !values.iter().any(Json::is_object))?;
    let listed = wide.get("enum").map(|values| values.items().iter().map(key).collect::<FxHashSet<_>>());
    let (wide, narrow) = (without_enum(wide)?, without_enum(narrow)?);
    let is_covered = |value: &Json| {
        wide.is_valid(value) && listed.as_ref().is_none_or(|listed| listed.contains(&key(value)))
    };
    Some(values.iter().filter(|value| narrow.is_valid(value)).all(is_covered))
}

/// Patterns and formats are mostly what is left undecided, so the candidates are strings.
fn has_counterexample(wide: &Json, narrow: &Json) -> Option<bool> {
    const SAMPLES: [&str; 10] = [
        "",
        "a",
        "A",
        "1",
        "?! é",
        "2026-01-31",
        "2026-01-31T12:00:00Z",
        "a@example.com",
        "https://example.com/",
        "123e4567-e89b-42d3-a456-426614174000",
    ];
    let matching = [0, 12, 300]
        .into_iter()
        .flat_map(|length| pattern::examples(narrow.get_str("pattern").unwrap_or_default(), length, None));
    let mut candidates = SAMPLES.into_iter().map(Json::from).chain(matching.map(Json::from));
    let (wide, narrow) = (Validator::new(wide)?, Validator::new(narrow)?);
    Some(candidates.any(|candidate| narrow.is_valid(&candidate) && !wide.is_valid(&candidate)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_enums_are_compared_as_sets() {
        let up_to = |end: i64| Json::object([("enum", Json::array(0..end))]);
        let mut capped = up_to(2000);
        capped.set("maximum", 999_i64);
        assert_eq!(covers(&up_to(2000), &up_to(1000)), Some(true));
        assert_eq!(covers(&up_to(1000), &up_to(2000)), Some(false));
        assert_eq!(covers(&up_to(1000), &capped), Some(true));
    }
}
