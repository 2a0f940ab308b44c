//! Small generated programs give, read from source, the string that real Python and Node give, or unknown.

use std::process::Command;

use toolvet_core::json::HOLE;

use crate::seeded::Seeded;
use crate::support::{Run, Scratch};

const PROGRAMS: usize = 300;

/// Each form in Python and in JavaScript. `$T` stands for a text, `$N` for a number, `$C` for a
/// condition, `$B` for a block, `$L` for the block of a loop, and `$v` for a variable that holds text.
type Forms = &'static [[&'static str; 2]];

const PLAIN_TEXTS: Forms =
    &[["'ab'", "'ab'"], ["' c d'", "' c d'"], ["''", "''"], ["$v", "$v"], ["$v", "$v"]];
const TEXTS: Forms = &[
    ["($T + $T)", "($T + $T)"],
    ["f'{$v}-{n}'", "`${$v}-${n}`"],
    ["$T.upper()", "$T.toUpperCase()"],
    ["$T.strip()", "$T.trim()"],
    ["$T[1:$N]", "$T.slice(1, $N)"],
    ["$T.replace('a', $T)", "$T.replaceAll('a', $T)"],
    ["($T if $C else $T)", "($C ? $T : $T)"],
    ["($T or $T)", "($T || $T)"],
    ["','.join(items)", "items.join(',')"],
    ["'+'.join(it + $T for it in items if it)", "items.filter((it) => it).map((it) => it + $T).join('+')"],
    ["table.get($T, 'none')", "(table[$T] ?? 'none')"],
    ["';'.join(table.values())", "Object.values(table).join(';')"],
    ["(lambda it, end='!': it + end)($T)", "((it, end = '!') => it + end)($T)"],
    ["str($N)", "String($N)"],
];
const NUMBERS: Forms =
    &[["n", "n"], ["2", "2"], ["-1", "(-1)"], ["len(items)", "items.length"], ["(n * 2 - 3)", "(n * 2 - 3)"]];
const PLAIN_CONDITIONS: Forms = &[
    ["os.getenv('FLAG')", "process.env.FLAG"],
    ["$N < $N", "$N < $N"],
    ["$v == 'ab'", "$v === 'ab'"],
    ["$v in items", "items.includes($v)"],
    ["$v in table", "$v in table"],
    ["$v", "$v"],
];
const CONDITIONS: Forms =
    &[["(not $C)", "!($C)"], ["($C and $C)", "($C && $C)"], ["($C or $C)", "($C || $C)"]];
const PLAIN_STATEMENTS: Forms = &[
    ["$v = $T", "$v = $T;"],
    ["$v += $T", "$v += $T;"],
    ["n += 1", "n += 1;"],
    ["items.append($T)", "items.push($T);"],
    ["table[$T] = $T", "table[$T] = $T;"],
    ["a, b = b, a", "[a, b] = [b, a];"],
    ["if $C: return $T", "if ($C) return $T;"],
    ["if $C: raise ValueError()", "if ($C) throw new Error();"],
];
const STATEMENTS: Forms = &[
    ["if $C:$B", "if ($C) {$B}"],
    ["if $C:$B\nelif $C:$B\nelse:$B", "if ($C) {$B} else if ($C) {$B} else {$B}"],
    ["for b in items[:3]:$L", "for (b of items.slice(0, 3)) {$L}"],
    ["while n < 3:\n    n += 1$L", "while (n < 3) { n += 1; $L}"],
    ["try:$B\nexcept ValueError:$B", "try {$B} catch {$B}"],
    ["try:$B\nfinally:\n    a += '.'", "try {$B} finally { a += '.'; }"],
    [
        "match $v:\n    case 'ab': a = $T\n    case _: b = $T",
        "switch ($v) { case 'ab': a = $T; break; default: b = $T; }",
    ],
];
const JUMPS: Forms =
    &[["if $C: break", "if ($C) break;"], ["if $C: continue", "if ($C) continue;"], ["pass", ";"]];

const PROGRAM: [&str; 2] = [
    "def p#():\n    a, b, n, items, table = 'ab', 'x', 0, ['p', ''], {'ab': 'q'}\n    try:$B\n    except ValueError:\n        a += '?'\n    return $T + a + b\n",
    "export function p#() { let a = 'ab', b = 'x', n = 0; const items = ['p', ''], table = { ab: 'q' };\n\
     try {$B} catch { a += '?'; }\nreturn $T + a + b; }\n",
];

/// `language` is 0 for Python, and 1 for JavaScript.
fn expand(form: &str, language: usize, depth: usize, seeded: &mut Seeded) -> String {
    let mut parts = form.split('$');
    let mut text = parts.next().unwrap().to_string();
    for part in parts {
        let mut any = |plain: Forms, nested: Forms| {
            let forms = if depth > 0 && seeded.below(2) == 0 { nested } else { plain };
            expand(seeded.pick(forms)[language], language, depth.saturating_sub(1), seeded)
        };
        let filled = match &part[..1] {
            "T" => any(PLAIN_TEXTS, TEXTS),
            "N" => any(NUMBERS, NUMBERS),
            "C" => any(PLAIN_CONDITIONS, CONDITIONS),
            kind @ ("B" | "L") => {
                let mut lines = vec![any(PLAIN_STATEMENTS, STATEMENTS), any(PLAIN_STATEMENTS, STATEMENTS)];
                lines.splice(1..1, (kind == "L").then(|| any(JUMPS, JUMPS)));
                let indent = if form.starts_with("def") { "\n        " } else { "\n    " };
                lines.iter().flat_map(|line| line.lines()).map(|line| format!("{indent}{line}")).collect()
            }
            "v" => seeded.pick(&["a", "b"]).into(),
            other => format!("${other}"),
        };
        text.extend([&filled, &part[1..]]);
    }
    text
}

/// Whether filling the holes of `read` can give `real`.
fn fits(read: &str, real: &str) -> bool {
    let Some((start, rest)) = read.split_once(HOLE) else { return read == real };
    real.strip_prefix(start).is_some_and(|real| (0..=real.len()).any(|skipped| fits(rest, &real[skipped..])))
}

fn agrees(language: usize, file: &str, head: &str, line: &str, runner: &[&str]) {
    let mut seeded = Seeded(14);
    let mut program =
        |index: usize| expand(&PROGRAM[language].replace('#', &index.to_string()), language, 3, &mut seeded);
    let programs: Vec<String> = (0..PROGRAMS).map(&mut program).collect();
    let uses: String = (0..PROGRAMS).map(|index| line.replace('#', &index.to_string())).collect();
    let scratch = Scratch::new().with(&format!("server.{file}"), format!("{head}{uses}"));
    scratch
        .write(&format!("programs.{file}"), ["import os\n", ""][language].to_string() + &programs.concat());
    let export = scratch.toolvet("export .").exits(0).json();
    let tools = export["tools"].as_array().unwrap();
    assert_eq!(tools.len(), PROGRAMS);
    let mut wrong = Vec::new();
    for flag in ["", "1"] {
        let mut command = Command::new(runner[0]);
        let real =
            Run::of(command.args(&runner[1..]).env("FLAG", flag).current_dir(scratch.path())).exits(0).json();
        for (index, tool) in tools.iter().enumerate() {
            let (real, is_whole) = (real[format!("p{index}")].as_str().unwrap(), tool["_meta"].is_null());
            if tool["description"].as_str().map_or(is_whole, |read| !fits(read, real)) {
                wrong.push(format!(
                    "read {}, FLAG={flag} gives {real:?}:\n{}",
                    tool["description"], programs[index]
                ));
            }
        }
    }
    wrong.sort_by_key(String::len);
    assert!(wrong.is_empty(), "{} differ, such as:\n{}", wrong.len(), wrong[..wrong.len().min(6)].join("\n"));
    let whole = tools.iter().filter(|tool| tool["_meta"].is_null()).count();
    assert!(whole > PROGRAMS / 2, "only {whole} were read in full");
}

#[test]
fn python() {
    let head = "from mcp.server.fastmcp import FastMCP\nimport programs\nmcp = FastMCP('a')\n";
    let print = "import json, programs; print(json.dumps({k: '>' + v() for k, v in vars(programs).items() if callable(v)}))";
    agrees(
        0,
        "py",
        head,
        "mcp.add_tool(lambda: 1, name='p#', description='>' + programs.p#())\n",
        &["python3", "-c", print],
    );
}

#[test]
fn javascript() {
    let head = "import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';\n\
                import * as programs from './programs.mjs';\nconst server = new McpServer({ name: 'a', version: '1' });\n";
    let print = "import('./programs.mjs').then((all) => \
                 console.log(JSON.stringify(Object.fromEntries(Object.entries(all).map(([k, v]) => [k, '>' + v()])))))";
    agrees(
        1,
        "mjs",
        head,
        "server.registerTool('p#', { description: '>' + programs.p#() }, () => {});\n",
        &["node", "-e", print],
    );
}
