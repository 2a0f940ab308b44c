mod ambiguous_path;
mod context_budget;
mod described;
mod description_contradicts_schema;
mod evident;
mod incomplete_description;
mod indistinguishable_tools;
mod missing_param_description;
mod missing_tool_description;
mod opaque_object;
mod prose_constraint;
mod prose_enum;
mod prose_required;
mod stale_reference;
mod too_many_tools;
mod uninformative_description;

pub(crate) use evident::must_guess;

pub(crate) static RULES: &[&toolvet_core::Rule] = &[
    &missing_tool_description::RULE,
    &missing_param_description::RULE,
    &opaque_object::RULE,
    &uninformative_description::RULE,
    &prose_enum::RULE,
    &prose_constraint::RULE,
    &prose_required::RULE,
    &description_contradicts_schema::RULE,
    &stale_reference::RULE,
    &ambiguous_path::RULE,
    &indistinguishable_tools::RULE,
    &incomplete_description::RULE,
    &context_budget::RULE,
    &too_many_tools::RULE,
];
