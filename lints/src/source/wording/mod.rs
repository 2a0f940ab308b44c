//! The words for the faults that readers find, a language to a file.

mod python;
mod typescript;

use toolvet_core::Pointer;
use toolvet_core::fault::{Fault, Wording};

/// `pointer` is the part of the definition that the fault is about.
pub fn word(fault: &Fault, pointer: &Pointer) -> Wording {
    match fault {
        Fault::Python(fault) => python::word(fault, pointer),
        Fault::TypeScript(fault) => typescript::word(fault, pointer),
    }
}
