//! `-h` fits one screen, and `--help` has everything.

use clap::error::ErrorKind;
use clap::{Command, Parser};

/// The flags that `-h` shows. A command that is not named shows all of its own.
const COMMON: [(&str, &str); 9] = [
    ("check", "since select fail-on fix format statistics url live"),
    ("probe", "sandbox allow-writes dry-run arg format url env"),
    ("checklist", "probe sandbox store fail-on format url live"),
    ("export", "output url live env"),
    ("diff", "format output url live env"),
    ("login", "url no-browser forget client-id scope"),
    ("mcp", "config select allow-writes url live"),
    ("attest", "key generate-key output report url live"),
    ("verify", "key report url live"),
];

pub fn parse<Cli: Parser>() -> Cli {
    Cli::try_parse().unwrap_or_else(|error| {
        let mut words = std::env::args_os().skip(1);
        let is_short = words.find(|word| word == "-h" || word == "--help").is_some_and(|word| word == "-h");
        if is_short && error.kind() == ErrorKind::DisplayHelp {
            let command = Cli::command().after_help(None::<&'static str>).mut_subcommands(brief);
            // It prints the help and exits.
            command.get_matches();
        }
        error.exit()
    })
}

fn brief(command: Command) -> Command {
    let Some((_, common)) = COMMON.iter().find(|(name, _)| *name == command.get_name()) else {
        return command;
    };
    command.after_help("`--help` lists every option.").mut_args(|arg| {
        let is_hidden = arg.get_long().is_some_and(|long| !common.split(' ').any(|flag| flag == long));
        arg.help_heading(None::<&'static str>).hide(is_hidden)
    })
}
