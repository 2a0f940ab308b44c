//! Short ways for a lowering to make nodes, and to ask about them.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{
    Block, Call, Expr, ExprKind, Identifier, If, Import, Item, ItemKind, Logical, Member, Name, Operator,
    Parameter, Pattern, Range,
};

/// With fewer arms, trying each is as quick as a table.
const MIN_TABLE_ARMS: usize = 8;

impl Range {
    pub fn new(start: u32, end: u32) -> Self {
        Self { start, end }
    }

    pub fn contains(self, other: Self) -> bool {
        self.start <= other.start && other.end <= self.end
    }

    pub fn bytes(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }
}

impl From<std::ops::Range<usize>> for Range {
    fn from(bytes: std::ops::Range<usize>) -> Self {
        Self::new(bytes.start as u32, bytes.end as u32)
    }
}

impl Operator {
    pub fn is_comparison(self) -> bool {
        use Operator::*;
        matches!(self, Equal | LooselyEqual | Less | LessOrEqual | Greater | GreaterOrEqual | In)
    }
}

impl Identifier {
    pub fn new(name: impl Into<Name>, range: Range) -> Self {
        Self { name: name.into(), range }
    }
}

impl ExprKind {
    pub fn at(self, range: Range) -> Expr {
        Expr { kind: self, range }
    }
}

impl From<Expr> for Item {
    fn from(value: Expr) -> Self {
        Self { kind: ItemKind::Plain, range: value.range, value }
    }
}

impl Parameter {
    /// `None` for one that is taken apart.
    pub fn name(&self) -> Option<&Identifier> {
        if let Pattern::Declare(name) = &self.pattern { Some(name) } else { None }
    }
}

impl Expr {
    pub fn name(name: impl Into<Name>, range: Range) -> Self {
        ExprKind::Name(name.into()).at(range)
    }

    /// A string that stands for all of `range`.
    pub fn word(word: impl Into<Name>, range: Range) -> Self {
        ExprKind::Text(word.into(), range).at(range)
    }

    pub fn member(self, name: Identifier, range: Range) -> Self {
        ExprKind::Member(Box::new(Member { object: self, name, is_optional: false })).at(range)
    }

    pub fn call(self, arguments: impl IntoIterator<Item = Self>, range: Range) -> Self {
        let arguments = arguments.into_iter().map(Item::from).collect();
        ExprKind::Call(Arc::new(Call { callee: self, arguments, brackets: range, is_new: false })).at(range)
    }

    /// A call of an operation that only the language knows.
    pub fn builtin(name: &'static str, arguments: impl IntoIterator<Item = Self>, range: Range) -> Self {
        ExprKind::Builtin(name).at(range).call(arguments, range)
    }

    pub fn import(specifier: impl Into<Name>, name: Option<Name>, range: Range) -> Self {
        ExprKind::Import(Box::new(Import { specifier: specifier.into(), name })).at(range)
    }

    pub fn negated(self, range: Range) -> Self {
        ExprKind::Not(Box::new(self)).at(range)
    }

    pub fn operation(operator: Operator, left: Self, right: Self, range: Range) -> Self {
        ExprKind::Operation(operator, vec![left, right]).at(range)
    }

    pub fn logical(operator: Logical, left: Self, right: Self, range: Range) -> Self {
        ExprKind::Logical(operator, Box::new([left, right])).at(range)
    }

    pub fn assign(pattern: Pattern, value: Self, range: Range) -> Self {
        ExprKind::Assign(Box::new(pattern), Box::new(value)).at(range)
    }

    pub fn declare(name: Identifier, value: Self, range: Range) -> Self {
        Self::assign(Pattern::Declare(name), value, range)
    }

    pub fn lazy(self) -> Self {
        let range = self.range;
        ExprKind::Lazy(Arc::new(self)).at(range)
    }

    pub fn block(body: Vec<Self>, is_scope: bool, range: Range) -> Self {
        ExprKind::Block(Block { body, is_scope }).at(range)
    }

    pub fn choice(arms: Vec<[Self; 2]>, otherwise: Option<Self>, range: Range) -> Self {
        let table = if arms.len() >= MIN_TABLE_ARMS { table(&arms) } else { None };
        let otherwise = otherwise.unwrap_or(ExprKind::Undefined.at(Range::new(range.end, range.end)));
        ExprKind::If(Box::new(If { arms, otherwise, table })).at(range)
    }

    /// The last name of `a` or `a.b`.
    pub fn last_name(&self) -> Option<&str> {
        match &self.kind {
            ExprKind::Name(name) => Some(name),
            ExprKind::Member(member) => Some(&member.name.name),
            _ => None,
        }
    }

    pub fn as_call(&self) -> Option<&Arc<Call>> {
        if let ExprKind::Call(call) = &self.kind { Some(call) } else { None }
    }

    pub fn as_member(&self) -> Option<&Member> {
        if let ExprKind::Member(member) = &self.kind { Some(member) } else { None }
    }

    pub fn as_str(&self) -> Option<&str> {
        if let ExprKind::Text(text, _) = &self.kind { Some(text) } else { None }
    }
}

fn table(arms: &[[Expr; 2]]) -> Option<(Name, FxHashMap<Name, usize>)> {
    let (mut subject, mut table) = (None, FxHashMap::default());
    for (index, [test, _]) in arms.iter().enumerate() {
        let mut tests = vec![test];
        while let Some(test) = tests.pop() {
            match &test.kind {
                ExprKind::Logical(Logical::Or, sides) => tests.extend(sides.iter()),
                ExprKind::Operation(Operator::Equal | Operator::LooselyEqual, sides) => {
                    let [Expr { kind: ExprKind::Name(name), .. }, text] = &sides[..] else { return None };
                    (*subject.get_or_insert(name) == name).then_some(())?;
                    table.entry(text.as_str()?.into()).or_insert(index);
                }
                _ => return None,
            }
        }
    }
    Some((subject?.clone(), table))
}
