mod approvals;
mod queue;
mod run_once;
mod stop;
mod support;
mod undo;
