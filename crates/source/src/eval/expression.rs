//! Expressions that give a value without steering the program.

use std::sync::Arc;

use super::flow::Meeting;
use super::{At, Call, Entry, Env, Kind, Machine, Root, Value};
use crate::ir::{self, Expr, ExprKind, Item, ItemKind, Key, Operator, Range};
use crate::text::Text;

impl Machine<'_> {
    pub fn eval(&mut self, env: Env, expr: &Expr) -> Value {
        let at = env.at(expr.range);
        if !self.is_running() {
            return at.unknown();
        }
        match self.nested(|machine| machine.evaluate(env, expr, at)) {
            Some(value) if value.at == At::NOWHERE => value.shown_at(at),
            Some(value) => value,
            None => self.give_up(at),
        }
    }

    /// What stands for code that there is no fuel or depth for.
    pub(super) fn give_up(&mut self, at: At) -> Value {
        self.note_limit(at);
        // Once the fuel is gone, so is the room for more symbols.
        if self.fuel > self.reserve { self.new_root(Root::Limit, at) } else { at.unknown() }
    }

    fn evaluate(&mut self, env: Env, expr: &Expr, at: At) -> Value {
        match &expr.kind {
            ExprKind::Undefined => at.value(Kind::Undefined),
            ExprKind::Null => at.value(Kind::Null),
            ExprKind::Bool(truth) => at.value(Kind::Bool(*truth)),
            ExprKind::Number(number) => at.value(Kind::Number(*number)),
            ExprKind::Float(number) => at.value(Kind::Float(*number)),
            ExprKind::Text(text, contents) => self.literal(text, *contents, at),
            ExprKind::Template(parts) => {
                let parts = self.eval_all(env, parts);
                self.concatenate(&parts, at)
            }
            ExprKind::List(list) => self.list(env, list),
            ExprKind::Record(record) => self.record(env, record, at),
            ExprKind::Function(function) => self.new_function(env, function),
            ExprKind::Class(class) => self.new_class(env, class),
            ExprKind::Name(name) => self.lookup(env, name, at),
            ExprKind::Builtin(name) => self.external("", name, at),
            ExprKind::Import(import) => self.language().import(self, import, at).unwrap_or(at.unknown()),
            ExprKind::Member(member) => {
                let object = self.eval(env, &member.object);
                if member.is_optional && object.is_nullish() {
                    return at.value(Kind::Undefined);
                }
                let value =
                    self.member(object, &member.name.name, at).maybe_if(member.is_optional && object.maybe);
                let is_shown_here =
                    self.object(object).is_none() && self.language.is_shown_where_named(self, value);
                if is_shown_here { value.shown_at(at) } else { value }
            }
            ExprKind::Index(sides) => {
                let (object, key) = (self.eval(env, &sides[0]), self.eval(env, &sides[1]));
                self.index(object, key, at)
            }
            ExprKind::Call(call) => self.call_expression(env, call, at),
            ExprKind::Not(operand) => {
                let operand = self.eval(env, operand);
                self.not(operand, at)
            }
            ExprKind::Operation(operator, operands) => self.operation(env, *operator, operands, at),
            ExprKind::Logical(operator, sides) => self.logical(env, *operator, sides, at),
            ExprKind::Assign(pattern, value) => {
                let is_lazy = matches!(value.kind, ExprKind::Lazy(_));
                let value = self.eval(env, value);
                if self.is_running() {
                    self.bind(env, pattern, value);
                }
                if is_lazy { Value::UNDEFINED } else { value }
            }
            ExprKind::Lazy(inner) => {
                if let ExprKind::Import(import) = &inner.kind {
                    self.run_imported_roots(env.module, import);
                }
                self.new_lazy(env, Arc::clone(inner))
            }
            ExprKind::Block(block) => self.block(env, block, expr.range),
            ExprKind::If(choice) => self.branch(env, choice, expr.range),
            ExprKind::Loop(it) => self.repeat(env, it, at),
            ExprKind::ForEach(it) => self.for_each(env, it),
            ExprKind::Try(it) => self.attempt(env, it, at),
            ExprKind::Labelled(label, body) => {
                self.open(Meeting::Label(label.clone()));
                let value = self.eval(env, body);
                self.meet(value)
            }
            ExprKind::Break(label) => self.jump(
                |meeting| match meeting {
                    Meeting::Break(own) => label.is_none() || own == label,
                    Meeting::Label(own) => Some(own) == label.as_ref(),
                    _ => false,
                },
                Value::UNDEFINED,
            ),
            ExprKind::Continue(label) => {
                let is_it =
                    |it: &Meeting| matches!(it, Meeting::Continue(own) if label.is_none() || own == label);
                self.jump(is_it, Value::UNDEFINED)
            }
            ExprKind::Return(value) => {
                let value = self.eval(env, value);
                self.give_back(value, at)
            }
            ExprKind::Throw(error) => {
                let error = self.eval(env, error);
                self.throw(error, at)
            }
            ExprKind::Yield(item) => {
                let items = self.eval_items(env, std::slice::from_ref(item));
                self.add_yielded(&items);
                at.unknown()
            }
            ExprKind::Main(body) => self.run_as_main(env, body),
            ExprKind::Opaque(parts) => {
                let parts = self.eval_all(env, parts);
                parts.iter().for_each(|&part| self.note_use(part));
                self.mixture(&parts, at)
            }
        }
    }

    fn eval_all(&mut self, env: Env, exprs: &[Expr]) -> Vec<Value> {
        let values = exprs.iter().map(|expr| {
            let value = self.eval(env, expr);
            // What a handler puts into a string is shown where it does so.
            match value.kind {
                _ if !self.is_tracing() => value,
                Kind::Text(id) => self[id].only_hole().map_or(value, |it| it.shown_at(env.at(expr.range))),
                _ => value.shown_at(env.at(expr.range)),
            }
        });
        values.collect()
    }

    fn literal(&mut self, value: &str, contents: Range, at: At) -> Value {
        let known =
            self.heap.literals.get(&at).filter(|it| self.is_tracing() && self.str(**it) == Some(value));
        if let Some(&known) = known {
            return known;
        }
        let text = self.span(at.on(contents)).map_or_else(Text::hole, |span| Text::literal(span, value));
        let text = self.new_text(text, at);
        if self.is_tracing() {
            self.heap.literals.insert(at, text);
        }
        text
    }

    fn operation(&mut self, env: Env, operator: Operator, operands: &[Expr], at: At) -> Value {
        let operands = self.eval_all(env, operands);
        // A long description is one long chain of `+`, so it is joined once.
        if operator == Operator::Add && operands.iter().take(2).any(|&operand| self.is_text(operand)) {
            return self.concatenate(&operands, at);
        }
        operands
            .into_iter()
            .reduce(|left, right| self.operate(operator, left, right, at))
            .unwrap_or(at.unknown())
    }

    /// The values of those without a name, with each spread in its place.
    pub fn eval_items(&mut self, env: Env, items: &[Item]) -> Vec<Value> {
        let mut values = Vec::with_capacity(items.len());
        for item in items {
            match item.kind {
                ItemKind::Plain => {
                    let value = self.eval(env, &item.value);
                    let value = if value.is_unknown() { value.present() } else { value };
                    let is_traced = self.is_tracing() && value.is_unknown();
                    values.push(if is_traced { value.shown_at(env.at(item.range)) } else { value });
                }
                ItemKind::Spread => {
                    let source = self.eval(env, &item.value);
                    values.extend(self.items(source));
                }
                ItemKind::Named(_) | ItemKind::NamedSpread => {}
            }
        }
        values
    }

    fn list(&mut self, env: Env, syntax: &Arc<ir::List>) -> Value {
        let items = self.eval_items(env, &syntax.items);
        let list = self.new_list_of(syntax.shape, items, env.at(syntax.range));
        if let Kind::List(id) = list.kind {
            self.heap.lists[id.index()].literal = Some(Arc::clone(syntax));
        }
        list
    }

    fn record(&mut self, env: Env, syntax: &Arc<ir::Record>, at: At) -> Value {
        let (class, id) = (syntax.class.as_ref().map(|class| self.eval(env, class)), self.new_object());
        (self[id].literal, self[id].is_map) = (Some(Arc::clone(syntax)), syntax.is_map);
        for property in &syntax.properties {
            let key = match &property.key {
                Key::Fixed(name) => Ok((name.name.clone(), env.at(name.range))),
                Key::Computed(key) => {
                    let (value, at) = (self.eval(env, key), env.at(key.range));
                    self.key_in(id, value).map(|name| (name, at)).ok_or(Some(value))
                }
                Key::Spread => Err(None),
            };
            let value = self.eval(env, &property.value);
            let shared = matches!(property.value.kind, ExprKind::Name(_) | ExprKind::Member(_));
            match key {
                Ok((key, key_at)) => self.put(id, Entry { key, key_at, value, shared }),
                Err(Some(key)) => self.put_keyed(id, key, value),
                Err(None) => self.spread(id, value),
            }
        }
        let record = env.at(syntax.range).value(Kind::Object(id));
        if let Some(Kind::Class(class)) = class.map(|class| class.kind) {
            self.make_instance_of(class, record);
        }
        self.note_reached(at);
        self.language().record_made(self, record, class)
    }

    fn call_expression(&mut self, env: Env, syntax: &Arc<ir::Call>, at: At) -> Value {
        self.note_reached(at);
        let (callee, member) = (&syntax.callee, syntax.callee.as_member());
        let target = self.eval(env, member.map_or(callee, |member| &member.object));
        let mut call = Call {
            arguments: self.eval_items(env, &syntax.arguments),
            named: Vec::new(),
            more_named: None,
            at,
            name_at: env.at(member.map_or(callee.range, |member| member.name.range)),
            step: member.map_or(At::NOWHERE, |it| env.at(Range::new(it.object.range.end, at.range.end))),
            syntax: Some(Arc::clone(syntax)),
        };
        syntax.arguments.iter().for_each(|item| self.add_named(env, item, &mut call));
        if !self.is_running() {
            return at.unknown();
        }
        let result = match member {
            Some(member) if member.is_optional && target.is_nullish() && !self.stack.is_seeking() => {
                Value::UNDEFINED
            }
            Some(member) => self.call_method(target, &member.name.name, &call),
            None => self.call(target, Value::UNKNOWN, &call),
        };
        callee.last_name().map_or(result, |name| self.language().call_made(self, name, &call, result))
    }

    /// Evaluates a named argument, or a spread of them, into a call.
    pub fn add_named(&mut self, env: Env, item: &Item, call: &mut Call) {
        match &item.kind {
            ItemKind::Named(name) => {
                let value = self.eval(env, &item.value);
                call.named.push(Entry::new(name.name.clone(), env.at(name.range), value));
            }
            ItemKind::NamedSpread => {
                let source = self.eval(env, &item.value);
                let (entries, open) = self.entries(source);
                call.named.extend(entries);
                let base = self.object(source).and_then(|object| object.base);
                call.more_named = if open { base.or(Some(source)) } else { call.more_named };
            }
            ItemKind::Plain | ItemKind::Spread => {}
        }
    }
}
