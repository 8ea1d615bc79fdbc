//! What has been entered so far, and the programs that an entry is made into.
//!
//! An entry is *judged* at the end of one function that holds the statements before it, so that it is accepted just as
//! it would be in a file. It is *run* as a function of its own, whose parameters are the bindings that it uses.
//! Both leave out the earlier entries that it has nothing to do with.

use std::collections::BTreeSet;
use std::ops::Range;
use std::rc::Rc;

use nurl_driver::{BuildError, BuildOptions};
use nurl_interp::Loaded;
use nurl_mir::Role;
use nurl_sema::{FuncId, Program, Ty};
use nurl_syntax::{Code, Diagnostic};

use super::bindings::{self, Binding, Hold, Passing};
use super::entry::{Kind, classify, words_of};
use super::history::{Declaration, Executed, Focus, History};
use super::say;
use super::source::{Excerpt, Piece, Source};
use super::statements::Statements;

pub const PAUSE: &str = "_harness_next_entry";
const JUDGED: &str = "_harness_judged";
const TYPE_COMMAND: &str = ":type ";
/// Any later entry may recover from a panic in this one's code, so each has unwinding code.
const SUPPORT: &str = "& `c` @ _harness_next_entry i places → v
unsafe @ _harness_pause i places → v { ( _harness_next_entry places ) }
unsafe @ _harness_places i count → i { # i ( nurl_zalloc + 8 * 8 count ) }
unsafe @ _harness_recovers → i { ( nurl_recover # s 0 # s 0 ) }";

pub enum Next {
    Run(Loaded),
    Wait,
}

pub struct Entry {
    excerpt: Excerpt,
    kind: Kind,
    /// No more lines will come for it.
    is_final: bool,
}

pub struct Session {
    options: BuildOptions,
    pub interpreter: nurl_interp::Session,
    /// Every line so far, which is what messages refer to.
    transcript: String,
    /// Where the unfinished entry starts.
    unfinished: Option<usize>,
    history: History,
    /// Of the entry that is being compiled.
    focus: Focus,
    /// What the running entry leaves if it ends well, and which of those bindings get their addresses from it.
    upcoming: Option<(History, Vec<usize>)>,
}

fn function_called(program: &Program, name: &str) -> Option<FuncId> {
    program.roots().iter().copied().find(|&id| program.functions[id].name == name)
}

impl Session {
    pub fn new(options: BuildOptions) -> Self {
        let (interpreter, transcript, unfinished, history, focus, upcoming) = Default::default();
        Self { options, interpreter, transcript, unfinished, history, focus, upcoming }
    }

    pub fn awaits_more(&self) -> bool {
        self.unfinished.is_some()
    }

    pub fn discard(&mut self) -> Next {
        self.unfinished = None;
        Next::Wait
    }

    /// Gives the entry, if it may be complete. The line has its line feed.
    pub fn add_line(&mut self, line: &str) -> Option<Entry> {
        let start = self.unfinished.take().unwrap_or(self.transcript.len());
        self.transcript += line;
        let excerpt = start..self.transcript.len() - 1;
        match classify(&self.transcript[excerpt.clone()]) {
            Kind::Blank => None,
            Kind::Unfinished => self.unfinished.replace(start).and(None),
            kind => Some(Entry { excerpt, kind, is_final: line.trim().is_empty() }),
        }
    }

    pub fn commit(&mut self, address: impl Fn(usize) -> u64) {
        let Some((mut history, kept)) = self.upcoming.take() else { return };
        kept.iter()
            .enumerate()
            .for_each(|(number, &index)| history.bindings[index].address = address(number));
        history
            .bindings
            .retain(|it| it.address != 0 && (!it.is_shadowed || it.hold == Hold::Owned));
        self.history = history;
    }

    pub fn first_program(&mut self) -> Result<Loaded, BuildError> {
        self.program(History::default(), 0..0, &Statements::default())
    }

    /// It drops what the session owns, newest first.
    pub fn last_program(&mut self) -> Result<Loaded, BuildError> {
        if self.unfinished.is_some() {
            say("error: the input ends inside an entry\n");
        }
        self.focus = Focus::Everything;
        let owned = self.history.bindings.iter().filter(|binding| binding.hold == Hold::Owned);
        let passed: Vec<_> = owned.map(|binding| (binding, Passing::Moved)).collect();
        let params = passed.iter().enumerate().map(|(at, it)| format!("sink {} _{at} ", it.0.ty));
        let mut source = source(&self.transcript, &self.history, &self.focus, 0..0);
        source.write(&format!("@ _harness_entry {}→ v {{}}", params.collect::<String>()));
        source.write(&bindings::caller(&passed));
        load(&source, &self.options, &mut self.interpreter)
    }

    pub fn prepare(&mut self, entry: Entry) -> Result<Next, BuildError> {
        let (words, only_values) = words_of(&self.transcript[entry.excerpt.clone()]);
        let is_news = |name: &String| !self.history.mentions(name);
        let leaves_the_past = match &entry.kind {
            Kind::Declarations(names) => only_values && names.iter().all(is_news),
            Kind::MaybeGlobal(name) => is_news(name),
            _ => true,
        };
        if leaves_the_past {
            self.focus = self.history.focus_on(&words);
            // A refusal comes from the whole session, which knows every name that may have been meant.
            if let Ok(next) = self.prepare_in_focus(&entry) {
                return Ok(next);
            }
        }
        self.focus = Focus::Everything;
        self.prepare_in_focus(&entry)
    }

    fn prepare_in_focus(&mut self, entry: &Entry) -> Result<Next, BuildError> {
        let (excerpt, text) = (entry.excerpt.clone(), &self.transcript[entry.excerpt.clone()]);
        if let Some(expression) = text.trim_start().strip_prefix(TYPE_COMMAND) {
            let excerpt = excerpt.end - expression.len()..excerpt.end;
            let ty = self.statements(&self.history, &excerpt, true)?.unwrap_or_default().ty;
            super::print(&format!("{ty}\n"));
            return Ok(Next::Wait);
        }
        let is_bound = |name| self.history.bindings.iter().any(|binding| binding.name == name);
        let declared = match entry.kind {
            Kind::Unbalanced(at) => {
                let bracket = &text[at..=at];
                return Err(BuildError::Usage(format!("this `{bracket}` closes nothing")));
            }
            Kind::Declarations(ref names) => Some(self.declare(entry, names)?),
            Kind::MaybeGlobal(ref name) if !is_bound(name.clone()) => {
                self.declare(entry, std::slice::from_ref(name)).ok()
            }
            _ => None,
        };
        let prepared = match declared {
            Some(history) => history.map(|history| (history, Statements::default())),
            None => {
                let history = self.without_outdated(self.history.clone(), &excerpt)?;
                self.statements(&history, &excerpt, entry.is_final)?.map(|found| (history, found))
            }
        };
        let Some((history, statements)) = prepared else {
            self.unfinished = Some(excerpt.start);
            return Ok(Next::Wait);
        };
        self.program(history, excerpt, &statements).map(Next::Run)
    }

    /// `None` if the entry needs more lines.
    fn declare(&mut self, entry: &Entry, names: &[String]) -> Result<Option<History>, BuildError> {
        let mut history = self.history.clone();
        let is_replaced =
            |old: &[String]| !old.is_empty() && old.iter().all(|name| names.contains(name));
        history.declarations.retain(|old| !is_replaced(&old.names));
        let mut source = source(&self.transcript, &history, &self.focus, entry.excerpt.clone());
        let end = source.add(&[Piece::Typed(entry.excerpt.clone())]).end;
        let (words, only_values) = words_of(&self.transcript[entry.excerpt.clone()]);
        let checked = source.check(&self.options, |program| {
            if !entry.is_final && wants_more(&source, program, end) {
                return Ok(None);
            }
            source.lower(program, &self.options)?;
            let is_needed = |names: &[String]| is_named_in_imports(program, names);
            // The entry may be an import of a file that calls earlier functions.
            for old in history.declarations.iter_mut().filter(|old| !only_values && old.is_optional)
            {
                Rc::make_mut(old).is_optional = !is_needed(&old.names);
            }
            let is_optional = only_values && !is_needed(names);
            say(&source.render(program, &self.options));
            Ok(Some(is_optional))
        })?;
        let Some(is_optional) = checked else { return Ok(None) };
        if history.declarations.len() < self.history.declarations.len() {
            history.settle();
        }
        let (excerpt, declared) = (entry.excerpt.clone(), names.to_vec());
        history.declarations.push(Rc::new(Declaration {
            excerpt,
            names: declared,
            words,
            is_optional,
        }));
        names.iter().for_each(|name| self.interpreter.forget_global(name));
        self.without_outdated(history, &entry.excerpt).map(Some)
    }

    /// A binding cannot outlast its type, which may have been declared again, or edited in its file.
    fn without_outdated(
        &self,
        mut history: History,
        current: &Excerpt,
    ) -> Result<History, BuildError> {
        let types: BTreeSet<_> =
            history.bindings.iter().filter(|it| it.may_change()).map(|it| it.ty.clone()).collect();
        if types.is_empty() {
            return Ok(history);
        }
        let mut source = source(&self.transcript, &history, &self.focus, current.clone());
        for (number, ty) in types.iter().enumerate() {
            source.write(&format!("unsafe @ _harness_type_{number} {ty} it → v {{}}"));
        }
        let layouts: Vec<_> = source.check(&self.options, |program| {
            // A file that is half edited says nothing of its types.
            let is_elsewhere =
                |it: &Diagnostic| it.is_error() && source.offset(program, it.span).is_none();
            if program.diagnostics.iter().any(is_elsewhere) {
                source.refuse_errors(program, &self.options)?;
            }
            let layout = |number| {
                let function = function_called(program, &format!("_harness_type_{number}"))?;
                Some(bindings::layout(program, program.functions[function].params[0].ty))
            };
            Ok((0..types.len()).filter_map(layout).collect())
        })?;
        let outdated: Vec<_> = history
            .bindings
            .extract_if(.., |it| it.may_change() && !layouts.contains(&it.layout))
            .collect();
        for Binding { name, ty, .. } in
            outdated.iter().filter(|it| !it.is_shadowed && it.hold != Hold::Gone)
        {
            say(&format!("note: `{name}` is forgotten, since its type `{ty}` has changed\n"));
        }
        if !outdated.is_empty() {
            history.settle();
        }
        Ok(history)
    }

    /// The statements so far and then these, as one function that is still open. Gives where these lie.
    fn judged(
        &self,
        history: &History,
        current: &Excerpt,
        pieces: &[Piece],
    ) -> (Source<'_>, Range<usize>) {
        let mut source = source(&self.transcript, history, &self.focus, current.clone());
        let settled: Vec<_> = history
            .settled
            .iter()
            .filter(|it| self.focus.has(&it.name))
            .map(|it| (it, it.passing(false)))
            .collect();
        source.write(&bindings::opening(JUDGED, &settled));
        for executed in &history.statements {
            if executed.bindings.iter().any(|name| self.focus.has(name)) {
                source.add(&executed.pieces);
            }
        }
        let range = source.add(pieces);
        (source, range)
    }

    /// `None` if the entry needs more lines.
    fn statements(
        &self,
        history: &History,
        excerpt: &Excerpt,
        is_final: bool,
    ) -> Result<Option<Statements>, BuildError> {
        let (mut source, range) = self.judged(history, excerpt, &[Piece::Typed(excerpt.clone())]);
        source.write("}");
        source.check(&self.options, |program| {
            if !is_final && wants_more(&source, program, range.end) {
                return Ok(None);
            }
            source.refuse_errors(program, &self.options)?;
            let body = function_called(program, JUDGED).and_then(|id| program.body(id));
            let body = body.ok_or_else(|| BuildError::Internal("an entry has no body".into()))?;
            let statements = Statements::of(program, &body, &source, excerpt);
            source.refuse_errors(program, &self.options).map(|()| Some(statements))
        })
    }

    /// Refuses an entry that breaks a rule of ownership. Gives those of the names that cannot be used after it.
    fn unusable(
        &self,
        history: &History,
        current: &Excerpt,
        entry: &Statements,
    ) -> Result<BTreeSet<String>, BuildError> {
        let mut names: BTreeSet<_> =
            entry.bound.iter().map(|it| &it.name).chain(&entry.used).collect();
        let mut unusable = BTreeSet::new();
        while !entry.pieces.is_empty() {
            let (mut source, _) = self.judged(history, current, &entry.pieces);
            let probe = |&name| (source.write(&format!("( _harness_look {name} )")), name);
            let probes: Vec<(_, &String)> = names.iter().map(probe).collect();
            source.write("}");
            let refused: Vec<_> = source.check(&self.options, |program| {
                nurl_mir::build(program, &nurl_mir::Options::default());
                let (mut refused, diagnostics) =
                    (Vec::new(), std::mem::take(&mut program.diagnostics));
                for diagnostic in diagnostics {
                    let offset =
                        source.offset(program, diagnostic.span).filter(|_| diagnostic.is_error());
                    match probes.iter().find(|probe| offset.is_some_and(|at| probe.0.contains(&at)))
                    {
                        Some(probe) => refused.push(probe.1),
                        None => program.diagnostics.push(diagnostic),
                    }
                }
                source.refuse_errors(program, &self.options)?;
                if refused.is_empty() {
                    say(&source.render(program, &self.options));
                }
                Ok(refused)
            })?;
            if refused.is_empty() {
                break;
            }
            names.retain(|name| !refused.contains(name));
            unusable.extend(refused.into_iter().cloned());
        }
        Ok(unusable)
    }

    /// The program that runs the entry, and keeps what it leaves.
    fn program(
        &mut self,
        mut history: History,
        current: Excerpt,
        entry: &Statements,
    ) -> Result<Loaded, BuildError> {
        let unusable = self.unusable(&history, &current, entry)?;
        let is_rebound = |name: &String| entry.bound.iter().any(|new| new.name == *name);
        let words = words_of(&self.transcript[current.clone()]).0;
        let mut source = source(&self.transcript, &history, &self.focus, current);
        let (mut passed, mut kept) = (Vec::new(), Vec::new());
        for (index, binding) in history.bindings.iter().enumerate() {
            if !binding.is_shadowed && entry.used.contains(&binding.name) {
                let stays_usable = !unusable.contains(&binding.name) && !is_rebound(&binding.name);
                let passing = binding.passing(stays_usable);
                passed.push((binding, passing));
                kept.extend((passing != Passing::InPlace).then_some((index, stays_usable)));
            }
        }
        source.write(&bindings::caller(&passed));
        source.write(&bindings::opening("_harness_entry", &passed));
        source.add(&entry.pieces);

        history.bindings.iter_mut().for_each(|it| it.is_shadowed |= is_rebound(&it.name));
        for new in &entry.bound {
            kept.push((history.bindings.len(), !unusable.contains(&new.name)));
            history.bindings.push(new.clone());
        }
        kept.iter().for_each(|&(index, _)| history.bindings[index].hold = Hold::Gone);
        // What borrows is newer than what it borrows from, and has to be kept before that moves.
        let kept: Vec<_> = kept.iter().rev().filter(|it| it.1).map(|it| it.0).collect();
        let owners =
            if kept.is_empty() { BTreeSet::new() } else { owners(&source, &self.options)? };
        let mut keepers = String::new();
        source.write(&format!(": i _harness_kept ( _harness_places {} )", kept.len()));
        for (number, &index) in kept.iter().enumerate() {
            let binding = &mut history.bindings[index];
            binding.hold =
                if owners.contains(&binding.name) { Hold::Owned } else { Hold::Borrowed };
            keepers += &bindings::keeper(number, &binding.ty, binding.passing(true));
            source.write(&format!("( _harness_keep_{number} _harness_kept {} )", binding.name));
        }
        source.write(&format!("( _harness_pause _harness_kept )\n}}\n{keepers}"));
        let loaded = load(&source, &self.options, &mut self.interpreter)?;
        let bindings: Vec<_> =
            entry.bound.iter().map(|it| &it.name).chain(&entry.used).cloned().collect();
        if !bindings.is_empty() {
            history.statements.push(Rc::new(Executed {
                pieces: entry.pieces.clone(),
                words,
                bindings,
            }));
        }
        self.upcoming = Some((history, kept));
        Ok(loaded)
    }
}

fn source<'t>(
    transcript: &'t str,
    history: &History,
    focus: &Focus,
    current: Excerpt,
) -> Source<'t> {
    let mut source = Source::new(transcript, current);
    source.write(SUPPORT);
    for declaration in history.declarations.iter().filter(|it| focus.takes(it)) {
        source.add(&[Piece::Typed(declaration.excerpt.clone())]);
    }
    source
}

/// Whether a file of the user's may call one of these by name.
fn is_named_in_imports(program: &Program, names: &[String]) -> bool {
    let imported = program.sources.iter().filter(|&(id, _)| {
        program.is_own(id) && id != program.sources.file_of(program.root_span())
    });
    { imported }.any(|(_, file)| {
        names.iter().any(|name| file.text().contains(name.trim_start_matches('@')))
    })
}

/// Whether the parser ran into the end of the entry, which is at `end` in the text.
fn wants_more(source: &Source, program: &Program, end: usize) -> bool {
    program.diagnostics.iter().any(|error| {
        let mut spans = error.labels.iter().map(|label| label.0).chain([error.span]);
        matches!(error.code, Code::UnexpectedToken | Code::MissingOperand | Code::UnclosedBracket)
            && spans.any(|span| source.offset(program, span).is_some_and(|offset| offset >= end))
    })
}

/// The variables of the open function `_harness_entry` that can be given a value of their own.
fn owners(open: &Source, options: &BuildOptions) -> Result<BTreeSet<String>, BuildError> {
    let mut source = open.clone();
    source.write("}");
    source.check(options, |program| {
        let module = source.lower(program, options)?;
        let function = module.functions.values().find(|function| function.name == "_harness_entry");
        let mut variables: Vec<_> = (function.iter().flat_map(|function| function.locals.values()))
            .filter_map(|local| {
                if let Role::Variable(it) = local.role { Some((it, local.may_own)) } else { None }
            })
            .collect();
        // Of one name, the last in the outermost scope counts.
        variables.retain(|(it, _)| source.excerpt(program, it.scope).is_none());
        variables.sort_by_key(|(it, _)| it.span);
        let mut owners = BTreeSet::new();
        for (variable, may_own) in variables {
            let name = program.names[variable.name].to_owned();
            let is_plain = variable.ty != Ty::TEXT && !program.needs_drop(variable.ty);
            if may_own || is_plain {
                owners.insert(name)
            } else {
                owners.remove(&name)
            };
        }
        Ok(owners)
    })
}

fn load(
    source: &Source,
    options: &BuildOptions,
    interpreter: &mut nurl_interp::Session,
) -> Result<Loaded, BuildError> {
    source.check(options, |program| {
        let mut module = source.lower(program, options)?;
        source.relocate_spans(program, &mut module);
        let loaded = interpreter.load(program, module, |ty| bindings::layout(program, ty));
        loaded.map_err(|cause| BuildError::Toolchain(cause.to_string()))
    })
}
