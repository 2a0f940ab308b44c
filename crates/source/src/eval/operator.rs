//! Truth, equality and arithmetic.

use toolvet_core::json::HOLE;

use super::{At, Kind, Machine, Term, Value};
use crate::ir::Operator;

impl Machine<'_> {
    pub fn truthy(&self, value: Value) -> Option<bool> {
        let truth = match self.plain(value).kind {
            Kind::Unknown | Kind::Symbol(_) | Kind::Lazy(_) => return None,
            Kind::OneOf(_) => agreed(self.choices(value).into_iter().map(|choice| self.truthy(choice)))?,
            Kind::Undefined | Kind::Null | Kind::Unbound => false,
            Kind::Bool(truth) => truth,
            Kind::Number(number) | Kind::Float(number) => number != 0.0 && !number.is_nan(),
            Kind::Text(id) => {
                let text = self[id].text.as_str();
                let is_filled = text.chars().any(|character| character != HOLE);
                (is_filled || text.is_empty()).then_some(is_filled)?
            }
            Kind::List(id) if self.language.conventions().empty_is_false => {
                self[id].items.iter().any(|item| !item.maybe) || self.length(value.present())? > 0
            }
            Kind::Object(id) if self[id].is_map && self.language.conventions().empty_is_false => {
                self[id].own_entries().any(|entry| !entry.value.maybe) || self.length(value.present())? > 0
            }
            _ => true,
        };
        (!truth || !value.maybe).then_some(truth)
    }

    /// The truth of a value that the program's course depends on.
    pub fn decide(&mut self, test: Value) -> Option<bool> {
        let truth = self.truthy(test);
        if truth.is_none() {
            self.note_use(test);
        }
        truth
    }

    /// Whether a value is null or undefined.
    pub fn is_absent(&self, value: Value) -> Option<bool> {
        let is_known = !value.maybe && self.choices(value).iter().all(|choice| !choice.is_unknown());
        (value.is_nullish() || is_known).then_some(value.is_nullish())
    }

    /// Equality without conversion.
    pub fn equals(&self, a: Value, b: Value) -> Option<bool> {
        let (a, b) = (self.plain(a), self.plain(b));
        let equal = match (a.kind, b.kind) {
            _ if a.is_unknown() || b.is_unknown() => return None,
            (Kind::OneOf(_), _) => agreed(self.choices(a).into_iter().map(|a| self.equals(a, b.present())))?,
            (_, Kind::OneOf(_)) => return self.equals(b, a),
            (Kind::Text(_), Kind::Text(_)) => self.str(a.present())? == self.str(b.present())?,
            (Kind::Number(a) | Kind::Float(a), Kind::Number(b) | Kind::Float(b)) => a == b,
            // Some languages compare these by what they hold.
            (Kind::List(a), Kind::List(b)) => (a == b).then_some(true)?,
            (Kind::Object(a), Kind::Object(b)) => (a == b).then_some(true)?,
            (a, b) => a == b,
        };
        let may_be_absent = |value: Value| value.maybe || value.is_nullish();
        let is_sure = if equal {
            !a.maybe && !b.maybe
        } else {
            !(a.maybe && may_be_absent(b) || b.maybe && may_be_absent(a))
        };
        is_sure.then_some(equal)
    }

    /// Whether `key` is a key of a record, an item of a list or a part of a string.
    pub fn has(&mut self, whole: Value, key: Value) -> Option<bool> {
        let held = match whole.kind {
            _ if whole.maybe => return None,
            Kind::List(_) => {
                let items = self.items(whole);
                return self.contains(&items, key);
            }
            Kind::Text(_) => return Some(self.str(whole)?.contains(self.str(key)?)),
            Kind::Object(id) if self.is_arguments(id) => return None,
            Kind::Object(_) | Kind::Class(_) | Kind::Model(_) if key.is_certain() => {
                self.index(whole, key, key.at)
            }
            _ => return None,
        };
        (!held.is_unknown() && !held.maybe).then_some(held.kind != Kind::Undefined)
    }

    pub fn not(&mut self, value: Value, at: At) -> Value {
        match self.truthy(value) {
            Some(truth) => at.value(Kind::Bool(!truth)),
            None => self.new_symbol(Term::Not(value), at),
        }
    }

    pub fn operate(&mut self, operator: Operator, left: Value, right: Value, at: At) -> Value {
        if let Some(result) = self.language().operate(self, operator, [left, right], at) {
            return result;
        }
        self.note_compared(left, right);
        self.note_compared(right, left);
        let numbers = self.plain(left).number().zip(self.plain(right).number());
        let truth = match operator {
            Operator::Add if self.is_text(left) || self.is_text(right) => {
                return self.concatenate(&[left, right], at);
            }
            Operator::Equal => self.equals(left, right),
            Operator::LooselyEqual if left.is_nullish() => self.is_absent(right),
            Operator::LooselyEqual if right.is_nullish() => self.is_absent(left),
            // Values of different types may be converted.
            Operator::LooselyEqual => self
                .equals(left, right)
                .filter(|&equal| equal || numbers.is_some() || self.is_text(left) && self.is_text(right)),
            Operator::Less => numbers.map(|(a, b)| a < b),
            Operator::LessOrEqual => numbers.map(|(a, b)| a <= b),
            Operator::Greater => numbers.map(|(a, b)| a > b),
            Operator::GreaterOrEqual => numbers.map(|(a, b)| a >= b),
            Operator::In => self.has(right, left),
            _ if let Some(number) = numbers.and_then(|(a, b)| arithmetic(operator, a, b)) => {
                let is_float = [left, right].iter().any(|side| matches!(side.kind, Kind::Float(_)));
                return at.value(if is_float { Kind::Float(number) } else { Kind::Number(number) });
            }
            _ => None,
        };
        truth.map_or_else(
            || self.new_symbol(Term::Operation(operator, [left, right]), at),
            |it| at.value(Kind::Bool(it)),
        )
    }

    /// Whether a value is a string, or a choice that holds one.
    pub fn is_text(&self, value: Value) -> bool {
        match value.kind {
            Kind::OneOf(id) => self.heap.choices[id.index()].iter().any(|&it| self.text_of(it).is_some()),
            _ => self.text_of(value).is_some(),
        }
    }
}

/// `None` where languages differ, as they do on the remainder of a negative number.
fn arithmetic(operator: Operator, a: f64, b: f64) -> Option<f64> {
    let result = match operator {
        Operator::Add => a + b,
        Operator::Subtract => a - b,
        Operator::Multiply => a * b,
        Operator::Divide => a / b,
        Operator::FloorDivide => (a / b).floor(),
        Operator::Remainder if a >= 0.0 && b > 0.0 => a % b,
        Operator::Power => a.powf(b),
        _ => return None,
    };
    result.is_finite().then_some(result)
}

fn agreed(verdicts: impl Iterator<Item = Option<bool>>) -> Option<bool> {
    verdicts.reduce(|a, b| a.filter(|_| a == b))?
}
