//! Builds the prompt and runs a turn against a model.
