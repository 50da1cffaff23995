//! What is due, as a function of the time alone.

use std::time::Duration;

use skilldock_store::JobRecord;

use crate::Timetable;

/// Timers stand still while the machine is suspended, so the clock is read again at least this often.
pub(crate) const LONGEST_SLEEP: Duration = Duration::from_secs(30);

/// The jobs that are due now, and how long until the next one is.
#[derive(Debug, PartialEq)]
pub struct Plan<'a> {
    /// Each job to start, with the time that follows. All its missed times come to this one run.
    pub due: Vec<(&'a JobRecord, Option<i64>)>,
    pub sleep: Duration,
}

/// Finds what is due at `now`. A busy job stays due, and the end of its run is the cue to plan again.
pub fn plan(jobs: &[JobRecord], now: i64) -> Plan<'_> {
    let mut plan = Plan { due: Vec::new(), sleep: LONGEST_SLEEP };
    for job in jobs.iter().filter(|job| !job.busy) {
        match job.next_run_at {
            Some(time) if time <= now => {
                let next = Timetable::new(&job.draft.schedule).ok().and_then(|timetable| timetable.next(time, now));
                plan.due.push((job, next));
            }
            Some(time) => plan.sleep = plan.sleep.min(Duration::from_millis(time.abs_diff(now))),
            None => {}
        }
    }
    plan
}
