//! The word lists. An entry needs a kind of real server that uses it; a wrong result on one sample is
//! mended in the matcher. No list of writing verbs can be complete, so nothing is safe for being absent here.

pub mod arguments;
pub(crate) mod claims;
pub(crate) mod effects;
pub(crate) mod replies;
pub mod rules;
