//! Rules about the protocol itself, whatever the tools do.

mod apps;
mod broken_pagination;
mod capability_mismatch;
mod conduct;
mod invalid_message;
mod listings;
mod no_exit_on_eof;
mod orphan_process;
mod protocol_violation;
mod shape;
mod stdout_noise;
#[cfg(test)]
mod tests;
mod unstable_list;
mod violation;

pub(crate) static RULES: &[&toolvet_core::Rule] = &[
    &invalid_message::RULE,
    &stdout_noise::RULE,
    &unstable_list::RULE,
    &broken_pagination::RULE,
    &capability_mismatch::RULE,
    &protocol_violation::RULE,
    &no_exit_on_eof::RULE,
    &orphan_process::RULE,
];
