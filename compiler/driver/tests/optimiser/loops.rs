//! Loops that lose their index checks still stop, fail and alias as they did.

use std::path::Path;

use fastrand::Rng;
use nurl_driver::Input;

use crate::{KERNELS, compiled, options, run};

const TESTS: [&str; 10] = [
    "< k high",
    "<= k high",
    "> high k",
    "< k j",
    "> j low",
    ">= j k",
    "< k ( vec_len [i] long )",
    "< k * . world width 4",
    "< + k 1 ( string_len text )",
    "< k / high 2",
];
const STEPS: [&str; 6] = [
    "= k + k 1 = j - j 1",
    "= k + k 1 = j - j 1",
    "= k + 2 k = j - j 3",
    "= k + k step = j - j step",
    "= k + k 1 = k + k 1 = j + j -1",
    "? & sum 1 { = k + k 1 } {} = j - j 1",
];
const INDICES: [&str; 12] = [
    "k",
    "k",
    "j",
    "+ k 1",
    "- k 1",
    "- 11 k",
    "* k 2",
    "+ k step",
    "+ * k step 1",
    "low",
    "( cell_of 1 k . world width )",
    "- j k",
];
const VECS: [&str; 6] =
    ["short", "long", "long", ". world items", "cursor", "( vec_at [( Vec i )] . world grid row )"];
/// `V` is a Vec, and each `X` an index. None of these can fail.
const TOTAL: [&str; 7] = [
    "= sum + * sum 3 ( get_or V X )",
    "( vec_set [i] V X sum )",
    "( vec_swap [i] V X X )",
    "= sum + sum ( string_get text X )",
    "? > k 2 { = sum + sum ( get_or V X ) } {}",
    "? . . world absent 0 { = sum ( get_or . . world absent 1 X ) } {}",
    "? & sum 2 { ( vec_set [i] V X k ) } {}",
];
const FAILING: [&str; 5] = [
    "= sum + * sum 3 ( vec_at [i] V X )",
    "( vec_put [i] V X sum )",
    "= sum + sum . slice X",
    "= . slice X sum",
    "? & sum 1 { = sum + sum ( vec_at [i] V X ) } {}",
];
/// Each changes something that a guard has read.
const HAZARDS: [&str; 12] = [
    "( vec_pop [i] long )",
    "( shorten . world items )",
    "? == k 3 { = cursor short } {}",
    "( widen world )",
    "( bump . world width )",
    "= . world width - . world width 1",
    "= . world count + . world count 1",
    "( replace_items world )",
    "( bump k )",
    "? == k 2 { = row 1 } {}",
    "? == k 2 { ( vec_swap [( Vec i )] . world grid 1 2 ) } {}",
    "? == & sum 7 5 { break } {}",
];

fn pick<'a>(random: &mut Rng, from: &[&'a str]) -> &'a str {
    from[random.usize(..from.len())]
}

fn function(random: &mut Rng, number: usize, may_fail: bool) -> String {
    let mut body = Vec::new();
    for _ in 0..random.usize(1..4) {
        let accesses: &[&str] = if may_fail && random.bool() { &FAILING } else { &TOTAL };
        let access =
            pick(random, accesses).replacen(" V ", &format!(" {} ", pick(random, &VECS)), 1);
        let words =
            access.split(' ').map(|word| if word == "X" { pick(random, &INDICES) } else { word });
        body.push(words.collect::<Vec<_>>().join(" "));
    }
    if random.u8(..3) == 0 {
        body.insert(random.usize(..=body.len()), pick(random, &HAZARDS).into());
    }
    let (test, step, body) = (pick(random, &TESTS), pick(random, &STEPS), body.join("\n"));
    format!(
        "@ loop{number} inout World world ( Vec i ) short ( Vec i ) long i low i high i step → i {{
            : String text ( string_from `twelve bytes` )
            : [i slice [i | 1 2 3 4 5 6 7 8 9 10 11 12]
            : ~ ( Vec i ) cursor long
            : ~ i k low : ~ i j high : ~ i sum 0 : ~ i row 2 : ~ i fuel 0xfffff
            ~ {test} {{
                {body}
                {step}
                = fuel >> fuel 1
                ? == fuel 0 {{ break }} {{}}
            }}
            ~ x slice {{ = sum + * sum 3 x }}
            + sum k
        }}\n"
    )
}

/// It prints a line for each loop, made of all that the loop gave, changed and said with every choice of its bounds.
fn program(seed: u64, count: usize, may_fail: bool) -> String {
    let mut random = Rng::with_seed(seed);
    let functions: String =
        (0..count).map(|number| function(&mut random, number, may_fail)).collect();
    let arms: String =
        (0..count).map(|n| format!("{n} → ( loop{n} world short long low high step )\n")).collect();
    let call = "= sum + sum ( dispatch number world short long low high step )";
    let call = match may_fail {
        true => format!(
            "?? ( recover \\ → v {{ : ~ World world ( fresh_world ) {call} = sum + sum ( world_digest world ) }} ) {{
                T → {{}}
                F info → = sum + sum ( hash_string ( string_data . info msg ) )
            }}"
        ),
        false => format!(": ~ World world ( fresh_world ) {call} = sum + sum ( world_digest world )"),
    };
    format!(
        "$ `stdlib/std/panic.nu` $ `stdlib/std/hashmap.nu`
        {}
        {functions}
        @ dispatch i number inout World world ( Vec i ) short ( Vec i ) long i low i high i step → i {{
            ?? number {{ {arms} _ → 0 }}
        }}
        @ main → v {{
            : [i ends [i | 0x8000000000000000 -1 0 1 2 5 6 9 10 11 12 13 24 0x10000000001 0x7fffffffffffffff]
            ~ number ( vec_iota 0 {count} ) {{
                : ~ i sum 0
                ~ low ends {{ ~ high ends {{ ~ step [i | -1 0 1 2 3 0x4000000000000000] {{
                    : ( Vec i ) short ( vec_iota 0 10 )
                    : ( Vec i ) long ( vec_iota 20 32 )
                    {call}
                    = sum + + * sum 33 ( digest short ) ( digest long )
                }} }} }}
                ( nurl_println_int sum )
            }}
        }}",
        include_str!("loops.nu")
    )
}

/// Each loop that has a copy without checks has this once.
fn copies(ir: &str) -> usize {
    ir.matches(", !llvm.loop ").count()
}

#[test]
fn random_loops_do_what_they_do_unoptimised() {
    const LOOPS: usize = 50;
    let programs = std::env::var("NURL_LOOP_PROGRAMS").map_or(2, |count| count.parse().unwrap());
    let folder = tempfile::tempdir().unwrap();
    for seed in 0..programs {
        let source = folder.path().join("loops.nu");
        std::fs::write(&source, program(seed, LOOPS, seed % 2 == 1)).unwrap();
        let count = |flags| {
            compiled(Input::File(&source), flags, |compiled| copies(&compiled.whole_llvm()))
        };
        assert_eq!(count(&["-O0"]), 0);
        assert!(count(&["-O2"]) > LOOPS / 5, "seed {seed}");
        let [expected, printed] = ["-O0", "-O2"].map(|level| run(&source, &[level], &[]));
        let differing = expected.lines().zip(printed.lines()).position(|(one, other)| one != other);
        assert_eq!((differing, printed.lines().count()), (None, LOOPS), "seed {seed}");
    }
}

#[test]
#[cfg(target_arch = "x86_64")]
fn a_product_of_matrices_is_vectorised() {
    let folder = tempfile::tempdir().unwrap();
    let (source, out) = (Path::new(KERNELS).join("matmul.nu"), folder.path().join("matmul.s"));
    nurl_driver::produce(nurl_driver::Product::Assembly, &source, &out, &options(&[])).unwrap();
    assert!(std::fs::read_to_string(out).unwrap().contains("mulpd"));
}

#[test]
fn checks_leave_loops_through_helpers_fields_and_rows() {
    let bodies = [
        "( vec_put [i] out k ( get_or . world items k ) )",
        "( vec_put [i] out ( cell_of 2 k . world width ) k ) = . world count k",
        "( vec_put [i] ( vec_at [( Vec i )] . world grid 1 ) k 0 )",
    ];
    for body in bodies {
        let source = format!(
            "{}@ fill inout World world ( Vec i ) out → v {{ : ~ i k 0 ~ < k . world width {{ {body} = k + k 1 }} }}
            @ main → v {{ : ~ World world ( fresh_world ) ( fill world ( vec_iota 0 20 ) ) }}",
            include_str!("loops.nu")
        );
        let ir = compiled(Input::Text(Path::new("fill.nu"), &source), &["-O2", "-g"], |compiled| {
            compiled.whole_llvm()
        });
        assert_eq!(copies(&ir), 1, "{body}");
        // A profile or a backtrace still shows the functions that were inlined.
        assert!(ir.contains("inlinedAt"), "{body}");
    }
}

#[test]
fn raw_code_may_pass_one_variable_twice() {
    let source = "$ `stdlib/core/mem.nu`
        @ twice inout i one inout i other → i { = one 1 = other 2 one }
        @ apart inout i one inout i other → i { = one 1 = other 2 one }
        unsafe @ kept inout i one *i other → i { = one 1 = . other 0 2 one }
        unsafe @ main → v {
            : ~ i x 0 : ~ i y 0 : ~ i z 0
            : *i address # *i ( mem_addr x )
            ( nurl_println_int ( twice x . address 0 ) )
            ( nurl_println_int ( kept x address ) )
            ( nurl_println_int ( apart y z ) )
        }";
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("raw.nu");
    std::fs::write(&path, source).unwrap();
    assert_eq!(run(&path, &["-O2"], &[]), "2\n2\n1\n");
    let ir = compiled(Input::File(&path), &["-O2"], |compiled| compiled.whole_llvm());
    let exclusive = |line: &&str| line.starts_with("define") && line.contains("noalias");
    let names: Vec<_> =
        ir.lines().filter(exclusive).filter_map(|line| line.split('"').nth(1)).collect();
    assert_eq!(names, ["nu.apart"]);
}
