use crate::{NONE, findings, named, python, typescript};

const ID: &str = "inputSchema: { id: z.string() }";

fn unescaped(config: &str, code: &str) -> Vec<String> {
    named(&typescript(config, &format!("{code}; return say('');")), "unescaped-argument")
}

#[test]
fn a_free_string_in_a_path_a_statement_or_a_command_is_found() {
    for code in [
        "await fetch(`https://harbour.example/berths/${args.id}`)",
        "await axios.create({}).delete('/berths/' + args.id.trim())",
        "await database().query(`SELECT * FROM berths WHERE id = '${args.id}'`)",
        "exec(`moor ${args.id}`)",
        "spawn('sh', ['-c', `moor ${args.id}`])",
    ] {
        assert_eq!(unescaped(ID, code), ["id"], "{code}");
    }
    for code in [
        "httpx.get(f'https://harbour.example/berths/{id}')",
        "sqlite3.connect('a').execute('DELETE FROM berths WHERE id = %s' % id)",
        "subprocess.run(f'moor {id}', shell=True)",
    ] {
        assert_eq!(
            named(&python(&format!("@mcp.tool\ndef berth(id: str):\n    {code}\n")), "unescaped-argument"),
            ["id"],
            "{code}"
        );
    }
}

#[test]
fn what_is_escaped_bound_checked_or_unseen_is_quiet() {
    for code in [
        "await fetch(`https://harbour.example/berths/${encodeURIComponent(args.id)}`)",
        "await fetch(`https://harbour.example/berths/${elsewhere(args.id)}`)",
        "await fetch(args.id)",
        "await database().query('SELECT * FROM berths WHERE id = $1', [args.id])",
        "spawn('moor', [args.id])",
        "exec(args.id)",
        "if (!/^\\w+$/.test(args.id)) throw new Error('id'); exec(`moor ${args.id}`)",
    ] {
        assert_eq!(unescaped(ID, code), NONE, "{code}");
    }
    for schema in ["z.number()", "z.enum(['a', 'b'])", "z.string().regex(/^\\w+$/)", "z.uuid()"] {
        assert_eq!(
            unescaped(&format!("inputSchema: {{ id: {schema} }}"), "exec(`moor ${args.id}`)"),
            NONE,
            "{schema}"
        );
    }
}

#[test]
fn one_line_that_two_tools_reach_is_one_finding_with_its_route() {
    let tools = "from api import Api\napi = Api()\n@mcp.tool\ndef a(id: str):\n    return api.berth(id)\n@mcp.tool\ndef b(id: str):\n    return api.berth(id)\n";
    let api = "import httpx\nclass Api:\n    def __init__(self):\n        self.http = httpx.Client()\n    def berth(self, id):\n        return self.http.get(f'/berths/{id}')\n";
    let scratch = python(tools).with("api.py", api);
    let found = findings(&scratch, "unescaped-argument");
    assert_eq!(
        (found.len(), &found[0]["location"]["path"], &found[0]["location"]["line"]),
        (1, &"api.py".into(), &6.into())
    );
    let sarif = scratch.toolvet("check . --select unescaped-argument --format sarif").json();
    let steps =
        sarif["runs"][0]["results"][0]["codeFlows"][0]["threadFlows"][0]["locations"].as_array().unwrap();
    assert_eq!(steps[1]["location"]["message"]["text"], "through `api.berth`");
}

#[test]
fn the_fix_is_the_languages_own_escape() {
    let fixed = |scratch: crate::Scratch, file: &str| {
        scratch.toolvet("check . --select unescaped-argument --fix --unsafe-fixes").exits(0);
        scratch.read(file)
    };
    let code = fixed(typescript(ID, "return say(await fetch(`/berths/${args.id}`));"), "server.ts");
    assert!(code.contains("/berths/${encodeURIComponent(args.id)}"), "{code}");
    let named =
        "const reply = await fetch(`/berths/${args.id}`); return say(reply.ok ? await reply.text() : '');";
    assert!(fixed(typescript(ID, named), "server.ts").contains("encodeURIComponent"));
    let code = fixed(
        python("@mcp.tool\ndef berth(id: str):\n    return httpx.get(f\"/berths/{id}\")\n"),
        "server.py",
    );
    assert!(
        code.contains("from urllib.parse import quote\n") && code.contains("{quote(id, safe='')}"),
        "{code}"
    );
}

#[test]
fn what_a_validator_or_unseen_code_has_looked_at_is_quiet() {
    let found = |check: &str| {
        let body = format!(
            "import berths\n@mcp.tool\ndef berth(id: str):\n    {check}\n    return httpx.get(f'/berths/{{id}}')\n"
        );
        findings(&python(&body), "unescaped-argument").len()
    };
    assert_eq!([found("berths.look_up(id)"), found("berths.count()"), found("print(id)")], [0, 1, 1]);
}

#[test]
fn the_place_is_where_the_value_joins_the_text_and_not_where_it_is_converted() {
    let code = "const id = typeof args.id === 'string' ? args.id : String(args.id);
        const path = `/berths/${String(id)}`;
        await axios.delete(`https://harbour.example${path}`); return say('');";
    let found = findings(&typescript(ID, code), "unescaped-argument");
    assert_eq!(found.iter().map(|it| &it["location"]["line"]).collect::<Vec<_>>(), [10]);
}

#[test]
fn a_client_from_the_context_is_followed_by_its_declared_class() {
    let code = "from fastmcp import Context
class Harbour:
    def leave(self, id):
        httpx.delete(f'https://harbour.example/berths/{id}')
def harbour(ctx) -> Harbour:
    return ctx.session.harbour
@mcp.tool
def berth(ctx: Context, id: str):
    harbour(ctx).leave(id)
";
    assert_eq!(named(&python(code), "unescaped-argument"), ["id"]);
}
