//! Parses, discovers and watches skills.
