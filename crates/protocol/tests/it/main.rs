mod fold;
mod selection;
