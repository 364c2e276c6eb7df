//! Tests that host Limbo in this process, through the embedding API.

mod appends;
mod calls;
mod embedding;
mod generated;
mod layering;
mod reload;
mod stopping;
mod values;
