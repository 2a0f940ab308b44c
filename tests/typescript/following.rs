use serde_json::{Value, json};

use crate::support::Scratch;
use crate::{marked, names, package, tools};

fn described(code: &str) -> Value {
    let code = format!("{code}\nserver.registerTool('moor', {{ description: d }}, reply);");
    tools(&package("4", &code)).remove(0)
}

#[test]
fn small_programs_give_what_node_gives() {
    for (code, expected) in [
        ("let d = 'old'; try { throw new Error('x'); } catch { d = 'caught'; }", "caught"),
        (
            "let d = ''; switch (2) { case 1: d += 'a'; case 2: d += 'b'; default: d += 'c'; case 3: d += 'd'; break; case 4: d = ''; }",
            "bcd",
        ),
        ("let d = ''; switch (9) { case 1: d += 'a'; default: d += 'b'; case 3: d += 'c'; }", "bc"),
        ("const d = f(); function f() { if (true) { var a = 'late'; } return a; }", "late"),
        ("let d = '', i = 0; do { d += i++; } while (i < 3);", "012"),
        (
            "let d = ''; all: for (const a of [1, 2]) for (const b of [1, 2]) { if (b > a) continue all; d += b; }",
            "112",
        ),
        ("enum E { A = 2, B } namespace N { export const b = E.B; } const d = `${N.b}`;", "3"),
        (
            "class A { constructor(private a: string) {} get b() { return this.a; } } class B extends A { #c = 'c'; m() { return super.b + this.#c; } } const d = new B('a').m();",
            "ac",
        ),
        ("function f(a) { return a + arguments[1]; } const d = f('a', 'b');", "ab"),
        ("let a, d; ({ a, d = 'b' } = { a: 'a' }); [a, d] = [d, a];", "a"),
        ("const d = await new Promise((give) => give('a')).then((a) => a + 'b').catch(() => 'c');", "ab"),
        ("const d = z.object({ a: z.string().default('b') }).parse({}).a;", "b"),
        ("const d = /[.!]$/.test('a') ? 'a' : 'a.';", "a."),
        ("let d = 'a'; if (!process.env.KEY) { d = 'b'; process.exit(1); }", "a"),
    ] {
        assert_eq!(described(code)["description"], expected, "{code}");
    }
}

#[test]
fn what_a_handler_of_errors_may_change_is_not_certain() {
    let tool = described("let d; try { d = 'full'; risky(); } catch { d = 'fallback'; }");
    assert_eq!(tool["_meta"]["toolvet/unknown"], json!(["/description"]));
}

#[test]
fn a_schema_may_have_any_name_and_be_built_by_recursion() {
    let code =
        "const log = z.string(), nested = (n) => (n < 2 ? log.describe('A line') : z.array(nested(n - 1)));
        server.registerTool('moor', { inputSchema: { a: nested(4) } }, reply);";
    let schema = &tools(&package("4", code))[0]["inputSchema"]["properties"]["a"];
    assert_eq!(schema["items"]["items"]["items"], json!({"type": "string", "description": "A line"}));
}

#[test]
fn a_tool_whose_name_depends_on_a_setting_is_kept() {
    let code = "server.registerTool(process.env.SITE ? `moor_${process.env.SITE}` : 'moor', {}, reply);";
    assert_eq!(names(&package("4", code)), ["moor"]);
}

#[test]
fn a_registry_that_a_setting_chooses_from_is_listed_whole() {
    for pick in ["all.find((it) => it.name === name)", "new Map(all.map((it) => [it.name, it])).get(name)"] {
        let code = format!(
            "const all = ['moor', 'sail'].map((name) => ({{ name, description: 'Text.' }})), chosen = new Map();
            for (const name of process.env.TOOLS.split(',')) {{ const tool = {pick}; if (tool) chosen.set(name, tool); }}
            const listed = (it) => ({{ ...it, inputSchema: {{ type: 'object' }}, annotations: {{ readOnlyHint: true }} }});
            server.server.setRequestHandler('tools/list', () => ({{ tools: [...chosen.values()].map(listed) }}));"
        );
        let tools = tools(&package("4", &code));
        assert_eq!(tools.iter().map(|it| &it["name"]).collect::<Vec<_>>(), ["moor", "sail"], "{pick}");
        assert_eq!(tools[1]["annotations"]["readOnlyHint"], true);
    }
}

const READERS: &str = "import fs from 'node:fs'; import { join } from 'path'; import { parse } from 'yaml';";

#[test]
fn tools_are_read_from_data_files_of_the_project() {
    let code = format!(
        "{READERS}
        for (const file of fs.readdirSync('manifests')) {{
            const {{ name, description }} = parse(fs.readFileSync(`manifests/${{file}}`, 'utf8'));
            server.registerTool(name, {{ description, inputSchema: (await import(`./shapes/${{name}}.js`)).shape }}, reply);
        }}
        const {{ name }} = JSON.parse(fs.readFileSync(new URL('./more.json', import.meta.url), 'utf8'));
        server.registerTool(name, {{ description: fs.readFileSync(join(__dirname, 'sail.md'), 'utf8') }}, reply);"
    );
    let scratch = package("4", &code)
        .with("manifests/moor.yaml", "name: moor\ndescription: Moors a boat.\n")
        .with("shapes/moor.ts", "import { z } from 'zod'; export const shape = { boat: z.string() };")
        .with("more.json", r#"{"name": "sail"}"#)
        .with("sail.md", "Sails.");
    let tools = tools(&scratch);
    assert_eq!([&tools[0]["description"], &tools[1]["description"]], ["Moors a boat.", "Sails."]);
    assert_eq!(tools[0]["inputSchema"]["required"], json!(["boat"]));
}

#[test]
fn no_file_is_read_that_is_hidden_or_outside_the_package() {
    for path in ["../outside.txt", ".hidden/key.txt", "key.pem"] {
        let code = format!(
            "{READERS} new McpServer({{}}).tool('moor', `Key: ${{fs.readFileSync('{path}')}}`, reply);"
        );
        let scratch =
            Scratch::new().with("own/package.json", r#"{"name": "mcp"}"#).with("own/server.ts", code);
        let scratch = ["outside.txt", "own/.hidden/key.txt", "own/key.pem"]
            .iter()
            .fold(scratch, |it, file| it.with(file, "sesame"));
        assert!(!tools(&scratch)[0].to_string().contains("sesame"), "{path}");
    }
}

#[test]
fn a_file_that_nothing_uses_registers_nothing() {
    let old = "export function add(server: McpServer) { server.tool('old', 'Text.', reply); }";
    let with = |code: &str| {
        names(&package("4", &format!("server.tool('moor', 'Text.', reply); {code}")).with("old.ts", old))
    };
    assert_eq!(with(""), ["moor"]);
    assert_eq!(with("export * from './old.js';"), ["moor", "old"]);
    assert_eq!(with("load(readdirSync(folder));"), ["moor", "old"]);
}

#[test]
fn a_parameter_is_not_taken_for_a_tool() {
    let code = "const all = makeApi([{ description: 'Text.', parameters: [{ name: 'body', description: 'Text.', schema: z.object({}) }] }]);
        for (const it of all) server.registerTool(it.alias, {}, reply);
        server.tool('moor', 'Text.', reply);";
    assert_eq!(names(&package("4", code)), ["moor"]);
}

#[test]
fn a_task_says_that_it_is_one() {
    let code = "server.experimental.tasks.registerToolTask('a', {}, {});
        server.experimental.tasks.registerToolTask('b', { execution: { taskSupport: 'optional' } }, {});";
    let tools = tools(&package("4", code));
    assert_eq!([0, 1].map(|index| &tools[index]["execution"]["taskSupport"]), ["required", "optional"]);
}

#[test]
fn libraries_that_print_are_flagged_unless_they_are_told_not_to() {
    let flagged = |dotenv: &str, code: &str| {
        let code = format!(
            "import dotenv from 'dotenv'; import pino from 'pino'; {code}
            server.tool('moor', 'Text.', reply); server.connect(new StdioServerTransport());"
        );
        let manifest = json!({"dependencies": {"@modelcontextprotocol/sdk": "1", "dotenv": dotenv}});
        marked(&package("4", &code).with("package.json", manifest.to_string()), "stdout-write")
    };
    assert_eq!(flagged("^17.2.0", "dotenv.config(); pino({ name: 'a' });"), ["dotenv.config", "pino"]);
    assert_eq!(
        flagged(
            "^17.2.0",
            "dotenv.config({ quiet: true }); pino({}, pino.destination(2)); pino(process.stderr);"
        ),
        [""; 0]
    );
    assert_eq!(flagged("^16.4.0", "dotenv.config();"), [""; 0]);
}

#[test]
fn tools_that_a_branch_chooses_between_stay_whole() {
    let code =
        "const tool = (name) => ({ name, description: `Can ${name}.`, inputSchema: { type: 'object' } });
        const tools = [process.env.A ? tool('moor') : tool('sail'), process.env.B ? decorate() : tool('row')];
        server.server.setRequestHandler('tools/list', () => ({ tools }));";
    let described: Vec<_> = tools(&package("4", code)).iter().map(|it| it["description"].clone()).collect();
    assert_eq!(described, ["Can moor.", "Can sail.", "Can row."]);
}
