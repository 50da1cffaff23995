mod composer;
mod format;
mod intents;
mod markdown;
mod picker;
