use serde_json::{Value, json};
use toolvet_core::{Definition, Subject, SubjectKind};

use super::Action::*;
use super::wording::judge;
use super::{Effect, aside, infer};

fn effect_of(name: &str, description: &str, properties: Value) -> Effect {
    let tool =
        json!({ "name": name, "description": description, "inputSchema": { "properties": properties } });
    infer(&Definition::new(&Subject::new(SubjectKind::Tool, tool.into())))
}

/// Those of the cases that are, or are not, taken for readers.
fn judged_readers<'a>(cases: &[(&'a str, &'a str)], reads: bool) -> Vec<(&'a str, &'a str)> {
    cases
        .iter()
        .copied()
        .filter(|(name, text)| (effect_of(name, text, json!({})).action == Reads) == reads)
        .collect()
}

#[test]
fn a_leading_verb_that_reads_is_evidence() {
    let cases = [
        ("list_piers", ""),
        ("harbour_get_tide", ""),
        ("harbour_list_piers", "Lists the piers and the berths."),
        ("get_tide", "Given a port, the height of the tide."),
        ("export_chart", "Return the chart as base64."),
        ("shout", "Returns the text in capital letters."),
        ("api-list-piers", "Harbour | List piers"),
        ("log_entries", "Returns the log entries."),
        ("get_terms_and_conditions", ""),
        ("list_notes", "Lists notes that are saved in a folder. Nothing is deleted."),
        ("check_tide", "Checks whether the tide is high in a port."),
        ("add", "Add two numbers."),
        ("sql", "Runs a read-only query."),
    ];
    assert_eq!(judged_readers(&cases, false), []);
}

#[test]
fn no_word_that_writes_is_no_evidence() {
    let cases = [
        ("archive_list", "Send a list to the archive"),
        ("shred_list", "Shred a list."),
        ("defrost_search_index", ""),
        ("list_delete", ""),
        ("list_shred", "Shreds lists."),
        ("check_engine", "Recalibrates the engine."),
        ("check_in", "Check a guest in."),
        ("return_boat", "Returns a boat to its owner."),
        ("start_voyage", "Returns an id."),
        ("fetch_and_shred", ""),
        ("radios", "Get details of radios or set radio channels."),
        ("shred", "Returns true on success."),
        ("compute_resize_disk", ""),
        ("get_berth", "Gets a berth, creating one when needed."),
        ("get_chart", "Downloads a chart."),
        ("get_mail", "Fetches a letter and shreds it."),
        ("get_mail", "Gets a letter. Marks it as read."),
        ("get_mail", "Gets a letter, which is then gone. The letter is permanently deleted."),
        ("get_audit", "Gets the scores. Full reports are saved to disk."),
        ("get_job", "Claims the next job."),
        ("protect", "Makes a sheet read-only."),
        ("convert_lead", "Converts a lead to a contact."),
        ("boat", "查询并删除一条船"),
    ];
    assert_eq!(judged_readers(&cases, true), []);
}

#[test]
fn a_condition_in_another_sentence_does_not_excuse_a_saved_file() {
    let action = |text| effect_of("speak", text, json!({})).action;
    assert_eq!(
        action("Converts text. Saves output file to disk.\nIf no voice is given, one is picked."),
        Writes
    );
    assert_eq!(action("Converts text. If a path is given, saves it to disk."), Unclear);
}

#[test]
fn a_reader_that_can_be_asked_to_write_is_not_read_only() {
    for (text, properties) in [
        ("Gets a page. Optionally saves it to a file.", json!({})),
        ("Gets a page.", json!({ "output_path": { "type": "string" } })),
        ("Gets a page.", json!({ "mark_as_read": { "type": "boolean" } })),
        ("Gets a page.", json!({ "action": { "enum": ["show", "shred"] } })),
        ("Gets a page.", json!({ "action": { "enum": ["show", "delete"] } })),
    ] {
        let effect = effect_of("get_page", text, properties.clone());
        assert!(effect.action == Reads && !effect.is_read_only(), "{text} {properties}");
    }
    assert!(effect_of("get_page", "", json!({ "include_deleted": { "type": "boolean" } })).is_read_only());
    assert_eq!(
        effect_of("query", "Queries the log book.", json!({ "sql": { "type": "string" } })).action,
        Unclear
    );
}

#[test]
fn judges_name_and_first_sentence_together() {
    let cases = [
        ("list_piers", "", Reads),
        ("harbourDeleteBerth", "", Destroys),
        ("berth", "Use this tool to permanently remove a berth.", Destroys),
        ("get_or_create_berth", "", Writes),
        ("get_or_create_berth", "Returns the berth.", Writes),
        ("query", "Runs a statement, including INSERT and DELETE.", Writes),
        ("query", "Runs a statement, except INSERT and DELETE.", Reads),
        ("update_check", "Checks for a newer chart.", Reads),
        ("update_check", "Updates a health check.", Writes),
        ("set_difference", "Computes the difference of two sets.", Reads),
        ("get_tide_table", "Fetches the table and saves it to disk.", Writes),
        ("get_tide_table", "Creates a table of the tides.", Reads),
        ("get_rows", "Drops the staging table.", Destroys),
        ("get_rules", "Explains how to book and cancel a berth.", Reads),
        ("list_deleted_boats", "", Reads),
        ("commit_history", "Shows earlier commits.", Reads),
        ("merge_status", "", Unclear),
        ("add", "Add two numbers.", Unclear),
        ("run_script", "Runs a shell script.", Writes),
        ("run_script", "Runs a script in a read-only sandbox.", Reads),
        ("run_query", "Runs a query.", Unclear),
        ("manage_berths", "Manages berths.", Unclear),
        ("block_height", "Latest block height.", Unclear),
        ("await_tide", "Blocks until the tide turns.", Reads),
        ("skipper", "Blocks a skipper.", Writes),
        ("store_finder", "Finds a shop.", Reads),
        ("transfer_funds", "Returns the receipt.", Writes),
        ("ticket", "Resolves a ticket.", Writes),
        ("start_engine", "Starts the engine.", Writes),
        ("order_book", "Order book of a market.", Unclear),
        ("chart", "Renders a chart and saves it.", Writes),
        ("tabs", "Lists, creates or closes tabs.", Writes),
        ("tides_by_post_code", "Harbour tool for retrieving tides.", Reads),
        ("change_log", "", Unclear),
        ("releases", "Change log of the chart plotter.", Unclear),
        ("edit_history", "", Unclear),
        ("change_log_level", "", Writes),
        ("new_york_tides", "Tides in the city.", Unclear),
        ("new_tab", "", Writes),
        ("type_safety", "Type-safety score of a module.", Unclear),
        ("type_text", "", Writes),
        ("crate", "Drag-and-drop a crate.", Writes),
        ("pick", "Selects an option of a menu.", Writes),
        ("pick", "Selects a harbour.", Unclear),
        ("train_model", "Trains a model.", Writes),
        ("train_times", "Train times to the harbour.", Unclear),
        ("deprovision_berth", "", Destroys),
        ("request_refund", "", Writes),
        ("harbour", "Makes an HTTP request to the harbour.", Unclear),
        ("generate_webhook_preview", "", Unclear),
        ("add_chart", "Adds a chart to a slide.", Writes),
        ("create_summary", "Creates a summary of a document.", Unclear),
        ("shell_exec", "", Writes),
        ("workflow_run", "", Unclear),
        ("berth_updater", "", Writes),
        ("get_updater", "", Reads),
        ("logbook", "Overwrites the logbook.", Destroys),
        ("boat", "删除一条船的记录", Destroys),
        ("boat", "查询已删除的船", Reads),
        ("boat", "삭제된 배를 조회합니다", Reads),
        ("barco", "Elimina un barco.", Destroys),
    ];
    let verdicts = cases.map(|(name, text, wanted)| (name, text, wanted, judge(name, text).action));
    let wrong: Vec<_> = verdicts.iter().filter(|(_, _, wanted, got)| wanted != got).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn cites_the_verb() {
    let text = "  Quietly erases the log.";
    let evidence = judge("tidy", text).evidence.unwrap();
    assert_eq!((evidence.field, &text[evidence.range]), ("description", "erases"));
}

#[test]
fn finds_a_write_that_is_admitted_in_passing() {
    let verb = |text: &'static str| aside::in_description(text).map(|phrase| &text[phrase.range]);
    assert_eq!(verb("Shows the report. Drops and recreates its tables."), Some("Drops"));
    assert_eq!(verb("Reads a message.\n\nNote: this also marks it as read."), Some("marks"));
    assert_eq!(verb("Reads the queue; it will delete each entry."), Some("delete"));
    assert_eq!(verb("Returns the berth, creating it if missing."), Some("creating"));
    for text in [
        "Shows the page. Removes the markup.",
        "Shows the tides. It also updates every hour.",
        "Shows a file. Delete the file afterwards.",
        "Shows a file. Never deletes it.",
        "Shows a berth, without creating it if missing.",
        "Lists actions.\nActions:\n  Deletes a berth.",
    ] {
        assert_eq!(verb(text), None, "{text}");
    }
}
