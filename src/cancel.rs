//! Ends a check wherever it is.
//!
//! Whatever can take long calls `checkpoint`. Once the check is cancelled that unwinds the stack, as
//! far as `Flag::run`, which returns an error. So no fallback on the way can take it for a failure of
//! the program's, nothing half made is cached, and processes and folders go as they are dropped.

use std::cell::RefCell;
use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Result, bail};

thread_local! {
    static CURRENT: RefCell<Option<Flag>> = const { RefCell::new(None) };
}

/// What the stack unwinds with.
struct Cancelled;

#[derive(Clone, Default)]
pub struct Flag(Arc<AtomicBool>);

impl Flag {
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Does `work` on this thread, unless it is cancelled first.
    pub fn run<T>(self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        match catch_unwind(AssertUnwindSafe(|| under(Some(self), work))) {
            Ok(done) => done,
            Err(cause) if cause.is::<Cancelled>() => bail!("the check was cancelled"),
            Err(panic) => resume_unwind(panic),
        }
    }
}

fn under<T>(flag: Option<Flag>, work: impl FnOnce() -> T) -> T {
    struct Restore(Option<Flag>);
    impl Drop for Restore {
        fn drop(&mut self) {
            CURRENT.set(self.0.take());
        }
    }
    let _restore = Restore(CURRENT.replace(flag));
    work()
}

fn is_requested() -> bool {
    CURRENT.with_borrow(|flag| flag.as_ref().is_some_and(|flag| flag.0.load(Ordering::Relaxed)))
}

/// For a callback from C, which must not unwind: it stops the work, and a `checkpoint` follows.
pub fn progress() -> ControlFlow<()> {
    if is_requested() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
}

pub fn checkpoint() {
    if is_requested() {
        resume_unwind(Box::new(Cancelled));
    }
}

/// Work for another thread, which ends with this thread's check.
pub fn inherited<T>(work: impl FnOnce() -> T) -> impl FnOnce() -> T {
    let flag = CURRENT.with_borrow(Clone::clone);
    move || under(flag, work)
}

/// Finishes work that other checks need too.
pub fn deferred<T>(work: impl FnOnce() -> T) -> T {
    under(None, work)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_reaches_helping_threads_spares_shared_work_and_ends_with_its_check() {
        let (flag, mut reached) = (Flag::default(), Vec::new());
        flag.cancel();
        let ended = flag.run(|| {
            deferred(checkpoint);
            reached.push(std::thread::spawn(inherited(is_requested)).join().unwrap());
            checkpoint();
            Ok(())
        });
        assert_eq!((ended.is_err(), reached, is_requested()), (true, vec![true], false));
    }
}
