//! The flags that name a server and say how to reach it. Nothing else ever starts a process.

use std::path::{Path, PathBuf};
use std::time::Duration;

use toolvet_core::Catalog;
use toolvet_core::text::{code, printable};
use toolvet_probe::{Endpoint, HttpServer, OAuthClient, SessionOptions, StdioServer};
use toolvet_project::{Config, Inputs};

use crate::failure::{Failure, Result};
use crate::project::InputArgs;
use crate::{output, runtime};

#[derive(Clone, Default, clap::Args)]
#[command(next_help_heading = "Server")]
pub struct ServerArgs {
    /// The command that starts a stdio server
    #[arg(last = true, value_name = "COMMAND", group = "endpoint")]
    command: Vec<String>,

    /// The MCP endpoint of an HTTP server
    #[arg(long, group = "endpoint")]
    url: Option<String>,

    /// Take the server from the configuration file of Claude, Cursor, VS Code or Codex
    #[arg(long, value_name = "FILE", group = "endpoint")]
    mcp_config: Option<PathBuf>,

    /// Which server of --mcp-config, if it has several
    #[arg(long, value_name = "NAME", requires = "mcp_config")]
    server: Option<String>,

    /// Use the `[server]` table of toolvet.toml
    #[arg(long, group = "endpoint")]
    pub live: bool,

    /// Set a variable for the server; a bare NAME passes on its current value
    #[arg(long, value_name = "NAME[=VALUE]")]
    env: Vec<String>,

    /// Pass on the whole environment, not only the few variables that clients pass
    #[arg(long)]
    inherit_env: bool,

    /// The folder to start the server in
    #[arg(long, value_name = "DIR")]
    cwd: Option<PathBuf>,

    /// Send this header with every request
    #[arg(long, value_name = "NAME: VALUE")]
    header: Vec<String>,

    /// Send the value of this environment variable as a bearer token
    #[arg(long, value_name = "NAME")]
    token_env: Option<String>,

    /// How long to wait for each reply [default: 30]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,

    #[command(flatten)]
    oauth: OAuthArgs,
}

#[derive(Clone, Default, clap::Args)]
#[command(next_help_heading = "OAuth")]
struct OAuthArgs {
    /// A client that is already registered with the authorization server
    #[arg(long, value_name = "ID")]
    client_id: Option<String>,

    /// The environment variable that holds that client's secret
    #[arg(long, value_name = "NAME", requires = "client_id")]
    client_secret_env: Option<String>,

    /// That client's private key (P-256 or RSA, PKCS #8 PEM), in place of a secret
    #[arg(long, value_name = "FILE", requires = "client_id", conflicts_with = "client_secret_env")]
    client_key: Option<PathBuf>,

    /// Ask for this scope, not for those that the server names
    #[arg(long, value_delimiter = ',')]
    scope: Vec<String>,

    /// The only authorization server to deal with; a secret or key needs it
    #[arg(long, value_name = "URL")]
    issuer: Option<String>,
}

impl ServerArgs {
    pub fn is_given(&self) -> bool {
        self.live || !self.command.is_empty() || self.url.is_some() || self.mcp_config.is_some()
    }

    /// Whether the flags name a server that runs elsewhere, and not one of the project's.
    pub fn is_foreign(&self, endpoint: &Endpoint) -> bool {
        matches!(endpoint, Endpoint::Http(_)) && (self.url.is_some() || self.mcp_config.is_some())
    }

    /// The server that the flags name, or else the one in the configuration.
    pub fn resolve(&self, config: &Config) -> Result<(Endpoint, SessionOptions)> {
        let mut options = SessionOptions { revision: config.protocol, ..SessionOptions::default() };
        let mut endpoint = if let Some(url) = &self.url {
            Endpoint::Http(HttpServer { url: url.clone(), ..HttpServer::default() })
        } else if let Some(file) = &self.mcp_config {
            Endpoint::from_client_config(file, self.server.as_deref(), read_text)?
        } else if !self.command.is_empty() {
            Endpoint::Stdio(StdioServer { command: self.command.clone(), ..StdioServer::default() })
        } else {
            self.configured(config, &mut options)?
        };
        match &mut endpoint {
            Endpoint::Stdio(server) => self.adjust_stdio(server)?,
            Endpoint::Http(server) => self.adjust_http(server)?,
        }
        options.timeout = self.timeout.unwrap_or(options.timeout);
        Ok((endpoint, options))
    }

    fn configured(&self, config: &Config, options: &mut SessionOptions) -> Result<Endpoint> {
        let server = config.server.clone().ok_or_else(|| {
            Failure::new("no server is named")
                .help("give `-- COMMAND` or `--url URL`, or add a `[server]` table to toolvet.toml, as `toolvet init` does")
        })?;
        let timeout = server.timeout.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        options.timeout = timeout.unwrap_or(options.timeout);
        let Some(url) = server.url else {
            let passed = server.pass_env.into_iter().filter_map(|name| {
                let value = std::env::var(&name).ok().filter(|value| !value.is_empty())?;
                Some((name, value))
            });
            let mut env = server.env;
            env.extend(passed);
            let (command, env) = (server.command, env.into_iter().collect());
            return Ok(Endpoint::Stdio(StdioServer {
                command,
                env,
                inherit_env: server.inherit_env,
                cwd: server.cwd,
            }));
        };
        let mut headers: Vec<_> = server.headers.into_iter().collect();
        if let Some(name) = server.token_env.filter(|_| self.token_env.is_none()) {
            headers.push(bearer("token-env", &name)?);
        }
        Ok(Endpoint::Http(HttpServer { url, headers, ..HttpServer::default() }))
    }

    fn adjust_stdio(&self, server: &mut StdioServer) -> Result<()> {
        if !self.header.is_empty() || self.token_env.is_some() || self.oauth.client_id.is_some() {
            return Err(Failure::new("`--header`, `--token-env` and `--client-id` are for an HTTP server")
                .help("a stdio server takes its credentials from `--env NAME`"));
        }
        for setting in &self.env {
            server.env.push(match setting.split_once('=') {
                Some((name, value)) => (name.into(), value.into()),
                None => (setting.clone(), variable("--env", setting)?),
            });
        }
        server.inherit_env |= self.inherit_env;
        server.cwd = self.cwd.clone().or(server.cwd.take());
        Ok(())
    }

    fn adjust_http(&self, server: &mut HttpServer) -> Result<()> {
        if !self.env.is_empty() || self.inherit_env || self.cwd.is_some() {
            return Err(Failure::new(
                "`--env`, `--inherit-env` and `--cwd` are for a server that toolvet starts",
            )
            .help("an HTTP server takes its credentials from `--token-env NAME` or `--header`"));
        }
        for header in &self.header {
            let (name, value) = header.split_once([':', '=']).ok_or_else(|| {
                Failure::new("a `--header` has no value").help("write it as `--header \"Name: value\"`")
            })?;
            server.headers.push((name.trim().into(), value.trim().into()));
        }
        server.headers.extend(self.token_env.as_ref().map(|name| bearer("--token-env", name)).transpose()?);
        let OAuthArgs { client_id, client_secret_env, client_key, scope, issuer } = self.oauth.clone();
        let secret = client_secret_env.map(|name| variable("--client-secret-env", &name)).transpose()?;
        server.client = OAuthClient { id: client_id, secret, key: client_key, scopes: scope, issuer };
        Ok(())
    }

    /// The paths, and what the server lists if one was named.
    pub fn beside(&self, input: &InputArgs, config: &Config) -> Result<Inputs> {
        let inputs = input.inputs(self.is_given())?;
        Ok(match self.list(config)? {
            Some(catalog) => inputs.live(catalog, None),
            None => inputs,
        })
    }

    /// As [`Self::list`], but for every server of an `--mcp-config`, under the name that it has there.
    pub fn list_each(&self, config: &Config) -> Result<Vec<Catalog>> {
        let Some(file) = self.mcp_config.as_ref().filter(|_| self.server.is_none()) else {
            return Ok(self.list(config)?.into_iter().collect());
        };
        let has_credentials = self.token_env.is_some() || self.oauth.client_id.is_some() || self.inherit_env;
        if has_credentials || !self.env.is_empty() || !self.header.is_empty() {
            return Err(Failure::new(
                "a variable, header or credential given as a flag would go to every server",
            )
            .help("put it in the entry of the server that needs it"));
        }
        let mut catalogs = Vec::new();
        for name in Endpoint::enabled_in_client_config(file, read_text)? {
            let listed =
                Self { server: Some(name.clone()), ..self.clone() }.list(config).inspect_err(|_| {
                    output::say(&format!("note: the server {} could not be listed", code(&name)));
                })?;
            catalogs.extend(listed.map(|catalog| Catalog { name: printable(&name).into(), ..catalog }));
        }
        Ok(catalogs)
    }

    /// What the server lists, if one was named. No tool is called.
    pub fn list(&self, config: &Config) -> Result<Option<Catalog>> {
        if !self.is_given() {
            return Ok(None);
        }
        let (endpoint, options) = self.resolve(config)?;
        let catalog =
            runtime::block_on_until_interrupted(async { Ok(toolvet_probe::list(endpoint, options).await?) })?;
        if !catalog.complete {
            output::say("note: the server refused to list its prompts or resources, so they are left out");
        }
        Ok(Some(catalog))
    }
}

fn read_text(path: &Path) -> std::result::Result<String, String> {
    toolvet_project::read_text(path).map(|file| file.text().into()).map_err(|error| error.message)
}

fn bearer(flag: &str, name: &str) -> Result<(String, String)> {
    let token = variable(flag, name)?;
    if token.trim().is_empty() {
        return Err(Failure::new(format!("`{flag}` names `{name}`, which is empty")));
    }
    Ok(("Authorization".into(), format!("Bearer {}", token.trim().trim_start_matches("Bearer "))))
}

fn variable(flag: &str, name: &str) -> Result<String> {
    std::env::var(name).map_err(|_| {
        // Anything else may be the secret itself, given by mistake.
        let is_name = name.chars().all(|character| matches!(character, 'A'..='Z' | '0'..='9' | '_'));
        let variable = if is_name { format!("a variable, `{name}`,") } else { "a variable".into() };
        Failure::new(format!("`{flag}` names {variable} that is not set"))
            .help("give the name of an environment variable, not its value")
    })
}

fn seconds(text: &str) -> std::result::Result<Duration, &'static str> {
    let number = text.parse::<f64>().ok().filter(|number| (0.001..=1e6).contains(number));
    number.map(Duration::from_secs_f64).ok_or("expected a number of seconds, from 0.001 to 1000000")
}
