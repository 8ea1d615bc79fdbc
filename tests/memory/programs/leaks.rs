use std::cell::RefCell;
use std::hint::black_box;
use std::rc::Rc;

struct Peer(RefCell<Option<Rc<Peer>>>);

fn main() {
    std::mem::forget(black_box(vec![0u8; 1000])); // LEAK
    let text = String::from("held by a leaked box"); // LEAK
    Box::leak(black_box(Box::new(text))); // LEAK
    let peer = Rc::new(Peer(RefCell::new(None))); // LEAK
    *peer.0.borrow_mut() = Some(peer.clone());
    let freed = std::thread::spawn(|| "x".repeat(100)).join().unwrap();
    println!("{}", freed.len());
}
