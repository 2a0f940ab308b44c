//! What a session does about the sandbox.

use toolvet_core::transcript::{Exchange, Observation};

use super::Session;
use crate::Error;
use crate::watch::Watch;

impl Session {
    pub(crate) fn watch(&mut self) -> &mut Watch {
        &mut self.watch
    }

    /// A port that the server tried as it started is open only from then on.
    pub(super) async fn start(&mut self) -> Result<(), Error> {
        let mut outcome = self.negotiate().await;
        if self.watch.take_new_port() {
            self.drop_link();
            outcome = self.negotiate().await;
        }
        outcome.map_err(|error| {
            let requests = self.transcript().exchanges.iter().flat_map(Exchange::requests);
            let requests = requests
                .take(3)
                .map(|request| format!("made up the reply to {request} at {}", request.host()));
            let notices = self.transcript().events.iter().filter_map(|event| match &event.observation {
                Observation::Notice { text } if self.options.watch.sandbox => Some(text.clone()),
                _ => None,
            });
            error.quote("from the sandbox", &requests.chain(notices).collect::<Vec<_>>().join("\n"))
        })
    }

    /// Records a call that another session made.
    pub(crate) fn adopt(&mut self, exchange: Exchange) {
        self.last_number += 1;
        self.recorder.exchange(Exchange { number: self.last_number, ..exchange });
    }

    pub(crate) fn note(&mut self, text: impl Into<String>) {
        self.observe(Observation::Notice { text: text.into() });
    }
}
