mod duplicates;
#[cfg(unix)]
mod links;
mod live;
mod parsing;
mod reading;
mod standard_roots;
mod starters;
mod tree;
mod walking;
