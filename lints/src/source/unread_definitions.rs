use toolvet_core::engine::{Context, Report};
use toolvet_core::gap::{Cause, Extent};
use toolvet_core::text::code;
use toolvet_core::{Check, Level, Pointer, Rule};

pub static RULE: Rule = Rule::new(
    "source",
    "unread-definitions",
    Level::Warning,
    include_str!("unread_definitions.md"),
    Check::Catalog(check),
);

fn check(context: &Context<'_>, report: &mut Report<'_>) {
    for gap in context.catalog.gaps.iter().filter(|gap| matches!(gap.extent, Extent::Definitions)) {
        let message = format!("what is registered here was not checked: {}", explained(&gap.cause));
        let finding = report.about(None, Pointer::ROOT, message);
        finding.anchor = gap.anchor;
        finding.key(explained(&gap.cause)).help(match gap.cause {
            Cause::MissingImport(_) => {
                "build or generate that file first, or check the running server: `toolvet check -- COMMAND`"
            }
            _ => "check the running server: `toolvet check -- COMMAND`",
        });
        if gap.origin != gap.anchor {
            finding.also_at(gap.origin, "this could not be followed");
        }
    }
}

pub(super) fn explained(cause: &Cause) -> String {
    match cause {
        Cause::MissingImport(specifier) => {
            format!("the import {} leads to no file that can be read", code(specifier))
        }
        Cause::Outside(path) => format!("it comes from {}", code(path)),
        Cause::Parameter => "it comes from a caller that was not found".into(),
        Cause::Branch => "it depends on a condition".into(),
        Cause::Limit => "following it takes too many steps".into(),
        Cause::RunTime => "it is known only at run time".into(),
    }
}
