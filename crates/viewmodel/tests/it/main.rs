mod format;
mod markdown;
mod picker;
