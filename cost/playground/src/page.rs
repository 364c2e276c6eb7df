//! What the module imports from the page.
#![allow(unsafe_code)]

// SAFETY: `page/worker.ts` gives these functions, and neither touches the module's memory.
#[link(wasm_import_module = "page")]
unsafe extern "C" {
    /// Milliseconds since 1970, on a clock that never goes back.
    pub safe fn now_ms() -> f64;
    pub safe fn random_byte() -> u8;
}
