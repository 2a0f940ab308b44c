use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};
use toolvet_core::Outcome;
use toolvet_evidence::{Digest, Envelope, KeyError, PrivateKey, Run, Statement};
use toolvet_project::Config;
use toolvet_report::Format;

use crate::Verdict;
use crate::failure::{Failure, Result};
use crate::log_guard::Syntax;
use crate::output::{OutputArgs, say, write_as, write_to};
use crate::project::{InputArgs, RuleArgs};
use crate::server::ServerArgs;

#[derive(clap::Args)]
pub struct Args {
    /// The Ed25519 private key to sign with, as PKCS #8 PEM
    #[arg(long, value_name = "FILE")]
    key: PathBuf,

    /// Only make a new key in that file, and its public half in FILE.pub
    #[arg(long, conflicts_with_all = ["paths", "endpoint", "output", "report"])]
    generate_key: bool,

    /// Write the envelope to this file, not to standard output
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,

    /// Also write the JSON report whose digest is signed
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,

    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    rules: RuleArgs,
    #[command(flatten)]
    server: ServerArgs,
}

pub fn run(args: &Args) -> Result<Verdict> {
    if args.generate_key {
        return generate_key(&args.key);
    }
    let key = read_key(&args.key, PrivateKey::from_pem)?;
    let config = args.rules.apply(args.input.config()?)?;
    let outcome = args.rules.lint(&args.server.beside(&args.input, &config)?, &config)?;
    args.input.require_definitions(&outcome.readings, &outcome.notices)?;
    let mut report = Vec::new();
    toolvet_report::write(Format::Json, &outcome, &OutputArgs::default().options(&config), &mut report)
        .map_err(|cause| Failure::new(format!("cannot write the report: {cause}")))?;
    let statement =
        Statement::new(outcome.readings.iter().map(AsRef::as_ref), describe(&outcome, &config, &report));
    if let Some(path) = &args.report {
        write_as(Syntax::Verbatim, Some(path), |out| out.write_all(&report))?;
    }
    write_to(args.output.as_deref(), |out| {
        writeln!(out, "{}", serde_json::to_string_pretty(&Envelope::sign(&statement, &key)?)?)
    })?;
    say(&format!("Signed {}", super::verify::summary(&statement)));
    Ok(Verdict::Passed)
}

fn describe(outcome: &Outcome, config: &Config, report: &[u8]) -> Run {
    let mut summary = json!(outcome.summary());
    (summary["ignored"], summary["baselined"]) = (outcome.ignored.into(), outcome.baselined.len().into());
    let settings = config.settings();
    let rules = settings.rules.iter().map(|settings| {
        let options = settings
            .rule
            .options
            .iter()
            .map(|option| (option.name.into(), json!(settings.option(option.name))));
        (
            settings.rule.id.into(),
            Value::Object([("level".into(), json!(settings.level))].into_iter().chain(options).collect()),
        )
    });
    // The file is not quoted, since its `[server]` table may hold secrets.
    let digest = |path: &Option<PathBuf>| Some(Digest::of(&std::fs::read(path.as_ref()?).ok()?));
    Run {
        toolvet: env!("CARGO_PKG_VERSION").into(),
        signed: jiff::Timestamp::now().strftime("%FT%TZ").to_string(),
        probed: outcome.readings.iter().all(|reading| reading.transcript.is_some()),
        passed: toolvet_report::Verdict::of(outcome, config.fail_on.level())
            == toolvet_report::Verdict::Passed,
        findings: Digest::of(report),
        summary,
        configuration: json!({
            "failOn": config.fail_on.level().map_or("never", |level| level.as_str()),
            "protocol": config.protocol.map(|revision| revision.as_str()),
            "targets": settings.targets,
            "file": digest(&config.path),
            "baseline": digest(&config.baseline),
            "rules": rules.collect::<Map<_, _>>(),
        }),
    }
}

pub fn read_key<T>(path: &Path, parse: fn(&str) -> std::result::Result<T, KeyError>) -> Result<T> {
    let read = toolvet_project::read_text(path).map_err(|error| error.message);
    let parse = |text: &str| {
        parse(text).map_err(|cause| format!("cannot read the key `{}`: {cause}", path.display()))
    };
    read.and_then(|file| parse(file.text())).map_err(|message| {
        Failure::new(message).help("`toolvet attest --generate-key --key FILE` makes a pair")
    })
}

fn generate_key(path: &Path) -> Result<Verdict> {
    let pair = PrivateKey::generate().and_then(|key| Ok((key.to_pem()?, key.public().to_pem()?)));
    let (private, public) = pair.map_err(|cause| Failure::new(cause.to_string()))?;
    let public_path = path.with_added_extension("pub");
    if let Some(taken) = [path, &public_path].into_iter().find(|path| path.exists()) {
        return Err(Failure::new(format!(
            "`{}` exists, and toolvet never overwrites a key",
            taken.display()
        )));
    }
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let written = options
        .write(true)
        .create_new(true)
        .open(path)
        .and_then(|mut file| file.write_all(private.as_bytes()));
    written.map_err(|cause| Failure::new(format!("cannot write `{}`: {cause}", path.display())))?;
    write_to(Some(&public_path), |out| out.write_all(public.as_bytes()))?;
    say(&format!(
        "Wrote {}, to keep secret, and {}, to give to those who verify.",
        path.display(),
        public_path.display()
    ));
    Ok(Verdict::Passed)
}
