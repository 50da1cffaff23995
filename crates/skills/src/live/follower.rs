//! A thread that scans again whenever what the last scan read has changed.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::{Duration, Instant};

use super::interest::EventFilter;
use super::watches::Watches;
use crate::scan::ScanInputs;

/// Saving a file takes several steps. A scan waits for this much quiet, but not for ever.
const QUIET: Duration = Duration::from_millis(40);
const LONGEST_WAIT: Duration = Duration::from_millis(200);
const POLL_INTERVAL: Duration = Duration::from_millis(400);

pub(super) enum Message {
    Event(notify::Result<notify::Event>),
    /// Ends the wait, whatever the disk has done.
    Scan,
}

/// Makes the system's watches. Without them, the disk is polled.
pub(super) type MakeWatches = fn(Sender<Message>) -> Option<Watches>;

/// Its thread ends when it is dropped.
pub(super) struct Follower {
    messages: Sender<Message>,
    stopped: Arc<AtomicBool>,
}

struct Worker<Scan> {
    messages: Receiver<Message>,
    stopped: Arc<AtomicBool>,
    scan: Scan,
}

impl Follower {
    /// `inputs` are those of a scan that has just been made.
    pub fn start(inputs: ScanInputs, watches: MakeWatches, scan: impl Fn() -> ScanInputs + Send + 'static) -> Self {
        let ((sender, messages), stopped) = (mpsc::channel(), Arc::new(AtomicBool::new(false)));
        let (events, worker) = (sender.clone(), Worker { messages, stopped: Arc::clone(&stopped), scan });
        thread::spawn(move || {
            if let Some(watches) = watches(events) {
                worker.follow_events(watches, inputs);
            }
            worker.poll();
        });
        Self { messages: sender, stopped }
    }

    /// A way to make it scan.
    pub fn waker(&self) -> Sender<Message> {
        self.messages.clone()
    }
}

impl Drop for Follower {
    fn drop(&mut self) {
        self.stopped.store(true, Ordering::Relaxed);
        self.messages.send(Message::Scan).ok();
    }
}

impl<Scan: Fn() -> ScanInputs> Worker<Scan> {
    fn scan_unless_stopped(&self) -> Option<ScanInputs> {
        (!self.stopped.load(Ordering::Relaxed)).then(&self.scan)
    }

    /// Returns when stopped, or when the system has no more watches to give.
    fn follow_events(&self, mut watches: Watches, mut inputs: ScanInputs) -> Option<()> {
        loop {
            let interest = EventFilter::new(inputs);
            match watches.cover(&interest).ok()? {
                // A folder may have changed between its scan and the start of its watch.
                true => thread::sleep(QUIET),
                false => wait_for_change(&self.messages, &interest, &mut watches),
            }
            inputs = self.scan_unless_stopped()?;
        }
    }

    fn poll(&self) {
        let mut pause = POLL_INTERVAL;
        while !self.stopped.load(Ordering::Relaxed) {
            self.messages.recv_timeout(pause).ok();
            let started = Instant::now();
            self.scan_unless_stopped();
            // However large the library, scanning takes a fifth of the time at most.
            pause = POLL_INTERVAL.max(started.elapsed() * 4);
        }
    }
}

fn wait_for_change(messages: &Receiver<Message>, interest: &EventFilter, watches: &mut Watches) {
    let mut first_change: Option<Instant> = None;
    let mut scan_at: Option<Instant> = None;
    loop {
        let message = match scan_at {
            None => messages.recv().ok(),
            Some(time) => time.checked_duration_since(Instant::now()).and_then(|left| messages.recv_timeout(left).ok()),
        };
        match message {
            None | Some(Message::Scan) => return,
            Some(Message::Event(Ok(event))) if !event.need_rescan() => {
                if !interest.is_affected_by(&event) {
                    continue;
                }
                watches.notice(&event);
            }
            // Events were lost, so any watch may be on a folder that is gone.
            Some(Message::Event(_)) => watches.distrust_all(),
        }
        let now = Instant::now();
        scan_at = Some((now + QUIET).min(*first_change.get_or_insert(now) + LONGEST_WAIT));
    }
}
