//! The heuristics that read natural language: what a description claims, what a tool does, and what
//! a reply says. Rules and probe both read through them, so the two cannot disagree.

pub mod answer;
mod cached;
pub mod conduct;
pub mod effect;
pub mod prose;
pub mod vocabulary;

pub use cached::{DefinitionText, NodeText};
