//! Standard output and standard error.

use std::io::{self, BufWriter, Write};

pub(super) type Sink = Box<dyn Write + Send>;
pub(super) type ErrorHook = Box<dyn FnMut(&io::Error) + Send>;

const BUFFER_SIZE: usize = 32 * 1024;

/// A stream that can be written until its first error, and never after.
pub(super) struct Output {
    state: Result<BufWriter<Sink>, io::ErrorKind>,
    buffered: bool,
    pub on_error: Option<ErrorHook>,
}

impl Default for Output {
    fn default() -> Output {
        Output { state: Err(io::ErrorKind::PermissionDenied), buffered: false, on_error: None }
    }
}

impl Output {
    pub fn connect(&mut self, sink: Sink, buffered: bool) {
        self.state = Ok(BufWriter::with_capacity(if buffered { BUFFER_SIZE } else { 0 }, sink));
        self.buffered = buffered;
    }

    pub fn write(&mut self, data: &[u8]) -> io::Result<()> {
        self.attempt(|writer| writer.write_all(data))?;
        if self.buffered { Ok(()) } else { self.attempt(Write::flush) }
    }

    /// A failure here reaches the program at its next write.
    pub fn flush(&mut self) {
        if self.state.as_ref().is_ok_and(|writer| !writer.buffer().is_empty()) {
            let _ = self.attempt(Write::flush);
        }
    }

    fn attempt(
        &mut self,
        action: impl FnOnce(&mut BufWriter<Sink>) -> io::Result<()>,
    ) -> io::Result<()> {
        action(self.state.as_mut().map_err(|kind| *kind)?).inspect_err(|error| {
            self.state = Err(error.kind());
            if let Some(hook) = &mut self.on_error {
                hook(error);
            }
        })
    }
}

impl Drop for Output {
    fn drop(&mut self) {
        self.flush();
    }
}
