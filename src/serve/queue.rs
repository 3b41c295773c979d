//! First come, first served, except that a slow check steps aside.

use std::collections::BTreeSet;
use std::convert::Infallible;
use std::future::pending;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use anyhow::Result;
use tokio::sync::{Semaphore, oneshot};
use tokio::time::{sleep, timeout};

use super::refusal::Refusal;
use crate::cancel;
use crate::grader::Unchecked;

pub struct Pace {
    /// After this a check moves to the slow lane, and the next in line starts.
    slow: Duration,
    longest: Duration,
}

impl Default for Pace {
    fn default() -> Self {
        Self { slow: Duration::from_secs(3), longest: Duration::from_secs(90) }
    }
}

pub struct Queue {
    line: Mutex<Line>,
    capacity: usize,
    turns: Semaphore,
    slow_lane: Semaphore,
    pace: Pace,
}

#[derive(Default)]
struct Line {
    issued: u64,
    waiting: BTreeSet<u64>,
}

/// Dropping it gives up the place, or stops the check.
pub struct Ticket<T> {
    queue: Arc<Queue>,
    number: u64,
    answer: oneshot::Receiver<Result<T, Refusal>>,
}

impl Queue {
    pub fn new(jobs: usize, capacity: usize, pace: Pace) -> Arc<Self> {
        let (turns, slow_lane) = (Semaphore::new(jobs), Semaphore::new(jobs));
        Arc::new(Self { line: Mutex::default(), capacity, turns, slow_lane, pace })
    }

    fn line(&self) -> MutexGuard<'_, Line> {
        self.line.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// `check` runs on its own thread, and is cancelled at the time limit or when its ticket is dropped.
    pub fn join<T: Send + 'static>(
        self: &Arc<Self>,
        check: impl FnOnce() -> Result<T> + Send + 'static,
    ) -> Result<Ticket<T>, Refusal> {
        let mut line = self.line();
        if line.waiting.len() >= self.capacity + self.turns.available_permits() {
            return Err(Refusal::QueueFull(self.capacity));
        }
        line.issued += 1;
        let number = line.issued;
        line.waiting.insert(number);
        let (reply, answer) = oneshot::channel();
        tokio::spawn(self.clone().attend(number, check, reply));
        Ok(Ticket { queue: self.clone(), number, answer })
    }

    async fn attend<T: Send + 'static>(
        self: Arc<Self>,
        number: u64,
        check: impl FnOnce() -> Result<T> + Send + 'static,
        mut reply: oneshot::Sender<Result<T, Refusal>>,
    ) {
        let turn = tokio::select! {
            biased;
            () = reply.closed() => None,
            turn = self.turns.acquire() => turn.ok(),
        };
        self.line().waiting.remove(&number);
        let Some(turn) = turn else { return };

        let flag = cancel::Flag::default();
        let watched = flag.clone();
        let mut thread = tokio::task::spawn_blocking(move || watched.run(check));
        let step_aside = async {
            sleep(self.pace.slow).await;
            let _lane = self.slow_lane.acquire().await;
            drop(turn);
            pending::<Infallible>().await
        };
        let see_through = async {
            let ended = tokio::select! {
                ended = &mut thread => Some(ended),
                _ = timeout(self.pace.longest, reply.closed()) => None,
            };
            let _ = reply.send(match ended {
                Some(Ok(checked)) => checked.map_err(|error| match error.downcast() {
                    Ok(Unchecked(why)) => Refusal::Unusable(why),
                    Err(error) => Refusal::own_failure(error),
                }),
                Some(Err(panic)) => Err(Refusal::own_failure(panic)),
                None => Err(Refusal::TookTooLong(self.pace.longest)),
            });
            // The turn is held until the thread has really ended.
            if !thread.is_finished() {
                flag.cancel();
                let _ = thread.await;
            }
        };
        tokio::select! {
            () = see_through => {}
            never = step_aside => match never {},
        }
    }
}

impl<T> Ticket<T> {
    /// From 1; `None` once its check has started.
    pub fn place(&self) -> Option<usize> {
        let line = self.queue.line();
        line.waiting.contains(&self.number).then(|| line.waiting.range(..=self.number).count())
    }

    /// The wait may be dropped and taken up again.
    pub async fn answer(&mut self) -> Result<T, Refusal> {
        (&mut self.answer).await.map_err(Refusal::own_failure)?
    }
}

#[cfg(all(test, target_os = "linux"))]
mod cancel_tests;

#[cfg(test)]
mod tests {
    use super::*;

    const NEVER: Duration = Duration::from_secs(3600);

    fn runaway() -> Result<u32> {
        // Bounded, since a failed test waits for its threads.
        for _ in 0..60_000 {
            cancel::checkpoint();
            std::thread::sleep(Duration::from_millis(1));
        }
        Ok(0)
    }

    async fn until(reached: impl Fn() -> bool) {
        while !reached() {
            sleep(Duration::from_millis(1)).await;
        }
    }

    #[tokio::test]
    async fn places_move_up_when_someone_leaves_and_a_full_queue_refuses() {
        let queue = Queue::new(1, 2, Pace { slow: NEVER, longest: NEVER });
        let first = queue.join(runaway).unwrap();
        let second = queue.join(|| Ok(2)).unwrap();
        let mut third = queue.join(|| Ok(3)).unwrap();
        until(|| first.place().is_none()).await;
        assert_eq!((second.place(), third.place()), (Some(1), Some(2)));
        assert_eq!(queue.join(|| Ok(4)).err(), Some(Refusal::QueueFull(2)));
        drop(second);
        until(|| third.place() == Some(1)).await;
        drop(first);
        assert_eq!(third.answer().await, Ok(3));
    }

    #[tokio::test]
    async fn a_slow_check_lets_the_next_one_pass() {
        let queue = Queue::new(1, 2, Pace { slow: Duration::ZERO, longest: NEVER });
        let slow = queue.join(runaway).unwrap();
        assert_eq!(queue.join(|| Ok(2)).unwrap().answer().await, Ok(2));
        assert_eq!(queue.slow_lane.available_permits(), 0, "it is still running");
        drop(slow);
        until(|| queue.slow_lane.available_permits() == 1).await;
    }

    #[tokio::test]
    async fn a_check_that_never_ends_is_stopped() {
        let queue = Queue::new(1, 2, Pace { slow: NEVER, longest: Duration::ZERO });
        let answer = queue.join(runaway).unwrap().answer().await;
        assert_eq!(answer, Err(Refusal::TookTooLong(Duration::ZERO)));
    }

    #[tokio::test]
    async fn a_panic_costs_only_its_own_check() {
        let queue = Queue::new(1, 2, Pace { slow: NEVER, longest: NEVER });
        let answer = queue.join::<u32>(|| panic!("on purpose")).unwrap().answer().await;
        assert_eq!(answer, Err(Refusal::OwnFailure));
        assert_eq!(queue.join(|| Ok(2)).unwrap().answer().await, Ok(2));
    }
}
