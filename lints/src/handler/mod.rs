//! Rules about what a handler does with its arguments.

mod unescaped_argument;
mod unused_param;

pub(crate) static RULES: &[&toolvet_core::Rule] = &[&unescaped_argument::RULE, &unused_param::RULE];
