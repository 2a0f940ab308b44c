use crate::support::Scratch;
use crate::{marked, names, package};

const TOOL: &str = "server.tool('moor', 'Moors a boat.', reply);\n";

#[test]
fn a_file_that_does_not_parse_is_an_error() {
    let scratch = package("4", "server.tool('moor', { a: z.string( }, reply);");
    scratch.toolvet("check").exits(1);
    assert_eq!(marked(&scratch, "syntax-error"), ["}"]);
    let named = Scratch::new().with("any.ts", "const = 1;").toolvet("check any.ts --format json").exits(1);
    assert_eq!(named.rules(), ["syntax-error"]);
}

#[test]
fn a_broken_file_counts_only_if_it_has_to_do_with_the_server() {
    assert_eq!(marked(&package("4", TOOL).with("other.ts", "const = 1;"), "syntax-error"), [""; 0]);
    let importing = package("4", "import { text } from './other'; server.tool('moor', text, {}, reply);");
    assert_eq!(marked(&importing.with("other.ts", "const = 1;"), "syntax-error"), ["="]);
}

#[test]
fn absurd_nesting_is_refused_by_name() {
    for unit in ["[", "(", "{a:", "`${", "!", "1+", "f().", "a=>", "a?b:", "A<", "f<(a=", "if(a)b;else "] {
        let run = package("4", &format!("{TOOL}x = {}1", unit.repeat(100_000)))
            .toolvet("check --format json")
            .exits(1);
        assert!(
            run.findings_of("syntax-error")[0]["message"].as_str().unwrap().contains("was not read"),
            "{unit}"
        );
    }
}

#[test]
fn nesting_within_the_limits_fits_the_stack() {
    let nested = format!("{}z.string(){}", "z.array(".repeat(250), ")".repeat(250));
    for schema in [
        nested,
        format!("z.string(){}", ".optional()".repeat(6_000)),
        format!("{}1", "!".repeat(19_000)),
        format!("{}1", "a=>".repeat(6_000)),
    ] {
        assert_eq!(
            names(&package(
                "4",
                &format!("server.tool('moor', 'Text.', {{ a: {schema}, b: z.any() }}, reply);")
            )),
            ["moor"]
        );
    }
}

#[test]
fn programs_that_never_end_do() {
    let doubling = |first: &str, next: &str| {
        let steps =
            (0..60).map(|step| format!("const v{} = {};", step + 1, next.replace('#', &format!("v{step}"))));
        format!("const v0 = {first};{}", steps.collect::<String>())
    };
    for code in [
        "while (true) {} for (;;) {} const f = (a) => f([a]) + f([a]) + f([a]); const v60 = f(1);".into(),
        "const v60 = {}; v60.a = v60; v60.b = [v60, v60]; class A extends A {} new A();".into(),
        doubling("'ab'", "# + #"),
        doubling("[1]", "[...#, ...#]"),
        doubling("z.string()", "z.object({ a: #, b: # })"),
    ] {
        let code =
            format!("{code} server.tool('moor', 'Text.', {{ a: z.any().default(v60), b: v60 }}, reply);");
        assert_eq!(names(&package("4", &code)), ["moor"]);
    }
}

#[test]
fn import_cycles_end() {
    let scratch =
        package("4", "import { a, b, c, d } from './a'; server.tool('moor', a + b + c + d, {}, reply);")
            .with(
                "a.ts",
                "import { b } from './b'; export const a = b; export * from './b'; export { c } from './b';",
            )
            .with(
                "b.ts",
                "import { a } from './a'; export const b = a; export * from './a'; export { c } from './a';",
            );
    assert_eq!(names(&scratch), ["moor"]);
}

#[test]
fn code_that_would_be_parsed_over_and_over_is_refused_by_name() {
    let conditionals = format!("x = {}d;", "a?(b):c=>".repeat(2_000));
    for code in [conditionals, format!("x = {}d{};", "f<{[".repeat(30), "]:1}".repeat(30))] {
        let run = package("4", &format!("{TOOL}{code}")).toolvet("check --format json").exits(1);
        assert!(run.findings_of("syntax-error")[0]["message"].as_str().unwrap().contains("parsed again"));
    }
}

#[test]
fn a_file_that_cannot_be_decoded_is_named() {
    let run = package("4", TOOL).with("old.ts", b"// MCP caf\xE9\n").toolvet("check --format json").exits(1);
    assert_eq!(run.findings_of("syntax-error")[0]["location"]["path"], "old.ts");
    assert_eq!(run.json()["summary"]["tools"], 1);
}

#[test]
fn an_extension_in_capitals_is_read() {
    let scratch =
        package("4", "").with("More.TS", format!("export function add(server: McpServer) {{ {TOOL} }}"));
    assert_eq!(names(&scratch), ["moor"]);
}

#[test]
fn tools_that_may_have_been_missed_are_owned_up_to() {
    let says_so = |code: &str| package("4", code).toolvet("check").stdout.contains("unread-definitions");
    let at_run_time =
        "for (const tool of await plugins()) server.registerTool(tool.name, tool.config, reply);";
    assert!(says_so(&format!("{TOOL}\n{at_run_time}")));
    assert!(!says_so(TOOL));
}
