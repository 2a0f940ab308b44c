//! Reads a server's entry from the configuration file of Claude, Cursor, VS Code, Codex and the like.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;
use toolvet_core::Json;
use toolvet_core::json::{self, Member, Syntax};
use toolvet_core::text::{closest, code, list};

use crate::{Endpoint, Error, HttpServer, StdioServer};

const TABLES: [&str; 6] =
    ["/mcpServers", "/servers", "/mcp/servers", "/mcp_servers", "/context_servers", "/mcp"];
/// A file in one of these belongs to the folder above.
const SETTINGS_FOLDERS: [&str; 4] = [".vscode", ".cursor", ".codex", ".claude"];

/// Gives a file's text, or the whole message of why it cannot.
type ReadText = fn(&Path) -> Result<String, String>;

impl Endpoint {
    /// `name` may be left out where the file has one server.
    pub fn from_client_config(path: &Path, name: Option<&str>, read: ReadText) -> Result<Self, Error> {
        let config = load(path, read)?;
        let entry = choose(&entries(&config), name, path)?;
        let mut workspace = std::path::absolute(path).unwrap_or_else(|_| path.into());
        workspace.pop();
        if SETTINGS_FOLDERS.iter().any(|folder| workspace.ends_with(folder)) {
            workspace.pop();
        }
        Entry { json: &entry.value, workspace, read, variable: &|name| std::env::var(name).ok() }.endpoint()
    }

    /// The names of the servers that the client would start.
    pub fn enabled_in_client_config(path: &Path, read: ReadText) -> Result<Vec<String>, Error> {
        let config = load(path, read)?;
        let (mut entries, mut seen) = (entries(&config), FxHashSet::default());
        let flag = |entry: &Member, key| entry.value.get(key).and_then(Json::as_bool);
        entries.retain(|entry| {
            seen.insert(entry.key.clone())
                && flag(entry, "disabled") != Some(true)
                && flag(entry, "enabled") != Some(false)
        });
        if entries.is_empty() {
            return Err(Error::new(format!("`{}` enables no MCP server", path.display())));
        }
        Ok(entries.iter().map(|entry| entry.key.to_string()).collect())
    }
}

fn load(path: &Path, read: ReadText) -> Result<Json, Error> {
    parse(&read(path).map_err(Error::new)?, path)
        .map_err(|cause| Error::new(format!("cannot read `{}`: {cause}", path.display())))
}

/// The causes quote no text, since these files hold secrets.
fn parse(text: &str, path: &Path) -> Result<Json, String> {
    let at = |offset: usize| {
        format!(
            "syntax error on line {}",
            text.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1
        )
    };
    if path.extension().is_some_and(|extension| extension == "toml") {
        return toml::from_str(text).map_err(|error| at(error.span().map_or(0, |span| span.start)));
    }
    let parsed = json::parse(text, Syntax::Saved).map_err(|error| error.to_string())?;
    match parsed.errors.first() {
        Some(error) => Err(at(error.offset)),
        None => Ok(parsed.values.into_iter().next().unwrap_or_default()),
    }
}

/// Claude Code keeps the servers of each project apart; those of the current folder come first.
fn entries(config: &Json) -> Vec<&Member> {
    let here = std::env::current_dir().unwrap_or_default();
    let projects = config.get("projects").map_or(&[][..], Json::members).iter();
    let projects = projects.filter(|project| here.starts_with(&project.key)).map(|project| &project.value);
    let tables =
        projects.chain([config]).flat_map(|scope| TABLES.iter().filter_map(|table| scope.pointer(table)));
    let is_server = |entry: &&Member| {
        ["command", "url", "serverUrl", "httpUrl"].iter().any(|key| entry.value.get(key).is_some())
    };
    tables.chain([config]).flat_map(Json::members).filter(is_server).collect()
}

fn choose<'a>(entries: &[&'a Member], name: Option<&str>, path: &Path) -> Result<&'a Member, Error> {
    let (path, names) = (path.display(), entries.iter().map(|entry| entry.key.as_str()));
    let known = format!("it has {}", list(names.clone().map(code), "and"));
    match (name, entries) {
        (_, []) => Err(Error::new(format!("`{path}` defines no MCP server")).advise(
            "servers go under `mcpServers`, `servers` or `mcp_servers`, each with a `command` or a `url`",
        )),
        (None, [only]) => Ok(only),
        (None, _) => {
            Err(Error::new(format!("`{path}` has several servers; name one with `--server`")).advise(known))
        }
        (Some(name), _) => entries.iter().copied().find(|entry| entry.key == name).ok_or_else(|| {
            let advice = closest(name, names).map_or(known, |near| format!("did you mean {}?", code(near)));
            Error::new(format!("`{path}` has no server called {}", code(name))).advise(advice)
        }),
    }
}

struct Entry<'a> {
    json: &'a Json,
    workspace: PathBuf,
    read: ReadText,
    variable: &'a dyn Fn(&str) -> Option<String>,
}

impl Entry<'_> {
    fn endpoint(&self) -> Result<Endpoint, Error> {
        match ["url", "serverUrl", "httpUrl"].iter().find_map(|key| self.json.get_str(key)) {
            Some(url) => self.http(url).map(Endpoint::Http),
            None => self.stdio().map(Endpoint::Stdio),
        }
    }

    fn http(&self, url: &str) -> Result<HttpServer, Error> {
        let mut headers = [self.pairs("headers")?, self.pairs("http_headers")?].concat();
        let from_environment = self.pairs("env_http_headers")?.into_iter();
        headers.extend(from_environment.filter_map(|(header, name)| Some((header, (self.variable)(&name)?))));
        if let Some(name) = self.json.get_str("bearer_token_env_var") {
            headers.push(("Authorization".into(), format!("Bearer {}", self.resolve(name)?)));
        }
        Ok(HttpServer { url: self.expand(url)?, headers, ..HttpServer::default() })
    }

    fn stdio(&self) -> Result<StdioServer, Error> {
        let words = |key| {
            self.json
                .get(key)
                .map_or(&[][..], |value| value.as_array().unwrap_or(std::slice::from_ref(value)))
        };
        let command = words("command").iter().chain(words("args")).map(|word| self.text(word));
        let forwarded = words("env_vars").iter().filter_map(Json::as_str);
        let mut env: Vec<_> =
            forwarded.filter_map(|name| Some((name.to_owned(), (self.variable)(name)?))).collect();
        if let Some(file) = self.json.get_str("envFile") {
            env.extend(env_file(&(self.read)(&self.workspace.join(self.expand(file)?)).map_err(Error::new)?));
        }
        env.extend([self.pairs("env")?, self.pairs("environment")?].concat());
        let folder = self.json.get_str("cwd").map(|folder| self.expand(folder)).transpose()?;
        let cwd = Some(self.workspace.join(folder.unwrap_or_default()));
        Ok(StdioServer { command: command.collect::<Result<_, _>>()?, env, inherit_env: false, cwd })
    }

    fn pairs(&self, key: &str) -> Result<Vec<(String, String)>, Error> {
        let members = self.json.get(key).map_or(&[][..], Json::members).iter();
        let given = members.filter(|member| !member.value.is_null());
        given.map(|member| Ok((member.key.to_string(), self.text(&member.value)?))).collect()
    }

    fn text(&self, value: &Json) -> Result<String, Error> {
        value.as_str().map_or_else(|| Ok(value.to_string()), |text| self.expand(text))
    }

    fn expand(&self, mut text: &str) -> Result<String, Error> {
        let mut expanded = String::new();
        while let Some((before, rest)) = text.split_once("${")
            && let Some((reference, after)) = rest.split_once('}')
        {
            expanded.extend([before, &self.resolve(reference)?]);
            text = after;
        }
        Ok(expanded + text)
    }

    fn resolve(&self, reference: &str) -> Result<String, Error> {
        let (reference, default) =
            reference.split_once(":-").map_or((reference, None), |(name, default)| (name, Some(default)));
        // toolvet cannot prompt as VS Code does, so `${input:api-key}` is read from `API_KEY`.
        let name = match reference.strip_prefix("input:") {
            Some(input) => input.to_ascii_uppercase().replace(['-', '.'], "_"),
            None => reference.trim_start_matches("env:").into(),
        };
        let value = match reference {
            "workspaceFolder" => Some(self.workspace.display().to_string()),
            "workspaceFolderBasename" => self.workspace.file_name().map(|name| name.display().to_string()),
            "userHome" => std::env::home_dir().map(|home| home.display().to_string()),
            "pathSeparator" | "/" => Some(std::path::MAIN_SEPARATOR.into()),
            _ => (self.variable)(&name),
        };
        value.or(default.map(str::to_owned)).ok_or_else(|| {
            Error::new(format!("the server's configuration needs {}, which has no value", code(reference)))
                .advise(format!("set the environment variable {}", code(&name)))
        })
    }
}

fn env_file(text: &str) -> Vec<(String, String)> {
    let lines = text
        .lines()
        .map(|line| line.trim().trim_start_matches("export "))
        .filter(|line| !line.starts_with('#'));
    let unquote = |value: &str| {
        let quoted = ['"', '\''].into_iter().find_map(|quote| value.strip_prefix(quote)?.rsplit_once(quote));
        quoted.or_else(|| value.split_once(" #")).map_or(value, |(inner, _)| inner).to_owned()
    };
    lines
        .filter_map(|line| line.split_once('='))
        .map(|(name, value)| (name.trim().into(), unquote(value.trim())))
        .collect()
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn endpoint(config: Value) -> Result<Endpoint, Error> {
        let config = config.into();
        let json = &choose(&entries(&config), Some("notes"), Path::new("mcp.json"))?.value;
        let variable = |name: &str| (name == "API_KEY").then(|| "k".to_owned());
        Entry { json, workspace: "app".into(), read: |_| Ok(String::new()), variable: &variable }.endpoint()
    }

    #[test]
    fn each_clients_variables_are_filled() {
        let args = ["${workspaceFolder}/a.js", "${API_KEY}${env:API_KEY}${input:api-key}", "${PORT:-80}"];
        let entry = json!({ "notes": { "command": "node", "args": args, "env": { "N": 1 } } });
        for config in [json!({ "mcpServers": entry }), json!({ "mcp": { "servers": entry } }), entry] {
            let Ok(Endpoint::Stdio(server)) = endpoint(config) else { panic!() };
            assert_eq!(server.command, ["node", "app/a.js", "kkk", "80"]);
            assert_eq!(server.env, [("N".into(), "1".into())]);
        }
    }

    #[test]
    fn codex_takes_its_token_from_the_environment() {
        let text = "[mcp_servers.notes]\nurl = 'http://localhost/mcp'\nbearer_token_env_var = 'API_KEY'";
        let Ok(Endpoint::Http(server)) = endpoint(toml::from_str(text).unwrap()) else { panic!() };
        assert_eq!(server.headers, [("Authorization".into(), "Bearer k".into())]);
    }

    #[test]
    fn what_is_missing_is_named() {
        let help = |config| endpoint(config).err().unwrap().help().unwrap();
        assert!(help(json!({ "servers": { "notes": { "url": "${env:HOST}" } } })).contains("`HOST`"));
        assert_eq!(help(json!({ "servers": { "note": { "url": "" } } })), "did you mean `note`?");
    }
}
