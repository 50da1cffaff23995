//! Access checks, the socket and REST.
