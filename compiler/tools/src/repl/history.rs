//! The entries so far, and which of them a new one has to be compiled with.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::bindings::{Binding, Hold};
use super::entry::Words;
use super::source::{Excerpt, Piece};

#[derive(Clone, Default)]
pub struct History {
    pub declarations: Vec<Rc<Declaration>>,
    /// Oldest first.
    pub bindings: Vec<Binding>,
    /// The bindings that are older than `statements`. A redefinition may not suit the statements before it.
    pub settled: Vec<Binding>,
    pub statements: Vec<Rc<Executed>>,
}

#[derive(Clone)]
pub struct Declaration {
    pub excerpt: Excerpt,
    /// As [`Kind::Declarations`](super::entry::Kind::Declarations) gives them.
    pub names: Vec<String>,
    pub words: Words,
    /// It declares only functions and globals, which no other file names. So it matters only where it is named.
    pub is_optional: bool,
}

/// The statements of one entry.
pub struct Executed {
    pub pieces: Vec<Piece>,
    pub words: Words,
    /// Those that it uses or binds.
    pub bindings: Vec<String>,
}

/// The words that an entry leads to, through the declarations and bindings that it names.
#[derive(Default)]
pub enum Focus {
    #[default]
    Everything,
    On(HashSet<String>),
}

/// The words that call for a declared name. The compiler looks for `Point_drop` wherever there is a `Point`.
fn keys_of(name: &str) -> impl Iterator<Item = &str> {
    let name = name.trim_start_matches('@');
    name.match_indices('_').map(|(at, _)| &name[..at]).chain([name])
}

impl Declaration {
    fn keys(&self) -> impl Iterator<Item = &str> {
        self.names.iter().flat_map(|name| keys_of(name))
    }
}

impl Focus {
    pub fn has(&self, word: &str) -> bool {
        match self {
            Self::Everything => true,
            Self::On(words) => words.contains(word),
        }
    }

    pub fn takes(&self, declaration: &Declaration) -> bool {
        !declaration.is_optional || declaration.keys().any(|key| self.has(key))
    }
}

impl History {
    /// Forgets how the bindings came to be.
    pub fn settle(&mut self) {
        self.bindings.retain(|binding| binding.hold != Hold::Gone);
        self.settled =
            self.bindings.iter().filter(|binding| !binding.is_shadowed).cloned().collect();
        self.statements.clear();
    }

    /// Whether declaring this name could change what an earlier entry means.
    pub fn mentions(&self, name: &str) -> bool {
        let declared = self.declarations.iter().map(|declaration| &declaration.words);
        let mut all = declared.chain(self.statements.iter().map(|executed| &executed.words));
        all.any(|words| keys_of(name).any(|key| words.contains(key)))
    }

    pub fn focus_on(&self, words: &Words) -> Focus {
        let mut leads = HashMap::<&str, Vec<&Words>>::new();
        let mut pending = vec![words];
        for declaration in &self.declarations {
            if declaration.is_optional {
                declaration
                    .keys()
                    .for_each(|key| leads.entry(key).or_default().push(&declaration.words));
            } else {
                pending.push(&declaration.words);
            }
        }
        for executed in &self.statements {
            executed
                .bindings
                .iter()
                .for_each(|name| leads.entry(name).or_default().push(&executed.words));
        }
        let mut reached = HashSet::new();
        while let Some(words) = pending.pop() {
            for word in words.iter().filter(|&word| reached.insert(word.clone())) {
                pending.extend(leads.remove(&**word).into_iter().flatten());
            }
        }
        Focus::On(reached)
    }
}
