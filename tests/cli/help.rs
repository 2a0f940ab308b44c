use crate::support::Scratch;

const SCREEN: usize = 24;

#[test]
fn the_short_help_of_every_command_fits_a_screen() {
    let scratch = Scratch::new();
    let help = |line: &str| scratch.toolvet(line).exits(0).stdout;
    let top = help("-h");
    let commands = top.lines().skip_while(|line| *line != "Commands:").skip(1);
    let commands = commands.map_while(|line| line.split_whitespace().next()).filter(|name| *name != "help");
    for text in commands.map(|name| help(&format!("{name} -h"))).chain([top.clone()]) {
        assert!(text.lines().count() <= SCREEN, "{text}");
    }
    assert!(help("check -h").contains("--fix") && !help("check -h").contains("--issuer"));
    assert!(help("check --help").contains("--issuer") && help("--help").contains("Exit codes"));
}
