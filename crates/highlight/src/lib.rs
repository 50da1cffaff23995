//! Splits source code into coloured spans.
