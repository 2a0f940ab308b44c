//! Packages toolvet, and checks that each way to install it works.

mod check;
mod notices;
mod npm;

use std::path::PathBuf;

use anyhow::Result;
use clap::ValueEnum;

#[derive(clap::Subcommand)]
pub enum Task {
    /// Pack the npm packages into target/dist/npm
    Npm {
        /// A folder with TRIPLE/toolvet for every platform. Without it, only this machine's is built
        #[arg(long, value_name = "DIR")]
        binaries: Option<PathBuf>,
    },
    /// Write the dependencies' licence notices to LICENSE-THIRD-PARTY, which the packages then include
    Notices {
        #[arg(long, value_name = "TRIPLE")]
        target: String,
    },
    /// Install toolvet outside the checkout and lint a file with it. The Git routes install HEAD
    Check {
        /// [default: all]
        routes: Vec<check::Route>,

        /// Turn the optimiser off, which makes the builds several times faster
        #[arg(long)]
        unoptimized: bool,
    },
}

pub fn run(task: &Task) -> Result<()> {
    match task {
        Task::Npm { binaries } => {
            let tarballs = match binaries {
                Some(folder) => npm::pack_all(folder)?,
                None => npm::pack_for_host(&mut crate::shell::cargo())?,
            };
            tarballs.iter().for_each(|tarball| println!("{}", tarball.display()));
            Ok(())
        }
        Task::Notices { target } => notices::write(target),
        Task::Check { routes, unoptimized } => {
            let routes = if routes.is_empty() { check::Route::value_variants() } else { routes };
            routes.iter().try_for_each(|route| check::run(*route, *unoptimized))
        }
    }
}
