//! A first `toolvet.toml`.

use std::path::{Path, PathBuf};

use toolvet_core::text::relative_path;

use super::tooltest::{self, Imported};
use super::{Config, FILE_NAME, start, variables};
use crate::clutter::Folder;
use crate::files::Overlay;
use crate::{Error, discover, paths, read_text, write_atomically};

#[non_exhaustive]
pub struct Initialized {
    pub path: PathBuf,
    /// The `tooltest.toml` that was carried over.
    pub imported: Option<PathBuf>,
    /// What starts the server, if that was found.
    pub command: Option<Vec<String>>,
    /// Where it starts.
    pub folder: PathBuf,
    /// What has to be run before the command works.
    pub preparation: Option<String>,
    /// The variables that got a made-up value.
    pub made_up: Vec<String>,
}

const NO_SERVER: &str = "# [server]\n# command = [\"node\", \"dist/index.js\"]\n";
/// A first start may have to compile the server.
const BUILD_SECONDS: u32 = 600;

/// Writes a commented configuration into `folder`. An existing one is never replaced.
pub fn init(folder: &Path) -> Result<Initialized, Error> {
    let folder = paths::absolute(folder);
    let path = folder.join(FILE_NAME);
    if path.symlink_metadata().is_ok() {
        return Err(
            Error::new(format!("{} exists already", paths::shown(&path))).help("edit it, or delete it first")
        );
    }
    // tooltest looks for its file up to the top of the checkout.
    let top = paths::repository_root(&folder).unwrap_or_else(|| folder.clone());
    let candidates = folder.ancestors().take_while(|above| above.starts_with(&top));
    let imported = candidates.map(|above| above.join(tooltest::FILE_NAME)).find(|path| path.is_file());
    let Imported { rules, probe } = match &imported {
        Some(path) => tooltest::import(&read_text(path)?)?,
        None => Imported::default(),
    };
    let (config, overlay) = (Config::default(), Overlay::default());
    let files = discover::files_under(&folder, &config, &mut Vec::new());
    let project = Folder::new(&folder, files, &config, &overlay);
    let code = project.code(&overlay);
    let mut packages: Vec<&Path> = project.sdk_manifests.iter().filter_map(|path| path.parent()).collect();
    packages.sort_by_key(|package| package.iter().count());
    let found = packages.into_iter().chain([folder.as_path()]).find_map(|package| {
        let own: Vec<_> = code.iter().filter(|file| file.path().starts_with(package)).cloned().collect();
        Some((package, start::find(package, &own)?, variables::find(package, &own)))
    });
    let (home, start, variables) = match found {
        Some((package, start, variables)) => (package, Some(start), variables),
        None => (folder.as_path(), None, variables::Variables::new()),
    };
    let cwd = relative_path(home, &folder);
    let server =
        start.as_ref().map_or_else(|| NO_SERVER.into(), |start| server_table(start, &cwd, &variables));
    let text = include_str!("template.toml").replace("{probe}", &probe).replace("{rules}", &rules);
    let text = text.replace("{server}", &server);
    write_atomically(&path, |file| file.write_all(text.as_bytes()))?;
    let (command, preparation) = start.map(|start| (start.command, start.preparation)).unzip();
    let made_up = variables.into_iter().filter(|(_, is_needed)| *is_needed).map(|(name, _)| name).collect();
    Ok(Initialized {
        path,
        imported,
        folder: home.into(),
        command,
        preparation: preparation.flatten(),
        made_up,
    })
}

fn server_table(start: &start::Start, cwd: &str, variables: &variables::Variables) -> String {
    let array = |words: Vec<&String>| {
        let one_line =
            toml::Value::Array(words.iter().map(|word| word.as_str().into()).collect()).to_string();
        if one_line.len() <= 90 {
            return one_line;
        }
        let lines = words.iter().map(|word| format!("    {},\n", toml::Value::from(word.as_str())));
        format!("[\n{}]", lines.collect::<String>())
    };
    let mut table = format!("[server]\ncommand = {}\n", array(start.command.iter().collect()));
    if cwd != "." {
        table += &format!("cwd = {}\n", toml::Value::from(cwd));
    }
    if start.compiles {
        table += &format!("# The first start compiles the server.\ntimeout = {BUILD_SECONDS}\n");
    }
    if !variables.is_empty() {
        table += "# The server reads these. Each is passed on where it is set.\n";
        table += &format!("pass-env = {}\n", array(variables.keys().collect()));
    }
    let needed = variables.iter().filter(|(_, is_needed)| **is_needed).map(|(name, _)| name);
    let values: String = needed.map(|name| format!("{name} = \"{}\"\n", variables::made_up(name))).collect();
    if !values.is_empty() {
        table += "\n# Made-up values, so that it starts where those are not set. Keep real ones out of this file.\n";
        table += &format!("[server.env]\n{values}");
    }
    table
}
