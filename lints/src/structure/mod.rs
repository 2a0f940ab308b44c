mod apps;
mod duplicate_key;
mod duplicate_name;
mod fields;
mod invalid_definition;
mod invalid_header_annotation;
mod invalid_name;
mod misspelt_key;
mod name_collision;
mod old_protocol;
mod syntax_error;
mod uri;

pub(crate) use invalid_definition::root_must_be_object;

pub(crate) static RULES: &[&toolvet_core::Rule] = &[
    &syntax_error::RULE,
    &duplicate_key::RULE,
    &invalid_definition::RULE,
    &misspelt_key::RULE,
    &invalid_name::RULE,
    &duplicate_name::RULE,
    &name_collision::RULE,
    &invalid_header_annotation::RULE,
    &old_protocol::RULE,
];
