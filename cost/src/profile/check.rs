//! What views may take for granted: indices are in range, and sums do not overflow.

use super::{Callee, Profile, ProfileError};

/// No kind of count or time adds up to more, which leaves room to add several kinds together.
const LARGEST_SUM: u64 = 1 << 60;
const LONGEST_OPCODE: usize = 16;

type Checked = Result<(), String>;

impl Profile {
    /// Checks that the profile is consistent, as [`Profile::from_json`] does.
    pub fn check(&self) -> Result<(), ProfileError> {
        [opcodes, functions, references, tree, counts, times]
            .iter()
            .try_for_each(|check| check(self))
            .map_err(ProfileError::Damaged)
    }
}

fn within(what: &str, len: usize, mut indices: impl Iterator<Item = usize>) -> Checked {
    match indices.find(|&index| index >= len) {
        Some(index) => Err(format!("it refers to {what} {index}, but has {len}")),
        None => Ok(()),
    }
}

fn opcodes(profile: &Profile) -> Checked {
    let is_name = |op: &str| {
        (1..=LONGEST_OPCODE).contains(&op.len()) && op.bytes().all(|b| b.is_ascii_alphanumeric())
    };
    match profile.instructions.iter().position(|instruction| !is_name(&instruction.op)) {
        Some(index) => Err(format!("the \"op\" of instruction {index} is not an opcode's name")),
        None => Ok(()),
    }
}

/// Each instruction belongs to exactly one function.
fn functions(profile: &Profile) -> Checked {
    let mut owned = vec![false; profile.instructions.len()];
    for (index, function) in profile.functions.iter().enumerate() {
        match owned.get_mut(function.instructions.clone()) {
            Some(body) if !body.contains(&true) => body.fill(true),
            _ => return Err(format!("function {index} has instructions that are not its own")),
        }
    }
    match owned.iter().position(|&owned| !owned) {
        Some(index) => Err(format!("instruction {index} is in no function")),
        None => Ok(()),
    }
}

fn references(profile: &Profile) -> Checked {
    let files = (profile.instructions.iter().map(|instruction| instruction.file))
        .chain(profile.functions.iter().map(|function| function.file))
        .chain(profile.spreads.iter().map(|spread| spread.file));
    within("file", profile.files.len(), files)?;

    let neighbours = profile.outliers.iter().flat_map(|o| o.before.iter().chain(&o.after));
    let mut memory = profile.memory.clone().unwrap_or_default();
    let instructions = (profile.calls.iter().map(|call| call.instruction))
        .chain(profile.tree.iter().filter_map(|node| node.site))
        .chain(profile.outliers.iter().map(|outlier| outlier.instruction))
        .chain(memory.instructions_mut().map(|instruction| *instruction))
        .chain(neighbours.map(|&(instruction, _)| instruction));
    within("instruction", profile.instructions.len(), instructions)?;

    let callees = profile.calls.iter().filter_map(|call| match call.callee {
        Callee::Function(function) => Some(function),
        Callee::Builtin(_) => None,
    });
    let functions = callees.chain(profile.tree.iter().map(|node| node.function));
    within("function", profile.functions.len(), functions)
}

fn tree(profile: &Profile) -> Checked {
    within("thread", profile.threads.len(), profile.tree.iter().map(|node| node.thread))?;
    for (index, node) in profile.tree.iter().enumerate() {
        let Some(parent) = node.parent else { continue };
        if parent >= index || profile.tree[parent].thread != node.thread {
            return Err(format!(
                "node {index} of its tree does not follow its parent in one thread"
            ));
        }
    }
    Ok(())
}

fn counts(profile: &Profile) -> Checked {
    let instructions = profile.instructions.iter().flat_map(|i| {
        [i.count, i.taken.unwrap_or(0), i.timed, i.set_aside, i.allocations, i.allocated_bytes]
    });
    let sum = instructions
        .chain(profile.instructions.iter().flat_map(|i| [i.library_steps, i.observations]))
        .chain(profile.instructions.iter().flat_map(|i| i.arms.iter().copied()))
        .chain(profile.timing.iter().map(|timing| timing.observations))
        .chain(profile.threads.iter().filter_map(|thread| thread.steps))
        .chain(profile.spreads.iter().flat_map(|s| &s.histogram).map(|&(_, passes)| passes))
        .chain(profile.calls.iter().map(|call| call.count))
        .chain(profile.threads.iter().map(|thread| thread.threads))
        .chain(profile.tree.iter().flat_map(|node| [node.calls, node.steps, node.work]))
        .chain(profile.instructions.iter().filter_map(|instruction| instruction.work))
        .chain(profile.memory.iter().flat_map(|memory| memory.counts()))
        .chain(profile.activities.iter().map(|activity| activity.count))
        .fold(0, u64::saturating_add);
    if sum > LARGEST_SUM {
        return Err("its counts are larger than any run can reach".into());
    }
    let overtaken = profile.instructions.iter().position(|i| i.taken.unwrap_or(0) > i.count);
    match overtaken {
        Some(index) => Err(format!("instruction {index} jumped more often than it ran")),
        None => Ok(()),
    }
}

fn times(profile: &Profile) -> Checked {
    let instructions = profile
        .instructions
        .iter()
        .flat_map(|i| [i.mean_ns, i.min_ns, i.max_ns, i.stddev_ns, i.total_ns, Some(i.blocked_ns)]);
    let spreads = profile.spreads.iter().flat_map(|spread| {
        spread.histogram.iter().map(|&(ns, _)| ns).chain([spread.p50_ns, spread.p99_ns])
    });
    let outliers = profile.outliers.iter().flat_map(|outlier| {
        let neighbours = outlier.before.iter().chain(&outlier.after).map(|&(_, ns)| ns);
        neighbours.chain([outlier.at_ns, outlier.duration_ns])
    });
    let clock = profile.timing.iter();
    let mut sum = 0.0;
    for ns in (instructions.flatten().chain(spreads).chain(outliers))
        .chain(clock.flat_map(|t| [t.step_ns, t.overhead_ns, t.dispatch_ns, t.wall_ns]))
        .chain(profile.instructions.iter().map(|instruction| instruction.freeing_ns))
        .chain(profile.tree.iter().flat_map(|node| [node.self_ns.unwrap_or(0.0), node.blocked_ns]))
        .chain(profile.activities.iter().filter_map(|activity| activity.total_ns))
    {
        if ns < 0.0 || ns.is_nan() {
            return Err(format!("it has a time of {ns:?} ns, which is not zero or more"));
        }
        sum += ns;
    }
    if sum > LARGEST_SUM as f64 {
        return Err("its times are longer than any run can last".into());
    }
    Ok(())
}
