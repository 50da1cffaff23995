mod catalog;
mod failures;
mod harness;
mod prompt;
mod providers;
mod quirks;
mod turns;
