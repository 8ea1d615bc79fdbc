// Panics, after catching one on this thread and one on another.
#[inline(never)]
fn pick(items: &[u32], index: usize) -> u32 {
    items[index] // @pick
}

fn main() {
    std::panic::catch_unwind(|| pick(&[], 1)).unwrap_err();
    std::thread::spawn(|| pick(&[], 2)).join().unwrap_err();
    println!("{}", pick(&[1, 2, 3], std::env::args().count() + 6)); // @main
}
