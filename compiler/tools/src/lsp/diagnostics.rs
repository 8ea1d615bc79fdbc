//! Keeps the editor's diagnostics current, in two steps. An edit inside a function checks that function at once. Then
//! another thread checks the whole of each program that it touches, since callers depend on what a body does.

use std::collections::{BTreeSet, HashMap};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};

use gen_lsp_types as lsp;
use nurl_syntax::Span;

use super::findings::{self, ByFile, Finding, findings_of};
use super::positions;
use super::workspace::{Place, Workspace};

pub struct Diagnostics {
    board: Arc<Mutex<Board>>,
    snapshots: mpsc::Sender<Snapshot>,
}

/// What the editor has been told.
struct Board {
    tell: Box<dyn Fn(lsp::PublishDiagnosticsParams) + Send>,
    published: ByFile,
    /// The buffers whose latest version has had no answer.
    unanswered: BTreeSet<PathBuf>,
    /// Counts the snapshots. The result of any but the last is out of date.
    generation: u64,
}

struct Snapshot {
    workspace: Workspace,
    changed: BTreeSet<PathBuf>,
    generation: u64,
}

fn lock(board: &Mutex<Board>) -> MutexGuard<'_, Board> {
    board.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Diagnostics {
    pub fn start(tell: impl Fn(lsp::PublishDiagnosticsParams) + Send + 'static) -> Self {
        let (published, unanswered) = Default::default();
        let board = Arc::new(Mutex::new(Board {
            tell: Box::new(tell),
            published,
            unanswered,
            generation: 0,
        }));
        let ((snapshots, due), shared) = (mpsc::channel(), board.clone());
        std::thread::spawn(move || check_programs(&due, &shared));
        Self { board, snapshots }
    }

    pub fn refresh(&self, workspace: &mut Workspace) {
        let changes = std::mem::take(&mut workspace.changed);
        if changes.is_empty() {
            return;
        }
        let mut board = lock(&self.board);
        board.generation += 1;
        // The other thread starts now, but the lock keeps its word for last.
        let (changed, generation) = (changes.keys().cloned().collect(), board.generation);
        let _ = self.snapshots.send(Snapshot { workspace: workspace.clone(), changed, generation });
        for (path, before) in &changes {
            if workspace.documents.contains_key(path) && workspace.library_module(path).is_none() {
                board.unanswered.insert(path.clone());
                // Even with no edit to check, this finds the buffer's program.
                let check = |place: Place| {
                    before.as_ref().and_then(|before| board.check_edit(place, path, before))
                };
                let _ = catch_unwind(AssertUnwindSafe(|| workspace.with_program(path, check)));
            }
        }
    }

    pub fn fixes(&self, params: lsp::CodeActionParams) -> Vec<lsp::CodeActionResponse> {
        let (board, path) = (lock(&self.board), positions::path_of(&params.text_document.uri.0));
        findings::fixes(board.published.get(&path).map_or(&[], Vec::as_slice), params)
    }
}

impl Board {
    /// `None` unless all that differs from the text `before` lies in one function.
    fn check_edit(&mut self, place: Place, path: &Path, before: &str) -> Option<()> {
        let file = &place.program.sources[place.file];
        let (old, new) = (before.trim_start_matches('\u{feff}').as_bytes(), file.text().as_bytes());
        let head = old.iter().zip(new).take_while(|(a, b)| a == b).count();
        let tail = old[head..]
            .iter()
            .rev()
            .zip(new[head..].iter().rev())
            .take_while(|(a, b)| a == b)
            .count();
        let breaks = |text: &[u8]| memchr::memchr_iter(b'\n', text).count() as i32;
        let [old_end, new_end] = [old, new].map(|text| breaks(&text[..text.len() - tail]));
        let edit = Span {
            start: file.start() + head as u32,
            end: file.start() + (new.len() - tail) as u32,
        };
        let known = self.published.entry(path.into()).or_default();
        known.retain(|finding| {
            !(breaks(&old[..head])..old_end).contains(&(finding.shown.range.start.line as i32))
        });
        known.iter_mut().for_each(|finding| finding.shift(old_end as u32, new_end - old_end));

        place.program.check_within(Some(edit));
        let function = place.location(place.program.root_around(edit)?).range;
        let (lines, _lowered) =
            (function.start.line..=function.end.line, nurl_mir::check(place.program));
        let own = findings_of(&place)
            .remove(path)?
            .into_iter()
            .filter(|finding| finding.starts_in(&lines));
        let mut findings: Vec<_> =
            known.iter().filter(|finding| !finding.starts_in(&lines)).cloned().chain(own).collect();
        findings.sort_by_key(|finding| finding.shown.range.start);
        self.publish(path, findings, place.workspace);
        Some(())
    }

    fn publish(&mut self, file: &Path, findings: Vec<Finding>, workspace: &Workspace) {
        if self.unanswered.remove(file)
            || self.published.get(file).map_or(&[][..], Vec::as_slice) != findings
        {
            let (uri, version) =
                (workspace.uri_of(file), workspace.documents.get(file).map(|it| it.1));
            let diagnostics = findings.iter().map(|finding| finding.shown.clone()).collect();
            (self.tell)(lsp::PublishDiagnosticsParams { uri, version, diagnostics });
            self.published.insert(file.into(), findings);
        }
    }
}

/// Checks the latest snapshot whenever there is a new one. A fault of the compiler's costs one program's check.
fn check_programs(snapshots: &mpsc::Receiver<Snapshot>, board: &Mutex<Board>) {
    let mut programs: HashMap<PathBuf, ByFile> = HashMap::new();
    while let Ok(first) = snapshots.recv() {
        let join =
            |old: Snapshot, new: Snapshot| Snapshot { changed: &old.changed | &new.changed, ..new };
        let Snapshot { mut workspace, changed, generation } =
            snapshots.try_iter().fold(first, join);
        programs.retain(|_, files| !changed.iter().any(|file| files.contains_key(file)));
        let own =
            workspace.documents.keys().filter(|path| workspace.library_module(path).is_none());
        for path in own.cloned().collect::<BTreeSet<_>>() {
            let check = |place: Place| {
                place.program.check();
                // Freeing it can wait until the editor has its answer.
                let _lowered = nurl_mir::check(place.program);
                let (files, mut board) = (findings_of(&place), lock(board));
                if board.generation == generation {
                    board.publish(
                        &path,
                        files.get(&path).cloned().unwrap_or_default(),
                        place.workspace,
                    );
                }
                (place.root.to_owned(), files)
            };
            let known = workspace.roots.get(&path).and_then(|root| programs.get(root));
            if !known.is_some_and(|files| files.contains_key(&path)) {
                programs.extend(
                    catch_unwind(AssertUnwindSafe(|| workspace.with_program(&path, check)))
                        .ok()
                        .flatten(),
                );
            }
        }
        programs.retain(|root, _| workspace.roots.values().any(|used| used == root));
        let mut board = lock(board);
        if board.generation == generation {
            let files = programs.values().flat_map(ByFile::keys).chain(board.published.keys());
            for file in files.cloned().collect::<BTreeSet<_>>() {
                board.publish(&file, findings_in(&file, &programs, &workspace), &workspace);
            }
        }
    }
}

/// An open file is judged by its own program, and any other by all that import it.
fn findings_in(
    file: &Path,
    programs: &HashMap<PathBuf, ByFile>,
    workspace: &Workspace,
) -> Vec<Finding> {
    let own_root = workspace.roots.get(file);
    let judges = programs.iter().filter(|(root, _)| own_root.is_none_or(|own| own == *root));
    let mut findings = Vec::new();
    for finding in judges.filter_map(|(_, files)| files.get(file)).flatten() {
        findings.extend((!findings.contains(finding)).then(|| finding.clone()));
    }
    findings
}
