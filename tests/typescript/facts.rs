use crate::{marked, package, with_shape};

#[test]
fn each_loss_is_marked_where_it_is_written() {
    for (zod, shape, rule, text) in [
        ("3", "z.object({ a: z.string() }).refine(check)", "schema-lost", "refine"),
        ("4", "z.union([z.object({}), z.object({})])", "schema-lost", "union"),
        ("3", "{ day: z.date() }", "schema-lost", "date"),
        ("4", "undefined, parameters: { a: z.string() }", "schema-lost", "parameters"),
        ("4", "{ day: z.coerce.date() }", "registration-fails", "date"),
        ("3", "{ a: z.string().meta({}) }", "registration-fails", "meta"),
        ("4", "{ type: 'object' }", "registration-fails", "{ type: 'object' }"),
        ("4", "{ a: z.string().regex(/^[a-f]+$/i) }", "constraint-lost", "/^[a-f]+$/i"),
        (
            "4",
            "{ a: z.string().describe('A path').refine(check, 'must be absolute') }",
            "constraint-lost",
            "refine",
        ),
        ("3", "{ a: z.coerce.boolean().optional() }", "constraint-lost", "boolean"),
        ("4", "{ /** The boat. */ a: z.string() }", "description-lost", "/** The boat. */"),
        ("4", "{ a: z.string('The boat') }", "description-lost", "'The boat'"),
        ("4", "{ a: z.string({ description: 'The boat' }) }", "description-lost", "'The boat'"),
        ("4", "{ a: z.string().describe('The boat').nullable() }", "description-lost", "'The boat'"),
        ("4", "{ a: z.object({}).describe('The boat').partial() }", "description-lost", "'The boat'"),
    ] {
        assert_eq!(marked(&with_shape(zod, shape), rule), [text], "{shape}");
    }
}

#[test]
fn what_loses_nothing_is_quiet() {
    for (zod, shape) in [
        ("4", "z.object({ a: z.string() }).refine(check)"),
        ("4", "{ a: z.coerce.number(), b: z.preprocess(parse, z.coerce.boolean()) }"),
        ("3", "{ day: z.coerce.date(), other: z.preprocess(parse, z.date()) }"),
        ("4", "{ a: z.string().regex(/^[a-fA-F\\d]+$/i), b: z.string().regex(/^\\w+$/iu) }"),
        (
            "4",
            "{ a: z.string().describe('An absolute path').refine(check, { message: 'Path must be absolute' }) }",
        ),
        ("4", "{ /** The boat. */ a: z.string().describe('Its name'), b: z.string('A name is required') }"),
        ("3", "{ a: z.string({ description: 'The boat' }), b: z.string().describe('Its name').nullable() }"),
    ] {
        assert_eq!(marked(&with_shape(zod, shape), "source"), [""; 0], "{shape}");
    }
}

#[test]
fn a_method_of_an_unknown_object_is_not_held_to_the_rules_of_the_sdk() {
    let scratch = package(
        "4",
        "export function add(own) { own.tool('a', 'Text.', z.object({ a: z.string() }), reply); }",
    );
    assert_eq!(marked(&scratch, "schema-lost,registration-fails"), [""; 0]);
}

#[test]
fn a_step_of_the_start_prints_unless_a_setting_may_keep_it_quiet() {
    let code = "function load() {
          if (process.env.DEBUG) console.debug('loading');
          if (fs.existsSync('keys')) console.log('found');
          if (!fs.existsSync('chart')) { console.dir('none'); process.exit(1); }
          if (quiet) return;
          console.info('loaded');
        }
        server.tool('a', 'Text.', reply);
        load();
        await server.connect(new StdioServerTransport());";
    assert_eq!(marked(&package("4", code), "stdout-write"), ["console.log"]);
}

#[test]
fn printing_is_flagged_only_where_a_stdio_server_runs_it() {
    let code = "function trace() { process.stdout.write('x'); }
        function usage() { console.log('usage'); }
        server.tool('a', 'Text.', () => { console.debug('called'); trace(); console.error('fine'); });
        if (process.argv[2]) { usage(); console.log('help'); }
        await server.connect(new StdioServerTransport());
        console.info('ready');";
    assert_eq!(
        marked(&package("4", code), "stdout-write"),
        ["process.stdout.write", "console.debug", "console.info"]
    );
    assert_eq!(marked(&package("4", &code.replace("Stdio", "SSE")), "stdout-write"), [""; 0]);
    assert_eq!(
        marked(&package("4", &format!("console.log = console.error;{code}")), "stdout-write"),
        [""; 0]
    );
}
