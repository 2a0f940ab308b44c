//! Files as text, places in them, and the small helpers that messages are written with.

mod credential;
mod file;
mod lexicon;
mod needles;
mod path;
mod secret_name;
mod words;

pub use credential::{
    Credential, could_be_secret, credentials, mask_credentials, secret_default, without_leak_marks,
};
pub use file::{Position, SourceFile, Span, relative_path};
pub use lexicon::{Lexicon, Words, is_letter_or_digit, is_word_byte, mentions, name_words, words};
pub use needles::Needles;
pub use path::{without_dots, without_verbatim_prefix};
pub use secret_name::{Secrecy, is_secret_name, secrecy};
pub use words::{about, closest, code, count, estimated_tokens, list, percent_decode, printable, shorten};
