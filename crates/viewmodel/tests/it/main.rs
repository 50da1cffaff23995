mod composer;
mod format;
mod markdown;
mod picker;
