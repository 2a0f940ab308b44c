//! Findings neither repeat a secret nor rest on the placeholder that hides one.

use std::borrow::Cow;

use rustc_hash::FxHashMap;
use toolvet_core::text::{credentials, mask_credentials};
use toolvet_core::transcript::is_redacted;
use toolvet_core::{Catalog, Finding, Json, Operation, Origin, Part};

/// Stars out credentials in the words of findings, and withdraws the fixes that would spell one out.
pub fn mask_secrets(findings: &mut [Finding], catalog: &Catalog) {
    // Some are known only by the name of their parameter, which another message need not give.
    let mut by_subject = FxHashMap::<_, Vec<&str>>::default();
    for finding in findings.iter().filter(|finding| finding.rule.id == "embedded-secret") {
        by_subject
            .entry(finding.subject)
            .or_default()
            .extend(marked_text(finding, catalog).filter(|text| !is_redacted(text)));
    }
    for finding in findings {
        let secrets = by_subject.get(&finding.subject).map_or(&[][..], Vec::as_slice);
        let holds_one =
            |text: &str| !credentials(text).is_empty() || secrets.iter().any(|secret| text.contains(secret));
        let mask = |text: &str| {
            let star = |text: String, secret: &&str| text.replace(secret, &"*".repeat(secret.len()));
            secrets.iter().fold(mask_credentials(text).into_owned(), star)
        };
        finding.fix.take_if(|fix| {
            let mut values = fix.patch.iter().filter_map(Operation::value);
            values.any(|value| any_text(value, &holds_one))
                || fix.patch.iter().any(|operation| holds_one(operation.path()))
        });
        if !secrets.is_empty() || !finding.evidence.is_empty() {
            finding.message = mask(&finding.message);
            for text in finding.label.iter_mut().chain(&mut finding.help) {
                *text = Cow::Owned(mask(text));
            }
        }
    }
}

fn marked_text<'a>(finding: &Finding, catalog: &'a Catalog) -> Option<&'a str> {
    let Part::Range(range) = &finding.part else { return None };
    catalog.definition(finding.subject).pointer(&finding.pointer)?.as_str()?.get(range.clone())
}

fn any_text(value: &Json, test: &impl Fn(&str) -> bool) -> bool {
    value.as_str().is_some_and(test)
        || value.items().iter().any(|item| any_text(item, test))
        || value.members().iter().any(|member| test(&member.key) || any_text(&member.value, test))
}

/// A placeholder has neither the length nor the form of the text that it hides.
pub fn excuse_placeholders(findings: &mut Vec<Finding>, catalog: &Catalog) {
    // An export has placeholders only where that rule finds one.
    if catalog.origin != Origin::Live && findings.iter().all(|finding| finding.rule.id != "embedded-secret") {
        return;
    }
    findings.retain(|finding| {
        !finding.evidence.is_empty()
            || finding.rule.id == "embedded-secret"
            || !is_about_placeholder(finding, catalog)
    });
    let has_one = |value: &Json| is_redacted(&value.to_string());
    for finding in findings {
        finding.fix.take_if(|fix| fix.patch.iter().filter_map(Operation::value).any(has_one));
    }
}

fn is_about_placeholder(finding: &Finding, catalog: &Catalog) -> bool {
    let Some(value) = catalog.definition(finding.subject).pointer(&finding.pointer) else { return false };
    let key = finding.pointer.split_last().map(|(_, key)| key).unwrap_or_default();
    let holds_one = |value: &Json| value.as_str().is_some_and(is_redacted);
    match (&finding.part, value.as_str()) {
        (Part::Key, _) => is_redacted(&key),
        // The rest of a text is still the server's own.
        (part, Some(text)) if matches!(&*key, "description" | "instructions") => {
            let marked = if let Part::Range(range) = part { text.get(range.clone()) } else { None };
            marked.is_some_and(|word| is_redacted(word) && !word.contains(' '))
        }
        _ if matches!(&*key, "default" | "const" | "enum" | "examples") => is_redacted(&value.to_string()),
        _ => holds_one(value) || value.items().iter().any(holds_one),
    }
}
