use std::collections::HashMap;
use std::sync::{Arc, Mutex, mpsc};
use std::thread;

fn main() {
    let totals = Arc::new(Mutex::new(HashMap::new()));
    let (sender, receiver) = mpsc::channel();
    let workers = if std::env::args().len() > 1 { 0 } else { 4u64 };
    for worker in 0..workers {
        let (totals, sender) = (totals.clone(), sender.clone());
        thread::spawn(move || {
            for n in 0..2000 {
                *totals.lock().unwrap().entry(n % 100).or_insert(0) += n * worker;
            }
            sender.send(std::panic::catch_unwind(|| assert!(worker != 2)).is_ok()).unwrap();
        });
    }
    drop(sender);
    let fine = receiver.iter().filter(|&fine| fine).count();
    totals.lock().unwrap().extend((100..600).map(|n| (n, n)));
    println!("{fine} {} {:?}", totals.lock().unwrap().values().sum::<u64>(), std::env::current_exe());
    std::process::exit(3);
}
