//! The adt `Sys->Dir`, to and from the host's view of a file.

use crate::host::{Changes, Status};
use crate::system::{SysError, SysResult};

/// `path`, `vers` and `qtype`.
type Qid = (i64, i32, i32);

/// `name`, `uid`, `gid`, `muid`, `qid`, `mode`, `atime`, `mtime`, `length`, `dtype` and `dev`.
pub(super) type Dir = (String, String, String, String, Qid, i32, i32, i32, i64, i32, i32);

pub(super) const DMDIR: i32 = 1 << 31;
/// `DMAPPEND`, `DMEXCL` and `DMAUTH`.
const SPECIAL_MODES: i32 = 1 << 30 | 1 << 29 | 1 << 27;
const QTDIR: i32 = 0x80;
/// Inferno's letter for the host's file system.
const HOST_DEVICE: i32 = 'U' as i32;

/// Fails for a mode that the host's files cannot have, such as `DMAPPEND` or `DMEXCL`.
pub(super) fn permissions(mode: i32) -> SysResult<u32> {
    if mode & SPECIAL_MODES != 0 {
        return Err(SysError::Failed(format!("file mode 8r{mode:o} is not supported here").into()));
    }
    Ok(mode as u32 & 0o777)
}

pub(super) fn from_status(status: Status) -> Dir {
    let (kind, mode) = if status.is_directory { (QTDIR, DMDIR) } else { (0, 0) };
    let (accessed, modified) = (status.accessed as i32, status.modified as i32);
    let qid = (((status.device << 40) ^ status.identity) as i64, modified, kind);
    let (mode, length) = (mode | status.permissions as i32, status.length as i64);
    let Status { name, owner, group, .. } = status;
    (name, owner, group, String::new(), qid, mode, accessed, modified, length, HOST_DEVICE, 0)
}

/// What `wstat` is asked to do. An empty string, or a number with all bits set, asks nothing.
pub(super) fn to_changes(dir: &Dir) -> SysResult<Changes> {
    let &(ref name, ref owner, ref group, _, _, mode, accessed, modified, length, _, _) = dir;
    let given = |text: &String| (!text.is_empty()).then(|| text.clone());
    let time = |seconds: i32| (seconds != !0).then_some(seconds.cast_unsigned().into());
    Ok(Changes {
        name: given(name),
        owner: given(owner),
        group: given(group),
        permissions: (mode != !0).then(|| permissions(mode)).transpose()?,
        accessed: time(accessed),
        modified: time(modified),
        length: (length != !0).then_some(length as u64),
    })
}
