//! Watching what a program does outside the VM: what it prints, and whether it uses the file that
//! its report is to replace.

use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use cost_vm::host::{Handle, Host, Reply, Request};
use flate2::Crc;

use super::destination::{Destination, Target};

/// How much of a program's output is kept, to show where two outputs part.
const OPENING_BYTES: usize = 1 << 20;

/// What a program has written to standard output. Clones share it.
#[derive(Clone, Default)]
pub struct Printed(Arc<Mutex<(Crc, Vec<u8>)>>);

impl Printed {
    pub fn crc32(&self) -> u32 {
        self.lock().0.sum()
    }

    pub fn opening(&self) -> Vec<u8> {
        self.lock().1.clone()
    }

    fn add(&self, data: &[u8]) {
        let (checksum, opening) = &mut *self.lock();
        checksum.update(data);
        opening.extend_from_slice(&data[..data.len().min(OPENING_BYTES - opening.len())]);
    }

    fn lock(&self) -> MutexGuard<'_, (Crc, Vec<u8>)> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A host that keeps the destination from being replaced once the program has opened or renamed it.
pub struct Watch<H> {
    host: H,
    printed: Option<Printed>,
    target: Option<Arc<Target>>,
    /// Until there is a file to lose, only requests that can make one are looked at.
    exists: bool,
}

impl<H> Watch<H> {
    /// Standard output is noted in `printed`, if there is one.
    pub fn new(host: H, destination: &Destination, printed: Option<Printed>) -> Self {
        let target = match destination {
            Destination::File(target) => Some(target.clone()),
            Destination::Stdout | Destination::Stream(_) => None,
        };
        let exists = target.as_ref().is_some_and(|target| target.identity().is_some());
        Watch { host, printed, target, exists }
    }
}

impl<H: Host> Host for Watch<H> {
    fn set_stop_flag(&mut self, flag: &Arc<AtomicBool>) {
        self.host.set_stop_flag(flag);
    }

    fn request(&mut self, request: Request<'_>) -> Reply {
        match (request, &self.target, &self.printed) {
            (Request::Write { file: Handle::STDOUT, data, .. }, _, Some(printed)) => {
                let reply = self.host.request(request);
                if let Reply::Number(taken) = reply {
                    printed.add(&data[..taken as usize]);
                }
                reply
            }
            (Request::Open { access, .. }, Some(target), _)
                if self.exists || access.create.is_some() =>
            {
                let reply = self.host.request(request);
                if let Reply::Opened(file) = reply
                    && let Reply::Status(status) = self.host.request(Request::StatOpen(file))
                {
                    let what = "a file that the program used";
                    target.keep_if((status.device, status.identity), what);
                }
                reply
            }
            (Request::Change { .. }, Some(target), _) => {
                let before = target.identity();
                let reply = self.host.request(request);
                if let Some(file) = target.identity().filter(|&file| Some(file) != before) {
                    target.keep_if(file, "a file that the program made");
                }
                reply
            }
            _ => self.host.request(request),
        }
    }
}
