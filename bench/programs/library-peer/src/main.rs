//! The work of ../library.nu, with Rust's standard library and `serde_json`.

use std::collections::HashMap;
use std::fmt::Write;
use std::hint::black_box;

fn scramble(k: i64) -> i64 {
    let mixed = (k as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) ^ (k >> 3) as u64;
    (mixed.wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 24) as i64
}

fn vec_push_pop(n: i64) -> i64 {
    let mut xs = Vec::new();
    for k in 0..n {
        xs.push(scramble(k));
    }
    let mut sum = 0_i64;
    while let Some(x) = xs.pop() {
        sum = sum.wrapping_mul(3).wrapping_add(x);
    }
    sum
}

fn vec_index(xs: &mut [i64]) -> i64 {
    for k in 1..xs.len() {
        xs[k] = xs[k].wrapping_add(xs[k >> 1]);
    }
    xs.iter().fold(0, |sum, &x| sum.wrapping_add(x))
}

fn string_build(n: i64) -> i64 {
    let mut text = String::new();
    for k in 0..n {
        text.push_str("item ");
        write!(text, "{k}").unwrap();
        text.push(',');
    }
    text.len() as i64
}

fn string_pieces(text: &str) -> i64 {
    let pieces: Vec<String> = text.split(',').map(String::from).collect();
    let joined = pieces.join("; ");
    (joined.to_ascii_uppercase().replace("KEY1", "k").len() + joined.matches("77").count()) as i64
}

fn map_ints(xs: &[i64]) -> i64 {
    let mut map = HashMap::new();
    for &x in xs {
        map.insert(x, x & 255);
    }
    let sum: i64 =
        xs.iter().map(|x| map.get(x).unwrap_or(&0) + map.get(&(x + 1)).unwrap_or(&0)).sum();
    for x in xs.iter().filter(|&x| x & 1 == 1) {
        map.remove(x);
    }
    sum + map.len() as i64
}

fn map_strings(names: &[String]) -> i64 {
    let mut map = HashMap::new();
    for name in names {
        map.insert(name.clone(), name.len() as i64);
    }
    names.iter().filter_map(|name| map.get(name)).sum()
}

fn sort_ints(n: i64, next: &mut i64) -> i64 {
    let mut xs: Vec<i64> = (*next..*next + n).map(scramble).collect();
    *next += n;
    xs.sort_unstable();
    xs[xs.len() / 3]
}

fn sort_strings(source: &[String]) -> i64 {
    let mut names = source.to_vec();
    names.sort_unstable();
    names[names.len() / 3].as_bytes()[5].into()
}

fn json(text: &str) -> i64 {
    let value: serde_json::Value = serde_json::from_str(text).unwrap();
    value.as_array().map_or(0, Vec::len) as i64
}

fn cpu_ns() -> i64 {
    const THREAD_CPU_CLOCK: i32 = 3;
    unsafe extern "C" {
        safe fn clock_gettime(clock: i32, now: &mut [i64; 2]) -> i32;
    }
    let mut now = [0; 2];
    clock_gettime(THREAD_CPU_CLOCK, &mut now);
    now[0] * 1_000_000_000 + now[1]
}

fn measure(n: i64, mut work: impl FnMut() -> i64) {
    let start = cpu_ns();
    let rounds = 0..(1_000_000 / n).max(1);
    let checksum = rounds.fold(0_i64, |sum, _| sum.wrapping_add(black_box(&mut work)()));
    println!("{checksum} {}", cpu_ns() - start);
}

fn main() {
    let args: Vec<String> = std::env::args().collect();
    let n: i64 = args[2].parse().unwrap();
    if args[1] == "json" {
        let text = std::fs::read_to_string(&args[3]).unwrap();
        return measure(n * 10, || json(&text));
    }
    let mut xs: Vec<i64> = (0..n).map(scramble).collect();
    let names: Vec<String> = xs.iter().map(|x| format!("key{x}")).collect();
    let mut next = 0;
    let line = names.join(",");
    match args[1].as_str() {
        "vec-push-pop" => measure(n, || vec_push_pop(n)),
        "vec-index" => measure(n, || vec_index(&mut xs)),
        "string-build" => measure(n, || string_build(n)),
        "string-pieces" => measure(n, || string_pieces(&line)),
        "map-ints" => measure(n, || map_ints(&xs)),
        "map-strings" => measure(n, || map_strings(&names)),
        "sort-ints" => measure(n, || sort_ints(n, &mut next)),
        "sort-strings" => measure(n, || sort_strings(&names)),
        other => panic!("no workload is called {other}"),
    }
}
