mod approvals;
mod queue;
mod run_once;
mod skills;
mod stop;
mod support;
mod undo;
