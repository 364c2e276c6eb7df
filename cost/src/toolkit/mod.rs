//! The paper's tools for result lines.
