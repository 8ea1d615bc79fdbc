//! Writes notes and data in the layout of any compiler, from the format's description.

pub const ON_TREE: u32 = 1;
pub const FAKE: u32 = 2;

#[derive(Clone, Copy, Debug)]
pub struct Layout {
    pub major: u32,
    pub clang: bool,
    pub big_endian: bool,
}

pub const GCC_14: Layout = Layout { major: 14, clang: false, big_endian: false };

/// gcc 8 to 16, clang 15 to 19 and clang 20, each in both byte orders.
pub fn every_layout() -> impl Iterator<Item = Layout> {
    let compilers = (8..=16).map(|major| (major, false)).chain([(4, true), (11, true)]);
    compilers.flat_map(|(major, clang)| {
        [false, true].map(|big_endian| Layout { major, clang, big_endian })
    })
}

/// One function, `f`, in `f.c`.
#[derive(Clone, Debug, Default)]
pub struct Function {
    pub blocks: u32,
    /// From, to, flags and count; sorted by the first.
    pub arcs: Vec<(u32, u32, u32, i64)>,
    pub lines: Vec<(u32, u32)>,
    /// Block, terms, and the masks of the terms seen true and false.
    pub conditions: Vec<(u32, u32, [u64; 2])>,
}

impl Layout {
    pub fn notes(self, function: &Function) -> Vec<u8> {
        let mut out = self.header(b"gcno");
        if self.major >= 9 {
            out.extend(self.string(if self.clang { "." } else { "/build" }));
        }
        let since =
            |major, words: &[u32]| self.words(if self.major >= major { words } else { &[] });
        out.extend(since(8, &[u32::from(!self.clang)]));
        let name = [self.words(&[7, 8, 9]), self.string("f"), since(8, &[0]), self.string("f.c")];
        let span = [self.words(&[1]), since(8, &[1, 99]), since(9, &[1])];
        out.extend(self.record(0x0100_0000, [name.concat(), span.concat()].concat()));

        let blocks =
            if self.major >= 8 { vec![function.blocks] } else { vec![0; function.blocks as usize] };
        out.extend(self.record(0x0141_0000, self.words(&blocks)));
        for block in (0..function.blocks.min(100)).filter(|&block| block != 1) {
            let arcs = function.arcs.iter().filter(|arc| arc.0 == block);
            let body = [block].into_iter().chain(arcs.flat_map(|&(_, to, flags, _)| [to, flags]));
            out.extend(self.record(0x0143_0000, self.words(&Vec::from_iter(body))));
        }
        for &(block, terms, _) in &function.conditions {
            out.extend(self.record(0x0147_0000, self.words(&[block, terms])));
        }
        for &(block, line) in &function.lines {
            let body = [self.words(&[block, 0]), self.string("f.c"), self.words(&[line, 0, 0])];
            out.extend(self.record(0x0145_0000, body.concat()));
        }
        out.extend(self.words(if self.clang { &[0, 0] } else { &[] }));
        out
    }

    pub fn data(self, function: &Function) -> Vec<u8> {
        let mut out = self.header(b"gcda");
        out.extend(self.record(0x0100_0000, self.words(&[7, 8, 9])));
        let counted = function.arcs.iter().filter(|arc| arc.2 & ON_TREE == 0);
        out.extend(self.counters(0x01a1_0000, &Vec::from_iter(counted.map(|arc| arc.3 as u64))));
        if !function.conditions.is_empty() {
            let masks = function.conditions.iter().flat_map(|condition| condition.2);
            out.extend(self.counters(0x01b1_0000, &Vec::from_iter(masks)));
        }
        out.extend(self.words(if self.clang { &[0, 0] } else { &[0] }));
        out
    }

    fn counters(self, tag: u32, counters: &[u64]) -> Vec<u8> {
        let halves = counters.iter().flat_map(|&counter| [counter as u32, (counter >> 32) as u32]);
        let body = self.words(&Vec::from_iter(halves));
        if self.major >= 11 && !self.clang && counters.iter().all(|&counter| counter == 0) {
            return self.words(&[tag, self.length(&body).wrapping_neg()]);
        }
        self.record(tag, body)
    }

    fn header(self, magic: &[u8; 4]) -> Vec<u8> {
        let version = match self.major as u8 {
            4 => *b"408*",
            major => [b'A' + major / 10, b'0' + major % 10, b'1', b'*'],
        };
        let header = [u32::from_be_bytes(*magic), u32::from_be_bytes(version), 0x5eed, 0];
        self.words(&header[..if self.major >= 12 { 4 } else { 3 }])
    }

    fn record(self, tag: u32, body: Vec<u8>) -> Vec<u8> {
        [self.words(&[tag, self.length(&body)]), body].concat()
    }

    fn string(self, text: &str) -> Vec<u8> {
        let mut bytes = text.as_bytes().to_vec();
        bytes.resize(if self.major >= 12 { text.len() + 1 } else { (text.len() / 4 + 1) * 4 }, 0);
        [self.words(&[self.length(&bytes)]), bytes].concat()
    }

    fn length(self, bytes: &[u8]) -> u32 {
        bytes.len() as u32 / if self.major >= 12 { 1 } else { 4 }
    }

    fn words(self, words: &[u32]) -> Vec<u8> {
        let bytes = if self.big_endian { u32::to_be_bytes } else { u32::to_le_bytes };
        words.iter().copied().flat_map(bytes).collect()
    }
}
