mod declared_value_rejected;
mod description_drift;
mod hidden_constraint;
mod hidden_required;
mod missing_handler;
mod no_reply;
mod not_idempotent;
mod read_only_writes;
mod reconcile;
mod redaction;
mod sent_default;
mod server_crash;
mod traces;
mod trial;
mod unreached_tool;
mod watch;

pub(crate) use reconcile::reconcile;
pub(crate) use redaction::{excuse_placeholders, mask_secrets};
pub(crate) use traces::{Traced, excuse_made_up_replies, traces};
pub(crate) use trial::{argument_name, circumstance, place, quote};

pub(crate) static RULES: &[&toolvet_core::Rule] = &[
    &server_crash::RULE,
    &no_reply::RULE,
    &missing_handler::RULE,
    &hidden_required::RULE,
    &hidden_constraint::RULE,
    &declared_value_rejected::RULE,
    &description_drift::RULE,
    &read_only_writes::RULE,
    &not_idempotent::RULE,
    &unreached_tool::RULE,
];
