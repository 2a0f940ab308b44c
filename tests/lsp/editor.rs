//! A small editor: buffers, the diagnostics on show, and edits.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use serde_json::{Value, json};

use crate::connection::{Connection, did_change, did_open, file_uri};
use crate::support::{BINARY, Scratch};

pub struct Editor<'a> {
    pub connection: Connection,
    pub scratch: &'a Scratch,
    pub offered: Value,
    /// Every message that the server has sent, apart from replies that were asked for.
    pub log: Vec<Value>,
    /// The last `publishDiagnostics` of each URI.
    published: HashMap<String, Value>,
    buffers: BTreeMap<String, (i64, String)>,
    requests: i64,
}

/// A client that is pushed to and counts in UTF-16.
pub fn capabilities() -> Value {
    json!({
        "textDocument": {
            "publishDiagnostics": {"relatedInformation": true},
            "codeLens": {},
            "hover": {"contentFormat": ["markdown"]},
            "documentSymbol": {"hierarchicalDocumentSymbolSupport": true},
        },
        "workspace": {"workspaceEdit": {"documentChanges": true, "resourceOperations": ["create"]}},
        "window": {"workDoneProgress": true, "showDocument": {"support": true}},
    })
}

impl<'a> Editor<'a> {
    pub fn new(scratch: &'a Scratch) -> Self {
        Self::with(scratch, capabilities(), &[""])
    }

    pub fn with(scratch: &'a Scratch, capabilities: Value, folders: &[&str]) -> Self {
        let connection = Connection::start(Path::new(BINARY)).unwrap();
        let (offered, log, published, buffers) = Default::default();
        let mut editor = Self { connection, scratch, offered, log, published, buffers, requests: 0 };
        let folders: Vec<_> =
            folders.iter().map(|name| json!({"uri": editor.uri(name), "name": name})).collect();
        let params = json!({"capabilities": capabilities, "workspaceFolders": folders});
        editor.offered = editor.request("initialize", params)["capabilities"].take();
        editor.notify("initialized", json!({}));
        editor
    }

    pub fn uri(&self, name: &str) -> String {
        file_uri(&self.scratch.path().join(name))
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.connection.send(json!({"method": method, "params": params})).unwrap();
    }

    /// Returns the request's id.
    pub fn send(&mut self, method: &str, params: Value) -> i64 {
        self.requests += 1;
        self.connection.send(json!({"id": self.requests, "method": method, "params": params})).unwrap();
        self.requests
    }

    #[track_caller]
    pub fn reply_to(&mut self, id: impl Into<Value>) -> Value {
        let id = id.into();
        let is_reply = |message: &Value| message.get("id") == Some(&id) && message.get("method").is_none();
        self.wait(|editor| editor.log.iter().any(is_reply));
        self.log.remove(self.log.iter().position(is_reply).unwrap())
    }

    #[track_caller]
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.send(method, params);
        let mut reply = self.reply_to(id);
        assert_eq!(reply["error"], Value::Null);
        reply["result"].take()
    }

    /// A request about a document, with these further parameters.
    #[track_caller]
    pub fn ask(&mut self, method: &str, name: &str, mut params: Value) -> Value {
        params["textDocument"] = json!({"uri": self.uri(name)});
        self.request(&format!("textDocument/{method}"), params)
    }

    #[track_caller]
    pub fn wait(&mut self, is_done: impl Fn(&Self) -> bool) {
        while !is_done(self) {
            let message =
                self.connection.receive().unwrap_or_else(|cause| panic!("{cause}: {:#?}", self.log));
            if message["method"] == "textDocument/publishDiagnostics" {
                self.published
                    .insert(message["params"]["uri"].as_str().unwrap().into(), message["params"].clone());
            } else if let (Some(id), Some(_)) = (message.get("id"), message.get("method")) {
                let result = (message["method"] == "window/showDocument").then(|| json!({"success": true}));
                self.connection.send(json!({"id": id, "result": result})).unwrap();
            }
            self.log.push(message);
        }
    }

    /// The parameters of each message of this method so far.
    pub fn received(&self, method: &str) -> Vec<&Value> {
        self.log
            .iter()
            .filter(|message| message["method"] == method)
            .map(|message| &message["params"])
            .collect()
    }

    pub fn open(&mut self, name: &str) {
        self.set(name, &self.text(name));
    }

    /// Opens a buffer with this text, or changes it. Nothing is saved.
    pub fn set(&mut self, name: &str, text: &str) {
        let (uri, version) = (self.uri(name), self.buffers.get(name).map_or(1, |buffer| buffer.0 + 1));
        self.buffers.insert(name.into(), (version, text.into()));
        let message = if version == 1 { did_open(&uri, text) } else { did_change(&uri, version, text) };
        self.connection.send(message).unwrap();
    }

    #[track_caller]
    pub fn replace(&mut self, name: &str, old: &str, new: &str) {
        assert!(self.text(name).contains(old));
        self.set(name, &self.text(name).replacen(old, new, 1));
    }

    pub fn close(&mut self, name: &str) {
        self.buffers.remove(name);
        self.notify("textDocument/didClose", json!({"textDocument": {"uri": self.uri(name)}}));
    }

    pub fn text(&self, name: &str) -> String {
        let on_disk = || std::fs::read_to_string(self.scratch.path().join(name)).unwrap_or_default();
        self.buffers.get(name).map_or_else(on_disk, |buffer| buffer.1.clone())
    }

    /// What was last pushed for a file.
    pub fn shown(&self, name: &str) -> Vec<Value> {
        self.published
            .get(&self.uri(name))
            .map_or(Vec::new(), |last| last["diagnostics"].as_array().unwrap().clone())
    }

    /// What is pushed for the buffer's present version.
    #[track_caller]
    pub fn diagnostics(&mut self, name: &str) -> Vec<Value> {
        let (uri, version) = (self.uri(name), self.buffers[name].0);
        self.wait(|editor| editor.published.get(&uri).is_some_and(|last| last["version"] == version));
        self.shown(name)
    }

    #[track_caller]
    pub fn rules(&mut self, name: &str) -> Vec<String> {
        rules(&self.diagnostics(name))
    }

    #[track_caller]
    pub fn wait_for_rules(&mut self, name: &str, expected: &[&str]) {
        self.wait(|editor| rules(&editor.shown(name)) == expected);
    }

    /// The position of the first `word`.
    #[track_caller]
    pub fn position(&self, name: &str, word: &str) -> Value {
        let text = self.text(name);
        let before = &text[..text.find(word).unwrap()];
        let column = before.rsplit('\n').next().unwrap().encode_utf16().count();
        json!({"line": before.matches('\n').count(), "character": column})
    }

    pub fn marked(&self, name: &str, range: &Value) -> String {
        let text = self.text(name);
        text[offset(&text, &range["start"])..offset(&text, &range["end"])].into()
    }

    pub fn actions(&mut self, name: &str, word: &str) -> Vec<Value> {
        let at = self.position(name, word);
        let params = json!({"range": {"start": at, "end": at}, "context": {"diagnostics": []}});
        self.ask("codeAction", name, params).as_array().unwrap().clone()
    }

    /// Takes the action at `word` whose title starts like this.
    #[track_caller]
    pub fn act(&mut self, name: &str, word: &str, title: &str) {
        let actions = self.actions(name, word);
        let chosen = actions.iter().find(|action| action["title"].as_str().unwrap().starts_with(title));
        let mut action = chosen.unwrap_or_else(|| panic!("no `{title}` in {actions:#?}")).clone();
        if action.get("edit").is_none() {
            action = self.request("codeAction/resolve", action);
        }
        for change in action["edit"]["documentChanges"].as_array().unwrap() {
            match change["uri"].as_str() {
                Some(created) => self.scratch.write(&self.name_of(created), ""),
                None => self.edit(&change["textDocument"], change["edits"].as_array().unwrap()),
            }
        }
        if let Some(command) = action.get("command") {
            self.request("workspace/executeCommand", command.clone());
        }
    }

    fn edit(&mut self, document: &Value, edits: &[Value]) {
        let name = self.name_of(document["uri"].as_str().unwrap());
        assert_eq!(document["version"].as_i64(), self.buffers.get(&name).map(|buffer| buffer.0));
        let mut text = self.text(&name);
        let bytes =
            |edit: &Value| offset(&text, &edit["range"]["start"])..offset(&text, &edit["range"]["end"]);
        let mut edits: Vec<_> =
            edits.iter().map(|edit| (bytes(edit), edit["newText"].as_str().unwrap())).collect();
        edits.sort_by_key(|(range, _)| range.start);
        edits.into_iter().rev().for_each(|(range, new)| text.replace_range(range, new));
        self.set(&name, &text);
    }

    fn name_of(&self, uri: &str) -> String {
        let path = url::Url::parse(uri).unwrap().to_file_path().unwrap();
        path.strip_prefix(self.scratch.path()).unwrap().to_str().unwrap().into()
    }
}

/// A diagnostic that no rule made is a `problem`.
pub fn rules(diagnostics: &[Value]) -> Vec<String> {
    diagnostics.iter().map(|item| item["code"].as_str().unwrap_or("problem").into()).collect()
}

fn offset(text: &str, position: &Value) -> usize {
    let number = |key: &str| position[key].as_u64().unwrap() as usize;
    let start: usize = text.split_inclusive('\n').take(number("line")).map(str::len).sum();
    let units: Vec<u16> = text[start..].encode_utf16().take(number("character")).collect();
    start + String::from_utf16(&units).unwrap().len()
}
