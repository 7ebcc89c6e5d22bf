//! Spreads work over the cores, each with its own worker.

use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::sync::mpsc;

use crate::worker::Worker;

/// Does `work` for each item, with one thread and one worker for each core. The results keep the
/// items' order. After an error no new item starts.
pub fn for_each<T: Sync, R: Send, E: Send>(
    items: &[T],
    new_worker: impl Fn() -> Worker + Sync,
    work: impl Fn(&mut Worker, &T) -> Result<R, E> + Sync,
) -> Result<Vec<R>, E> {
    let next = AtomicU64::new(0);
    let each_thread = rayon::broadcast(|_| {
        let (mut worker, mut results) = (new_worker(), Vec::new());
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed) as usize;
            let Some(item) = items.get(index) else { return results };
            let result = work(&mut worker, item)
                .inspect_err(|_| next.store(items.len() as u64, Ordering::Relaxed));
            results.push((index, result));
            worker.unload_all();
        }
    });
    in_order(each_thread.into_iter().flatten()).collect()
}

/// Does `work` for each item with `worker`, while idle cores take some items with new workers. An item for which
/// `stays` is true always runs on `worker`. The results keep the items' order.
pub fn with_idle_cores<T: Sync, R: Send>(
    items: &[T],
    stays: impl Fn(&T) -> bool,
    worker: &mut Worker,
    new_worker: impl Fn() -> Worker + Sync,
    work: impl Fn(&mut Worker, &T) -> R + Sync,
) -> Vec<R> {
    let (kept, shared): (Vec<_>, Vec<_>) =
        items.iter().enumerate().partition(|(_, item)| stays(item));
    let (next, (sender, results)) = (AtomicUsize::new(0), mpsc::channel());
    let one = |worker: &mut Worker, &(index, item): &(usize, &T)| {
        sender.send((index, work(worker, item))).expect("the receiver is alive");
    };
    let take_shared = |worker: &mut Worker| {
        while let Some(item) = shared.get(next.fetch_add(1, Ordering::Relaxed)) {
            one(worker, item);
        }
    };
    rayon::in_place_scope(|scope| {
        for _ in 1..rayon::current_num_threads().min(items.len()) {
            scope.spawn(|_| take_shared(&mut new_worker()));
        }
        kept.iter().for_each(|item| one(worker, item));
        take_shared(worker);
    });
    in_order(results.try_iter()).collect()
}

fn in_order<R>(results: impl Iterator<Item = (usize, R)>) -> impl Iterator<Item = R> {
    let mut results = Vec::from_iter(results);
    results.sort_by_key(|&(index, _)| index);
    results.into_iter().map(|(_, result)| result)
}

#[cfg(test)]
mod tests {
    use std::sync::Mutex;
    use std::thread;

    use super::*;
    use crate::worker::DEFAULT_TIME_LIMIT;

    #[test]
    fn an_idle_core_helps_with_what_need_not_stay() {
        let (new, (begun, news)) = (|| Worker::new(DEFAULT_TIME_LIMIT), mpsc::channel());
        let news = Mutex::new(news);
        // Item 1 stays on this thread, and can finish only once another thread has begun item 3.
        let work = |_: &mut Worker, &item: &u8| {
            match item {
                1 => news.lock().unwrap().recv_timeout(DEFAULT_TIME_LIMIT).expect("no help came"),
                3 => begun.send(()).unwrap(),
                _ => {}
            }
            (item, thread::current().id())
        };
        let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
        let (home, done) = pool.install(|| {
            (
                thread::current().id(),
                with_idle_cores(&[0, 1, 2, 3], |&item| item == 1, &mut new(), new, work),
            )
        });
        let at_home = Vec::from_iter(done.into_iter().map(|(item, thread)| (item, thread == home)));
        assert_eq!(at_home, [(0, false), (1, true), (2, false), (3, false)]);
    }
}
