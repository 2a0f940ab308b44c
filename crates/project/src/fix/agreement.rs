//! Whether a definition came out as its patch says. A schema library has its own spelling of the
//! same thing: zod and pydantic write a lone enum value as `const`, and put bounds inside `anyOf`.

use toolvet_core::pattern::is_match;
use toolvet_core::{Fix, Json, Pointer};

use super::moved;

/// JavaScript's largest safe integer, which zod 4 gives as the bounds of every integer.
const SAFE_INTEGER: f64 = 9_007_199_254_740_991.0;

/// Stands for "may be null" in a [`plain`] schema, however that was written.
const NULLABLE: &str = "null";

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Schema,
    /// Names, each with a schema.
    Map,
    /// Compared as written.
    Data,
}

/// Equal, and no less certain.
pub fn is_same(old: &Json, new: &Json) -> bool {
    old == new && (new.is_wholly_certain() || !old.is_wholly_certain())
}

/// Where a definition that no fix was for has changed.
pub fn changes(old: &Json, new: &Json) -> Vec<Pointer> {
    let mut found = Vec::new();
    compare(old, new, Role::Data, Pointer::ROOT, &mut found);
    found
}

/// Where `actual` means something else than `expected`, which `fix` made.
pub fn departures(expected: &Json, actual: &Json, fix: &Fix) -> Vec<Pointer> {
    let mut found = Vec::new();
    compare(expected, actual, Role::Schema, Pointer::ROOT, &mut found);
    let texts = expected.get_str("description").zip(actual.get_str("description"));
    found.retain(|it| {
        it.as_str() != "/description" || !texts.is_some_and(|(old, new)| moved::is_all_kept(old, new, fix))
    });
    found
}

fn compare(expected: &Json, actual: &Json, role: Role, pointer: Pointer, found: &mut Vec<Pointer>) {
    if is_same(expected, actual) {
        return;
    }
    if actual.partial && !expected.partial {
        return found.push(pointer);
    }
    match (expected.as_array(), actual.as_array()) {
        (Some(expected), Some(actual)) if expected.len() == actual.len() => {
            for (index, (expected, actual)) in expected.iter().zip(actual).enumerate() {
                compare(expected, actual, role, pointer.clone().index(index), found);
            }
        }
        _ if !expected.is_object() || !actual.is_object() => found.push(pointer),
        _ if role == Role::Schema => {
            let name = pointer.split_last().map(|(_, name)| name).unwrap_or_default();
            compare_members(&plain(expected, &name), &plain(actual, &name), role, &pointer, found);
        }
        _ => compare_members(expected, actual, role, &pointer, found),
    }
}

fn compare_members(expected: &Json, actual: &Json, role: Role, pointer: &Pointer, found: &mut Vec<Pointer>) {
    for member in expected.members() {
        let inner = match (role, member.key.as_str()) {
            (Role::Map, _) => Role::Schema,
            (Role::Schema, "properties" | "patternProperties" | "$defs" | "definitions") => Role::Map,
            (Role::Schema, "default" | "enum" | "examples" | "annotations" | "_meta") => Role::Data,
            _ => role,
        };
        match actual.get(&member.key) {
            Some(actual) => compare(&member.value, actual, inner, pointer.clone().key(&member.key), found),
            None => found.push(pointer.clone().key(&member.key)),
        }
    }
    let is_implied = |key: &str| match key {
        // zod 4 spells each format out as a pattern too.
        "pattern" => role == Role::Schema && expected.get_str("format").is_some(),
        // Go's SDK sends the protocol's default with any other hint.
        "idempotentHint" => actual.get(key).and_then(Json::as_bool) == Some(false),
        _ => false,
    };
    let added = actual.members().iter().filter(|it| expected.get(&it.key).is_none() && !is_implied(&it.key));
    found.extend(added.map(|member| pointer.clone().key(&member.key)));
}

/// One spelling of a schema's own keywords. `name` is the key that it stands under.
fn plain(schema: &Json, name: &str) -> Json {
    let mut schema = schema.clone();
    // pydantic makes a title of the name, in one way for a field with a type and in another without.
    let bare = |text: &str| text.to_lowercase().replace([' ', '_'], "");
    if schema.get_str("title").is_some_and(|title| bare(title) == bare(name)) {
        schema.remove("title");
    }
    let is_nullable = take_null(&mut schema);
    // Python has no way to leave an argument out but a default, and `None` needs its type.
    if is_nullable && schema.get("default").is_some_and(Json::is_null) {
        schema.remove("default");
    } else if is_nullable {
        schema.set(NULLABLE, true);
    }
    gather_enum(&mut schema);
    gather_required(&mut schema);
    if let Some(pattern) = schema.get_str("pattern").map(|pattern| pattern.replace("\\/", "/")) {
        schema.set("pattern", pattern.as_str());
    }
    schema.edit_members(|members| members.retain(|it| it.value.as_f64().map(f64::abs) != Some(SAFE_INTEGER)));
    schema
}

/// Takes `null` out of a union or a list of types, and says whether it was there.
fn take_null(schema: &mut Json) -> bool {
    let without = |key: &str, is_null: fn(&Json) -> bool| {
        let all = schema.get(key)?.as_array()?;
        all.iter().any(is_null).then(|| all.iter().filter(|it| !is_null(it)).cloned().collect::<Vec<_>>())
    };
    let types = without("type", |it| it.as_str() == Some("null"));
    let branches = without("anyOf", |it| it.get_str("type") == Some("null"));
    let agrees = |branch: &Json| {
        branch
            .members()
            .iter()
            .all(|it| schema.get(&it.key).is_none_or(|own| it.key == "anyOf" || *own == it.value))
    };
    match (types.as_deref(), branches.as_deref()) {
        (Some([only]), _) => schema.set("type", only.clone()),
        (Some(types), _) => schema.set("type", Json::array(types.iter().cloned())),
        (_, Some([only])) if only.is_object() && only.is_certain() && agrees(only) => {
            schema.remove("anyOf");
            only.members().iter().for_each(|member| schema.set(&member.key, member.value.clone()));
        }
        (_, Some(branches)) => schema.set("anyOf", Json::array(branches.iter().cloned())),
        (None, None) => return false,
    }
    if let Some(members) = schema.get("enum").and_then(Json::as_array) {
        schema.set("enum", Json::array(members.iter().filter(|it| !it.is_null()).cloned()));
    }
    true
}

/// Writes a choice of constants as an enum, and drops the keywords that each of its members meets.
fn gather_enum(schema: &mut Json) {
    let branches = schema.get("anyOf").and_then(Json::as_array);
    if let Some(constants) =
        branches.and_then(|all| all.iter().map(|it| it.get("const").cloned()).collect::<Option<Vec<_>>>())
    {
        schema.remove("anyOf");
        schema.set("enum", Json::array(constants));
    }
    if let Some(only) = schema.get("enum").is_none().then(|| schema.remove("const")).flatten() {
        schema.set("enum", Json::array([only]));
    }
    let Some(values) = schema.get("enum").and_then(Json::as_array).map(<[Json]>::to_vec) else { return };
    schema.edit_members(|members| {
        members.retain(|it| !values.iter().all(|value| meets(value, &it.key, &it.value) == Some(true)));
    });
}

fn meets(value: &Json, keyword: &str, limit: &Json) -> Option<bool> {
    let length = || Some(value.as_str()?.chars().count() as f64);
    Some(match (keyword, limit.as_str()) {
        ("type", Some("string")) => value.as_str().is_some(),
        ("type", Some("number")) => value.as_f64().is_some(),
        ("type", Some("integer")) => value.as_f64()?.fract() == 0.0,
        ("pattern", Some(pattern)) => is_match(pattern, value.as_str()?)?,
        ("minLength", _) => length()? >= limit.as_f64()?,
        ("maxLength", _) => length()? <= limit.as_f64()?,
        ("minimum", _) => value.as_f64()? >= limit.as_f64()?,
        ("maximum", _) => value.as_f64()? <= limit.as_f64()?,
        ("exclusiveMinimum", _) => value.as_f64()? > limit.as_f64()?,
        ("exclusiveMaximum", _) => value.as_f64()? < limit.as_f64()?,
        _ => return None,
    })
}

/// Sorts `required`, and drops the defaults that it makes idle. A default that is the property's
/// description was never meant as one.
fn gather_required(schema: &mut Json) {
    let listed = schema.get("required").map_or(Some(&[][..]), Json::as_array);
    let Some(mut names) =
        listed.and_then(|all| all.iter().map(|it| it.as_str().map(String::from)).collect::<Option<Vec<_>>>())
    else {
        return;
    };
    let properties = schema.get("properties").map(Json::members).unwrap_or_default();
    let is_misplaced =
        |it: &Json| it.get_str("default").is_some_and(|text| Some(text) == it.get_str("description"));
    names.extend(properties.iter().filter(|it| is_misplaced(&it.value)).map(|it| it.key.to_string()));
    names.sort_unstable();
    names.dedup();
    for name in &names {
        schema.get_mut("properties").and_then(|all| all.get_mut(name)?.remove("default"));
    }
    schema.remove("required");
    if !names.is_empty() {
        schema.set("required", Json::array(names.iter().map(String::as_str)));
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};
    use toolvet_core::Safety;

    use super::*;

    fn agree(expected: Value, actual: Value) -> bool {
        departures(&expected.into(), &actual.into(), &Fix::new(Safety::Safe, "")).is_empty()
    }

    #[test]
    fn another_spelling_of_the_patch_agrees() {
        let nullable = |inner: Value| json!({"anyOf": [inner, {"type": "null"}]});
        assert!(agree(json!({"type": "string", "minLength": 1, "enum": ["a"]}), json!({"const": "a"})));
        assert!(agree(
            json!({"type": ["string", "null"], "enum": ["a", "b", null]}),
            nullable(json!({"enum": ["a", "b"]}))
        ));
        assert!(agree(json!({"required": ["b", "a"]}), json!({"required": ["a", "b"]})));
    }

    #[test]
    fn another_meaning_does_not() {
        assert!(!agree(json!({"minLength": 2, "enum": ["a", "bc"]}), json!({"enum": ["a", "bc"]})));
        assert!(!agree(json!({"type": "string"}), json!({"type": ["string", "null"]})));
        assert!(!agree(
            json!({"properties": {"a": {}}}),
            json!({"properties": {"a": {}}, "required": ["a"]})
        ));
        assert!(!agree(json!({"default": {"const": 1}}), json!({"default": {"enum": [1]}})));
    }
}
