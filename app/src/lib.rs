//! The page: Leptos views and server functions.
