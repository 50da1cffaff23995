//! The scheduler's decisions, at given instants.

use std::time::Duration;

use jiff::Timestamp;
use skilldock_jobs::{Timetable, plan, preview};
use skilldock_protocol::{JobDraft, Schedule, SkillSelection};
use skilldock_store::JobRecord;

fn at(time: &str) -> i64 {
    time.parse::<Timestamp>().unwrap().as_millisecond()
}

fn cron(expression: &str, zone: &str) -> Schedule {
    Schedule::Cron { expression: expression.into(), time_zone: zone.into() }
}

fn every(seconds: u64) -> Schedule {
    Schedule::Interval { seconds }
}

fn job(schedule: Schedule, next_run_at: &str) -> JobRecord {
    let draft = JobDraft {
        model: None,
        thinking_level: Default::default(),
        kept_chats: None,
        name: "Report".into(),
        prompt: "Write it.".into(),
        agent_id: "coding".into(),
        selection: SkillSelection::default(),
        approval_mode: Default::default(),
        working_dir: "/".into(),
        schedule,
    };
    JobRecord { id: 1, draft, next_run_at: Some(at(next_run_at)), busy: false }
}

#[track_caller]
fn assert_runs(schedule: Schedule, start: &str, expected: &[&str]) {
    let (timetable, mut now) = (Timetable::new(&schedule).unwrap(), at(start));
    for time in expected {
        let next = timetable.next(now, now).unwrap();
        assert_eq!(next, at(time), "expected {time}");
        // A real start is a little late.
        now = next + 7;
    }
}

#[test]
fn cron_follows_the_clock_of_its_zone() {
    let weekdays = ["2026-03-06T09:00-05:00", "2026-03-09T09:00-04:00"];
    assert_runs(cron("0 9 * * mon-fri", "America/New_York"), "2026-03-06T13:59:59.900Z", &weekdays);
    assert_runs(cron(" @daily ", "Asia/Calcutta"), "2026-01-01T00:00Z", &["2026-01-02T00:00+05:30"]);
    assert_runs(cron("0 0 29 2 *", "UTC"), "2026-01-01T00:00Z", &["2028-02-29T00:00Z"]);
}

#[test]
fn a_time_that_the_clocks_skip_runs_after_the_gap() {
    let times = ["2026-03-29T03:00+02:00", "2026-03-29T14:30+02:00", "2026-03-30T02:30+02:00"];
    assert_runs(cron("30 2,14 * * *", "Europe/Berlin"), "2026-03-29T00:00+01:00", &times);
}

#[test]
fn a_time_that_the_clocks_repeat_runs_once_and_an_hourly_job_every_hour() {
    let start = "2026-10-25T02:00+02:00";
    assert_runs(cron("30 2 * * *", "Europe/Berlin"), start, &["2026-10-25T02:30+02:00", "2026-10-26T02:30+01:00"]);
    assert_runs(cron("30 * * * *", "Europe/Berlin"), start, &["2026-10-25T02:30+02:00", "2026-10-25T02:30+01:00"]);
}

#[test]
fn any_number_of_missed_times_gives_one_run_and_keeps_the_beat() {
    let jobs = [job(every(3600), "2026-01-01T00:10Z"), job(cron("0 9 * * *", "UTC"), "2026-01-01T09:00Z")];
    assert_eq!(
        plan(&jobs, at("2026-06-01T12:30Z")).due,
        [(&jobs[0], Some(at("2026-06-01T13:10Z"))), (&jobs[1], Some(at("2026-06-02T09:00Z")))]
    );
}

#[test]
fn a_job_is_due_at_its_time_and_the_sleep_ends_then() {
    let jobs = [job(every(3600), "2026-01-01T01:00Z")];
    let early = plan(&jobs, at("2026-01-01T00:59:58Z"));
    assert_eq!((early.due.len(), early.sleep), (0, Duration::from_secs(2)));
    assert_eq!(plan(&jobs, at("2026-01-01T00:00Z")).sleep, Duration::from_secs(30));
    assert_eq!(plan(&jobs, at("2026-01-01T01:00Z")).due, [(&jobs[0], Some(at("2026-01-01T02:00Z")))]);
}

#[test]
fn a_busy_or_paused_job_neither_starts_nor_keeps_the_scheduler_awake() {
    let late = job(every(60), "2026-01-01T00:00Z");
    let jobs = [JobRecord { busy: true, ..late.clone() }, JobRecord { next_run_at: None, ..late }];
    let plan = plan(&jobs, at("2026-01-02T00:00Z"));
    assert_eq!((plan.due.len(), plan.sleep), (0, Duration::from_secs(30)));
}

#[test]
fn a_schedule_is_put_in_words_or_refused_with_the_cause() {
    assert_eq!(preview(&every(3600)).unwrap().words, "Every hour");
    assert_eq!(preview(&every(5400)).unwrap().words, "Every 90 minutes");
    assert_eq!(preview(&cron("0 14 * * *", "europe/paris")).unwrap().words, "At 14:00 (Europe/Paris)");
    for (schedule, cause) in [
        (every(4), "from 5 seconds"),
        (every(u64::MAX), "366 days"),
        (cron("* * * * * *", "UTC"), "this has 6"),
        (cron("61 * * * *", "UTC"), "not valid"),
        (cron("*/0 * * * *", "UTC"), "not valid"),
        (cron("@reboot", "UTC"), "not valid"),
        (cron("0 0 30 2 *", "UTC"), "never comes"),
        (cron("0 0 * * *", "Mars/Olympus"), "Mars/Olympus"),
    ] {
        let message = preview(&schedule).unwrap_err().message;
        assert!(message.contains(cause), "{message}");
    }
}
