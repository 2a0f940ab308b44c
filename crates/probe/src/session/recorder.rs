use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use toolvet_core::masking::Masker;
use toolvet_core::transcript::{Coverage, Event, Exchange, Header, Observation, Record, Transport};
use toolvet_core::{Catalog, Transcript};

use super::abridge::Abridger;
use crate::Error;

/// Keeps the transcript, and writes each record to its file at once, so a killed run loses nothing.
pub(super) struct Recorder {
    pub transcript: Transcript,
    pub masker: Masker,
    abridger: Abridger,
    has_abridged: bool,
    file: Option<(PathBuf, io::Result<File>)>,
}

impl Recorder {
    pub fn new(transport: Transport, proxied: bool) -> Self {
        let started = format!("{:.3}", jiff::Timestamp::now());
        let header = Header { toolvet: env!("CARGO_PKG_VERSION").into(), started, transport, proxied };
        Self {
            transcript: Transcript { header, ..Transcript::default() },
            masker: Masker::default(),
            abridger: Abridger::default(),
            has_abridged: false,
            file: None,
        }
    }

    /// Called once the server answers, so that a failed start does not cost an earlier recording.
    pub fn write_to(&mut self, path: &Path) -> Result<(), Error> {
        let folder = path.parent().map_or(Ok(()), std::fs::create_dir_all);
        self.file = Some((path.into(), folder.and_then(|()| File::create(path))));
        let Transcript { header, exchanges, events, .. } = &self.transcript;
        write(&mut self.file, &self.masker, Record::Header(header));
        let records = exchanges.iter().map(Record::Exchange).chain(events.iter().map(Record::Event));
        records.for_each(|record| write(&mut self.file, &self.masker, record));
        self.status()
    }

    pub fn status(&self) -> Result<(), Error> {
        match &self.file {
            Some((path, Err(error))) => {
                Err(Error::new(format!("cannot write `{}`: {error}", path.display())))
            }
            _ => Ok(()),
        }
    }

    pub fn catalog(&mut self, catalog: &Catalog) {
        self.abridger.learn(catalog);
        write(&mut self.file, &self.masker, Record::Catalog(catalog));
    }

    pub fn exchange(&mut self, mut exchange: Exchange) {
        if let Some(definitions) = exchange.result().filter(|_| exchange.subject.is_none()) {
            self.masker.learn(definitions);
        }
        self.abridger.fit(&mut exchange);
        if exchange.abridged.is_some() && !std::mem::replace(&mut self.has_abridged, true) {
            self.event(Event {
                exchange: None,
                observation: Observation::Notice { text: Abridger::notice() },
            });
        }
        write(&mut self.file, &self.masker, Record::Exchange(self.transcript.exchanges.push_mut(exchange)));
    }

    pub fn coverage(&mut self, coverage: Coverage) {
        write(&mut self.file, &self.masker, Record::Coverage(self.transcript.coverage.push_mut(coverage)));
    }

    pub fn event(&mut self, event: Event) {
        write(&mut self.file, &self.masker, Record::Event(self.transcript.events.push_mut(event)));
    }
}

fn write(target: &mut Option<(PathBuf, io::Result<File>)>, masker: &Masker, record: Record<'_>) {
    if let Some((_, state)) = target
        && let Ok(file) = state
        && let Err(error) =
            record.line(masker).map_err(io::Error::from).and_then(|line| file.write_all(line.as_bytes()))
    {
        *state = Err(error);
    }
}
