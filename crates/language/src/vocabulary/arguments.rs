//! What a parameter is for, and so which values are safe to send it.

pub const IDENTIFIERS: &str =
    "id|uuid|guid|key|slug|name|ref|sha|hash|handle|sku|number|identifier|username|uri";
pub const DIRECTORIES: &str = "dir|dirs|subdir|subdirectory|directory|directories|folder|folders|cwd|workdir|root|repo|repository|workspace";
pub const FILES: &str = "file|files|filename|filenames|filepath|filepaths";
pub const ENDPOINTS: &str = "source|src|destination|dest|dst|target|output|out|input|from|to|location";
pub const CONTENT: &str =
    "content|contents|text|body|message|description|note|comment|reason|summary|title|label|value";
/// `set_status(status)` sets a status; it does not pick one out.
pub const ATTRIBUTES: &str = "status|state|priority|date|time|type|mode|level|color|format|query|price";
pub const SAVES: &str = "save|saves|saved|saving|write|writes|written|writing|download|downloads|downloaded\
    |export|exports|exported|dump|dumps|dumped|store|stores|copies|copied|outputs";
pub const NOUN_NOISE: &str = "by|for|from|to|in|of|with|all|a|the|id|info|detail|details|new|multiple|one";

pub const ADDS: &str =
    "create|add|new|insert|make|register|append|post|submit|book|place|schedule|mkdir|log|record|remember";
pub const STORES: &str = "write|save|put|store|upload|upsert|set|open|start";
/// Turns a call about one thing into a call about many, or lifts a guard.
pub const WIDENS: &str = "all|everything|force|forced|recursive|recursively|cascade|purge|hard|overwrite|prune|global|wildcard|clean";

/// Too often nouns to say what a tool does, but as a flag or a member they write.
pub const ALSO_WRITES: &str = "fix|autofix|repair|sync|reindex|init|ack|consume|pop|dequeue|clean";
pub const SAYS_WRITES: &str = "delete|deletes|remove|removes|purge|purges|erase|erases|clear|clears|overwrite|overwrites\
    |save|saves|write|writes|mark|marks|are deleted|is deleted|are removed|is removed";
pub const NEGATIONS: &str = "no|not|skip|dont|without|never|keep";
pub const OFF: [&str; 6] = ["false", "no", "off", "none", "never", "0"];

/// Keys that hold a list or a record without saying of what.
pub const WRAPPERS: &str = "result|data|item|record|row|value|entry|content|node|list|object|created";

pub const ABSOLUTE_ONLY: &str =
    "be absolute|be an absolute|not absolute|not an absolute|absolute path required";

/// An extension, and the words for such a file.
pub const FILE_KINDS: &[(&str, &str)] = &[
    ("xlsx", "xlsx|excel|workbook|workbooks|worksheet|spreadsheet|sheet"),
    ("docx", "docx|word document|word documents|word file"),
    ("pptx", "pptx|powerpoint|presentation"),
    ("pdf", "pdf"),
    ("png", "png|image|picture|screenshot"),
    ("json", "json"),
    ("md", "md|markdown"),
    ("csv", "csv"),
    ("yaml", "yaml"),
];

pub const QUERIES: &str = "query|q|filter|filters|search|jql|where|expression|prompt";
/// On a tool that writes, a large value of such a parameter does a large amount.
pub const COSTLY: &str = "count|amount|quantity|qty|size|price|total|times|copies|replicas|n|num|number";

/// Such a tool often makes a part of something that is there already.
pub const EXTENDS: &str = "add|append|insert";
pub const WHOLES: &str =
    "file|directory|folder|document|workbook|spreadsheet|presentation|docx|xlsx|pptx|pdf";
