use crate::{NONE, findings, messages, python, typescript};

fn levels(handler: &str) -> Vec<String> {
    let found = findings(&typescript("", handler), "error-as-success");
    found.iter().map(|finding| finding["level"].as_str().unwrap().into()).collect()
}

#[test]
fn a_failure_needs_is_error() {
    let caught = |result: &str| {
        levels(&format!("try {{ return say(await elsewhere()); }} catch (error) {{ return {result}; }}"))
    };
    assert_eq!(caught("say(`It failed: ${error}`)"), ["warning"]);
    assert_eq!(caught("say(JSON.stringify({ success: false }))"), ["info"]);
    assert_eq!(caught("{ ...say(`It failed: ${error}`), isError: true }"), NONE);
    assert_eq!(caught("say('No berths are free.')"), NONE);
    assert_eq!(
        levels("if (!(await elsewhere())) return say('Error: no answer'); return say('Error rate: 0');"),
        ["warning"]
    );
}

#[test]
fn a_failure_that_its_catch_sets_apart_from_flagged_ones_is_advice() {
    let code = "try { return say(await elsewhere()); } catch (error) {
        if (error.isFinal) return say('Error: the harbour is full');
        return { ...say(`It failed: ${error}`), isError: true }; }";
    assert_eq!(levels(code), ["info"]);
}

#[test]
fn a_failure_that_a_helper_returns_counts_unless_its_caller_looks_at_it() {
    let helper = "const find = async () => { try { return say(await elsewhere()); } catch { return { ...say('Error: none'), failed: true }; } };";
    assert_eq!(levels(&format!("{helper} return find();")), ["warning"]);
    assert_eq!(
        levels(&format!(
            "{helper} const found = await find(); if (found.failed) throw new Error(); return found;"
        )),
        NONE
    );
}

#[test]
fn the_fix_sets_the_flag_or_raises() {
    let scratch = typescript(
        "",
        "try { return say(await elsewhere()); } catch (error) { return { content: [{ type: 'text', text: `Error: ${error}` }] }; }",
    );
    scratch.toolvet("check . --select error-as-success --fix --unsafe-fixes").exits(0);
    assert!(scratch.read("server.ts").contains("isError: true"));
    let scratch = python(
        "@mcp.tool\ndef berth():\n    try:\n        return httpx.get('/').text\n    except Exception as error:\n        return f'Error: {error}'\n",
    );
    scratch.toolvet("check . --select error-as-success --fix --unsafe-fixes").exits(0);
    assert!(scratch.read("server.py").contains("raise RuntimeError(f'Error: {error}')"));
}

#[test]
fn a_return_must_fit_the_output_schema() {
    let output = |rule: &str, result: &str| {
        messages(&typescript("outputSchema: { free: z.number() }", &format!("return {result};")), rule)
    };
    assert_eq!(output("missing-structured-content", "say('1')").len(), 1);
    assert!(
        output("output-mismatch", "{ ...say('1'), structuredContent: { taken: 1 } }")[0]
            .contains("lacks `free`")
    );
    assert_eq!(
        output(
            "output-mismatch,missing-structured-content",
            "{ ...say('1'), structuredContent: { free: 1 } }"
        ),
        NONE
    );
    assert_eq!(
        messages(&python("@mcp.tool\ndef berth() -> dict:\n    return 'A1'\n"), "output-mismatch").len(),
        1
    );
    assert_eq!(
        messages(&python("@mcp.tool\ndef berth() -> str:\n    return 'A1'\n"), "output-mismatch"),
        NONE
    );
}
