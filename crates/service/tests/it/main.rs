mod copies;
mod skill;
mod skill_list;
mod source;
mod suggest;
