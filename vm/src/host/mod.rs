//! Everything that a VM asks of the world outside it.
