//! The `_meta.ui` of a tool, as MCP Apps (2026-01-26) defines it.

use toolvet_core::Json;
use toolvet_core::engine::Report;

use crate::schema::edits::shown;

pub(super) fn check(tool: &Json, report: &mut Report<'_>) {
    let Some(ui) = tool.get("_meta").and_then(|meta| meta.get("ui")) else { return };
    let field = |key| ui.get(key).filter(|value| value.is_wholly_certain() && !value.is_null());
    if let Some(uri) =
        field("resourceUri").filter(|uri| !uri.as_str().is_some_and(|uri| uri.starts_with("ui://")))
    {
        let message = format!("`resourceUri` is {}, but MCP Apps requires a `ui://` URI", shown(uri));
        report
            .at("/_meta/ui/resourceUri", message)
            .help("serve the page as a `ui://` resource, and name that");
    }
    let is_audience = |value: &Json| {
        value
            .as_array()
            .is_some_and(|all| all.iter().all(|who| matches!(who.as_str(), Some("model" | "app"))))
    };
    if let Some(visibility) = field("visibility").filter(|value| !is_audience(value)) {
        let message = format!(
            "`visibility` is {}, but MCP Apps requires an array of `model` and `app`",
            shown(visibility)
        );
        report
            .at("/_meta/ui/visibility", message)
            .help("list who may call the tool, or leave it out for both");
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::structure::invalid_definition::RULE;
    use crate::testing::findings;

    #[test]
    fn a_page_is_a_ui_resource_and_visibility_a_list() {
        let faults = |ui| {
            findings(&RULE, json!({"name": "a", "inputSchema": {"type": "object"}, "_meta": {"ui": ui}}))
                .len()
        };
        assert_eq!(faults(json!({"resourceUri": "ui://a/b.html", "visibility": ["app"]})), 0);
        assert_eq!(faults(json!({"resourceUri": "https://example.com", "visibility": "app"})), 2);
        assert_eq!(faults(json!({"visibility": ["user"]})), 1);
    }
}
