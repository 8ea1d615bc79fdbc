//! Abstract paths into a value. The check spends most of its time comparing and joining them, so each is one integer.

const STEP_BITS: u32 = 12;
const MAX_BITS: u32 = 10 * STEP_BITS;
const MAX_INSIDES: u32 = 4;

/// Into what a container holds or a pointer points at: any element, not a particular one.
const INSIDE: u128 = (1 << STEP_BITS) - 1;
/// A field is its index plus one, so that no step is zero. This one also stands for all later fields.
const LAST_FIELD: u128 = INSIDE - 1;

const STEPS: u128 = (1 << MAX_BITS) - 1;
const OPEN: u128 = 1 << 127;
/// The lowest and the highest bit of every step.
const LOW_BITS: u128 = STEPS / INSIDE;
const HIGH_BITS: u128 = LOW_BITS << (STEP_BITS - 1);

/// Fields, payloads and insides, cut at a fixed depth so that recursive types have finitely many.
///
/// From the lowest bit up: the steps, how many bits they take, and whether it [is open](Self::is_open).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(Rust, packed(8))]
pub(super) struct Path(u128);

fn lowest(bits: u32) -> u128 {
    (1 << bits) - 1
}

impl Path {
    pub const EMPTY: Path = Path(0);

    fn of(steps: u128, bits: u32, is_open: bool) -> Path {
        Path(steps | u128::from(bits) << MAX_BITS | if is_open { OPEN } else { 0 })
    }

    fn steps(self) -> u128 {
        self.0 & STEPS
    }

    fn bits(self) -> u32 {
        ((self.0 & !OPEN) >> MAX_BITS) as u32
    }

    /// It was cut, and stands for itself and every longer path.
    pub fn is_open(self) -> bool {
        self.0 & OPEN != 0
    }

    /// The highest bit of each step that is an inside: only there does adding one carry into a set top bit.
    fn insides(self) -> u128 {
        ((self.steps() & !HIGH_BITS) + LOW_BITS) & self.0 & HIGH_BITS
    }

    fn first(self, bits: u32, is_open: bool) -> Path {
        Path::of(self.0 & lowest(bits), bits, is_open)
    }

    fn has_steps_of(self, prefix: Path) -> bool {
        self.0 & lowest(prefix.bits()) == prefix.steps()
    }

    /// `None` if that would be too long.
    fn followed_by(self, rest: Path) -> Option<Path> {
        let bits = self.bits() + rest.bits();
        let joined = (bits <= MAX_BITS)
            .then(|| Path::of(self.steps() | rest.steps() << self.bits(), bits, rest.is_open()))?;
        (bits <= MAX_INSIDES * STEP_BITS || joined.insides().count_ones() <= MAX_INSIDES)
            .then_some(joined)
    }

    fn push(self, step: u128) -> Path {
        let longer = self.followed_by(Path::of(step, STEP_BITS, false));
        longer.filter(|_| !self.is_open()).unwrap_or(self.opened())
    }

    pub fn field(self, index: u32) -> Path {
        let step = u128::from(index) + 1;
        if step < LAST_FIELD { self.push(step) } else { self.push(LAST_FIELD).opened() }
    }

    pub fn inside(self) -> Path {
        self.push(INSIDE)
    }

    pub fn opened(self) -> Path {
        Path(self.0 | OPEN)
    }

    #[inline]
    pub fn join(self, rest: Path) -> Path {
        if self.is_open() {
            return self;
        }
        self.followed_by(rest).unwrap_or_else(|| self.cut_in(rest))
    }

    /// With as much of `rest` as fits.
    #[cold]
    fn cut_in(self, rest: Path) -> Path {
        let starts = (0..rest.bits()).step_by(STEP_BITS as usize);
        starts.fold(self, |path, start| path.push(rest.0 >> start & INSIDE))
    }

    /// Without a final inside.
    pub fn holder(self) -> Path {
        if self.ends_inside() { self.first(self.bits() - STEP_BITS, self.is_open()) } else { self }
    }

    /// What is left after `prefix`, if this may be at or under it.
    #[inline]
    pub fn after(self, prefix: Path) -> Option<Path> {
        match self.bits().checked_sub(prefix.bits()) {
            Some(_) if !self.has_steps_of(prefix) => None,
            Some(_) if prefix.is_open() => Some(Path::EMPTY.opened()),
            Some(rest) => Some(Path::of(self.steps() >> prefix.bits(), rest, self.is_open())),
            None => (self.is_open() && prefix.has_steps_of(self)).then_some(Path::EMPTY.opened()),
        }
    }

    pub fn overlaps(self, other: Path) -> bool {
        (self.0 ^ other.0) & lowest(self.bits().min(other.bits())) == 0
    }

    /// Whether every path that `other` stands for is one that this stands for.
    pub fn covers(self, other: Path) -> bool {
        self == other || self.is_open() && other.has_steps_of(self)
    }

    /// Whether it is certainly at or under `prefix`.
    #[inline]
    pub fn starts_with(self, prefix: Path) -> bool {
        !prefix.is_open() && self.has_steps_of(prefix)
    }

    pub fn may_be_empty(self) -> bool {
        self.bits() == 0
    }

    pub fn is_empty(self) -> bool {
        self == Path::EMPTY
    }

    pub fn has_inside(self) -> bool {
        self.insides() != 0
    }

    pub fn may_have_inside(self) -> bool {
        self.is_open() || self.has_inside()
    }

    pub fn ends_inside(self) -> bool {
        self.bits().checked_sub(STEP_BITS).is_some_and(|last| self.steps() >> last == INSIDE)
    }

    /// Whether a loan here lies in the value's own bits, and not in memory that it points at.
    pub fn is_on_surface(self) -> bool {
        !self.holder().has_inside()
    }

    /// Up to its first field, which widening keeps apart.
    pub fn head(self) -> Path {
        let through_field = (!self.insides() & HIGH_BITS).trailing_zeros() + 1;
        self.first(through_field.min(self.bits()), false)
    }

    /// The most exact path that covers both.
    pub fn widened(self, other: Path) -> Path {
        let common = (self.steps() ^ other.steps()).trailing_zeros() / STEP_BITS * STEP_BITS;
        if self == other { self } else { self.first(common.min(self.bits()), true) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A field's index, or `None` for an inside.
    type Step = Option<u32>;

    /// The same as a list, which the rules are plainer on.
    #[derive(Clone, Debug)]
    struct Plain {
        steps: Vec<Step>,
        is_open: bool,
    }

    impl Plain {
        /// Cut where it would get an eleventh step or a fifth inside.
        fn new(steps: &[Step], is_open: bool) -> Self {
            let fits = |&length: &usize| {
                length <= 10 && steps[..length].iter().filter(|step| step.is_none()).count() <= 4
            };
            let length = (0..=steps.len()).rfind(fits).unwrap();
            Self { steps: steps[..length].to_vec(), is_open: is_open || length < steps.len() }
        }

        fn packed(&self) -> Path {
            let step = |step: &Step| step.map_or(INSIDE, |index| u128::from(index) + 1);
            let steps = self.steps.iter().rfold(0, |later, first| later << STEP_BITS | step(first));
            Path::of(steps, self.steps.len() as u32 * STEP_BITS, self.is_open)
        }
    }

    /// Every short path, and each again at the end of a long one. 2046 and 2047 lie around a step's top bit.
    fn samples() -> Vec<Plain> {
        let steps = [None, Some(0), Some(2046), Some(2047)];
        let mut ends = vec![Vec::new()];
        ends.extend(steps.map(|step| vec![step]));
        ends.extend(steps.iter().flat_map(|&first| steps.map(|second| vec![first, second])));
        let long = [None, Some(1), None, Some(4092), Some(0), Some(0), None, Some(7), Some(7)];
        let all = ends.iter().flat_map(|end| [0, 7, 9].map(|start| [&long[..start], end].concat()));
        all.flat_map(|steps| [false, true].map(|is_open| Plain::new(&steps, is_open))).collect()
    }

    #[test]
    fn one_path_behaves_as_its_list_does() {
        for plain @ Plain { steps, is_open } in &samples() {
            let (path, of) =
                (plain.packed(), |steps: &[Step], open| Plain::new(steps, open).packed());
            let step = |path: Path, step: &Step| step.map_or(path.inside(), |at| path.field(at));
            assert_eq!(steps.iter().fold(Path::EMPTY, step), of(steps, false), "{plain:?}");
            assert_eq!(path.has_inside(), steps.contains(&None), "{plain:?}");
            assert_eq!(path.holder(), of(steps.strip_suffix(&[None]).unwrap_or(steps), *is_open));
            let head = steps.iter().position(Option::is_some).map_or(steps.len(), |at| at + 1);
            assert_eq!(path.head(), of(&steps[..head], false), "{plain:?}");
        }
    }

    #[test]
    fn two_paths_behave_as_their_lists_do() {
        let samples = samples();
        for (one, other) in samples.iter().flat_map(|one| samples.iter().map(move |it| (one, it))) {
            let (ours, theirs, case) = (one.packed(), other.packed(), (one, other));
            let joined = Plain::new(&[&one.steps[..], &other.steps].concat(), other.is_open);
            assert_eq!(ours.join(theirs), if one.is_open { ours } else { joined.packed() });
            let is_above = other.steps.starts_with(&one.steps);
            let rest = one.steps.strip_prefix(&other.steps[..]);
            let after = match rest {
                Some(rest) if !other.is_open => Some(Plain::new(rest, one.is_open).packed()),
                _ => (rest.is_some() || one.is_open && is_above).then_some(Path::EMPTY.opened()),
            };
            assert_eq!(ours.after(theirs), after, "{case:?}");
            assert_eq!(ours.overlaps(theirs), is_above || rest.is_some(), "{case:?}");
            assert_eq!(ours.covers(theirs), ours == theirs || one.is_open && is_above, "{case:?}");
            let common = one.steps.iter().zip(&other.steps).take_while(|pair| pair.0 == pair.1);
            let widened = Plain::new(&one.steps[..common.count()], true).packed();
            assert_eq!(ours.widened(theirs), if ours == theirs { ours } else { widened });
        }
    }

    #[test]
    fn the_fields_past_the_last_step_overlap_only_one_another() {
        let [early, late, later] = [4092, 4093, 70_000].map(|index| Path::EMPTY.field(index));
        assert!(late.overlaps(later) && late.is_open() && !late.has_inside());
        assert!(!early.overlaps(late) && !early.is_open());
    }
}
