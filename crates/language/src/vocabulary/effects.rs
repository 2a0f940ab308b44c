//! The verbs and nouns that tell what a tool does.

use crate::effect::verbs::Verb;
use crate::prose::{Lexicon, Words};

pub static VERBS: Lexicon<Verb> = Lexicon::new(&[
    (
        Verb::Reads,
        "get list search find fetch retrieve read query show view describe inspect check lookup look browse \
         return count analyze analyse calculate compute compare diff estimate validate verify explain explore \
         discover detect identify enumerate display peek preview summarize summarise obtain locate measure \
         determine predict forecast recommend suggest scrape scan audit review examine diagnose ping echo \
         whoami provide answer tell grep ls cat head tail subtract multiply divide sum solve decode parse \
         extract lint research investigate geocode assess classify recall wait poll trace demonstrate print reveal whois \
         obtener obtiene obtén obter obtém listar lista buscar busca consultar consulta mostrar muestra retorna \
         devuelve pesquisar obtenir récupérer récupère lister rechercher recherche abrufen suchen sucht liefert \
         getir getirir listeler arar döndürür получить получает найти поиск показать возвращает",
    ),
    (
        Verb::Derives,
        "generate convert render format translate transform encode encrypt decrypt hash plot visualize compress \
         evaluate simulate resolve capture take screenshot filter sort rank rerank produce synthesize draw round crawl \
         gera gerar generar",
    ),
    (Verb::Runs, "run execute exec perform call invoke eval do ejecutar executar"),
    (Verb::Vague, "manage handle process interact operate control maintain work"),
    (
        Verb::Visits,
        "open load select navigate go connect disconnect reconnect export download refresh reload scroll hover \
         focus use monitor watch login logout authenticate sign test observe emulate split optimize ask chat \
         track pull request confirm clean serve say greet think respond guide train mount power raise empty",
    ),
    (
        Verb::Acts,
        "start begin pop consume initiate init initialize initialise log record sync synchronize index reindex play join \
         group link configure customize setup complete finish end compile report share order book comment tag \
         label flag pin star like follow vote react trade swap bridge claim release resize scale rotate crop \
         fix repair transition queue deny ensure advance fire rate reserve charge attach issue skip email \
         input enter prioritize reconcile delegate bookmark bump unzip annotate whitelist blacklist allowlist \
         quarantine scaffold squash",
    ),
    (
        Verb::Makes,
        "create add make build compose construct new crear crea criar cria créer crée erstellen erstellt",
    ),
    (
        Verb::Writes,
        "write update set edit modify change insert append prepend put patch post send save store persist \
         upload publish deploy submit apply move rename copy duplicate clone fork merge push commit rebase \
         checkout stage unstage stash assign unassign detach enable disable toggle activate deactivate \
         install upgrade downgrade register unregister subscribe unsubscribe approve reject accept decline \
         invite grant transfer pay buy sell purchase refund withdraw deposit mint stake unstake place \
         schedule reschedule trigger launch restart reboot stop pause resume suspend unpause close reopen \
         lock unlock archive unarchive restore import upsert replace mark reply forward notify broadcast \
         click tap press type fill drag swipe switch backup migrate provision promote demote populate reorder \
         increment decrement enqueue dispatch rerun retry redeploy rollback revert undo redo cancel abort ban \
         unban kick mute unmute block unblock unlink unpin unstar unfollow unmerge dismiss acknowledge adjust \
         alter amend remember ingest mkdir mv cp chmod tweet turn boot spawn leave renew expire seed finalize \
         mutate inject unset unresolve recreate rebuild rewrite reassign resend unshare unmark untag \
         associate bind unbind rollout updater dequeue requeue enroll escalate unmount upvote repost unlike \
         invalidate fulfill fulfil reinstall chown actualizar actualiza atualizar atualiza modificar modifica \
         editar guardar guarda salvar salva enviar envía envia agregar añadir adicionar adiciona modifier \
         envoyer envoie ajouter ajoute enregistrer aktualisieren aktualisiert senden sendet speichern \
         speichert günceller ekler gönderir kaydeder создать создает создаёт обновить обновляет добавить \
         добавляет отправить отправляет сохранить изменить",
    ),
    (
        Verb::Destroys,
        "delete del remove rm rmdir drop destroy erase wipe purge truncate clear flush prune kill terminate \
         uninstall revoke reset discard forget trash evict shutdown teardown cleanup overwrite remover \
         deregister deprovision decommission undeploy eliminar elimina borrar borra excluir exclui deletar \
         remover apagar supprimer supprime löschen löscht siler удалить удаляет",
    ),
]);
/// Verbs of Chinese, Japanese and Korean, which stand anywhere in a run of characters.
pub const SPACELESS_VERBS: &[(Verb, &str)] = &[
    (
        Verb::Reads,
        "获取 查询 搜索 查看 列出 读取 检索 查找 返回 分析 计算 检查 显示 獲取 查詢 取得 検索 一覧 解析 获得 验证 统计 조회 검색 가져 반환 분석",
    ),
    (
        Verb::Writes,
        "创建 新建 添加 新增 更新 修改 编辑 设置 保存 写入 发送 上传 发布 提交 部署 备份 移动 重命名 安装 启动 停止 重启 下单 取消 回滚 插入 替换 复制 合并 导入 注册 关闭 绑定 撤销 回复 评论 点赞 推送 转账 支付 购买 点击 注入 初始化 克隆 迁移 升级 建立 作成 追加 送信 変更 登録 추가 수정 저장 전송 등록 변경 업로드 업데이트 발송 작성",
    ),
    (Verb::Derives, "转换 生成 翻译 変換 생성 변환"),
    (Verb::Visits, "下载 连接 登录 打开 로그인"),
    (Verb::Destroys, "删除 刪除 移除 清空 清除 重置 销毁 卸载 削除 삭제 제거"),
];
/// Verbs that are as often nouns, as in `commit_history` or `post_search`.
pub static ALSO_NOUNS: Words = Words::new(
    "post commit merge build deploy patch push schedule transfer deposit purchase refund block stage \
     store backup archive type set change update import trigger place stake unstake lock tweet reply fork \
     checkout stash install upgrade migrate launch press switch stop grant invite seed turn boot leave \
     new trash mint drop pay forward copy duplicate close mark broadcast dispatch click fill upload edit \
     buy sell withdraw rollout updater remover",
);
/// At either end of a name, these are verbs whatever the other words are.
pub static PLAIN_VERBS: Words =
    Words::new("create add write update set change edit upload delete remove mark");
/// Nouns that make a name a question: `deploy_status`.
pub static ANSWERS: Words = Words::new(
    "info information status detail history stats statistics summary log result metadata overview docs \
     documentation help guide instruction price quote report analysis example template book data count \
     list time rate news release number finder explorer viewer checker weather hours",
);
/// What a tool can make or send without changing anything.
pub static RESULTS: Words = Words::new(
    "number numbers integers sum matrices tensors vectors summary chart plot diagram visualization preview url hash uuid qr qrcode \
     prompt explanation analysis comparison estimate quote random context argument arguments get \
     query search ping whitespace duplicates filter filters models approaches framework method thinking thoughts reasoning research crawl",
);
/// Things that are changed by being opened, resolved or formatted.
pub static RECORDS: Words = Words::new(
    "ticket issue incident thread comment alert conflict pull position account cell range paragraph",
);
/// Verbs that change something only with one of these close behind: select an option, request a review.
pub const CHANGING_PAIRS: &[(&str, &str)] = &[
    ("select|selects", "option|options|dropdown|checkbox"),
    ("request|requests", "review|reviewer|reviewers|approval|refund|payment"),
    ("generate|generates", "webhook|credential|credentials|presentation"),
    ("serve|serves", "app|application|site|directory|folder"),
    ("handle|handles", "dialog"),
    ("capture|captures", "payment|charge|authorization"),
    ("sign|signs", "document|contract|envelope"),
    ("train|trains", "model|classifier"),
    ("mount|mounts", "volume|disk|drive|bucket"),
    ("power|powers", "off|down"),
    ("raise|raises", "ticket|incident|bug|issue|invoice"),
    ("empty|empties", "trash|bin|cart|queue|bucket"),
];
/// What `new` makes when it is a verb. Before any other word it is an adjective: `new_york`.
pub static MADE: Words = Words::new(
    "page tab window session context file folder directory note document doc project task todo issue ticket branch \
     chat conversation thread game sheet slide record entry item draft user wallet terminal",
);
/// What `type` enters when it is a verb, and where. Otherwise it is a noun: `type_hierarchy`.
pub static TYPED: Words =
    Words::new("text string key keys keystrokes characters input value in into on and at");
/// What can do anything when it is run.
pub static PROGRAMS: Words = Words::new(
    "command cmd code script shell bash powershell terminal python javascript js applescript program \
     workflow pipeline job actor task migration transaction trade swap order action mutation build container \
     deployment macro transfer payment pod image cell ddl dml write",
);
pub const DISCLAIMERS: &str = "read-only|read only|readonly|no side effects|does not modify|doesn't modify|never modifies|\
    without modifying|does not change|does not write|does not execute|does not send|does not submit|does not create|\
    nothing is written|nothing is saved|no changes are made|只读";
/// Where the result of a verb such as "render" goes.
pub const STORES: &str = "save to|saves to|saved to|save it|saves it|saved as|and save|and saves|writes it|written to|to disk|\
    local file|local path|to a file|downloaded file|saved file|download directory|downloads folder|output file|保存|本地文件";
/// Readers that are verbs wherever in a name they stand.
pub static NEVER_NOUNS: Words = Words::new("get retrieve describe");
/// At the start of a name, these are seldom anything else. `compute_` and `trace_` may name a product.
pub static USUAL_READERS: Words = Words::new("list search find read fetch show");
/// They read, but as often act: return a book, review a change, verify an address.
pub static TWO_FACED: Words =
    Words::new("return review answer tell provide verify print recall reveal lint identify");
/// Readers that act when one of these is their particle or object.
pub const OTHER_SENSES: &[(&str, &str)] = &[
    ("check|checks", "in|out|off"),
    ("extract|extracts", "archive|zip|method|function"),
    ("ping|pings", "user|users|member|members"),
    ("list|lists", "sale"),
    ("show|shows|display|displays", "notification|toast|dialog"),
    ("suggest|suggests", "edit|change"),
];
/// What a writer returns.
pub static RECEIPTS: Words = Words::new("true success ok status confirmation receipt id nothing");
/// What `add` only sums.
pub static SUMMANDS: Words = Words::new("numbers integers");
/// Writers that replace what was there.
pub static OVERWRITES: Words = Words::new("update set edit modify change replace patch upsert rename move");
pub static SAVES: Words = Words::new("save saves write writes store stores");
pub static LEFT_CHANGED: Words = Words::new("saved written deleted removed consumed marked cleared");
pub static CONDITIONS: Words = Words::new("if optional optionally can unless");
pub static NEGATIONS: Words = Words::new("no not never nothing without");
pub static ARTICLES: Words = Words::new("a an the it them");
/// They stand before an article, and are no verbs.
pub static FUNCTION_WORDS: Words = Words::new(
    "all both given whether where what how why who within whose then also just only not are has have gives give",
);

/// What may stand before the verb: "Use this tool to ...", "Allows you to ...".
pub static PREAMBLE: Words = Words::new(
    "this the a an tool function method endpoint command mcp handler helper utility that which will can to you \
     it is used useful for allows allow lets enables user users purpose description name batch bulk force soft \
     hard auto deprecated beta experimental and",
);
/// After these, the words are no longer the object of the verb.
pub static PREPOSITIONS: Words =
    Words::new("to from in on for with by of into at that which using via as when if about so and or");
/// Verbs that change nothing when their object is a result: send a query, apply a filter.
pub static LOOSE: Words = Words::new("send submit apply applies turn trigger truncate remove");
pub static DETERMINERS: Words = Words::new("a an the it them its their all to new");
pub static TEXTS: Words = Words::new("whitespace duplicates stopwords words string characters punctuation");
/// A chart that is made in one of these stays there.
pub static PLACES: Words = Words::new(
    "worksheet sheet spreadsheet slide document dashboard presentation database file project repository",
);
pub static SUBORDINATES: Words =
    Words::new("to that which who how when if whether can before after without not");

/// What may stand before the verb.
pub static LEADS: Words = Words::new(
    "note warning caution important as a side effect effects this it tool call operation also will first then \
     automatically permanently always additionally",
);
/// Said without "also" or the like, other verbs are as often about the result: "Removes the markup."
pub static BLUNT: Words = Words::new("delete destroy erase wipe purge overwrite recreate");
pub const EMPHASIS: &str = "also|side effect|side effects|warning|caution|permanently|additionally";
pub const WHERE_ABSENT: &str =
    "if absent|if missing|if it does not exist|if it doesn't exist|if none exists|if not found";

/// Parameters whose value says what a call does.
pub static SELECTORS: Words = Words::new("action operation op method command cmd subcommand mode verb");
/// Beside one of these, `add` and `change` are sums.
pub static ARITHMETIC: Words = Words::new("subtract multiply divide percent percentage ratio");
pub static PROGRAM_PARAMETERS: Words =
    Words::new("sql cypher command cmd script code statement query expression");
pub static PATH_NOUNS: Words = Words::new("path file filename dir directory folder");
pub static OUTPUTS: Words =
    Words::new("output out save saved write written dest destination download export");

pub static COMMON_ENGLISH: Words = Words::new("the of and for with to from this by");
