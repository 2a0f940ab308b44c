//! What the functions of common libraries do. A call that is in no table is not understood, so
//! nothing is said of what it is given, and its tool is not said to only read.

use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    /// Sends an HTTP request. Its name or its arguments give the method.
    Request,
    /// Runs its first argument in a shell.
    Shell,
    /// Starts a program; through a shell, if it has the option `shell`.
    Process,
    ReadsFile,
    /// Writes or removes the file that one of its first two arguments, or its receiver, names.
    WritesFile,
    /// Opens a file in the mode of its second argument.
    OpensFile,
    Prints,
    /// Changes nothing outside the handler.
    Computes,
}

struct Row {
    /// As they are imported, or the names of globals. A library's inner modules are included.
    libraries: &'static str,
    /// Functions and methods, at any depth; `()` is the library itself, and `*` any.
    names: &'static str,
    action: Action,
}

const fn row(libraries: &'static str, names: &'static str, action: Action) -> Row {
    Row { libraries, names, action }
}

pub const METHODS: [&str; 7] = ["GET", "HEAD", "OPTIONS", "POST", "PUT", "PATCH", "DELETE"];

/// Their functions give plain data, so `os.getenv(name).replace(...)` is a method of a string.
const GIVE_DATA: &[&str] = &["os", "shutil", "glob", "fs", "fs-extra", "graceful-fs", "console", "process"];

/// The first row that fits holds.
const ROWS: &[Row] = &[
    row(
        "fetch globalThis.fetch node-fetch cross-fetch isomorphic-fetch ofetch",
        "() default fetch ofetch",
        Action::Request,
    ),
    row(
        "axios got ky superagent undici gaxios needle http https",
        "() default request fetch get head options post put patch delete del",
        Action::Request,
    ),
    row(
        "requests httpx aiohttp urllib3 niquests curl_cffi",
        "request stream get head options post put patch delete",
        Action::Request,
    ),
    row("urllib.request", "Request urlopen", Action::Request),
    row("net/http", "NewRequest NewRequestWithContext Get Head Post PostForm", Action::Request),
    row("github.com/go-resty/resty", "Get Head Post Put Patch Delete Execute", Action::Request),
    row("reqwest ureq", "request get head post put patch delete", Action::Request),
    row(
        "axios got ky requests httpx aiohttp urllib3",
        "create extend Session Client AsyncClient ClientSession ClientTimeout Timeout PoolManager isAxiosError close aclose",
        Action::Computes,
    ),
    row("child_process shelljs", "exec execSync", Action::Shell),
    row(
        "os subprocess asyncio",
        "system popen getoutput getstatusoutput create_subprocess_shell",
        Action::Shell,
    ),
    row(
        "child_process execa cross-spawn Bun",
        "() spawn spawnSync execFile execFileSync fork execa execaSync",
        Action::Process,
    ),
    row(
        "subprocess asyncio anyio",
        "run call check_call check_output Popen create_subprocess_exec run_process",
        Action::Process,
    ),
    row("os/exec", "Command CommandContext", Action::Process),
    row("std.process tokio.process", "new", Action::Process),
    row(
        "fs fs-extra graceful-fs Deno Bun",
        "writeFile writeFileSync appendFile appendFileSync createWriteStream outputFile writeJson outputJson unlink unlinkSync \
         rm rmSync rmdir rmdirSync remove rename renameSync move copyFile copyFileSync cp cpSync truncate writeTextFile write",
        Action::WritesFile,
    ),
    row(
        "fs fs-extra graceful-fs Deno",
        "readFile readFileSync readJson readdir readdirSync createReadStream stat statSync lstat lstatSync access accessSync \
         existsSync realpath realpathSync readTextFile",
        Action::ReadsFile,
    ),
    row(
        "os shutil",
        "remove unlink rmdir rename replace rmtree move copy copy2 copyfile copytree",
        Action::WritesFile,
    ),
    row("pathlib anyio", "write_text write_bytes unlink rmdir rename touch", Action::WritesFile),
    row(
        "pathlib os glob",
        "read_text read_bytes iterdir glob rglob listdir scandir walk stat",
        Action::ReadsFile,
    ),
    row("open io aiofiles pathlib", "() open", Action::OpensFile),
    row("os io/ioutil", "WriteFile Create Remove RemoveAll Rename Truncate", Action::WritesFile),
    row("os io/ioutil", "ReadFile ReadDir Open Stat Lstat", Action::ReadsFile),
    row(
        "std.fs tokio.fs",
        "write create remove_file remove_dir remove_dir_all rename copy",
        Action::WritesFile,
    ),
    row("std.fs tokio.fs", "read read_to_string read_dir open metadata", Action::ReadsFile),
    row("console", "log info debug table dir", Action::Prints),
    row("process.stdout sys.stdout", "write", Action::Prints),
    row("print println pprint", "() pprint", Action::Prints),
    row("fmt", "Print Println Printf", Action::Prints),
    row(
        "pathlib",
        "Path PurePath home cwd resolve expanduser absolute exists is_file is_dir joinpath with_suffix relative_to",
        Action::Computes,
    ),
    row("os process", "getenv Getenv LookupEnv getcwd cwd", Action::Computes),
    row("asyncio anyio", "sleep gather wait_for timeout", Action::Computes),
    row(
        "JSON Math Object Array String Number Boolean BigInt Date RegExp Map Set Promise Error TypeError RangeError Intl URL \
         URLSearchParams Headers Buffer TextEncoder TextDecoder AbortController AbortSignal console process.stderr \
         encodeURIComponent encodeURI decodeURIComponent parseInt parseFloat isNaN isFinite btoa atob structuredClone \
         setTimeout clearTimeout path url querystring crypto zod @modelcontextprotocol",
        "*",
        Action::Computes,
    ),
    row(
        "str int float bool bytes list dict set tuple len min max sum abs round any all sorted reversed enumerate zip range \
         isinstance hasattr repr format type Exception ValueError TypeError KeyError RuntimeError json re math datetime time \
         logging loguru structlog traceback sys.stderr os.path os.environ urllib.parse base64 hashlib html textwrap string uuid \
         collections itertools dataclasses typing pydantic mcp.types mcp_types fastmcp.exceptions",
        "*",
        Action::Computes,
    ),
    row(
        "fmt errors strings strconv slices maps sort context log encoding/json net/url serde_json tracing",
        "*",
        Action::Computes,
    ),
];

/// Conversions that escape nothing: functions, with the position of the argument that they keep.
pub const KEEPS_ARGUMENT: &[(&str, usize)] =
    &[("String", 0), ("str", 0), ("URL", 0), ("urljoin", 1), ("text", 0), ("TrimSpace", 0)];

/// The same for methods.
pub const KEEPS_RECEIVER: &[&str] = &[
    "toString",
    "trim",
    "toLowerCase",
    "toUpperCase",
    "strip",
    "lstrip",
    "rstrip",
    "lower",
    "upper",
    "split",
    "to_string",
    "to_lowercase",
    "as_str",
    "clone",
];

/// Methods that only compute, where the receiver is data: an argument, a reply or a collection.
pub static DATA_METHODS: LazyLock<FxHashSet<&str>> = LazyLock::new(|| {
    "json text ok map flatMap flat filter find findIndex some every reduce forEach sort slice concat join \
    includes indexOf has keys values entries push at split trim replace replaceAll match test startsWith endsWith substring \
    padStart padEnd repeat charAt toString toFixed toLowerCase toUpperCase toISOString toLocaleString localeCompare then catch \
    finally get items append extend copy strip lstrip rstrip lower upper title capitalize startswith endswith format encode \
    decode splitlines isoformat strftime count index read raise_for_status model_dump model_dump_json dict"
    .split_whitespace().collect()
});

/// The methods by which database libraries take SQL text. The text itself shows that it is SQL.
pub static SQL_METHODS: LazyLock<FxHashSet<&str>> = LazyLock::new(|| {
    "query execute executemany executescript exec prepare run all get raw unsafe fetch fetchrow fetchval \
    read_sql read_sql_query $queryRawUnsafe $executeRawUnsafe Query QueryRow QueryContext QueryRowContext Exec ExecContext"
    .split_whitespace().collect()
});

/// Programs that hand what follows a word to a shell.
pub const SHELL_RELAYS: &[(&str, &str)] = &[
    ("sh", "-c"),
    ("bash", "-c"),
    ("zsh", "-c"),
    ("cmd", "/c"),
    ("powershell", "-Command"),
    ("adb", "shell"),
];

/// What the function at a path does, such as `axios.create().get` or `node:fs/promises.writeFile`.
pub fn action(path: &str) -> Option<Action> {
    static BY_LIBRARY: LazyLock<FxHashMap<&str, FxHashMap<&str, usize>>> = LazyLock::new(|| {
        let mut index = FxHashMap::<_, FxHashMap<_, _>>::default();
        for (number, row) in ROWS.iter().enumerate().rev() {
            for library in row.libraries.split_whitespace() {
                index
                    .entry(library)
                    .or_default()
                    .extend(row.names.split_whitespace().map(|name| (name, number)));
            }
        }
        index
    });
    let path = path.trim_start_matches("node:");
    let ends = path.match_indices(['.', '/', '(']).map(|(end, _)| end).chain([path.len()]);
    let rows = ends.filter_map(|end| {
        let (names, rest) = (BY_LIBRARY.get(&path[..end])?, &path[end..]);
        if GIVE_DATA.contains(&&path[..end]) && rest.contains(['(', '[']) {
            return None;
        }
        let name = if rest.is_empty() || rest.ends_with("()") { "()" } else { rest.rsplit('.').next()? };
        names.get(name).or(names.get("*")).copied()
    });
    rows.min().map(|number| ROWS[number].action)
}

#[cfg(test)]
mod tests {
    use super::Action::*;
    use super::*;

    #[test]
    fn a_function_is_known_however_its_library_is_reached() {
        for (path, expected) in [
            ("fetch", Request),
            ("axios.default.create().put", Request),
            ("httpx.AsyncClient().delete", Request),
            ("net/http.NewRequestWithContext", Request),
            ("node:child_process.execSync", Shell),
            ("subprocess.run", Process),
            ("node:fs/promises.writeFile", WritesFile),
            ("fs.promises.readFile", ReadsFile),
            ("pathlib.Path().write_text", WritesFile),
            ("open", OpensFile),
            ("console.log", Prints),
            ("console.error", Computes),
            ("os.path.join", Computes),
            ("os.replace", WritesFile),
            ("os.path.normpath().replace", Computes),
        ] {
            assert_eq!(action(path), Some(expected), "{path}");
        }
    }

    #[test]
    fn a_library_whose_name_only_starts_alike_is_not_known() {
        for path in [
            "requests_cache.get",
            "fetcher",
            "openai.files.delete",
            "osmapi.remove",
            "os.listdir().remove",
            "os.environ[].replace",
        ] {
            assert_eq!(action(path), None, "{path}");
        }
    }
}
