//! Text views of a profile.
