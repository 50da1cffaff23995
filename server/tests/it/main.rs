//! The real binary: its commands, its pages, signals and kills, and what depends on its environment.

mod access;
mod agents;
mod backup;
mod commands;
mod delegates;
mod doctor;
mod eval;
mod exec;
mod external;
mod faults;
mod help;
mod install;
mod jobs;
mod limits;
mod listing;
mod mcp_tools;
mod models;
mod pages;
mod presets;
mod promises;
mod startup;
mod support;
mod tools;
mod update;
mod workspace;
