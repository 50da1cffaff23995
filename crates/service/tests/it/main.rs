mod copies;
mod shelf;
mod skill;
mod source;
mod suggest;
