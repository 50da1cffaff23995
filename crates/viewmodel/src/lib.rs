//! What views compute: picker search and grouping, and Markdown as a typed tree.
