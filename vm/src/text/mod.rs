//! Numbers as text and text as numbers, as Limbo writes and reads them.
