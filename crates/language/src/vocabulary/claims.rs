//! The words by which a description makes a claim.

use crate::prose::{Cue, Lexicon, Words};

pub static LENGTHS: Words = Words::new("character char 字符 个字符 字 文字 자");
pub static ITEMS: Words = Words::new("item element entry entries");
pub static CONNECTIVES: Words = Words::new("and default defaults inclusive with where max min allowed");
/// Before a number, these make it advice, a sample or a special case.
pub static HEDGES: Words = Words::new(
    "eg example examples like such typical typically usually recommended recommend suggested try prefer about \
     around approximately if when unless often good best ideal ideally use",
);

pub const DATE_TIMES: &[&str] =
    &["rfc 3339", "rfc-3339", "rfc3339", "yyyy-mm-ddthh:mm:ssz", "yyyy-mm-ddthh:mm:ss.sssz"];

pub const OR: &[&str] = &["or", "或者", "或", "または", "또는", "ou", "oder", "veya", "или", "o"];
pub const AND: &[&str] = &["and", "和", "und"];
/// In place of a value, these say that there are more.
pub static MORE: Words =
    Words::new("etc others more many so similar another vb usw ecc 等 等等 등 など 其他");
pub static GRAMMAR: Words =
    Words::new("a an the or and no etc by of to is are be either use if o ou oder default only");

/// Without quotes, these describe a value instead of giving it.
pub static DESCRIPTIVE: Words = Words::new(
    "none null nil undefined empty unset now today yesterday tomorrow current random unlimited infinite cwd \
     everything nothing disabled enabled off on no yes unchanged omitted blank the a an is to value values \
     behavior behaviour etc dynamic automatic detect detected generated dependent specific defined",
);

pub static CONDITIONS: Words = Words::new(
    "if when unless only either otherwise not no except conditionally mode action method operation",
);

pub static CUES: Lexicon<Cue> = Lexicon::new(&[
    (Cue::Default, "default defaults defaulting defecto"),
    (Cue::Example, "e eg ex example examples such like ej ejemplo exemplo exemple beispiel"),
    (Cue::Required, "required mandatory obligatorio obligatoire erforderlich zorunlu"),
    (Cue::Optional, "optional opcional optionnel facultatif"),
    (Cue::Choice, "one either"),
    (Cue::Copula, "be are accepts supports choose values options"),
    (Cue::Limit, "max maximum min minimum up most least than exceed capped"),
    (
        Cue::Format,
        "iso iso8601 rfc rfc3339 yyyy yyyymm yyyymmdd yyyymmddhhmmss ddmmyyyy dd mm hh unix epoch uuid guid",
    ),
    (Cue::Parameter, "parameter param argument arg"),
    (Cue::Tool, "tool"),
    (Cue::Call, "use call using calling see via"),
    (Cue::Demand, "must requires"),
    (Cue::Switch, "set pass"),
]);
/// Cues in scripts that the word scan does not split, longest first.
pub const OTHER_CUES: &[(&str, Cue)] = &[
    ("默认值", Cue::Default),
    ("默认", Cue::Default),
    ("預設", Cue::Default),
    ("デフォルト", Cue::Default),
    ("기본값", Cue::Default),
    ("例如", Cue::Example),
    ("示例", Cue::Example),
    ("必填", Cue::Required),
    ("必須", Cue::Required),
    ("필수", Cue::Required),
    ("可选值", Cue::Copula),
    ("可选", Cue::Optional),
    ("支持", Cue::Copula),
    ("最大", Cue::Limit),
    ("最多", Cue::Limit),
    ("最小", Cue::Limit),
    ("최대", Cue::Limit),
    ("최소", Cue::Limit),
];

pub static ARGUMENT_HEADINGS: Words = Words::new("args arguments parameters params 参数 매개변수 引数");
pub static OTHER_HEADINGS: Words =
    Words::new("returns return yields raises throws output outputs response example examples 返回 返回值");

pub static ANNOUNCES: Words = Words::new(
    "valid allowed supported available possible accepted acceptable permitted eligible options choices values \
     either accepts supports support choose enum valores opciones opções valeurs werte değerler значения",
);
pub const ANNOUNCES_PHRASES: &str = "one of|any of|or more of|subset of|must be|can be|should be|may be|can only be|uno de|um de|可选|取值|支持|枚举|\
    可用|允许|選択肢|いずれか|가능한|중 하나";
/// Before a list, these make it a sample, or a list of something other than this parameter's values.
pub static DISOWNS: Words = Words::new(
    "eg ex example examples such like common commonly popular typical typically usually often some include \
     includes including recommended suggested sample instance ej ejemplo exemplo exemple beispiel örn örneğin \
     например not never except excluding avoid cannot without unless when if requires required returns \
     contain contains keys characters operators placeholders variables wildcards syntax prefix suffix \
     ignored applies deprecated",
);
pub const DISOWNS_PHRASES: &str = "e.g|z.b|如|例|예:|예)|예시|常用|常见|包括|only for|used for|used with|valid for|valid with|\
    available for|supported for|available in|supported by|supported in|only with|only in|in the format|in format|of the form|{|[[";
/// After a list, these say that it is not the whole.
pub const REOPENS: &str = "not exhaustive|non-exhaustive|see all|full list|complete list|any other|or any|any valid|\
    other values|also accept|also accepts|also accepted|also supported|also supports|also be|for custom|or custom|\
    a custom|and more|many more|among others|free-form|freeform|arbitrary|alternatively|as well as|or a|or an";
/// Nouns for something that takes one of a few values.
pub static CATEGORIES: Words = Words::new(
    "type kind mode format order ordering sort sorting direction level status state category categories unit \
     method action operation strategy style priority severity period interval timeframe granularity frequency \
     resolution quality size language locale scope role side position alignment orientation visibility theme \
     variant algorithm encoding protocol platform provider engine model field metric dimension criteria criterion \
     option policy behavior behaviour environment tier plan gender difficulty depth verbosity preset template \
     layout shape tone voice button browser network chain region country currency range window group grouping \
     aggregation source channel section filter permission access stage phase class rating sentiment season \
     transport scheme system version operator condition event outcome result decision reason effort speed \
     precision scale sortierung formatting detail view perspective framework runtime architecture os device axis whether how which \
     tipo formato modo estado orden ordem idioma typ modus türü birimi тип формат режим",
);
pub const CATEGORY_PHRASES: &str = "类型|方式|模式|格式|状态|排序|级别|单位|周期|方向|语言|类别|分类|策略|粒度|范围|형식|범위|종류|種類|形式|유형|타입|정렬|구분|여부|방식|상태";
/// Nouns for something whose values cannot be listed; in a list, they name kinds of value.
pub static KINDS: Words = Words::new(
    "id identifier name path url uri slug permalink title key hash sha address email username uuid guid number \
     string integer int float boolean bool array object list dict timestamp date alias hostname ip query keyword \
     expression pattern selector optional required default inclusive exclusive lat lng lon latitude longitude \
     coordinate location str pair ticker symbol timezone",
);
/// Words that are nearly always members of an enum.
pub static FAMILIAR: Words = Words::new(
    "asc desc ascending descending low medium high small large easy hard json xml csv yaml celsius fahrenheit \
     metric imperial daily weekly monthly yearly open closed public private on off up down buy sell debug info \
     warn warning error mon tue wed thu fri light dark",
);
pub static COMBINES: Words =
    Words::new("comma commas multiple combination combinations combined combine several");
pub static PARTS: Words = Words::new("x y width height start end line column row min max from to");
pub static MANNERS: Words = Words::new("singular plural case-sensitive case-insensitive absolute relative");
pub static QUALITIES: Words = Words::new(
    "absolute relative unique positive negative empty null omitted lowercase uppercase alphanumeric valid \
         partial full local remote wildcards regex markdown",
);
