use crate::{findings, python, typescript};

const READ_ONLY: &str = "inputSchema: { id: z.uuid() }, annotations: { readOnlyHint: true }";

fn writes(code: &str) -> bool {
    !findings(&typescript(READ_ONLY, &format!("{code}; return say('');")), "read-only-writes").is_empty()
}

#[test]
fn a_read_only_tool_must_not_reach_a_write() {
    for code in [
        "await axios.put(`/berths/${args.id}`)",
        "const send = (method) => fetch('https://harbour.example/berths', { method }); await send('DELETE')",
        "await database().execute('UPDATE berths SET free = 1')",
        "fs.writeFileSync(`${args.id}.svg`, '')",
    ] {
        assert!(writes(code), "{code}");
    }
}

#[test]
fn a_post_a_log_or_a_cache_proves_nothing() {
    for code in [
        "await axios.post('/search', args)",
        "fs.appendFileSync('calls.txt', args.id)",
        "fs.writeFileSync(`cache/${args.id}.json`, '')",
        "await database().execute('INSERT INTO audit_log VALUES (1)')",
    ] {
        assert!(!writes(code), "{code}");
    }
}

#[test]
fn code_outranks_the_name_in_the_hint_fix() {
    let is_offered = |name: &str, code: &str| {
        let found = findings(
            &python(&format!("SEEN = []\n@mcp.tool\ndef {name}(id: int):\n    return {code}\n")),
            "missing-effect-hint",
        );
        found.iter().any(|finding| finding["fix"].to_string().contains("readOnlyHint"))
    };
    assert!(is_offered("berth", "httpx.get(f'/berths/{id}').json()"));
    assert!(!is_offered("get_berth", "httpx.delete(f'/berths/{id}').json()"));
    assert!(!is_offered("berth", "elsewhere(id)"));
    assert!(!is_offered("berth", "SEEN.append(id)"));
}

#[test]
fn set_up_that_tools_share_counts_for_each() {
    let steps: String = (0..100).map(|number| format!("    os.getenv('A{number}')\n")).collect();
    let tool = |name: &str| {
        format!("@mcp.tool(annotations={{'readOnlyHint': True}})\ndef {name}():\n    prepare()\n")
    };
    let code =
        format!("def prepare():\n{steps}    httpx.delete('/berths')\n{}{}", tool("get_a"), tool("get_b"));
    assert_eq!(crate::named(&crate::python(&code), "read-only-writes"), ["get_a", "get_b"]);
}

#[test]
fn a_write_far_from_the_handler_that_names_no_argument_is_advice() {
    let level = |path: &str| {
        let steps: String = (0..5).map(|it| format!("const step{it} = () => step{}();", it + 1)).collect();
        let code =
            format!("{steps} const step5 = () => axios.delete(`{path}`); await step0(); return say('');");
        findings(&typescript(READ_ONLY, &code), "read-only-writes")[0]["level"].clone()
    };
    assert_eq!(["/drafts", "/berths/${args.id}"].map(level), ["info", "warning"]);
}

#[test]
fn a_verb_against_code_that_is_seen_only_to_read_is_advice() {
    let level = |name: &str, code: &str| {
        let tool = format!(
            "@mcp.tool(annotations={{'readOnlyHint': True}})\ndef {name}(id: int):\n    return {code}\n"
        );
        findings(&python(&tool), "wrong-effect-hint")[0]["level"].clone()
    };
    assert_eq!(level("attach_crate", "open(f'{id}.svg').read()"), "info");
    assert_eq!(level("attach_crate", "httpx.get(f'/attach/{id}').text"), "warning");
    assert_eq!(level("delete_crate", "elsewhere(open(f'{id}.svg').read())"), "warning");
}
