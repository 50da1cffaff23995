mod downloads;
mod folders;
mod hub;
mod support;
