//! Structs and enums of random layout, and foreign functions that pass them to C and back.

use std::fmt::Write;

use fastrand::Rng;

use crate::generator::Vocabulary;
use crate::numbers::{INTEGERS, scalar};

/// What the C of every program needs.
pub const C_HEADER: &str = "#include <stdbool.h>\n#include <stdint.h>
static uint64_t mix(uint64_t so_far, uint64_t part) { return (so_far ^ so_far >> 29) * 1099511628211u + part; }
static uint64_t whole(double x) { return x > -1e9 && x < 1e9 ? (int64_t)(x * 1024) : 7; }
";

/// The types of each struct's fields. Struct `n` is `Sn`, and field `k` is `ak`.
type Structs = Vec<Vec<String>>;

pub fn add_aggregates(vocabulary: &mut Vocabulary, random: &mut Rng, seed: u64) {
    let mut structs = Structs::new();
    for _ in 0..random.usize(0..3) {
        let most = if random.u8(..3) == 0 { 7 } else { 3 };
        let fields: Vec<_> = (0..random.usize(1..=most)).map(|_| plain(random, &structs)).collect();
        add_struct(vocabulary, &format!("S{}", structs.len()), &fields);
        structs.push(fields);
    }
    if random.u8(..3) == 0 {
        add_enum(vocabulary, random, &structs);
    }
    if random.u8(..4) == 0 {
        let fields: Vec<_> =
            (0..3).map(|_| random.choice(&vocabulary.chosen).unwrap().clone()).collect();
        add_struct(vocabulary, "Mixed", &fields);
    }
    if let Some(last) = structs.len().checked_sub(1) {
        let ty = format!("S{last}");
        vocabulary.declarations += &format!(
            ": ~ {ty} stored 0\nunsafe @ trade {ty} new → {ty} {{ : {ty} old stored = stored new old }}\n"
        );
        vocabulary.gives(&ty, format!("( trade «{ty}» )"));
    }
    if random.bool() {
        add_foreign(vocabulary, random, &structs, seed);
    }
}

/// A type that C has too.
fn plain(random: &mut Rng, structs: &Structs) -> String {
    match random.usize(..structs.len() + 4).checked_sub(4) {
        Some(index) => format!("S{index}"),
        None => scalar(random).into(),
    }
}

fn joined<T>(items: &[T], each: impl Fn(usize, &T) -> String) -> String {
    items.iter().enumerate().map(|(index, item)| each(index, item)).collect::<Vec<_>>().join(" ")
}

impl Vocabulary {
    fn simplest(&self, ty: &str) -> String {
        self.types.iter().find(|known| known.0 == ty).unwrap().1.clone()
    }

    fn add_type(&mut self, name: &str, declaration: String, see: String, simplest: String) {
        writeln!(
            self.declarations,
            "{declaration}\n% See {name} {{ @ see {name} it → v {{ {see} }} }}"
        )
        .unwrap();
        writeln!(self.declarations, "@ any_{name} → {name} {{ {simplest} }}").unwrap();
        self.types.push((name.into(), format!("( any_{name} )")));
        self.chosen.push(name.into());
    }
}

fn add_struct(vocabulary: &mut Vocabulary, name: &str, fields: &[String]) {
    let declaration = format!(": {name} {{ {} }}", joined(fields, |at, ty| format!("{ty} a{at}")));
    let see = joined(fields, |at, _| format!("( see . it a{at} )"));
    let simplest = format!("@ {name} {{ {} }}", joined(fields, |_, ty| vocabulary.simplest(ty)));
    vocabulary.add_type(name, declaration, see, simplest);
    // The fields that are left out are zero, which is no value of every enum.
    let fewest = if fields.iter().any(|ty| ty == "Choice") { fields.len() } else { 1 };
    for given in [fields, &fields[..fewest]] {
        let holes = joined(given, |_, ty| format!("«{ty}»"));
        vocabulary.gives(name, format!("@ {name} {{ {holes} }}"));
    }
    for (at, ty) in fields.iter().enumerate() {
        (0..3).for_each(|_| vocabulary.gives(ty, format!(". «{name}» a{at}")));
        vocabulary.statements.push(format!("= . «~{name}» a{at} «{ty}»"));
    }
    let (at, last) = (fields.len() - 1, &fields[fields.len() - 1]);
    vocabulary.statements.push(format!("( overwrite [{last}] . «~{name}» a{at} «{last}» )"));
}

fn add_enum(vocabulary: &mut Vocabulary, random: &mut Rng, structs: &Structs) {
    let mut payloads = |_| (0..random.usize(0..3)).map(|_| plain(random, structs)).collect();
    let variants: Vec<Vec<String>> = (0..5).map(&mut payloads).collect();
    let variants = &variants[..random.usize(2..=5)];
    let arms = |payload: &dyn Fn(usize, &String) -> String, body: &dyn Fn(&[String]) -> String| {
        joined(variants, |tag, types| format!("V{tag} {} {}", joined(types, payload), body(types)))
    };
    let declaration = format!(": | Choice {{ {} }}", arms(&|_, ty| ty.clone(), &|_| String::new()));
    let see_all =
        |types: &[String]| format!("→ {{ {} }}", joined(types, |at, _| format!("( see p{at} )")));
    let see = format!("( note # i it ) ?? it {{ {} }}", arms(&|at, _| format!("p{at}"), &see_all));
    let first = joined(&variants[0], |_, ty| vocabulary.simplest(ty));
    vocabulary.add_type("Choice", declaration, see, format!("@ Choice {{ V0 {first} }}"));
    for (tag, types) in variants.iter().enumerate() {
        let holes = joined(types, |_, ty| format!("«{ty}»"));
        vocabulary.gives("Choice", format!("@ Choice {{ V{tag} {holes} }}"));
        // What an arm binds stays in scope to the end of a template, so only the last may bind.
        let names = joined(types, |_, ty| format!("«+{ty}»"));
        let other = (tag + 1) % variants.len();
        let arms = format!("V{other} → ( see «X» ) V{tag} {names} → {{ «.» }} _ → {{}}");
        vocabulary.statements.push(format!("?? «Choice» {{ {arms} }}"));
    }
}

/// The C compiler's reading of the calling convention is the oracle: its function depends on every part of every
/// argument, and sets every part of its result.
fn add_foreign(vocabulary: &mut Vocabulary, random: &mut Rng, structs: &Structs, seed: u64) {
    let most = if random.bool() { 14 } else { 4 };
    let params: Vec<_> = (0..random.usize(1..=most)).map(|_| plain(random, structs)).collect();
    let result = if structs.is_empty() || random.u8(..3) == 0 {
        scalar(random).into()
    } else {
        format!("S{}", random.usize(..structs.len()))
    };
    let named = joined(&params, |at, ty| format!("{ty} p{at}"));
    let names = joined(&params, |at, _| format!("p{at}"));
    writeln!(
        vocabulary.declarations,
        "& `twins` @ twin_{seed} {named} → {result}
unsafe @ cross {named} → {result} {{ ( twin_{seed} {names} ) }}"
    )
    .unwrap();
    let call = format!("( cross {} )", joined(&params, |_, ty| format!("«{ty}»")));
    (0..6).for_each(|_| vocabulary.statements.push(format!("( see {call} )")));

    let in_c = |ty: &str| match INTEGERS.iter().find(|integer| integer.0 == ty) {
        Some(integer) => integer.2.into(),
        None if ty == "b" => "bool".into(),
        None if ty == "f" => "double".into(),
        None if ty == "f32" => "float".into(),
        None => format!("struct {ty}_{seed}"),
    };
    let c = &mut vocabulary.foreign;
    for (index, fields) in structs.iter().enumerate() {
        let fields = joined(fields, |at, ty| format!("{} a{at};", in_c(ty)));
        writeln!(c, "struct S{index}_{seed} {{ {fields} }};").unwrap();
    }
    let declared: Vec<_> =
        params.iter().enumerate().map(|(at, ty)| format!("{} p{at}", in_c(ty))).collect();
    let returned = in_c(&result);
    writeln!(
        c,
        "{returned} twin_{seed}({}) {{\n  uint64_t h = 0; {returned} r;",
        declared.join(", ")
    )
    .unwrap();
    let leaves_of = |(at, ty): (usize, &String)| leaves(structs, format!("p{at}"), ty);
    for (path, ty) in params.iter().enumerate().flat_map(leaves_of) {
        writeln!(c, "  h = mix(h, {}({path}));", if ty.starts_with('f') { "whole" } else { "" })
            .unwrap();
    }
    for (path, ty) in leaves(structs, "r".into(), &result) {
        let cut = if ty == "b" { " & 1" } else { "" };
        writeln!(c, "  {path} = (h = mix(h, 1)){cut};").unwrap();
    }
    c.push_str("  return r;\n}\n");
}

/// Each scalar in a value, as C reaches it, with its type.
fn leaves(structs: &Structs, path: String, ty: &str) -> Vec<(String, String)> {
    let Some(index) = ty.strip_prefix('S') else { return vec![(path, ty.into())] };
    let fields = structs[index.parse::<usize>().unwrap()].iter().enumerate();
    fields.flat_map(|(at, ty)| leaves(structs, format!("{path}.a{at}"), ty)).collect()
}
