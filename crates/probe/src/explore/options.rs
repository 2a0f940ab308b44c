use std::collections::BTreeMap;
use std::path::PathBuf;

use toolvet_core::{Json, Transcript};

use crate::SessionOptions;

/// What a probe may do, and how. The default calls only tools whose hint and words both say that they read.
#[derive(Clone, Debug)]
pub struct ProbeOptions {
    pub session: SessionOptions,
    pub policy: Policy,
    /// Values that work, by tool and then by parameter. A parameter may be a dotted path.
    pub values: BTreeMap<String, BTreeMap<String, Json>>,
    pub seed: u64,
    /// Random calls for each tool, and random sequences for the server.
    pub cases: usize,
    /// A shell command that puts the server's data back, and the folder to run it in.
    pub reset: Option<(String, PathBuf)>,
    /// Send the calls of this transcript instead of exploring.
    pub replay: Option<Transcript>,
    /// Call this tool, if the policy allows it, and nothing else.
    pub only_tool: Option<String>,
}

/// Which tools may be called. Names may hold `*`.
#[derive(Clone, Debug, Default)]
pub struct Policy {
    pub allow_writes: bool,
    pub allow_destructive: bool,
    pub allow_tools: Vec<String>,
    pub deny_tools: Vec<String>,
    pub allow_network: bool,
    /// The tools whose source is seen to write, whatever their hints and words say.
    pub writers: Vec<String>,
}

impl ProbeOptions {
    /// In the sandbox every call is harmless, and there is no data to put back.
    pub(super) fn in_effect(&self) -> Self {
        let mut options = self.clone();
        if options.session.watch.sandbox {
            (options.policy.allow_destructive, options.policy.allow_network, options.reset) =
                (true, true, None);
        }
        options
    }
}

impl Default for ProbeOptions {
    fn default() -> Self {
        Self {
            session: SessionOptions::default(),
            policy: Policy::default(),
            values: BTreeMap::new(),
            seed: 0,
            cases: 16,
            reset: None,
            replay: None,
            only_tool: None,
        }
    }
}
