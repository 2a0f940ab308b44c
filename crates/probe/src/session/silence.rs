//! Tells a server that has stopped answering from a few tools that hang. It may well answer a ping, or
//! start again, so only calls can show it.

use toolvet_core::transcript::{Exchange, Intent};

use super::{Request, Session};
use crate::Error;

/// After this many, one more call decides: one that has worked before, if there is one.
const SUSPECT_SILENCES: usize = 3;

#[derive(Default)]
pub(super) struct Silences {
    in_a_row: usize,
    /// The latest ordinary call of a reader that worked.
    control: Option<Request>,
}

impl Session {
    pub(super) async fn count_silence(&mut self, request: Request, exchange: &Exchange) {
        if exchange.protocol_check().is_some() || exchange.method() == "completion/complete" {
            return;
        }
        if exchange.response().is_some() {
            self.silences.in_a_row = 0;
            if request.only_reads && request.intent.is_ordinary() && exchange.is_success() {
                self.silences.control = Some(Request { intent: Intent::Support, ..request });
            }
        }
        let mut methods = exchange.interleaved.iter().filter_map(|message| message.get_str("method"));
        if !exchange.is_silent()
            || exchange.is_staged()
            || methods.any(|method| method == "notifications/progress")
        {
            return;
        }
        self.silences.in_a_row += 1;
        if self.silences.in_a_row == SUSPECT_SILENCES
            && let Some(control) = self.silences.control.clone()
        {
            let is_silent = self.request_once(control).await.is_silent();
            self.silences.in_a_row = if is_silent { SUSPECT_SILENCES + 1 } else { 0 };
        }
        if self.silences.in_a_row > SUSPECT_SILENCES {
            let message = format!("the server left {} calls in a row unanswered", self.silences.in_a_row);
            self.obstacle = Some(Error::new(message));
            self.give_up();
        }
    }
}
