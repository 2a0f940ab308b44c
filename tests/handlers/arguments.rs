use crate::{NONE, dispatcher, findings, messages, named, python, typescript};

const TWO: &str = "inputSchema: { pier: z.string(), side: z.string().optional() }";

#[test]
fn a_parameter_that_a_helper_drops_is_unused() {
    let handler = "const find = (pier, side) => axios.get('/berths', { params: { pier } });
        return say(await find(args.pier, args.side));";
    assert_eq!(named(&typescript(TWO, handler), "unused-param"), ["side"]);
    let body = "def find(pier, side):\n    return pier\n@mcp.tool\ndef berth(pier: str, side: str = 'port'):\n    return find(pier, side)\n";
    assert_eq!(named(&python(body), "unused-param"), ["side"]);
}

#[test]
fn what_escapes_or_steers_is_used() {
    for handler in [
        "return say(await elsewhere(args));",
        "const { pier, ...rest } = args; return say(await elsewhere(pier, { ...rest }));",
        "return say(args.side ? args.pier : 'none');",
        "elsewhere({ later: () => args.side }); return say(args.pier);",
        "const DEBUG = false; if (DEBUG) elsewhere(args.side); return say(args.pier);",
        "return say(Object.entries(args).map(([key, value]) => `${key}=${value}`).join('&'));",
        "throw new Error('not yet');",
    ] {
        assert_eq!(named(&typescript(TWO, handler), "unused-param"), NONE, "{handler}");
    }
}

#[test]
fn a_dispatcher_is_followed_into_each_tools_own_branch() {
    let properties = "pier: { type: 'string' }, side: { type: 'string' }";
    for body in [
        "switch (name) { case 'moor': return say(args.pier); case 'leave': return say(args.side); }",
        "if (name === 'moor') return say(args.pier); if (name === 'leave') return say(args.side);",
        "const table = { moor: (it) => say(it.pier), leave: (it) => say(it.side) }; return table[name](args);",
    ] {
        let scratch = dispatcher(properties, body);
        assert_eq!(named(&scratch, "unused-param"), ["side"], "{body}");
        assert_eq!(named(&scratch, "undeclared-param"), ["side"], "{body}");
    }
}

#[test]
fn a_second_spelling_and_shared_code_are_not_undeclared() {
    let body = "const pier = args.pier ?? args.pier_id; return say(pier);";
    let found = findings(
        &dispatcher(
            "pier: { type: 'string' }",
            &format!("if (name === 'moor') {{ {body} }} return say('');"),
        ),
        "undeclared-param",
    );
    assert_eq!(found.len(), 0);
    assert_eq!(
        named(&dispatcher("pier: { type: 'string' }", "return say(args.pier);"), "undeclared-param"),
        NONE
    );
}

#[test]
fn a_near_miss_is_named() {
    let scratch =
        dispatcher("pierId: { type: 'string' }", "return say(name === 'moor' ? args.pier_id : '');");
    assert!(findings(&scratch, "undeclared-param")[0]["help"].as_str().unwrap().contains("`pierId`"));
}

#[test]
fn a_listed_tool_needs_a_branch() {
    let scratch =
        dispatcher("", "if (name === 'moor') return say('done'); throw new Error(`Unknown tool: ${name}`);");
    assert_eq!(named(&scratch, "missing-handler"), ["leave"]);
    assert_eq!(findings(&scratch, "missing-handler")[0]["level"], "warning");
}

#[test]
fn an_optional_parameter_that_is_always_demanded_is_hidden() {
    let required = |guard: &str| {
        named(&typescript(TWO, &format!("{guard} return say(args.pier + args.side);")), "hidden-required")
    };
    assert_eq!(required("if (!args.side) throw new Error('no side');"), ["side"]);
    assert_eq!(
        required(
            "if (!args.pier) throw new Error('no pier'); if (args.side === undefined) throw new Error('no side');"
        ),
        ["side"]
    );
    assert_eq!(required("if (args.pier === 'north' && !args.side) throw new Error('no side');"), NONE);
    assert_eq!(required("if (args.side !== undefined && !args.side) throw new Error('empty');"), NONE);
    assert_eq!(required("try { if (!args.side) throw new Error('no side'); } catch {}"), NONE);
}

#[test]
fn sets_and_bounds_are_declared_from_the_code() {
    let body = "@mcp.tool\ndef berth(side: str, length: int):\n    if side not in ('port', 'aft'):\n        raise ValueError('side')\n    if length > 40:\n        raise ValueError('length')\n    return side * length\n";
    let scratch = python(body);
    assert_eq!(named(&scratch, "hidden-constraint"), ["port", "length"]);
    scratch.toolvet("check . --select hidden-constraint --fix --unsafe-fixes");
    let fixed = scratch.read("server.py");
    assert!(fixed.contains("Literal[") && fixed.contains("le=40"), "{fixed}");
}

#[test]
fn a_model_that_the_schema_never_sends_is_hidden() {
    let body = "from pydantic import BaseModel\nclass Boat(BaseModel):\n    name: str\n@mcp.tool\ndef berth(fields: dict):\n    return Boat(**fields).name\n";
    assert!(messages(&python(body), "hidden-constraint")[0].contains("a model with `name`"));
}

#[test]
fn a_fallback_must_be_the_stated_default() {
    let drift = |fallback: &str| {
        let body = format!("return say(name === 'moor' ? elsewhere(args.limit ?? {fallback}) : '');");
        named(&dispatcher("limit: { type: 'integer', default: 5 }", &body), "description-drift")
    };
    assert_eq!(drift("10"), ["5"]);
    assert_eq!(drift("5"), NONE);
}

#[test]
fn a_handler_that_is_too_long_or_never_ends_is_not_fully_read() {
    let branches: String = (0..10_000)
        .map(|number| format!("if (args.pier === 'p{number}') await elsewhere({number});\n"))
        .collect();
    for handler in [branches, "const again = (it) => again(it + 1); again(args.pier);".into()] {
        let scratch = typescript(TWO, &format!("{handler} return say('');"));
        assert_eq!(named(&scratch, "unused-param"), NONE);
        assert!(messages(&scratch, "partly-read")[0].contains("not fully read"));
    }
}

#[test]
fn a_retry_does_not_hide_what_is_unused() {
    let retry = "const retry = async (send, left) => { try { return await send(); } catch (error) { if (error.again) return retry(send, left - 1); throw error; } };";
    let scratch = typescript(
        TWO,
        &format!(
            "{retry} await retry(() => axios.get('/piers', {{ params: [args.pier] }}), 3); return say('');"
        ),
    );
    assert_eq!(
        (named(&scratch, "unused-param"), named(&scratch, "partly-read").len()),
        (vec!["side".into()], 0)
    );
}

#[test]
fn a_table_is_followed_where_a_setting_may_prefix_its_keys() {
    let body = "const key = (it) => process.env.PREFIX ? `${process.env.PREFIX}_${it}` : it;\n\
                const table = { [key('moor')]: (given) => say(given.port), [key('leave')]: () => say('') };\nreturn table[name](args);";
    assert_eq!(named(&dispatcher("pier: { type: 'string' }", body), "undeclared-param"), ["port"]);
}

#[test]
fn a_refusal_of_empty_text_is_a_bound() {
    let scratch = python(
        "@mcp.tool\ndef berth(side: str):\n    if side == '':\n        raise ValueError('side')\n    return side\n",
    );
    assert!(messages(&scratch, "hidden-constraint")[0].contains("refuses `side` if empty"));
}

#[test]
fn a_name_that_is_read_only_in_anothers_absence_is_its_alias() {
    let body = "let pier = args.pier; if (!pier) { pier = args.port; } return say(pier);";
    assert_eq!(
        named(
            &dispatcher("pier: { type: 'string' }", &format!("if (name === 'moor') {{ {body} }}")),
            "undeclared-param"
        ),
        NONE
    );
}

#[test]
fn a_count_of_the_arguments_that_are_given_demands_one_of_them() {
    let demands = |guard: &str| {
        let tool = format!(
            "@mcp.tool\ndef berth(pier: str | None = None, side: str | None = None):\n    \
             given = [it for it in (pier, side) if it is not None]\n    if {guard}:\n        raise ValueError()\n    return given\n"
        );
        findings(&python(&tool), "hidden-required").len()
    };
    assert_eq!(
        ["len(given) == 0", "len(given) != 1", "not given", "len(given) > 1"].map(demands),
        [1, 1, 1, 0]
    );
}

#[test]
fn a_callback_that_is_not_run_may_use_any_argument() {
    let code = "return say([1, 2].sort((a, b) => (args.side ? a : b)).join(args.pier));";
    assert_eq!(named(&typescript(TWO, code), "unused-param"), NONE);
}

#[test]
fn an_undeclared_argument_is_a_warning_though_it_has_a_fallback() {
    let scratch = dispatcher("", "if (name === 'leave') return say(''); return say(args.tide ?? 'high');");
    assert_eq!(findings(&scratch, "undeclared-param")[0]["level"], "warning");
}

#[test]
fn a_failure_that_is_caught_in_one_branch_does_not_make_the_other_required() {
    let code =
        "if (args.pier) { try { return say(await look(args.pier)); } catch { throw new Error('gone'); } }
        if (!args.side) throw new Error('neither'); return say(args.side);";
    let config = "inputSchema: { pier: z.string().optional(), side: z.string().optional() }";
    let messages = crate::messages(&typescript(config, code), "hidden-required");
    assert_eq!(messages.iter().map(|it| it.contains("without one of")).collect::<Vec<_>>(), [true]);
}

#[test]
fn a_long_set_is_counted_in_full() {
    let code = "if (!['q1', 'q2', 'q3', 'q4', 'q5', 'q6', 'q7', 'q8', 'q9', 'q10', 'q11'].includes(args.pier)) throw new Error('no');
        return say(args.side);";
    assert!(crate::messages(&typescript(TWO, code), "hidden-constraint")[0].contains("`q5` or 6 more"));
}
