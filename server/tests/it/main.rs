//! The real binary, through its socket and REST.

mod access;
mod agents;
mod doctor;
mod durability;
mod selection;
mod startup;
mod support;
mod turns;
