use toolvet_core::text::{mask_credentials, printable, shorten};

use crate::secrets::Secrets;

/// Why toolvet could not do its job with a server. It holds no secret, and is safe to print.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    message: String,
    advice: Option<String>,
    output: Vec<String>,
}

pub(crate) fn root_cause(mut error: &dyn std::error::Error) -> String {
    while let Some(source) = error.source() {
        error = source;
    }
    error.to_string()
}

impl Error {
    pub(crate) fn new(message: impl AsRef<str>) -> Self {
        Self {
            message: printable(&mask_credentials(message.as_ref())).into(),
            advice: None,
            output: Vec::new(),
        }
    }

    pub(crate) fn caused(what: &str, error: &dyn std::error::Error) -> Self {
        let (outer, root) = (error.to_string(), root_cause(error));
        Self::new(if outer.contains(&root) {
            format!("{what}: {outer}")
        } else {
            format!("{what}: {outer}: {root}")
        })
    }

    /// For an error that quotes someone who may know a secret.
    pub(crate) fn redacted(mut self, secrets: &Secrets) -> Self {
        self.message = shorten(&secrets.redact(&self.message), 1000).into();
        self.advice = self.advice.map(|advice| secrets.redact(&advice).into());
        self
    }

    pub(crate) fn advise(mut self, advice: impl AsRef<str>) -> Self {
        self.advice = Some(printable(advice.as_ref()).into());
        self
    }

    /// Quotes what the server wrote, if it wrote anything.
    pub(crate) fn quote(mut self, heading: &str, text: &str) -> Self {
        if !text.trim().is_empty() {
            let text = mask_credentials(text);
            self.output.push(format!("{heading}:"));
            self.output
                .extend(text.lines().map(|line| format!("  {}", printable(&line.replace('\t', "  ")))));
        }
        self
    }

    /// What to do, then the end of what the server wrote.
    pub fn help(&self) -> Option<String> {
        let lines: Vec<&str> = self.advice.iter().chain(&self.output).map(String::as_str).collect();
        (!lines.is_empty()).then(|| lines.join("\n"))
    }
}
