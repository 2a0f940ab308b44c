use serde_json::Value;
use sha2::{Digest, Sha256};
use toolvet_core::{Catalog, Origin, Reading, export};

pub fn sha256(bytes: &[u8]) -> String {
    hex(&Sha256::digest(bytes))
}

pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Of the saved list that the catalog was read from, or else of what `toolvet export` prints for it.
pub fn artifact_digest(reading: &Reading) -> String {
    let file = reading.path.as_ref().filter(|_| reading.catalog.origin == Origin::Saved);
    let exported = || format!("{:#}\n", export::list(std::iter::once(&reading.catalog))).into_bytes();
    sha256(&file.and_then(|file| std::fs::read(file).ok()).unwrap_or_else(exported))
}

/// Of the catalog as `export` prints it, made compact, with keys and definitions sorted: the same
/// for a live server and its saved list, in whatever order either has them.
pub fn catalog_digest(catalog: &Catalog) -> String {
    let mut lists = export::list(std::iter::once(catalog)).to_value();
    lists.sort_all_objects();
    for list in
        lists.as_object_mut().into_iter().flat_map(|lists| lists.values_mut()).filter_map(Value::as_array_mut)
    {
        list.sort_by_cached_key(Value::to_string);
    }
    sha256(lists.to_string().as_bytes())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_digest_is_of_the_sorted_compact_list() {
        let mut catalog = Catalog::new("any", Origin::Live);
        catalog.extend_from_list(
            json!({ "tools": [{ "name": "b" }, { "name": "a", "description": "é" }] }).into(),
        );
        let canonical = r#"{"tools":[{"description":"é","name":"a"},{"name":"b"}]}"#;
        assert_eq!(catalog_digest(&catalog), sha256(canonical.as_bytes()));
    }
}
