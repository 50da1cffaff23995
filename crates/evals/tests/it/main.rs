mod statistics;
mod suite;
