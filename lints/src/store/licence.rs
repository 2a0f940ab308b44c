//! The licences that Docker's automatic check refuses.

use toolvet_core::text::code;
use toolvet_core::{Catalog, Json, Pointer};

use super::Reason;
use super::store_rejects::Fault;

pub(super) static REASON: Reason = Reason {
    key: "licence",
    stores: &["docker"],
    is_second_hand: false,
    help: "it takes permissive licences, such as MIT or Apache-2.0",
};

const FIELDS: [&str; 6] = [
    "/license",
    "/license/type",
    "/project/license",
    "/project/license/text",
    "/tool/poetry/license",
    "/package/license",
];

/// Each statement of a licence in a package's manifest, with its place.
pub fn declared_licences(catalog: &Catalog) -> Vec<(Pointer, &str)> {
    let Some(tree) = catalog.manifest.as_ref().map(|_| &catalog.server) else { return Vec::new() };
    let fields =
        FIELDS.iter().filter_map(|field| Some((Pointer::from(*field), tree.pointer(field)?.as_str()?)));
    let classifiers = tree.pointer("/project/classifiers").map_or(&[][..], Json::items).iter().enumerate();
    let classifiers = classifiers.filter_map(|(index, classifier)| {
        let name = classifier.as_str()?.strip_prefix("License ::")?.rsplit("::").next()?;
        Some((Pointer::from("/project/classifiers").index(index), name.trim()))
    });
    fields.chain(classifiers).collect()
}

pub(super) fn fault(catalog: &Catalog) -> Option<Fault> {
    let licences = declared_licences(catalog);
    let (pointer, name) = licences.first().filter(|_| licences.iter().all(|(_, name)| is_refused(name)))?;
    Some((pointer.clone(), format!("the licence is {}", code(name))))
}

fn is_refused(expression: &str) -> bool {
    expression.split(" OR ").all(|choice| {
        let choice = choice.to_uppercase();
        let mut words = choice.split(|letter: char| !letter.is_ascii_alphabetic());
        words.any(|word| matches!(word.trim_end_matches('V'), "GPL" | "AGPL" | "NPL" | "AFFERO"))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_gpl_is_refused_unless_it_is_the_lesser_or_one_choice() {
        assert!(
            ["GPL-3.0-only", "(MIT AND AGPL-3.0)", "GNU General Public License v3 (GPLv3)"]
                .into_iter()
                .all(is_refused)
        );
        assert!(!["LGPL-2.1", "MIT OR GPL-2.0", "MPL-2.0"].into_iter().any(is_refused));
    }
}
