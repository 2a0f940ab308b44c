//! A transcript as JSON Lines: a header, then one record to a line.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Coverage, Event, Exchange, Transcript, Transport};
use crate::json::{self, Syntax};
use crate::masking::Masker;
use crate::{Catalog, Json, Origin, SubjectKind};

const FORMAT: &str = "toolvet-transcript";
const VERSION: i64 = 1;
const MAX_HEADER_BYTES: usize = 16 * 1024;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Header {
    /// The version of toolvet that recorded it.
    pub toolvet: String,
    /// An RFC 3339 time.
    pub started: String,
    pub transport: Transport,
    /// Whether the server ran behind toolvet's proxy.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub proxied: bool,
}

/// One line of the file.
#[derive(Clone, Copy)]
pub enum Record<'a> {
    Header(&'a Header),
    Catalog(&'a Catalog),
    Exchange(&'a Exchange),
    Coverage(&'a Coverage),
    Event(&'a Event),
}

#[derive(Debug, thiserror::Error)]
pub enum ParseError {
    #[error("the first line is not the header of a toolvet transcript")]
    NoHeader,
    #[error("the transcript has format version {0}, and this toolvet reads version {VERSION}")]
    Version(String),
    #[error("line {line} of the transcript is damaged: {reason}")]
    Damaged { line: usize, reason: String },
}

impl Record<'_> {
    /// With its line end, and without the server's credentials.
    pub fn line(self, masker: &Masker) -> serde_json::Result<String> {
        #[derive(Serialize)]
        struct FirstLine<'a> {
            format: &'static str,
            version: i64,
            #[serde(flatten)]
            header: &'a Header,
        }
        fn keyed(key: &str, value: &impl Serialize) -> serde_json::Result<Json> {
            Ok(Json::object([(key, serde_json::to_value(value)?.into())]))
        }
        let mut line = match self {
            Self::Header(header) => {
                serde_json::to_value(FirstLine { format: FORMAT, version: VERSION, header }).map(Json::from)
            }
            Self::Catalog(catalog) => keyed("catalog", &catalog_to_json(catalog)),
            Self::Exchange(exchange) => keyed("exchange", exchange),
            Self::Coverage(coverage) => keyed("coverage", coverage),
            Self::Event(event) => keyed("event", event),
        }?;
        masker.mask(&mut line);
        Ok(serde_json::to_string(&line)? + "\n")
    }
}

/// Looks at the first line only.
pub fn is_transcript(text: &str) -> bool {
    first_line(text).is_some()
}

fn first_line(text: &str) -> Option<Json> {
    let start = text[..text.floor_char_boundary(MAX_HEADER_BYTES)].trim_start_matches('\u{feff}');
    let line = start.lines().next().filter(|line| line.contains(FORMAT))?;
    parse_line(line).ok().filter(|header| header.get_str("format") == Some(FORMAT))
}

/// A last line that is cut off is left out: the run that wrote it was killed.
pub fn parse(text: &str) -> Result<(Catalog, Transcript), ParseError> {
    let header = first_line(text).ok_or(ParseError::NoHeader)?;
    if let Some(version) = header.get("version").filter(|version| version.as_i64() != Some(VERSION)) {
        return Err(ParseError::Version(version.to_string()));
    }
    let header = decode(&header).map_err(|reason| ParseError::Damaged { line: 1, reason })?;
    let mut transcript = Transcript { header, ..Transcript::default() };
    let mut catalog = Catalog::new("server", Origin::Live);
    let mut lines = text.lines().zip(1..).skip(1).filter(|(text, _)| !text.trim().is_empty()).peekable();
    while let Some((text, line)) = lines.next() {
        let record = parse_line(text);
        if record.is_err() && lines.peek().is_none() {
            break;
        }
        let added = record.and_then(|record| add(record, &mut catalog, &mut transcript));
        added.map_err(|reason| ParseError::Damaged { line, reason })?;
    }
    Ok((catalog, transcript))
}

fn parse_line(line: &str) -> Result<Json, String> {
    let mut parsed = json::parse(line, Syntax::Strict).map_err(|error| error.to_string())?;
    match parsed.errors.into_iter().next() {
        Some(error) => Err(error.message),
        None => Ok(parsed.values.pop().unwrap_or_default()),
    }
}

fn decode<T: DeserializeOwned>(json: &Json) -> Result<T, String> {
    serde_json::from_value(json.to_value()).map_err(|error| crate::text::printable(&error.to_string()).into())
}

fn add(record: Json, catalog: &mut Catalog, transcript: &mut Transcript) -> Result<(), String> {
    for member in record.into_members() {
        match member.key.as_str() {
            "catalog" => *catalog = catalog_from_json(decode(&member.value)?)?,
            "coverage" => transcript.coverage.push(decode(&member.value)?),
            "event" => transcript.events.push(decode(&member.value)?),
            "exchange" => {
                let mut exchange: Exchange = decode(&member.value)?;
                let previous = transcript.exchanges.last().map_or(0, |last| last.number);
                if exchange.number == 0 {
                    exchange.number = previous.saturating_add(1);
                }
                if exchange.number <= previous {
                    return Err(format!("exchange {} follows exchange {previous}", exchange.number));
                }
                transcript.exchanges.push(exchange);
            }
            // A later version may add kinds of record.
            _ => {}
        }
    }
    Ok(())
}

fn catalog_to_json(catalog: &Catalog) -> Json {
    let about = [
        ("name", catalog.name.as_str().into()),
        ("revision", catalog.revision.as_str().into()),
        ("complete", catalog.complete.into()),
        ("server", catalog.server.clone()),
    ];
    let lists = SubjectKind::ALL.map(|kind| {
        (kind.list_key(), Json::array(catalog.of_kind(kind).map(|(_, subject)| subject.definition.clone())))
    });
    Json::object(about.into_iter().chain(lists))
}

fn catalog_from_json(mut json: Json) -> Result<Catalog, String> {
    let mut catalog = Catalog::new(json.get_str("name").unwrap_or("server"), Origin::Live);
    catalog.revision = json.get_str("revision").map(str::parse).transpose()?.unwrap_or_default();
    catalog.complete = json.get("complete").and_then(Json::as_bool).unwrap_or(true);
    catalog.server = json.remove("server").unwrap_or_else(Json::empty_object);
    catalog.extend_from_list(json);
    Ok(catalog)
}

#[cfg(test)]
mod tests {
    use super::*;

    const SHORT: &str = r#"{"format":"toolvet-transcript","version":1}
{"catalog":{"revision":"2025-06-18","tools":[{"name":"a"}]}}
{"exchange":{"request":{"method":"ping"},"reply":"silence"}}
{"later":{}}
{"event":{"kind":"later"}}
{"exchange":{"intent":{"kind":"protocol","check":"ping"},"request":{},"reply":{"lost":"gone"}}}
"#;

    #[test]
    fn what_is_written_reads_back() {
        let write = |text: &str| {
            let (catalog, transcript) = parse(text).unwrap();
            let records = [Record::Header(&transcript.header), Record::Catalog(&catalog)];
            let records = records.into_iter().chain(transcript.exchanges.iter().map(Record::Exchange));
            records.map(|record| record.line(&Masker::default()).unwrap()).collect::<String>()
        };
        let written = write(SHORT);
        assert!(written.contains(r#""number":2,"intent":{"kind":"protocol","check":"ping"}"#), "{written}");
        assert_eq!(write(&written), written);
    }

    #[test]
    fn a_file_cut_anywhere_after_its_header_opens() {
        for end in SHORT.find('\n').unwrap()..SHORT.len() {
            assert!(parse(&SHORT[..end]).is_ok(), "{end}");
        }
    }

    #[test]
    fn damage_and_later_versions_are_named() {
        let error = |text: String| parse(&text).unwrap_err().to_string();
        assert!(error(SHORT.replace(r#"{"later":{}}"#, "{")).starts_with("line 4 "));
        assert!(error(SHORT.replace(":1}", ":2}")).contains("version 2"));
        assert!(!is_transcript(r#"{"tools":[{"name":"toolvet-transcript"}]}"#));
    }
}
