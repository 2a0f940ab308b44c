//! The shell command that puts a server's data back. It may come from a checkout, so it never runs unseen.

use toolvet_core::text::{mask_credentials, printable};
use toolvet_probe::ProbeOptions;

use crate::output;

/// The command, whole and safe to print.
pub fn shown(options: &ProbeOptions) -> Option<String> {
    options.reset.as_ref().map(|(command, _)| printable(&mask_credentials(command)).into_owned())
}

pub fn announce(options: &ProbeOptions) {
    if let Some(command) = shown(options) {
        output::say(&format!("note: the probe runs this reset command: {command}"));
    }
}

/// A URL on the command line starts no code of the checkout, and may not be the server that it resets.
pub fn withhold(options: &mut ProbeOptions) {
    if options.reset.take().is_some() {
        output::say(
            "note: the configured `reset` is not run for a URL that you name; pass `--reset` to run one",
        );
    }
}
