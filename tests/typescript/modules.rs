use crate::support::Scratch;
use crate::{PRELUDE, names, package, tools, with_shape};

#[test]
fn imports_are_followed_in_each_spelling() {
    let scratch = package(
        "4",
        r##"import { a } from "./lib/index.js";
        import * as b from "~/b";
        import c from "#c";
        import data from "./names.json";
        const { e } = require("./e.cjs"), { f } = await import("./f.mjs");
        for (const name of [a, b.name, c, data.d, e, f]) server.tool(name, "Text.", reply);"##,
    )
    .with(
        "package.json",
        r##"{"imports": {"#*": "./dist/*.js"}, "dependencies": {"@modelcontextprotocol/sdk": "1"}}"##,
    )
    .with("tsconfig.json", r#"{"extends": "./base"}"#)
    .with(
        "base.json",
        "{\n// a comment\n\"compilerOptions\": {\"baseUrl\": \"src\", \"paths\": {\"~/*\": [\"*\"],}}}",
    )
    .with("lib/index.ts", "export * from './inner';")
    .with("lib/inner/index.ts", "const own = 'a'; export { own as a };")
    .with("src/b.tsx", "export const name = 'b';")
    .with("src/c.ts", "export default 'c';")
    .with("names.json", r#"{"d": "d"}"#)
    .with("e.cjs", "exports.e = 'e';")
    .with("f.mts", "export const f = 'f';");
    assert_eq!(names(&scratch), ["a", "b", "c", "d", "e", "f"]);
}

#[test]
fn a_tool_that_two_packages_serve_belongs_to_the_one_that_it_is_written_in() {
    let manifest = |name: &str| {
        format!(
            r#"{{"name": "{name}", "main": "dist/index.js", "dependencies": {{"@harbour/core": "workspace:*"}}}}"#
        )
    };
    let scratch = Scratch::new()
        .with("packages/core/package.json", manifest("@harbour/core"))
        .with(
            "packages/core/src/index.ts",
            format!("{PRELUDE}export const add = (to) => to.tool('shared', {{ zq: z.string() }}, reply);"),
        )
        .with("packages/app/package.json", manifest("app"))
        .with(
            "packages/app/src/index.ts",
            format!(
                "{PRELUDE}import {{ add }} from '@harbour/core'; add(server); server.tool('own', reply);"
            ),
        );
    assert_eq!(names(&scratch), ["own", "shared"]);
    assert_eq!(scratch.toolvet("export packages/app").json()["tools"].as_array().unwrap().len(), 2);
}

#[test]
fn the_version_of_zod_comes_from_the_import_the_manifest_or_a_lock_file() {
    // Only zod 3 closes an object.
    let is_zod_3 = |scratch: Scratch| tools(&scratch)[0]["inputSchema"]["additionalProperties"] == false;
    let project = |range| with_shape(range, "{ a: z.string() }");
    assert!(is_zod_3(project("^3.25.0")) && !is_zod_3(project("^4.1.0")) && !is_zod_3(project("^3 || ^4")));
    assert!(is_zod_3(project("catalog:").with("pnpm-workspace.yaml", "catalog:\n  zod: ^3.25.0\n")));
    assert!(is_zod_3(
        project("*")
            .with("package-lock.json", "{\"node_modules/zod\": {\n\"version\": \"3.25.76\",\n\"x\": 1}}")
    ));
    let scratch = project("^3.25.0");
    scratch.write("server.ts", scratch.read("server.ts").replace("\"zod\"", "\"zod/v4\""));
    assert!(!is_zod_3(scratch));
}

#[test]
fn paths_come_from_the_referenced_project_even_if_its_base_is_not_installed() {
    let own = r#"{"extends": "@tsconfig/node22", "compilerOptions": {"paths": {"@/*": ["./lib/*"]}}}"#;
    let scratch = package("4", "import { name } from '@/name.js'; server.tool(name, 'Text.', reply);")
        .with("tsconfig.json", r#"{"files": [], "references": [{"path": "./tsconfig.app.json"}]}"#)
        .with("tsconfig.app.json", own)
        .with("lib/name.ts", "export const name = 'moor';");
    assert_eq!(names(&scratch), ["moor"]);
}
