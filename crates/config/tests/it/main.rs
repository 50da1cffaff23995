mod editing;
mod reading;
