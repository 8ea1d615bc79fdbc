//! Abstract paths into a value.

const MAX_STEPS: usize = 10;
const MAX_INSIDES: usize = 4;

/// Into what a container holds or a pointer points at: any element, not a particular one.
const INSIDE: u16 = u16::MAX;

/// Fields, payloads and insides, cut at a fixed depth so that recursive types have finitely many.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Path {
    steps: [u16; MAX_STEPS],
    length: u8,
    /// It was cut, and stands for itself and every longer path.
    pub open: bool,
}

impl Path {
    pub const EMPTY: Path = Path { steps: [0; MAX_STEPS], length: 0, open: false };

    fn of(steps: &[u16], open: bool) -> Path {
        let mut path = Path { length: steps.len() as u8, open, ..Path::EMPTY };
        path.steps[..steps.len()].copy_from_slice(steps);
        path
    }

    fn steps(&self) -> &[u16] {
        &self.steps[..usize::from(self.length)]
    }

    fn push(mut self, step: u16) -> Path {
        let insides = || self.steps().iter().filter(|&&step| step == INSIDE).count();
        if self.open
            || usize::from(self.length) == MAX_STEPS
            || step == INSIDE && insides() == MAX_INSIDES
        {
            return self.opened();
        }
        self.steps[usize::from(self.length)] = step;
        self.length += 1;
        self
    }

    pub fn field(self, index: u32) -> Path {
        u16::try_from(index)
            .ok()
            .filter(|&index| index != INSIDE)
            .map_or(self.opened(), |index| self.push(index))
    }

    pub fn inside(self) -> Path {
        self.push(INSIDE)
    }

    pub fn opened(self) -> Path {
        Path { open: true, ..self }
    }

    pub fn join(self, rest: Path) -> Path {
        let path = rest.steps().iter().fold(self, |path, &step| path.push(step));
        Path { open: path.open || rest.open, ..path }
    }

    /// Without a final inside.
    pub fn holder(self) -> Path {
        Path::of(self.steps().strip_suffix(&[INSIDE]).unwrap_or(self.steps()), self.open)
    }

    /// What is left after `prefix`, if this may be at or under it.
    pub fn after(self, prefix: Path) -> Option<Path> {
        if !self.steps().iter().zip(prefix.steps()).all(|(ours, theirs)| ours == theirs) {
            return None;
        }
        match self.steps().get(prefix.steps().len()..) {
            Some(rest) if !prefix.open => Some(Path::of(rest, self.open)),
            Some(_) => Some(Path::EMPTY.opened()),
            None => self.open.then_some(Path::EMPTY.opened()),
        }
    }

    pub fn overlaps(self, other: Path) -> bool {
        self.after(other).is_some() || other.after(self).is_some()
    }

    /// Whether every path that `other` stands for is one that this stands for.
    pub fn covers(self, other: Path) -> bool {
        self == other || self.open && other.steps().starts_with(self.steps())
    }

    /// Whether it is certainly at or under `prefix`.
    pub fn starts_with(self, prefix: Path) -> bool {
        !prefix.open && self.steps().starts_with(prefix.steps())
    }

    pub fn may_be_empty(self) -> bool {
        self.length == 0
    }

    pub fn is_empty(self) -> bool {
        self == Path::EMPTY
    }

    pub fn has_inside(self) -> bool {
        self.steps().contains(&INSIDE)
    }

    pub fn may_have_inside(self) -> bool {
        self.open || self.has_inside()
    }

    pub fn ends_inside(self) -> bool {
        self.steps().last() == Some(&INSIDE)
    }

    /// Whether a loan here lies in the value's own bits, and not in memory that it points at.
    pub fn is_on_surface(self) -> bool {
        !self.holder().has_inside()
    }

    /// Up to its first field, which widening keeps apart.
    pub fn head(self) -> Path {
        let length = self
            .steps()
            .iter()
            .position(|&step| step != INSIDE)
            .map_or(self.steps().len(), |first| first + 1);
        Path::of(&self.steps()[..length], false)
    }

    /// The most exact path that covers both.
    pub fn widened(self, other: Path) -> Path {
        let common = self
            .steps()
            .iter()
            .zip(other.steps())
            .take_while(|(ours, theirs)| ours == theirs)
            .count();
        if self == other { self } else { Path::of(&self.steps()[..common], true) }
    }
}
