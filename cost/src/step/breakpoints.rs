//! Breakpoints: from what the user typed to the instructions that it means.

use super::replay::Arrival;
use crate::explain::{self, Subject};
use crate::suggest;
use crate::view::format::counted;

pub struct Breakpoint {
    pub number: u64,
    pub name: String,
    /// Its place in [`Totals::lines`](crate::profile::Totals::lines), unless it is on an opcode.
    line: Option<usize>,
    sites: Vec<usize>,
    arrival: Arrival,
    /// How often the whole run comes to it, if the profile tells.
    count: u64,
}

impl Breakpoint {
    pub fn describe(&self) -> String {
        let reached = match self.count {
            0 => "never reached in this run".into(),
            count => format!("reached {} in this run", counted(count, "time")),
        };
        format!("breakpoint {} at {}, {reached}", self.number, self.name)
    }
}

#[derive(Default)]
pub struct Breakpoints {
    all: Vec<Breakpoint>,
    made: u64,
}

impl Breakpoints {
    /// Adds one at `op NAME`, `FILE:LINE`, a line of `file`, or a function.
    pub fn add(
        &mut self,
        place: &str,
        file: usize,
        subject: &Subject,
    ) -> Result<&Breakpoint, String> {
        let mut breakpoint = match place.split_once(char::is_whitespace) {
            Some(("op", name)) => at_opcode(name.trim(), subject)?,
            _ => match subject.find_line(place, file)? {
                Some((file, line)) => at_line(file, line, subject)?,
                None => at_function(place, subject)?,
            },
        };
        if let Some(same) = self.all.iter().position(|other| other.name == breakpoint.name) {
            return Ok(&self.all[same]);
        }
        self.made += 1;
        breakpoint.number = self.made;
        Ok(self.all.push_mut(breakpoint))
    }

    /// Removes one by its number or name or, given neither, all. Says what went.
    pub fn delete(&mut self, which: &str) -> Result<String, String> {
        if matches!(which, "" | "all") {
            return Ok(format!(
                "deleted {}",
                counted(self.all.drain(..).len() as u64, "breakpoint")
            ));
        }
        let is_meant = |it: &Breakpoint| it.name == which || which.parse() == Ok(it.number);
        let Some(index) = self.all.iter().position(is_meant) else {
            return Err(format!("there is no breakpoint {which}; {}", self.summary()));
        };
        let Breakpoint { number, name, .. } = self.all.remove(index);
        Ok(format!("deleted breakpoint {number} at {name}"))
    }

    /// Such as `breakpoints: 1 at a.b:3, 2 at op newa`.
    pub fn summary(&self) -> String {
        let all: Vec<_> =
            self.all.iter().map(|it| format!("{} at {}", it.number, it.name)).collect();
        if all.is_empty() { "none is set".into() } else { format!("set: {}", all.join(", ")) }
    }

    pub fn on_line(&self, line: usize) -> Option<&Breakpoint> {
        self.all.iter().find(|breakpoint| breakpoint.line == Some(line))
    }

    pub fn hit(&self, site: usize, arrival: Arrival) -> Option<&Breakpoint> {
        self.all.iter().find(|it| it.arrival.meets(arrival) && it.sites.contains(&site))
    }

    /// For each of a program's instructions, the arrivals that stop there.
    pub fn traps(&self, instructions: usize) -> Vec<Arrival> {
        let mut traps =
            vec![Arrival::default(); if self.all.is_empty() { 0 } else { instructions }];
        for breakpoint in &self.all {
            breakpoint.sites.iter().for_each(|&site| traps[site].add(breakpoint.arrival));
        }
        traps
    }
}

fn at_opcode(name: &str, subject: &Subject) -> Result<Breakpoint, String> {
    let (op, code) = (explain::find_opcode(name)?.name(), &subject.totals.profile.instructions);
    let sites: Vec<_> = (0..code.len()).filter(|&site| code[site].op == op).collect();
    let count = sites.iter().map(|&site| code[site].count).sum();
    Ok(Breakpoint {
        number: 0,
        name: format!("op {op}"),
        line: None,
        sites,
        arrival: Arrival::ANYHOW,
        count,
    })
}

/// A line without code stands for the next that has some.
fn at_line(file: usize, line: u32, subject: &Subject) -> Result<Breakpoint, String> {
    let Subject { totals, names } = subject;
    let Some(total) = totals.lines_in(file).iter().find(|total| total.line >= line) else {
        return Err(format!("there is no code at or after {}", names.place(file, line)));
    };
    Ok(Breakpoint {
        number: 0,
        name: names.place(file, total.line),
        line: Some(totals.line_of[total.instructions[0]]),
        sites: total.instructions.clone(),
        arrival: Arrival::AT_LINE,
        count: total.count,
    })
}

/// Every function of that name, with or without its module or adt.
fn at_function(name: &str, subject: &Subject) -> Result<Breakpoint, String> {
    let profile = subject.totals.profile;
    let wanted = format!(".{}", name.replace("->", "."));
    let is_named = |&index: &usize| {
        let function = &profile.functions[index];
        format!(".{}.{}", function.module, function.name).ends_with(&wanted)
            || subject.names.function(index) == name
    };
    let found: Vec<_> = (0..profile.functions.len()).filter(is_named).collect();
    if found.is_empty() {
        let hint = suggest::hint(
            name,
            profile.functions.iter().map(|function| &*function.name),
            "give FILE:LINE, a function or `op NAME`",
        );
        return Err(format!("no function in this run is called `{name}`; {hint}"));
    }
    let calls = crate::profile::CallTree::new(&subject.totals, None).functions;
    let sites: Vec<_> = found.iter().map(|&f| profile.functions[f].instructions.start).collect();
    Ok(Breakpoint {
        number: 0,
        name: name.into(),
        line: Some(subject.totals.line_of[sites[0]]),
        sites,
        arrival: Arrival::BY_CALL,
        count: found.iter().map(|&function| calls[function].calls).sum(),
    })
}
