//! A profile, ready to be asked about its lines, functions and instructions.

use crate::profile::{Instruction, Names, Profile, Totals};

pub struct Subject<'p> {
    pub totals: Totals<'p>,
    pub names: Names<'p>,
}

impl<'p> Subject<'p> {
    pub fn new(profile: &'p Profile) -> Self {
        Subject { totals: Totals::new(profile), names: Names::new(profile) }
    }

    pub fn instruction(&self, site: usize) -> &'p Instruction {
        &self.totals.profile.instructions[site]
    }

    /// Where an instruction is, such as `bench.b:71`.
    pub fn place(&self, site: usize) -> String {
        self.names.place(self.instruction(site).file, self.instruction(site).line)
    }

    /// Such as `bench.b:71 mcall`.
    pub fn site(&self, site: usize) -> String {
        format!("{} {}", self.place(site), self.instruction(site).op)
    }

    /// Every function of this name, which may begin with its module or adt.
    pub fn find_functions(&self, name: &str) -> Vec<usize> {
        let (functions, wanted) =
            (&self.totals.profile.functions, format!(".{}", name.replace("->", ".")));
        let is_named = |&index: &usize| {
            let function = &functions[index];
            format!(".{}.{}", function.module, function.name).ends_with(&wanted)
                || self.names.function(index) == name
        };
        (0..functions.len()).filter(is_named).collect()
    }

    /// The name of an instruction's function.
    pub fn function(&self, site: usize) -> &str {
        self.names.function(self.totals.function_of[site])
    }

    /// The line that `FILE:LINE` means, or a bare `LINE` of `file`. `None` for any other text.
    pub fn find_line(&self, text: &str, file: usize) -> Result<Option<(usize, u32)>, String> {
        let (file, line) = match (split_place(text), text.parse()) {
            (Some((name, line)), _) => {
                (self.totals.profile.find_file(name).map_err(|error| error.to_string())?, line)
            }
            (None, Ok(line)) => (file, line),
            (None, Err(_)) => return Ok(None),
        };
        match self.names.lines(file).len() {
            last if (1..=last).contains(&(line as usize)) => Ok(Some((file, line))),
            last => {
                Err(format!("{} has lines 1 to {last}, and no line {line}", self.names.file(file)))
            }
        }
    }
}

/// The two parts of `FILE:LINE`.
pub fn split_place(text: &str) -> Option<(&str, u32)> {
    let (file, line) = text.rsplit_once(':')?;
    Some((file, line.parse().ok()?))
}
