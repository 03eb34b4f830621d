// Threads, a channel, and a panic that unwinds.
use std::{collections::BTreeMap, sync::mpsc, thread};

fn main() {
    let (sender, receiver) = mpsc::channel();
    let workers: Vec<_> = (1..5u64)
        .map(|seed| {
            let sender = sender.clone();
            thread::spawn(move || {
                (0..20000).for_each(|i| sender.send(i * seed % 13).unwrap());
                assert!(seed != 3);
            })
        })
        .collect();
    drop(sender);

    let mut counts = BTreeMap::new();
    receiver.iter().for_each(|key| *counts.entry(key).or_insert(0) += 1);
    let panics = workers.into_iter().filter_map(|each| each.join().err()).count();
    println!("{:?} {}", counts, panics);
    std::process::exit(3);
}
