//! The reports as real readers see them: Chromium, and GitHub's own Markdown parser.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};

use crate::environment::Environment;
use crate::support::{Run, fixture, repository};

/// Raw HTML is let through, so that nothing but our escaping stands in its way.
const RENDER: &str = "import cmarkgfm, sys
text = open(sys.argv[1], encoding='utf-8').read()
print(cmarkgfm.markdown_to_html_with_extensions(text, cmarkgfm.Options.CMARK_OPT_UNSAFE, ['autolink', 'strikethrough', 'table']))";

#[test]
fn chromium_reads_the_reports() {
    let environment = Environment::named("browser");
    let schema =
        |n: usize| json!({ "type": "object", "properties": { format!("zone{n}"): { "type": "string" } } });
    let mut tools: Vec<Value> =
        (0..2000).map(|n| json!({ "name": format!("get_{n}"), "inputSchema": schema(n) })).collect();
    tools[7]["description"] = "Read \u{202e} it.".into();
    let scratch = environment.scratch().with("many.json", format!("{:#}", Value::from(tools)));
    let path = |name: &str| fixture(name).display().to_string();
    scratch.toolvet("check many.json --report-dir many --select hidden-text,missing-tool-description,missing-param-description").exits(1);
    scratch.run(["check", &path("formats/hostile.json"), "--report-dir", "hostile"]).exits(1);
    scratch.run(["probe", "--report-dir", "probe", "--", "node", &path("formats/server.mjs")]).exits(1);
    for folder in ["hostile", "probe"] {
        let markdown = scratch.path().join(folder).join("toolvet.md");
        let rendered =
            Run::of(Command::new(environment.program("python")).args(["-c", RENDER]).arg(markdown)).exits(0);
        scratch.write(&format!("{folder}/rendered.html"), rendered.stdout);
    }
    scratch.write(
        "reports.test.mjs",
        fs::read(repository().join("tests/e2e/scripts/reports.test.mjs")).unwrap(),
    );
    Run::of(Command::new("node").arg("reports.test.mjs").current_dir(scratch.path())).exits(0);
}
