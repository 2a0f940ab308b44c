//! The names by which SDKs, and the wrappers that projects put around them, are recognised.

pub const SERVER_CLASSES: &[&str] = &["McpServer", "Server", "FastMCP"];

pub const REGISTRATION_METHODS: &[&str] = &[
    "registerTool",
    "registerToolTask",
    "registerPrompt",
    "registerResource",
    "tool",
    "prompt",
    "resource",
    "addTool",
    "addTools",
    "addPrompt",
    "addPrompts",
    "addResource",
    "addResources",
    "addResourceTemplate",
    "addResourceTemplates",
    "setRequestHandler",
];

/// Where a project's own definitions keep a tool's input.
pub const SCHEMA_KEYS: &[&str] = &[
    "inputSchema",
    "schema",
    "parameters",
    "argsShape",
    "argsSchema",
    "parametersSchema",
    "paramsSchema",
    "inputShape",
    "zodSchema",
    "params",
    "input",
    "args",
];

pub const NAME_KEYS: &[&str] = &["toolName", "name"];

pub const HANDLER_KEYS: &[&str] =
    &["handler", "execute", "handle", "callback", "cb", "run", "invoke", "load"];

pub const HINTS: &[&str] = &["readOnlyHint", "destructiveHint", "idempotentHint", "openWorldHint"];

/// Such as `tool`, `defineTool` or `registerSearchTools`.
pub fn is_tool_wrapper(name: &str) -> bool {
    let verbs = ["register", "add", "define", "create", "make", "setup", "configure", "init"];
    matches!(name, "tool" | "Tool")
        || name.contains("Tool") && verbs.iter().any(|verb| name.starts_with(verb))
}

/// Libraries whose tools look like MCP's but go to a model directly.
pub fn is_look_alike_library(package: &str) -> bool {
    let scopes =
        ["@ai-sdk/", "@langchain/", "langchain", "openai", "@openai/", "@anthropic-ai/sdk", "@google/gen"];
    matches!(package, "ai" | "vscode" | "llamaindex" | "genkit" | "inquirer" | "@inquirer/prompts")
        || scopes.iter().any(|scope| package.starts_with(scope))
}

/// The tags of templates that take out indentation, from a library or written after one.
pub const DEDENTING_TAGS: &[&str] = &["dedent", "outdent", "stripIndent", "codeBlock", "source"];
