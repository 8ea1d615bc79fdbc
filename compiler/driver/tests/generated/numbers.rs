//! The vocabulary of programs that compute: numbers of every width, vectors, and types and globals of their own.

use fastrand::Rng;

use crate::aggregates::add_aggregates;
use crate::generator::Vocabulary;

/// Each with its bits, and its name in C.
pub const INTEGERS: [(&str, u32, &str); 8] = [
    ("i8", 8, "int8_t"),
    ("i16", 16, "int16_t"),
    ("i32", 32, "int32_t"),
    ("i", 64, "int64_t"),
    ("u", 8, "uint8_t"),
    ("u16", 16, "uint16_t"),
    ("u32", 32, "uint32_t"),
    ("u64", 64, "uint64_t"),
];
const FLOATS: [&str; 2] = ["f", "f32"];
const COMPARISONS: [&str; 6] = ["<", ">", "<=", ">=", "==", "!="];

pub fn vocabulary(random: &mut Rng, seed: u64) -> Vocabulary {
    let owned = |pairs: &[(&str, &str)]| pairs.iter().map(|&(a, b)| (a.into(), b.into())).collect();
    let mut vocabulary = Vocabulary {
        declarations: "$ `numbers.nu`\n".into(),
        types: owned(TYPES),
        expressions: owned(EXPRESSIONS),
        statements: STATEMENTS.iter().map(|&statement| statement.into()).collect(),
        prefixes: &["", "", "", "", "", "", "inline ", "unsafe ", "simd ", "simd v4 "],
        most_params: 9,
        fuel: 20,
        most_depth: 3,
        ..Vocabulary::default()
    };
    add_integers(&mut vocabulary);
    add_floats(&mut vocabulary);
    add_vectors(&mut vocabulary);
    vocabulary.chosen = (0..3).map(|_| scalar(random).into()).collect();
    if random.u8(..3) == 0 {
        vocabulary.chosen.push(random.choice(TYPES).unwrap().0.into());
    }
    add_global(&mut vocabulary, random);
    add_aggregates(&mut vocabulary, random, seed);
    vocabulary
}

pub fn scalar(random: &mut Rng) -> &'static str {
    let others = ["b", "f", "f", "f32", "f32"];
    let all: Vec<_> = INTEGERS.iter().map(|integer| integer.0).chain(others).collect();
    random.choice(all).unwrap()
}

/// Often at an end of the type's range.
pub fn literal(random: &mut Rng, ty: &str) -> String {
    let Some(&(_, bits, _)) = INTEGERS.iter().find(|integer| integer.0 == ty) else {
        let floats = "0.0 -0.0 0.1 1.5 -2.25 255.9 16777217.0 1.0e-40 -3.0e38 9.3e18 1.0e300";
        let words: Vec<_> = if ty == "b" { "T F" } else { floats }.split(' ').collect();
        return random.choice(words).unwrap().into();
    };
    let least = if ty.starts_with('i') { -1_i128 << (bits - 1) } else { 0 };
    let greatest = least + (1 << bits) - 1;
    let values =
        [least, greatest, least.max(-1), 0, random.i128(1..9), random.i128(least..greatest)];
    random.choice(values).unwrap().to_string()
}

impl Vocabulary {
    pub fn gives(&mut self, ty: &str, template: String) {
        self.expressions.push((ty.into(), template));
    }
}

fn add_integers(vocabulary: &mut Vocabulary) {
    for (ty, bits, _) in INTEGERS {
        vocabulary.types.push((ty.into(), format!("# {ty} ( draw )")));
        let (value, literal, last_bit) = (format!("«{ty}»"), format!("«#{ty}»"), bits - 1);
        let mut templates = vec![format!("# {ty} {literal}"), format!("# {ty} ~ {value}")];
        for op in ["+", "-", "*", "&", "|", "^^"] {
            templates.push(format!("{op} {value} {value}"));
            templates.push(format!("{op} {value} {literal}"));
        }
        for op in ["/", "%"] {
            templates.push(format!("{op} {value} | 2 & {value} 125"));
            templates.push(format!("{op} {value} ~ # {ty} | 1 & {value} 63"));
            templates.push(format!("{op} {value} 7"));
            templates.push(format!("{op} {value} ( risky [{ty}] {value} )"));
        }
        for op in ["<<", ">>"] {
            templates.push(format!("{op} {value} & {value} {last_bit}"));
            templates.push(format!("{op} {value} {last_bit}"));
            templates.push(format!("{op} {value} 3"));
            templates.push(format!("{op} {value} ( risky [{ty}] & {value} 79 )"));
        }
        let others = INTEGERS.iter().map(|other| other.0).chain(["b"]);
        templates.extend(others.map(|other| format!("# {ty} «{other}»")));
        templates.push(format!("# {ty} ( tame «f» )"));
        templates.push(format!("# {ty} # f32 ( tame * 0.5 «f» )"));
        templates.extend(FLOATS.map(|float| format!("# {ty} ( risky [{float}] «{float}» )")));
        templates.into_iter().for_each(|template| vocabulary.gives(ty, template));
        for op in COMPARISONS {
            vocabulary.gives("b", format!("{op} {value} {value}"));
            vocabulary.gives("b", format!("{op} {value} {literal}"));
            vocabulary.gives("b", format!("{op} {literal} {value}"));
        }
        let arms = format!("0 → {value} 1 → 9 3 → 3 {} → 5 _ → 6", if ty < "u" { -2 } else { 2 });
        vocabulary.gives(ty, format!("# {ty} ?? % # {ty} {value} 4 {{ {arms} }}"));
        vocabulary.gives(ty, format!("?? # {ty} {value} {{ {literal} → {value} _ → {value} }}"));
    }
    for name in ["ctz", "clz", "popcnt", "bswap32", "bswap64"] {
        vocabulary.gives("u64", format!("( nurl_{name} «u64» )"));
    }
    for name in ["rotl32", "rotr32", "rotl64", "rotr64", "umulhi"] {
        vocabulary.gives("u64", format!("( nurl_{name} «u64» «u64» )"));
    }
}

fn add_floats(vocabulary: &mut Vocabulary) {
    for ty in FLOATS {
        vocabulary.types.push((ty.into(), format!("# {ty} ( draw_float )")));
        let value = format!("«{ty}»");
        for op in ["+", "-", "*", "/", "%"] {
            vocabulary.gives(ty, format!("{op} {value} {value}"));
            vocabulary.gives(ty, format!("{op} {value} # {ty} «#f»"));
        }
        vocabulary.gives(ty, format!("# {ty} ~ {value}"));
        vocabulary.gives(ty, format!("+ * {value} {value} {value}"));
        for other in INTEGERS.iter().map(|other| other.0).chain(FLOATS) {
            vocabulary.gives(ty, format!("# {ty} «{other}»"));
        }
        for op in COMPARISONS.repeat(3) {
            vocabulary.gives("b", format!("{op} {value} {value}"));
        }
    }
}

fn add_vectors(vocabulary: &mut Vocabulary) {
    for (ty, operands, names) in VECTOR_FUNCTIONS {
        for name in names.split_whitespace() {
            vocabulary.gives(ty, format!("( nurl_{ty}_{name} {operands} )"));
        }
    }
}

fn add_global(vocabulary: &mut Vocabulary, random: &mut Rng) {
    let ty = vocabulary.chosen[0].clone();
    vocabulary.declarations += &format!(": ~ {ty} kept {}\n", literal(random, &ty));
    vocabulary.statements.extend([format!("= kept «{ty}»"), "( see kept )".into()]);
    (0..3).for_each(|_| vocabulary.gives(&ty, "kept".into()));
}

/// Besides the integers and floats.
const TYPES: &[(&str, &str)] = &[
    ("b", "( coin )"),
    ("?i16", "@ ?i16 { ( coin ) ( draw ) }"),
    ("!f32 u", "@ !f32 u { T ( draw_float ) }"),
    ("v128", "( nurl_v128_set64 ( next ) ( draw ) )"),
    ("v256", "( nurl_v256_set64 ( next ) ( draw ) ( next ) ( draw ) )"),
    ("v512", "( nurl_v512_bcast128 ( nurl_v128_set64 ( next ) ( draw ) ) )"),
];

/// The type, the operands, and the names that take them.
const VECTOR_FUNCTIONS: [(&str, &str, &str); 12] = [
    ("v128", "«u64»", "bcast8 bcast32"),
    ("v128", "«v128»", "bswap128 bswap32 rotlanes1 rotlanes3 lower8"),
    ("v128", "«v128» & 31 «i»", "shl64 shr64 rotl32"),
    (
        "v128",
        "«v128» «v128»",
        "xor andnot or add8 add32 sub32 mul32u unpacklo32 unpackhi64 alignr4",
    ),
    ("v256", "«u64»", "bcast16 bcast64"),
    ("v256", "«v256»", "not bswap128"),
    ("v256", "«v256» & 15 «i»", "sra16 shl64 shr64 rotl32 rotl64"),
    (
        "v256",
        "«v256» «v256»",
        "and add16 add64 sub16 mullo16 mulhi16 unpackhi32 permlo128 shrlane64",
    ),
    ("v256", "«v128» «v128»", "join128"),
    ("v256", "«v256» & 3 «i» «u64»", "put64"),
    ("v512", "«v512» «v512»", "xor and or add32 add64"),
    ("v512", "«v256» «v256»", "join256"),
];

const EXPRESSIONS: &[(&str, &str)] = &[
    ("X", "? «b» «X» «X»"),
    ("X", "? «b» «X» «X»"),
    ("X", "? «b» «:X» «X»"),
    ("X", "? «b» «X» { «^» }"),
    ("X", "( through_memory [X] «X» «X» «i» )"),
    ("X", "{ : [X row [X | «X» «X» «X»] . row % «u64» 3 }"),
    ("X", "{ : [X row [X | «X» «X»] . row ( risky [i] % «i» 3 ) }"),
    ("X", "{ : X given «X» : ( @ X X ) apply \\ X «+X» → X «\\X» ( apply given ) }"),
    ("X", "?? «?i16» { F → «X» T «+i16» → «X» }"),
    ("b", "! «b»"),
    ("b", "^^ «b» «b»"),
    ("b", "&& «b» «b»"),
    ("b", "|| «b» «b»"),
    ("b", "== «b» «b»"),
    ("b", "«#b»"),
    ("i", "( atomically «i» «i» )"),
    ("i", "( nurl_smulhi «i» «i» )"),
    ("i", "( alloc_size 24 ( risky [i] «i» ) )"),
    ("i16", "\\ «?i16»"),
    ("u64", "( nurl_mac_hi «u64» «u64» «u64» «u64» )"),
    ("u64", "( nurl_v128_eqmask8 «v128» «v128» )"),
    ("u64", "( nurl_v128_ltmask8 «v128» «v128» )"),
    ("u64", "( nurl_v128_get32 «v128» & 3 «i» )"),
    ("?i16", "@ ?i16 { T «i16» }"),
    ("?i16", "@ ?i16 { F }"),
    ("!f32 u", "@ !f32 u { T «f32» }"),
    ("!f32 u", "@ !f32 u { F «u» }"),
    ("v128", "( nurl_v128_zero )"),
    ("v128", "( nurl_v256_hi128 «v256» )"),
    ("v512", "( nurl_v512_bswap128 «v512» )"),
];

const STATEMENTS: &[&str] = &[
    "( see «X» )",
    "( see «X» )",
    "( see «b» )",
    "= «~X» «X»",
    "= «~X» «X»",
    "( overwrite [X] «~X» «X» )",
    "? «b» { «.» } { «.» }",
    "? «b» { «.» «^» } {}",
    "~ ( coin ) { «.» ? «b» { break } {} «.» }",
    "~ ( coin ) { ? «b» { continue } {} «.» }",
    "{ : [X row [X | «X» «X»] ~ «+X» row { «.» } }",
    "; { «.» }",
    "( caught \\ → v «\\v» )",
    "( report «i8» «u16» «f32» «i» )",
    "( see `quotes \" and '?', %d, a \\\\ or two, ??/ and é\\n` )",
];
