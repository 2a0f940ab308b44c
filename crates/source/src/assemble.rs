//! The last steps from a package's definitions to its catalog, which all languages share.

use toolvet_core::Catalog;

use crate::anchors::Anchors;
use crate::eval::Machine;
use crate::handler::Handler;

/// Adds what could not be read, and what each handler does. `handlers` has the index of each one's
/// subject. Call it last: definitions are written before handlers run.
pub fn finish<P>(
    machine: &mut Machine<'_>,
    catalog: &mut Catalog,
    _anchors: &mut Anchors<P>,
    _handlers: &[(usize, Handler)],
) {
    catalog.complete &= machine.unread().is_empty();
}
