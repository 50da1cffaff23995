//! The real router, started in-process, through its socket, REST and the page's calls.

mod access;
mod applets;
mod bounds;
mod calls;
mod compare;
mod drift;
mod evals;
mod files;
mod history;
mod items;
mod panels;
mod selection;
mod support;
mod turns;
mod usage;
mod workspace;
