//! Values as people write them, which is also how results are shown: ``Point { 1 2.5 }``, ``T `text` ``, `[1 2 3]`.

use std::ffi::OsStr;
use std::iter::Peekable;
use std::vec::IntoIter;

use super::{Kind, ShapeId, Shapes, Value};

const MAX_DEPTH: usize = 128;
const ESCAPES: [(char, char); 5] =
    [('n', '\n'), ('t', '\t'), ('r', '\r'), ('\\', '\\'), ('`', '`')];

#[derive(PartialEq)]
enum Word {
    Bare(String),
    Quoted(String),
}

fn words(text: &str) -> Result<Vec<Word>, String> {
    let stands_alone = |c: char| "[]{}@".contains(c);
    let (mut words, mut rest) = (Vec::new(), text.chars().peekable());
    while let Some(first) = rest.next() {
        let mut word = String::new();
        if first == '`' {
            loop {
                match rest.next().ok_or("a text lacks its closing backtick")? {
                    '`' => break words.push(Word::Quoted(word)),
                    '\\' if let Some(escape) =
                        ESCAPES.iter().find(|it| Some(&it.0) == rest.peek()) =>
                    {
                        rest.next();
                        word.push(escape.1);
                    }
                    other => word.push(other),
                }
            }
        } else if !first.is_whitespace() {
            let goes_on =
                |&c: &char| !(stands_alone(first) || stands_alone(c) || c.is_whitespace());
            word.push(first);
            word.extend(std::iter::from_fn(|| rest.next_if(goes_on)));
            words.push(Word::Bare(word));
        }
    }
    Ok(words)
}

fn integer(word: &str) -> Option<i128> {
    let (sign, digits) = word.strip_prefix('-').map_or((1, word), |digits| (-1, digits));
    let (radix, digits) = match digits.split_at_checked(2) {
        Some(("0x", digits)) => (16, digits),
        Some(("0b", digits)) => (2, digits),
        _ => (10, digits),
    };
    Some(sign * i128::from(u64::from_str_radix(digits, radix).ok()?))
}

struct Reader<'a> {
    shapes: &'a Shapes,
    words: Peekable<IntoIter<Word>>,
}

impl Reader<'_> {
    fn takes(&mut self, wanted: &str) -> bool {
        self.words.next_if(|word| matches!(word, Word::Bare(word) if word == wanted)).is_some()
    }

    fn expect(&mut self, wanted: &str) -> Result<(), String> {
        if self.takes(wanted) { Ok(()) } else { Err(self.mistake(&format!("`{wanted}`"))) }
    }

    fn mistake(&mut self, wanted: &str) -> String {
        match self.words.peek() {
            Some(Word::Bare(found) | Word::Quoted(found)) => {
                format!("expected {wanted}, found {found:?}")
            }
            None => format!("expected {wanted}, found nothing"),
        }
    }

    /// Takes the next word if it means something.
    fn bare<T>(&mut self, wanted: &str, meaning: impl Fn(&str) -> Option<T>) -> Result<T, String> {
        let meant = match self.words.peek() {
            Some(Word::Bare(word)) => meaning(word),
            _ => None,
        };
        meant.inspect(|_| drop(self.words.next())).ok_or_else(|| self.mistake(wanted))
    }

    /// Past the name of a type, and the brace after it.
    fn open_brace(&mut self, spelling: &str) -> Result<(), String> {
        while !self.takes("{") {
            self.words.next().ok_or_else(|| format!("expected `{spelling} {{ … }}`"))?;
        }
        Ok(())
    }

    fn parts(&mut self, id: ShapeId, tag: usize, depth: usize) -> Result<Value, String> {
        let parts = self.shapes.parts(id, tag).iter().map(|&part| self.value(part, depth + 1));
        Ok(Value::Parts(tag, parts.collect::<Result<_, _>>()?))
    }

    fn value(&mut self, id: ShapeId, depth: usize) -> Result<Value, String> {
        let shape = &self.shapes[id];
        match shape.kind {
            _ if depth > MAX_DEPTH => Err(format!("values nest at most {MAX_DEPTH} deep")),
            Kind::Integer { least, greatest } => {
                let fitting =
                    |word: &str| integer(word).filter(|it| (least..=greatest).contains(it));
                self.bare(&format!("an integer from {least} to {greatest}"), fitting)
                    .map(Value::Integer)
            }
            Kind::Float { .. } => self.bare("a number", |word| word.parse().ok()).map(Value::Float),
            Kind::Bool => {
                let truth =
                    |word: &str| ["F", "T", "false", "true"].iter().position(|&it| it == word);
                self.bare("T or F", truth).map(|position| Value::Integer(position as i128 % 2))
            }
            Kind::Text(_) => match self.words.next_if(|word| matches!(word, Word::Quoted(_))) {
                Some(Word::Quoted(text)) => Ok(Value::Text(text.into())),
                _ => Err(self.mistake("a text between backticks")),
            },
            Kind::Sequence(_, item) => {
                let mut items = self.expect("[").map(|()| Vec::new())?;
                while !self.takes("]") {
                    items.push(self.value(item, depth + 1)?);
                }
                Ok(Value::Sequence(items))
            }
            Kind::Struct(_) => {
                let value =
                    self.open_brace(&shape.spelling).and_then(|()| self.parts(id, 0, depth))?;
                self.expect("}").map(|()| value)
            }
            Kind::Cases(_) if self.takes("@") => {
                let value =
                    self.open_brace(&shape.spelling).and_then(|()| self.value(id, depth + 1))?;
                self.expect("}").map(|()| value)
            }
            Kind::Cases(ref cases) => {
                let names: Vec<_> = cases.iter().map(|case| &*case.0).collect();
                let tag = |word: &str| {
                    names
                        .iter()
                        .position(|name| name.rsplit("::").next() == word.rsplit("::").next())
                };
                let tag = self.bare(&format!("one of {}", names.join(", ")), tag)?;
                self.parts(id, tag, depth)
            }
        }
    }
}

impl Shapes {
    /// A whole argument. A text there is taken as it stands.
    pub fn read(&self, id: ShapeId, argument: &OsStr) -> Result<Value, String> {
        if let Kind::Text(_) = self[id].kind {
            return Ok(Value::Text(argument.into()));
        }
        let words = words(argument.to_str().ok_or("it is not UTF-8")?)?.into_iter().peekable();
        let mut reader = Reader { shapes: self, words };
        let value = reader.value(id, 0)?;
        if reader.words.peek().is_none() { Ok(value) } else { Err(reader.mistake("nothing more")) }
    }

    /// What [`Self::read`] reads as the value.
    pub fn argument(&self, id: ShapeId, value: &Value) -> String {
        match value {
            Value::Text(text) => text.to_string_lossy().into_owned(),
            _ => self.show(id, value),
        }
    }

    pub fn show(&self, id: ShapeId, value: &Value) -> String {
        let shown = |tag, parts: &[Value]| -> Vec<String> {
            let shapes = self.parts(id, tag).iter().cycle();
            parts.iter().zip(shapes).map(|(part, &shape)| self.show(shape, part)).collect()
        };
        match (value, &self[id].kind) {
            (Value::Integer(truth), Kind::Bool) => if *truth == 0 { "F" } else { "T" }.into(),
            (Value::Integer(number), _) => number.to_string(),
            (Value::Float(number), Kind::Float { is_single: true }) => {
                format!("{:?}", *number as f32)
            }
            (Value::Float(number), _) => format!("{number:?}"),
            (Value::Text(text), _) => {
                let escaped = |c| match ESCAPES.iter().find(|escape| escape.1 == c) {
                    Some((letter, _)) => format!("\\{letter}"),
                    None => c.to_string(),
                };
                format!("`{}`", text.to_string_lossy().chars().map(escaped).collect::<String>())
            }
            (Value::Sequence(items), _) => format!("[{}]", shown(0, items).join(" ")),
            (Value::Parts(tag, parts), Kind::Cases(cases)) => {
                [vec![cases[*tag].0.clone()], shown(*tag, parts)].concat().join(" ")
            }
            (Value::Parts(_, fields), _) => {
                format!("{} {{ {} }}", self[id].spelling, shown(0, fields).join(" "))
            }
        }
    }
}
