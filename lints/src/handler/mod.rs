//! Rules about what a handler does with its arguments.

mod unescaped_argument;
mod unused_param;

pub(crate) use unescaped_argument::is_part_of_url;
pub(crate) use unused_param::ADMISSIONS;

pub(crate) static RULES: &[&toolvet_core::Rule] = &[&unescaped_argument::RULE, &unused_param::RULE];
