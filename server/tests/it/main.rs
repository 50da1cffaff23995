//! The real binary, through its socket and REST.

mod access;
mod agents;
mod applets;
mod commands;
mod compare;
mod delegates;
mod doctor;
mod drift;
mod durability;
mod exec;
mod external;
mod help;
mod history;
mod install;
mod items;
mod jobs;
mod listing;
mod mcp_tools;
mod panels;
mod presets;
mod selection;
mod startup;
mod support;
mod tools;
mod turns;
mod update;
