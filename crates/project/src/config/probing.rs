//! The values that the `[probe]` table supplies.

use std::collections::BTreeMap;
use std::path::Path;

use toolvet_core::Json;

use super::Probe;
use crate::{Error, paths, read_text};

type Values = BTreeMap<String, BTreeMap<String, Json>>;

impl Probe {
    /// By tool and then by parameter. Those in the table beat those of its dictionary.
    pub fn all_values(&self) -> Result<Values, Error> {
        let mut values = self.dictionary.as_deref().map(read_dictionary).transpose()?.unwrap_or_default();
        for (tool, arguments) in &self.values {
            let arguments = arguments.iter().map(|(name, value)| (name.clone(), value.into()));
            values.entry(tool.clone()).or_default().extend(arguments);
        }
        Ok(values)
    }
}

fn read_dictionary(path: &Path) -> Result<Values, Error> {
    serde_json::from_str(read_text(&paths::absolute(path))?.text()).map_err(|cause| {
        // The cause would quote the file, and a checkout may name any.
        Error::new(format!("{} is not a dictionary, from line {} on", paths::shown(path), cause.line())).help(
            r#"write it as JSON, by tool and then by parameter: {"get_order": {"order_id": "ORD-2002"}}"#,
        )
    })
}
