use toolvet_core::text::{list, printable};
use toolvet_project::paths;

use crate::Verdict;
use crate::failure::Result;
use crate::output::write_to;

pub fn run() -> Result<Verdict> {
    let made = toolvet_project::config::init(&paths::current())?;
    let carried = made.imported.map(|path| format!(", with the settings of {}", paths::shown(&path)));
    write_to(None, |out| {
        writeln!(out, "Wrote {}{}.", paths::shown(&made.path), carried.unwrap_or_default())?;
        let Some(command) = &made.command else {
            writeln!(
                out,
                "Found no command that starts the server; fill in `[server]` to check it while it runs."
            )?;
            return writeln!(out, "Next: `toolvet check` lints the source.");
        };
        let place = (made.folder != paths::current()).then(|| format!(" in {}", paths::shown(&made.folder)));
        writeln!(
            out,
            "The server starts with `{}`{}.",
            printable(&command.join(" ")),
            place.unwrap_or_default()
        )?;
        if !made.made_up.is_empty() {
            let names = list(made.made_up.iter().map(|name| format!("`{name}`")), "and");
            writeln!(out, "It gets a made-up {names}, unless the environment has a real one.")?;
        }
        let first = made.preparation.as_ref().map(|step| format!("`{step}`, then "));
        writeln!(out, "Next: {}`toolvet check . --live` lints the running server.", first.unwrap_or_default())
    })?;
    Ok(Verdict::Passed)
}
