//! The form that every language is lowered to: an owned tree of expressions, a file at a time.
//!
//! There are no statements, since Rust has none. What only one language has, such as a decorator
//! or `typeof`, is a call of a [`ExprKind::Builtin`], which that language answers. A name that
//! starts with `%` is made up by a lowering, so no identifier can clash with it.

mod build;
mod module;
mod walk;

use std::sync::Arc;

use rustc_hash::FxHashMap;

pub use module::{Module, Rank, Site, SyntaxError};

pub type Name = compact_str::CompactString;

/// Bound, around the code of a class, to the class itself.
pub const OWN_CLASS: &str = "%class";

/// Bytes of the module's file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Range {
    pub start: u32,
    pub end: u32,
}

#[derive(Clone, Debug)]
pub struct Identifier {
    pub name: Name,
    pub range: Range,
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub range: Range,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    /// No value: `undefined`, `()`, an empty statement.
    Undefined,
    Null,
    Bool(bool),
    Number(f64),
    /// A number in a language that tells `1.0` from `1`.
    Float(f64),
    /// A string literal: its value, and the bytes between its quotes.
    Text(Name, Range),
    /// The parts as one string.
    Template(Vec<Expr>),
    List(Arc<List>),
    Record(Arc<Record>),
    Function(Arc<Function>),
    Class(Arc<Class>),

    Name(Name),
    /// A global of the language that no declaration hides.
    Builtin(&'static str),
    Import(Box<Import>),
    Member(Box<Member>),
    /// `object[key]`.
    Index(Box<[Expr; 2]>),
    Call(Arc<Call>),

    Not(Box<Expr>),
    /// Two or more operands, from the left. A long `a + b + ...` is one node, so it nests nothing.
    Operation(Operator, Vec<Expr>),
    Logical(Logical, Box<[Expr; 2]>),

    /// Gives the value that it assigns.
    Assign(Box<Pattern>, Box<Expr>),
    /// Evaluated once, when the name that it is assigned to is first read. For imports, and for
    /// declarations whose order does not matter. Valid only as the value of an `Assign` to a name
    /// or a member.
    Lazy(Arc<Expr>),
    /// Gives the value of its last expression.
    Block(Block),
    /// Also a conditional expression, a `switch` and a `match`.
    If(Box<If>),
    Loop(Box<Loop>),
    ForEach(Box<ForEach>),
    /// What a `Break` with this label leaves, as a `switch` is left.
    Labelled(Name, Box<Expr>),
    /// Without a label, of the innermost loop.
    Break(Option<Name>),
    Continue(Option<Name>),
    Try(Box<Try>),
    Return(Box<Expr>),
    Throw(Box<Expr>),
    /// Adds an item, or a spread of them, to what a generator gives.
    Yield(Box<Item>),
    /// Runs after the top of every module has, as the body of `if __name__ == "__main__"` does.
    Main(Arc<Expr>),
    /// Syntax that is not followed. Its parts are evaluated, and what comes of them is unknown.
    Opaque(Vec<Expr>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    FloorDivide,
    Remainder,
    Power,
    BitOr,
    /// Without conversion. `a != b` is `Not` of this.
    Equal,
    /// Like `Equal`, but null and undefined are alike.
    LooselyEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    /// The left is a key of the record, an item of the list or a part of the text on the right.
    In,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Logical {
    And,
    Or,
    /// The right where the left is null or undefined.
    Coalesce,
}

#[derive(Clone, Debug)]
pub struct Import {
    /// As the language spells it; the evaluator only hands it back.
    pub specifier: Name,
    /// `None` for the module as a whole.
    pub name: Option<Name>,
}

#[derive(Clone, Debug)]
pub struct Member {
    pub object: Expr,
    pub name: Identifier,
    /// `object?.name`.
    pub is_optional: bool,
}

/// An argument, or a part of a list.
#[derive(Clone, Debug)]
pub struct Item {
    pub kind: ItemKind,
    pub value: Expr,
    /// With its name or its stars.
    pub range: Range,
}

#[derive(Clone, Debug)]
pub enum ItemKind {
    Plain,
    Spread,
    Named(Identifier),
    /// `**options`.
    NamedSpread,
}

#[derive(Clone, Debug)]
pub struct Call {
    pub callee: Expr,
    pub arguments: Vec<Item>,
    /// The arguments with their brackets.
    pub brackets: Range,
    pub is_new: bool,
}

#[derive(Clone, Debug)]
pub struct List {
    pub range: Range,
    pub items: Vec<Item>,
    pub shape: ListShape,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ListShape {
    #[default]
    List,
    /// Each position has its own meaning, so two tuples are joined item by item.
    Tuple,
    Set,
}

#[derive(Clone, Debug)]
pub struct Record {
    pub range: Range,
    pub properties: Vec<Property>,
    /// A dictionary: its entries are reached by index, and its members are methods.
    pub is_map: bool,
    /// The type of a struct literal. One of the project's makes the record its instance.
    pub class: Option<Expr>,
}

#[derive(Clone, Debug)]
pub struct Property {
    pub key: Key,
    pub value: Expr,
    pub range: Range,
}

#[derive(Clone, Debug)]
pub enum Key {
    Fixed(Identifier),
    Computed(Expr),
    Spread,
}

#[derive(Clone, Debug)]
pub struct Function {
    pub range: Range,
    pub name: Option<Identifier>,
    pub parameters: Vec<Parameter>,
    /// The parameters with their brackets.
    pub brackets: Range,
    pub returns: Option<Expr>,
    /// Its value is returned, so a block of statements ends with `Undefined` or `Null`.
    pub body: Expr,
    pub receiver: Receiver,
    pub binding: Binding,
    pub is_generator: bool,
    pub doc: Option<Expr>,
    /// Decorators and attributes, for models to read. The evaluator does not run them.
    pub attributes: Vec<Expr>,
}

/// How a function gets the object that it is called on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Receiver {
    None,
    /// Under this name, such as `this`.
    Named(Name),
    FirstParameter,
}

/// What taking a function from a class or an instance gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binding {
    /// Bound to an instance.
    Method,
    /// Bound to the class.
    ClassMethod,
    /// Bound to nothing.
    Static,
    /// What calling it gives.
    Getter,
}

#[derive(Clone, Debug)]
pub struct Parameter {
    pub range: Range,
    pub pattern: Pattern,
    pub kind: ParameterKind,
    /// Types are expressions too.
    pub annotation: Option<Expr>,
    /// Evaluated at each call that needs it.
    pub default: Option<Expr>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ParameterKind {
    /// By position or by name.
    Plain,
    NamedOnly,
    Rest,
    NamedRest,
}

/// A class, a struct or an enum.
#[derive(Clone, Debug)]
pub struct Class {
    pub range: Range,
    pub name: Option<Identifier>,
    /// Named items are options, such as `total=False`, which models read.
    pub bases: Vec<Item>,
    /// Run once, with [`OWN_CLASS`] bound. It assigns the methods to that.
    pub body: Vec<Expr>,
    /// The names that its body declares are its members, which its methods do not see.
    pub body_declares_members: bool,
    /// For models and the language's constructor. The evaluator does not run them.
    pub fields: Vec<Field>,
    pub doc: Option<Expr>,
    pub attributes: Vec<Expr>,
}

#[derive(Clone, Debug)]
pub struct Field {
    pub range: Range,
    pub name: Identifier,
    pub annotation: Option<Expr>,
    pub default: Option<Expr>,
    pub doc: Option<Expr>,
    /// Attributes, decorators or a tag.
    pub attributes: Vec<Expr>,
}

#[derive(Clone, Debug)]
pub enum Pattern {
    Ignore,
    /// Binds the name in the current scope.
    Declare(Identifier),
    /// A `Name` that is bound already, a `Member` or an `Index`.
    Target(Expr),
    /// With the pattern for the items that are left.
    List(Vec<Pattern>, Option<Box<Pattern>>),
    Record(Vec<(Key, Pattern)>),
    /// The expression stands in where the value is undefined.
    Default(Box<Pattern>, Expr),
}

#[derive(Clone, Debug)]
pub struct Block {
    pub body: Vec<Expr>,
    /// Whether what it declares ends with it.
    pub is_scope: bool,
}

/// Made with [`Expr::choice`].
#[derive(Clone, Debug)]
pub struct If {
    /// Tests and their bodies; the first that holds is taken.
    pub arms: Vec<[Expr; 2]>,
    pub otherwise: Expr,
    /// Where many arms compare one name with fixed strings: that name, and each string's arm.
    pub table: Option<(Name, FxHashMap<Name, usize>)>,
}

#[derive(Clone, Debug)]
pub struct Loop {
    pub label: Option<Name>,
    pub test: Expr,
    pub body: Expr,
    pub update: Option<Expr>,
}

#[derive(Clone, Debug)]
pub struct ForEach {
    pub label: Option<Name>,
    pub pattern: Pattern,
    pub items: Expr,
    pub body: Expr,
    /// Whether each pass has a scope of its own.
    pub is_scope: bool,
}

#[derive(Clone, Debug)]
pub struct Try {
    pub body: Expr,
    /// Run where the body did not throw.
    pub otherwise: Option<Expr>,
    pub handlers: Vec<Catch>,
    pub finally: Option<Expr>,
}

#[derive(Clone, Debug)]
pub struct Catch {
    pub range: Range,
    pub pattern: Pattern,
    pub body: Expr,
}
