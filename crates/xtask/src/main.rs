//! Development commands: `cargo xtask --help`.

mod bench;
mod bench_lsp;
mod clients;
mod dist;
mod e2e;
mod ecosystem;
mod environment;
mod fuzz;
mod shell;
mod vscode;

use std::process::ExitCode;

use clap::Parser;

#[derive(Parser)]
enum Task {
    /// Package toolvet, and check that each way to install it works
    #[command(subcommand)]
    Dist(dist::Task),
    /// Install pinned real servers under target/, and run the suites that need Node or Python
    E2e(e2e::Args),
    /// Print the tools and findings that a change gains and loses on real projects
    Ecosystem(ecosystem::Args),
    /// Show real clients each form of tool, and compare what they do with the client targets
    Clients(clients::Args),
    /// Measure speed, memory and hostile inputs against their goals
    Bench(bench::Args),
    /// Measure the language server's latency and memory against their goals
    BenchLsp(bench_lsp::Args),
    /// Drive the packed VS Code extension in code-server, and take its screenshot
    Vscode(vscode::Args),
    /// Fuzz the parsers
    Fuzz(fuzz::Args),
    /// Write the rule index and the configuration's JSON Schema again
    Docs,
    #[command(hide = true)]
    InstantServer,
}

fn main() -> ExitCode {
    let Err(error) = run(Task::parse()) else { return ExitCode::SUCCESS };
    eprintln!("error: {error:#}");
    ExitCode::FAILURE
}

fn run(task: Task) -> anyhow::Result<()> {
    std::env::set_current_dir(shell::repository())?;
    match task {
        Task::Dist(task) => dist::run(&task),
        Task::E2e(args) => e2e::run(&args),
        Task::Ecosystem(args) => ecosystem::run(&args),
        Task::Clients(args) => clients::run(&args),
        Task::Bench(args) => bench::run(&args),
        Task::BenchLsp(args) => bench_lsp::run(&args),
        Task::Vscode(args) => vscode::run(&args),
        Task::Fuzz(args) => fuzz::run(&args),
        Task::Docs => {
            let test = ["test", "--workspace", "--test", "pages", "generated"];
            shell::run(shell::cargo().args(test).env("TOOLVET_WRITE_DOCS", "1"))
        }
        Task::InstantServer => bench::instant_server::run(),
    }
}
