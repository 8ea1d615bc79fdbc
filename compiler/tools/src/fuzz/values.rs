//! Random values, and smaller ones.

use std::ffi::OsString;

use fastrand::Rng;

use crate::arguments::{Kind, ShapeId, Shapes, Value};

const FLOATS: [f64; 12] = [
    0.0,
    -0.0,
    0.1,
    0.5,
    f64::NAN,
    f64::INFINITY,
    f64::NEG_INFINITY,
    f64::MAX,
    f64::MIN_POSITIVE,
    f64::EPSILON,
    5e-324,
    9_007_199_254_740_992.0,
];
const TEXT_PIECES: [&str; 20] = [
    "a", "b", "Z", "0", "7", "42", "-", ".", ",", " ", " ", "\n", "\t", "\"", "\\", "/", "=", "é",
    "→", "🙂",
];
/// Below this depth, a value is as small as its type allows.
const MAX_DEPTH: usize = 4;

impl Shapes {
    /// `size` bounds lengths and small numbers. `None` for a type whose every value holds another.
    pub fn random(
        &self,
        id: ShapeId,
        random: &mut Rng,
        size: usize,
        depth: usize,
    ) -> Option<Value> {
        let small = |random: &mut Rng| random.i128(-(size as i128)..=size as i128);
        Some(match self[id].kind {
            _ if depth > MAX_DEPTH => return self.simplest(id, &mut Vec::new()),
            Kind::Bool => Value::Integer(random.bool().into()),
            Kind::Integer { least, greatest } => Value::Integer(
                match random.u8(..8) {
                    0 => [least, greatest][random.usize(..2)],
                    1 => (1 << random.u32(..=greatest.ilog2())) + random.i128(-1..=1),
                    2 => random.i128(least..=greatest),
                    3 => random.i128(least..=greatest) >> random.u32(..64),
                    4 | 5 => small(random).abs(),
                    _ => small(random),
                }
                .clamp(least, greatest),
            ),
            Kind::Float { is_single } => {
                let number = match random.u8(..4) {
                    0 => FLOATS[random.usize(..FLOATS.len())],
                    1 => f64::from_bits(random.u64(..)),
                    2 => small(random) as f64,
                    _ => (random.f64() - 0.5) * 10_f64.powi(random.i32(0..8)),
                };
                Value::Float(if is_single { f64::from(number as f32) } else { number })
            }
            Kind::Text(_) => {
                let pieces = (0..random.usize(..=size)).filter_map(|_| random.choice(TEXT_PIECES));
                Value::Text(pieces.collect::<String>().into())
            }
            Kind::Sequence(_, item) => {
                let count = random.usize(..=size >> (2 * depth));
                let items = (0..count).filter_map(|_| self.random(item, random, size, depth + 1));
                Value::Sequence(items.collect())
            }
            Kind::Struct(_) | Kind::Cases(_) => {
                let tag = random.usize(..self.tags(id));
                let parts = self.parts(id, tag).iter();
                let parts = parts.map(|&part| self.random(part, random, size, depth + 1));
                Value::Parts(tag, parts.collect::<Option<_>>()?)
            }
        })
    }

    fn tags(&self, id: ShapeId) -> usize {
        if let Kind::Cases(cases) = &self[id].kind { cases.len() } else { 1 }
    }

    fn simplest(&self, id: ShapeId, inside: &mut Vec<ShapeId>) -> Option<Value> {
        match self[id].kind {
            Kind::Bool | Kind::Integer { .. } => Some(Value::Integer(0)),
            Kind::Float { .. } => Some(Value::Float(0.0)),
            Kind::Text(_) => Some(Value::Text(OsString::new())),
            Kind::Sequence(..) => Some(Value::Sequence(Vec::new())),
            _ if inside.contains(&id) => None,
            Kind::Struct(_) | Kind::Cases(_) => {
                inside.push(id);
                let found = (0..self.tags(id)).find_map(|tag| {
                    let parts = self.parts(id, tag).iter().map(|&part| self.simplest(part, inside));
                    Some(Value::Parts(tag, parts.collect::<Option<_>>()?))
                });
                inside.pop();
                found
            }
        }
    }

    /// Smaller lists of arguments, the boldest first.
    pub fn shrink_case(&self, ids: &[ShapeId], values: &[Value]) -> Vec<Vec<Value>> {
        // An index and the length that it is tied to only shrink together.
        let step_down = |value: &Value| match value {
            Value::Integer(number) => Value::Integer(number - number.signum()),
            Value::Sequence(items) => Value::Sequence(items.iter().skip(1).cloned().collect()),
            Value::Text(text) => {
                Value::Text(String::from_iter(text.to_string_lossy().chars().skip(1)).into())
            }
            _ => value.clone(),
        };
        let can_step = |value: &Value| match value {
            Value::Integer(number) => *number != 0,
            Value::Sequence(items) => !items.is_empty(),
            Value::Text(text) => !text.is_empty(),
            _ => false,
        };
        let (mut found, together) = (self.shrink_one_of(ids, values), values.iter().map(step_down));
        found.extend(values.iter().any(can_step).then(|| together.collect()));
        found
    }

    /// Each way to make one of the values smaller.
    fn shrink_one_of(&self, ids: &[ShapeId], values: &[Value]) -> Vec<Vec<Value>> {
        let mut found = Vec::new();
        for (at, (value, &id)) in values.iter().zip(ids.iter().cycle()).enumerate() {
            let with = |smaller| [&values[..at], &[smaller], &values[at + 1..]].concat();
            found.extend(self.shrink(id, value).into_iter().map(with));
        }
        found
    }

    fn shrink(&self, id: ShapeId, value: &Value) -> Vec<Value> {
        match value {
            &Value::Integer(number) => {
                let steps = std::iter::successors(Some(number), |step| Some(step / 2));
                let nearer = steps.take_while(|&step| step != 0).map(|step| number - step);
                nearer.map(Value::Integer).collect()
            }
            &Value::Float(number) => {
                let is_single = matches!(self[id].kind, Kind::Float { is_single: true });
                let rounded = |digits| format!("{number:.digits$e}").parse().unwrap_or(0.0);
                let nearer = [0.0, 1.0, number.abs(), number.trunc(), (number / 2.0).trunc()];
                let all = nearer.into_iter().chain([0, 1, 3, 6].map(rounded));
                let all = all.map(|it| if is_single { f64::from(it as f32) } else { it });
                let weight =
                    |it: f64| (!it.is_finite(), format!("{it:e}").len(), it.abs().to_bits());
                all.filter(|&it| weight(it) < weight(number)).map(Value::Float).collect()
            }
            Value::Text(text) => {
                let letters: Vec<_> = text.to_string_lossy().chars().collect();
                let plainer = (0..letters.len()).filter(|&at| letters[at] != 'a');
                let plainer =
                    plainer.map(|at| [&letters[..at], &['a'], &letters[at + 1..]].concat());
                let as_text = |letters: Vec<char>| Value::Text(String::from_iter(letters).into());
                shorter(&letters).chain(plainer).map(as_text).collect()
            }
            Value::Sequence(items) => {
                let smaller = self.shrink_one_of(self.parts(id, 0), items);
                shorter(items).chain(smaller).map(Value::Sequence).collect()
            }
            Value::Parts(tag, parts) => {
                let (ids, simplest) = (self.parts(id, *tag), self.simplest(id, &mut Vec::new()));
                let inner =
                    parts.iter().zip(ids).filter(|part| *part.1 == id).map(|part| part.0.clone());
                let smaller = self.shrink_one_of(ids, parts).into_iter();
                (simplest.filter(|simplest| simplest != value).into_iter())
                    .chain(inner)
                    .chain(smaller.map(|parts| Value::Parts(*tag, parts)))
                    .collect()
            }
        }
    }
}

/// Without all items, then without each half, each quarter, and so on.
fn shorter<T: Clone>(items: &[T]) -> impl Iterator<Item = Vec<T>> {
    let lengths = std::iter::successors(Some(items.len()), |length| Some(length / 2));
    lengths.take_while(|&length| length > 0).flat_map(move |length| {
        let without = move |start: usize| {
            [&items[..start], &items[items.len().min(start + length)..]].concat()
        };
        (0..items.len()).step_by(length).map(without)
    })
}
