//! `wrap` with no library.
