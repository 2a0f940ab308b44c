use toolvet_core::Level;
use toolvet_core::checklist::Item;
use toolvet_lints::store::{self, Store};

use super::items::Spec;
use super::measure::{Measure, Run};

impl Run<'_> {
    /// An item for each chosen store, with every finding that it refuses, whichever rule reported that.
    pub(super) fn stores(&self, spec: &Spec, order: &[usize], gate: Level) -> Vec<Item> {
        let item = |store: &Store| {
            let findings = order.iter().copied().filter(|&index| store.refuses(self.finding(index)));
            let figures = Some(format!("yours to confirm: {}", store.for_the_author));
            let measure = Measure { figures, gap: self.unchecked_for(store), ..Measure::default() };
            let accepted = self.accepted(|finding| store.refuses(finding));
            let (id, title) = (format!("store:{}", store.id), store.name.into());
            Item { id, title, ..self.item(spec, &measure, findings.collect(), accepted, gate) }
        };
        store::chosen(self.settings).into_iter().map(item).collect()
    }

    /// Docker judges the licence, and the others the tools.
    fn unchecked_for(&self, store: &Store) -> Option<String> {
        if store.id != "docker" {
            return self.tools().gap;
        }
        let mut manifests = self.outcome.manifests.iter();
        let is_declared = manifests.any(|manifest| !store::declared_licences(&manifest.catalog).is_empty());
        (!is_declared).then(|| "no manifest names the licence".into())
    }
}
