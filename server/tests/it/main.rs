//! The real binary, through its socket and REST.

mod access;
mod agents;
mod commands;
mod doctor;
mod durability;
mod install;
mod selection;
mod startup;
mod support;
mod turns;
