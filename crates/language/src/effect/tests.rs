use super::Action::*;
use super::{aside, judge};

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
