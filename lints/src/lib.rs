//! The rules: a folder per family, and for each rule one `.rs` file with its `.md` page beside it.

use toolvet_core::engine::{self, Settings};
use toolvet_core::{Catalog, Finding, Rule, Transcript};

mod client;
mod code;
mod config;
mod description;
mod effect;
mod handler;
mod output;
mod package;
mod pattern;
mod protocol;
mod response;
mod run;
mod schema;
mod source;
pub mod store;
mod structure;
#[cfg(test)]
mod testing;
mod text;
mod together;
mod watch;
mod wording;

pub use client::{selected_targets, target_names};
pub use code::reads_code;
pub use package::compares_versions;
pub use source::drop_consequences;
pub use together::{check_together, leave_to_together};
pub use wording::word;

/// Every rule, in the order of the manual.
pub fn rules() -> impl Iterator<Item = &'static Rule> {
    let families = [
        structure::RULES,
        schema::RULES,
        description::RULES,
        effect::RULES,
        pattern::RULES,
        output::RULES,
        text::RULES,
        client::RULES,
        store::RULES,
        source::RULES,
        handler::RULES,
        code::RULES,
        package::RULES,
        config::RULES,
        response::RULES,
        run::RULES,
        protocol::RULES,
        watch::RULES,
    ];
    families.into_iter().flatten().copied()
}

pub fn rule(id: &str) -> Option<&'static Rule> {
    rules().find(|rule| rule.id == id)
}

/// Runs the rules, and leaves one finding for each cause.
pub fn check(catalog: &Catalog, transcript: Option<&Transcript>, settings: &Settings) -> Vec<Finding> {
    let mut findings = engine::run(catalog, transcript, settings);
    source::grade(&mut findings, catalog, settings);
    run::excuse_placeholders(&mut findings, catalog);
    client::reconcile(&mut findings, catalog, settings);
    if let Some(transcript) = transcript {
        run::excuse_made_up_replies(&mut findings, transcript);
        run::reconcile(&mut findings, transcript);
    }
    source::add_variants(catalog, settings, &mut findings);
    code::check(catalog, settings, &mut findings);
    source::soften(catalog, &mut findings);
    run::mask_secrets(&mut findings, catalog);
    findings
}
