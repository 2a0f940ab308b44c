//! What the tools do. All that they may read, start and call is settled here, once, at launch.

use std::path::PathBuf;
use std::sync::Arc;

use serde_json::Value;
use tokio::sync::Mutex;
use tokio_util::sync::CancellationToken;
use toolvet_core::Level;
use toolvet_probe::{Endpoint, ProbeOptions, Progress};
use toolvet_project::{Config, Inputs, paths};
use toolvet_report::Options;

use crate::failure::{Failure, Result};
use crate::project::InputArgs;

pub struct Workbench {
    root: PathBuf,
    /// With its links resolved.
    real_root: PathBuf,
    config: Arc<Config>,
    server: Option<(Endpoint, ProbeOptions)>,
    /// Two probes at once would each see the other's calls as the server's doing.
    probing: Mutex<()>,
}

/// The arguments of `check` and `probe`, once they have passed the schema.
#[derive(serde::Deserialize)]
pub struct Request {
    path: PathBuf,
    level: String,
    /// JSON Schema counts `1.0` as an integer.
    offset: f64,
    #[serde(default)]
    list_only: bool,
}

impl Workbench {
    pub fn new(root: PathBuf, config: Config, server: Option<(Endpoint, ProbeOptions)>) -> Result<Self> {
        let real_root = root.canonicalize().ok().filter(|root| root.is_dir());
        let real_root =
            real_root.ok_or_else(|| Failure::new(format!("{} is not a folder", paths::shown(&root))))?;
        Ok(Self { root, real_root, config: Arc::new(config), server, probing: Mutex::default() })
    }

    /// What a probe may do, where a server is named.
    pub fn probe_options(&self) -> Option<&ProbeOptions> {
        self.server.as_ref().map(|(_, options)| options)
    }

    pub async fn check(&self, request: &Request) -> Result<Value> {
        let path = self.resolve(request)?;
        self.lint(request, path, |inputs| inputs).await
    }

    pub async fn probe(
        &self,
        request: &Request,
        progress: &(dyn Fn(Progress<'_>) + Sync),
        cancel: &CancellationToken,
    ) -> Result<Value> {
        let (endpoint, options) = self.server.as_ref().ok_or_else(|| {
            Failure::new("no server is named, and only the user can name one")
                .help("ask them to add `-- COMMAND` or `--url URL` to `toolvet mcp`, and to restart it")
        })?;
        let (path, cancelled) = (self.resolve(request)?, || Failure::new("cancelled"));
        let _turn = cancel.run_until_cancelled(self.probing.lock()).await.ok_or_else(cancelled)?;
        if request.list_only {
            let listing = toolvet_probe::list(endpoint.clone(), options.session.clone());
            let catalog = cancel.run_until_cancelled(listing).await.ok_or_else(cancelled)??;
            return self.lint(request, path, |inputs| inputs.live(catalog, None)).await;
        }
        crate::reset::announce(options);
        let probed = toolvet_probe::probe(endpoint.clone(), options, progress, cancel).await?;
        if probed.transcript.was_interrupted() {
            return Err(cancelled());
        }
        let add_live = |inputs: Inputs| inputs.live(probed.catalog, Some(probed.transcript));
        self.lint(request, path, add_live).await
    }

    fn resolve(&self, request: &Request) -> Result<PathBuf> {
        let (path, shown) = (paths::absolute(&self.root.join(&request.path)), paths::shown(&request.path));
        // By its nearest part that exists, so that the answer does not tell what exists outside.
        let real = path.ancestors().find_map(|part| part.canonicalize().ok());
        if !real.is_some_and(|real| real.starts_with(&self.real_root)) {
            return Err(Failure::new(format!(
                "{shown} is outside the project's root, which is all that may be read"
            )));
        }
        if !path.is_file() && !path.is_dir() {
            return Err(Failure::new(format!("no such file or directory: {shown}")));
        }
        Ok(path)
    }

    async fn lint(
        &self,
        request: &Request,
        path: PathBuf,
        add_live: impl FnOnce(Inputs) -> Inputs,
    ) -> Result<Value> {
        let inputs = add_live(Inputs::default().path(&path).confined_to(&self.real_root));
        let (config, offset) = (Arc::clone(&self.config), request.offset as usize);
        let level =
            Level::ALL.into_iter().find(|level| level.as_str() == request.level).unwrap_or(Level::Info);
        let options = Options {
            current_folder: self.root.clone(),
            fail_on: config.fail_on.level(),
            ..Options::default()
        };
        let work = tokio::task::spawn_blocking(move || {
            let mut outcome = toolvet_project::lint(&inputs, &config)?;
            toolvet_project::prove_fixes(&mut outcome, &inputs, &config)?;
            InputArgs { paths: vec![path], ..InputArgs::default() }.require_checked(&outcome)?;
            Ok(toolvet_report::compact(&outcome, &options, level, offset))
        });
        work.await.map_err(|cause| Failure::new(format!("the check did not finish: {cause}")))?
    }
}
