//! Shares a list of work among threads.

use std::num::NonZero;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;

/// How many threads to use for work that can keep `most` of them busy.
pub fn available(most: usize) -> usize {
    if most <= 1 { 1 } else { thread::available_parallelism().map_or(1, NonZero::get).min(most) }
}

/// Ignores poisoning: the panic that caused it reaches the caller when its thread is joined.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Runs `worker` on this thread and on up to `count - 1` more. Each draws from `items` until they
/// run out or a worker fails. If a thread cannot be started, the others do its share.
pub fn share<T, E: Send>(
    items: impl Iterator<Item = T> + Send,
    count: usize,
    worker: impl Fn(&mut dyn Iterator<Item = T>) -> Result<(), E> + Sync,
) -> Result<(), E> {
    let queue = Mutex::new(Some(items));
    run(count, &|| {
        worker(&mut std::iter::from_fn(|| lock(&queue).as_mut()?.next())).inspect_err(|_| *lock(&queue) = None)
    })
}

/// `work` is a trait object, so that the code that starts threads is not compiled again for each caller.
fn run<E: Send>(count: usize, work: &(dyn Fn() -> Result<(), E> + Sync)) -> Result<(), E> {
    thread::scope(|scope| {
        let spawn = |_| thread::Builder::new().spawn_scoped(scope, work).ok();
        let others: Vec<_> = (1..count).map_while(spawn).collect();
        others.into_iter().fold(work(), |result, other| {
            result.and(other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        })
    })
}

/// Lets threads use a value one after another, in the order of their numbers from 0. Every number
/// that is handed out must take its turn, even after a failure, or the later ones wait for ever.
pub(crate) struct Turns<T> {
    state: Mutex<(usize, T)>,
    advanced: Condvar,
}

impl<T> Turns<T> {
    pub fn new(value: T) -> Self {
        Self { state: Mutex::new((0, value)), advanced: Condvar::new() }
    }

    pub fn take<R>(&self, turn: usize, act: impl FnOnce(&mut T) -> R) -> R {
        let waited = self.advanced.wait_while(lock(&self.state), |(next, _)| *next != turn);
        let mut state = waited.unwrap_or_else(PoisonError::into_inner);
        state.0 += 1;
        self.advanced.notify_all();
        act(&mut state.1)
    }
}
