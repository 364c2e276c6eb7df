//! Tests that host Limbo in this process, through the embedding API.

mod appends;
mod embedding;
mod generated;
mod values;
