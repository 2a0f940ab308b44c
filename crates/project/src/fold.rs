//! One finding for a parameter that many tools repeat.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use toolvet_core::text::count;
use toolvet_core::{Diagnostic, Level};

/// Their findings have no fix, and one decision answers all the copies.
const RULES: [&str; 3] = ["missing-param-description", "opaque-object", "constraint-lost"];
const MANY: usize = 3;
const RELATED_SHOWN: usize = 3;

/// Comes after ignores and the baseline, so that each copy keeps its own fingerprint.
pub fn repeated_parameters(diagnostics: &mut Vec<Diagnostic>) {
    let mut groups = FxHashMap::<_, Vec<usize>>::default();
    for (index, Diagnostic { finding, reading, .. }) in diagnostics.iter().enumerate() {
        if finding.level > Level::Info && finding.fix.is_none() && RULES.contains(&finding.rule.id) {
            groups.entry((Arc::as_ptr(reading), finding.message.as_str())).or_default().push(index);
        }
    }
    let groups: Vec<Vec<usize>> = groups.into_values().filter(|group| group.len() >= MANY).collect();
    let mut is_kept = vec![true; diagnostics.len()];
    for group in groups {
        let (first, copies) = (group[0], &group[1..]);
        copies.iter().for_each(|&copy| is_kept[copy] = false);
        for &copy in copies.iter().take(RELATED_SHOWN) {
            let (subject, pointer) =
                (diagnostics[copy].finding.subject, diagnostics[copy].finding.pointer.clone());
            diagnostics[first].finding.related(subject, pointer, "here too");
        }
        let others = count(copies.len(), "other place");
        diagnostics[first].finding.message += &format!(", here and in {others}");
    }
    let mut is_kept = is_kept.into_iter();
    diagnostics.retain(|_| is_kept.next().unwrap_or(true));
}
