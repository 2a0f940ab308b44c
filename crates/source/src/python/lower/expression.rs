//! Expressions.

use std::sync::Arc;

use ruff_python_ast::{
    self as ast, BoolOp, CmpOp, FStringPart, InterpolatedStringElement, StringFlags, UnaryOp,
};

use super::{Lowering, identifier, null, range};
use crate::ir::{
    Call, Expr, ExprKind, ForEach, Identifier, Item, ItemKind, Key, List, ListShape, Logical, Name,
    OWN_CLASS, Operator, Pattern, Property, Range, Record,
};
use crate::python::runtime::MAX_EXACT;
use crate::python::runtime::syntax::{APPEND, SHOW, SLICE};

/// What a comprehension has made so far.
const MADE: &str = "%made";
/// The operand between two comparisons.
const MIDDLE: &str = "%middle";

impl Lowering<'_> {
    pub(super) fn expr(&mut self, expr: &ast::Expr) -> Expr {
        let at = range(expr);
        self.deeper(at, |this| this.expression(expr, at))
    }

    pub(super) fn optional(&mut self, expr: Option<&ast::Expr>, at: Range) -> Expr {
        expr.map_or(null(at), |expr| self.expr(expr))
    }

    fn expression(&mut self, expr: &ast::Expr, at: Range) -> Expr {
        let kind = match expr {
            ast::Expr::NoneLiteral(_) => ExprKind::Null,
            ast::Expr::EllipsisLiteral(_) => ExprKind::Builtin("Ellipsis"),
            ast::Expr::BooleanLiteral(literal) => ExprKind::Bool(literal.value),
            ast::Expr::NumberLiteral(literal) => number(&literal.value),
            ast::Expr::StringLiteral(literal) => match literal.value.as_slice() {
                [only] => self.string(only).kind,
                parts => ExprKind::Template(parts.iter().map(|part| self.string(part)).collect()),
            },
            ast::Expr::FString(string) => ExprKind::Template(self.formatted(string)),
            ast::Expr::TString(string) => {
                let mut parts = Vec::new();
                string.value.iter().for_each(|part| self.elements(&part.elements, &mut parts));
                ExprKind::Opaque(parts)
            }
            ast::Expr::Name(name) => ExprKind::Name(name.id.as_str().into()),
            ast::Expr::Attribute(it) => return self.expr(&it.value).member(identifier(&it.attr), at),
            ast::Expr::Subscript(it) => return self.subscript(it, at),
            ast::Expr::Slice(it) => ExprKind::Opaque(self.bounds(it).into()),
            ast::Expr::Call(call) => return self.call(call, at),
            ast::Expr::Await(it) => return self.expr(&it.value),
            ast::Expr::Named(it) => return Expr::assign(self.pattern(&it.target), self.expr(&it.value), at),
            ast::Expr::Starred(it) => ExprKind::Opaque(vec![self.expr(&it.value)]),
            ast::Expr::Yield(it) => {
                self.scope.has_yield = true;
                ExprKind::Yield(Box::new(self.optional(it.value.as_deref(), at).into()))
            }
            ast::Expr::YieldFrom(it) => {
                self.scope.has_yield = true;
                ExprKind::Yield(Box::new(Item { kind: ItemKind::Spread, ..self.expr(&it.value).into() }))
            }
            ast::Expr::List(it) => self.list(&it.elts, ListShape::List, at),
            ast::Expr::Tuple(it) => self.list(&it.elts, ListShape::Tuple, at),
            ast::Expr::Set(it) => self.list(&it.elts, ListShape::Set, at),
            ast::Expr::Dict(dict) => self.dict(dict, at),
            ast::Expr::ListComp(ast::ExprListComp { elt, generators, .. })
            | ast::Expr::Generator(ast::ExprGenerator { elt, generators, .. }) => {
                return self.comprehension("list", None, elt, generators, at);
            }
            ast::Expr::SetComp(it) => return self.comprehension("set", None, &it.elt, &it.generators, at),
            ast::Expr::DictComp(it) => {
                return self.comprehension("dict", it.key.as_deref(), &it.value, &it.generators, at);
            }
            ast::Expr::Lambda(lambda) => return self.lambda(lambda, at),
            ast::Expr::BinOp(it) => return binary(self.expr(&it.left), it.op, self.expr(&it.right), at),
            ast::Expr::UnaryOp(it) => return unary(it.op, self.expr(&it.operand), at),
            ast::Expr::BoolOp(it) => {
                let operator = if it.op == BoolOp::And { Logical::And } else { Logical::Or };
                let operands = it.values.iter().map(|operand| self.expr(operand)).collect();
                return chained(operator, operands, at);
            }
            ast::Expr::Compare(comparison) => return self.comparison(comparison, at),
            ast::Expr::If(it) => {
                let (body, test) = (self.expr(&it.body), self.expr(&it.test));
                return Expr::choice(vec![[test, body]], Some(self.expr(&it.orelse)), at);
            }
            ast::Expr::BytesLiteral(_) | ast::Expr::IpyEscapeCommand(_) => ExprKind::Opaque(Vec::new()),
        };
        kind.at(at)
    }

    fn string(&self, part: &ast::StringLiteral) -> Expr {
        let is_whole = part.range.len() >= part.flags.opener_len() + part.flags.closer_len();
        let contents = range(if is_whole { part.content_range() } else { part.range });
        self.text(&part.value, contents).at(range(part))
    }

    /// Python reads every line end as `\n`; the parser keeps what the file has.
    fn text(&self, value: &str, contents: Range) -> ExprKind {
        let has_returns =
            value.contains('\r') && self.text.get(contents.bytes()).is_some_and(|it| it.contains('\r'));
        let value: Name =
            if has_returns { value.replace("\r\n", "\n").replace('\r', "\n").into() } else { value.into() };
        ExprKind::Text(value, contents)
    }

    fn formatted(&mut self, string: &ast::ExprFString) -> Vec<Expr> {
        let mut parts = Vec::new();
        for part in &string.value {
            match part {
                FStringPart::Literal(part) => parts.push(self.string(part)),
                FStringPart::FString(part) => self.elements(&part.elements, &mut parts),
            }
        }
        parts
    }

    fn elements(&mut self, elements: &[InterpolatedStringElement], parts: &mut Vec<Expr>) {
        for element in elements {
            let at = range(element);
            parts.push(match element {
                InterpolatedStringElement::Literal(it) => self.text(&it.value, at).at(at),
                InterpolatedStringElement::Interpolation(it) => {
                    self.deeper(at, |this| this.interpolation(it, at))
                }
            });
        }
    }

    fn interpolation(&mut self, field: &ast::InterpolatedElement, at: Range) -> Expr {
        let mut parts = vec![self.expr(&field.expression)];
        field.format_spec.iter().for_each(|spec| self.elements(&spec.elements, &mut parts));
        match field.conversion.to_char() {
            _ if field.format_spec.is_some() || field.debug_text.is_some() => ExprKind::Opaque(parts).at(at),
            None | Some('s') => Expr::builtin(SHOW, parts, range(&*field.expression)),
            Some('r') => Expr::builtin("repr", parts, at),
            Some(_) => ExprKind::Opaque(parts).at(at),
        }
    }

    fn bounds(&mut self, slice: &ast::ExprSlice) -> [Expr; 3] {
        [&slice.lower, &slice.upper, &slice.step].map(|bound| self.optional(bound.as_deref(), range(slice)))
    }

    fn subscript(&mut self, subscript: &ast::ExprSubscript, at: Range) -> Expr {
        let object = self.expr(&subscript.value);
        match &*subscript.slice {
            ast::Expr::Slice(slice) => {
                Expr::builtin(SLICE, [object].into_iter().chain(self.bounds(slice)), at)
            }
            key => ExprKind::Index(Box::new([object, self.expr(key)])).at(at),
        }
    }

    fn item(&mut self, expr: &ast::Expr) -> Item {
        match expr {
            ast::Expr::Starred(it) => {
                Item { kind: ItemKind::Spread, value: self.expr(&it.value), range: range(it) }
            }
            _ => Item { kind: ItemKind::Plain, value: self.expr(expr), range: range(expr) },
        }
    }

    pub(super) fn arguments(&mut self, arguments: &ast::Arguments) -> Vec<Item> {
        let mut items = Vec::with_capacity(arguments.len());
        items.extend(arguments.args.iter().map(|argument| self.item(argument)));
        items.extend(arguments.keywords.iter().map(|keyword| Item {
            kind:
                keyword.arg.as_ref().map_or(ItemKind::NamedSpread, |name| ItemKind::Named(identifier(name))),
            value: self.expr(&keyword.value),
            range: range(keyword),
        }));
        items
    }

    fn call(&mut self, call: &ast::ExprCall, at: Range) -> Expr {
        let written = self.source(&*call.func);
        if let Some(receiver) =
            self.scope.receiver.as_ref().filter(|_| written == "super" && call.arguments.is_empty())
        {
            return Expr::builtin("super", [Expr::name(OWN_CLASS, at), Expr::name(receiver.clone(), at)], at);
        }
        let stays_on_stdout = |keyword: &ast::Keyword| {
            keyword
                .arg
                .as_ref()
                .is_some_and(|name| name != "file" || self.source(&keyword.value) == "sys.stdout")
        };
        if matches!(written, "print" | "sys.stdout.write")
            && call.arguments.keywords.iter().all(stays_on_stdout)
        {
            self.prints.push(at);
        }
        let (callee, arguments) = (self.expr(&call.func), self.arguments(&call.arguments));
        ExprKind::Call(Arc::new(Call { callee, arguments, brackets: range(&call.arguments), is_new: false }))
            .at(at)
    }

    fn list(&mut self, items: &[ast::Expr], shape: ListShape, at: Range) -> ExprKind {
        let items = items.iter().map(|item| self.item(item)).collect();
        ExprKind::List(Arc::new(List { range: at, items, shape }))
    }

    fn dict(&mut self, dict: &ast::ExprDict, at: Range) -> ExprKind {
        let properties = dict.items.iter().map(|item| {
            let key = match item.key.as_ref().map(|key| self.expr(key)) {
                Some(Expr { kind: ExprKind::Text(name, _), range }) => Key::Fixed(Identifier { name, range }),
                Some(key) => Key::Computed(key),
                None => Key::Spread,
            };
            Property { key, value: self.expr(&item.value), range: range(item) }
        });
        ExprKind::Record(Arc::new(Record {
            range: at,
            properties: properties.collect(),
            is_map: true,
            class: None,
        }))
    }

    /// `maker` is the builtin that makes it empty.
    fn comprehension(
        &mut self,
        maker: &'static str,
        key: Option<&ast::Expr>,
        value: &ast::Expr,
        loops: &[ast::Comprehension],
        at: Range,
    ) -> Expr {
        let filling = self.in_region(at, true, |this| {
            let (key, value) = (key.map(|key| this.expr(key)), this.expr(value));
            let add = match key {
                Some(key) => {
                    let entry = ExprKind::Index(Box::new([Expr::name(MADE, at), key])).at(at);
                    Expr::assign(Pattern::Target(entry), value, at)
                }
                None if maker == "dict" => {
                    Expr::name(MADE, at).member(Identifier::new("update", at), at).call([value], at)
                }
                None => Expr::builtin(APPEND, [Expr::name(MADE, at), value], at),
            };
            this.loops(loops, add, at)
        });
        let empty = Expr::declare(Identifier::new(MADE, at), Expr::builtin(maker, [], at), at);
        Expr::block(vec![empty, filling, Expr::name(MADE, at)], true, at)
    }

    fn loops(&mut self, loops: &[ast::Comprehension], innermost: Expr, at: Range) -> Expr {
        let Some((first, rest)) = loops.split_first() else { return innermost };
        let (pattern, items) = (self.pattern(&first.target), self.expr(&first.iter));
        let tests: Vec<Expr> = first.ifs.iter().map(|test| self.expr(test)).collect();
        let mut body = self.deeper(at, |this| this.loops(rest, innermost, at));
        if !tests.is_empty() {
            body = Expr::choice(vec![[chained(Logical::And, tests, at), body]], None, at);
        }
        ExprKind::ForEach(Box::new(ForEach { label: None, pattern, items, body, is_scope: false })).at(at)
    }

    fn comparison(&mut self, comparison: &ast::ExprCompare, at: Range) -> Expr {
        let (mut left, mut tests) = (self.expr(&comparison.left), Vec::new());
        for (index, (&operator, right)) in comparison.ops.iter().zip(&comparison.comparators).enumerate() {
            let mut right = self.expr(right);
            let middle = Identifier::new(MIDDLE, right.range);
            let next = Expr::name(MIDDLE, right.range);
            if index + 1 < comparison.ops.len() {
                right = Expr::declare(middle, right, next.range);
            }
            tests.push(compared(std::mem::replace(&mut left, next), operator, right, at));
        }
        chained(Logical::And, tests, at)
    }
}

fn number(number: &ast::Number) -> ExprKind {
    match number {
        ast::Number::Int(whole) if let Some(whole) = whole.as_u64().filter(|&it| it as f64 <= MAX_EXACT) => {
            ExprKind::Number(whole as f64)
        }
        ast::Number::Float(float) if float.is_finite() => ExprKind::Float(*float),
        _ => ExprKind::Opaque(Vec::new()),
    }
}

fn unary(operator: UnaryOp, operand: Expr, at: Range) -> Expr {
    match (operator, &operand.kind) {
        (UnaryOp::Not, _) => operand.negated(at),
        (UnaryOp::USub, ExprKind::Number(number)) => ExprKind::Number(0.0 - number).at(at),
        (UnaryOp::USub, ExprKind::Float(number)) => ExprKind::Float(-number).at(at),
        (UnaryOp::USub, _) => Expr::operation(Operator::Subtract, ExprKind::Number(0.0).at(at), operand, at),
        _ => ExprKind::Opaque(vec![operand]).at(at),
    }
}

pub(super) fn binary(mut left: Expr, operator: ast::Operator, right: Expr, at: Range) -> Expr {
    let operator = match operator {
        ast::Operator::Add => Operator::Add,
        ast::Operator::Sub => Operator::Subtract,
        ast::Operator::Mult => Operator::Multiply,
        ast::Operator::Div => Operator::Divide,
        ast::Operator::FloorDiv => Operator::FloorDivide,
        ast::Operator::Mod => Operator::Remainder,
        ast::Operator::Pow => Operator::Power,
        ast::Operator::BitOr => Operator::BitOr,
        _ => return ExprKind::Opaque(vec![left, right]).at(at),
    };
    match &mut left.kind {
        ExprKind::Operation(earlier, operands) if *earlier == operator => {
            operands.push(right);
            left.kind.at(at)
        }
        _ => Expr::operation(operator, left, right, at),
    }
}

pub(super) fn compared(left: Expr, operator: CmpOp, right: Expr, at: Range) -> Expr {
    let is_with_none = [&left, &right].iter().any(|side| matches!(side.kind, ExprKind::Null));
    let plain = match operator {
        CmpOp::Eq | CmpOp::NotEq | CmpOp::Is | CmpOp::IsNot if is_with_none => Operator::LooselyEqual,
        CmpOp::Eq | CmpOp::NotEq | CmpOp::Is | CmpOp::IsNot => Operator::Equal,
        CmpOp::Lt => Operator::Less,
        CmpOp::LtE => Operator::LessOrEqual,
        CmpOp::Gt => Operator::Greater,
        CmpOp::GtE => Operator::GreaterOrEqual,
        CmpOp::In | CmpOp::NotIn => Operator::In,
    };
    let test = Expr::operation(plain, left, right, at);
    if matches!(operator, CmpOp::NotEq | CmpOp::IsNot | CmpOp::NotIn) { test.negated(at) } else { test }
}

/// The operands as a balanced tree, which means the same and is never deep.
pub(super) fn chained(operator: Logical, mut operands: Vec<Expr>, at: Range) -> Expr {
    if operands.len() < 2 {
        return operands.pop().unwrap_or(ExprKind::Bool(operator == Logical::And).at(at));
    }
    let cover = |side: &[Expr]| {
        let ranges = side.iter().map(|operand| operand.range);
        ranges.reduce(|a, b| Range::new(a.start.min(b.start), a.end.max(b.end))).unwrap_or(at)
    };
    let right = operands.split_off(operands.len().div_ceil(2));
    let [left, right] = [operands, right].map(|side| {
        let at = cover(&side);
        chained(operator, side, at)
    });
    Expr::logical(operator, left, right, at)
}
