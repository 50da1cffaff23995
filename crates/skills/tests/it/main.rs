mod duplicates;
mod filters;
mod install;
#[cfg(unix)]
mod links;
mod live;
mod names;
mod other_tools;
mod parsing;
mod plugins;
mod reading;
mod standard_roots;
mod starters;
mod tree;
mod validate;
mod walking;
