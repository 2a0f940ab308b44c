//! The kind of file that a path parameter is for.

use toolvet_language::answer::is_named;
use toolvet_language::prose::mentions;
use toolvet_language::vocabulary::arguments::FILE_KINDS;

use super::field::Field;
use super::target::Target;

pub fn is_document(extension: &str) -> bool {
    matches!(extension, "xlsx" | "docx" | "pptx" | "pdf")
}

/// The kind that a third of the tools speak of. The rest take it for granted.
pub fn of_server(targets: &[Target]) -> Option<&'static str> {
    let tools = || targets.iter().filter(|target| target.is_tool());
    let documents = FILE_KINDS.iter().filter(|(extension, _)| is_document(extension));
    let counted = documents.map(|(extension, words)| {
        (tools().filter(|tool| mentions(&tool.description, words)).count(), *extension)
    });
    counted.max().filter(|(count, _)| count * 3 >= tools().count().max(1)).map(|(_, extension)| extension)
}

/// By the parameter's own words, then the server's kind, then the tool's name.
pub fn of(field: &Field, target: &Target, of_server: Option<&'static str>) -> Option<&'static str> {
    let kind =
        |test: &dyn Fn(&str) -> bool| FILE_KINDS.iter().find(|(_, words)| test(words)).map(|kind| kind.0);
    kind(&|words| is_named(&field.name, words))
        .or_else(|| kind(&|words| mentions(&field.description, words)))
        .or(of_server)
        .or_else(|| kind(&|words| is_named(target.name(), words)))
}
