//! The stepper's commands. One table gives their names, their keys and the help.

use crate::suggest;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verb {
    Step,
    Next,
    Into,
    Finish,
    Continue,
    Reverse,
    Back,
    Hot,
    Slowest,
    Goto,
    Undo,
    Break,
    Watch,
    Delete,
    Print,
    Locals,
    Globals,
    Frame,
    Heap,
    Where,
    Up,
    Down,
    Threads,
    Output,
    Explain,
    Help,
    Quit,
}

pub struct Command {
    pub verb: Verb,
    pub name: &'static str,
    pub key: char,
    /// What may follow the name.
    pub argument: &'static str,
    pub help: &'static str,
}

macro_rules! commands {
    ($($verb:ident $name:literal $key:literal $argument:literal $help:literal;)*) => {
        pub const COMMANDS: &[Command] = &[$(Command {
            verb: Verb::$verb, name: $name, key: $key, argument: $argument, help: $help,
        },)*];
    };
}

commands! {
    Step "step" 's' "[N]" "run one opcode, or N";
    Next "next" 'n' "[N]" "run to the next line, over calls";
    Into "into" 'i' "[N]" "run to the next line, into calls";
    Finish "finish" 'f' "" "run until this call returns";
    Continue "continue" 'c' "[N]" "run to the next breakpoint, or the Nth";
    Reverse "reverse" 'R' "[N]" "run back to the last breakpoint, or the Nth";
    Back "back" 'r' "[N]" "take back one opcode, or N";
    Hot "hot" 'h' "[RANK]" "go to the costliest instruction; again for the next";
    Slowest "slowest" 'S' "[LINE]" "go to a line's slowest timed execution";
    Goto "goto" 'g' "STEP" "go to a step; 0 is the start";
    Undo "undo" 'u' "" "return to where the last move began";
    Break "break" 'b' "[PLACE]" "stop at LINE, FUNCTION or `op NAME`; add `if EXPR`";
    Watch "watch" 'W' "EXPR" "stop when a value changes; add `if EXPR`";
    Delete "delete" 'd' "[N]" "remove breakpoint N, or all";
    Print "print" 'p' "EXPR" "show a value: p.next.v, a[i+1], %3, #2";
    Locals "locals" 'l' "" "show the local variables";
    Globals "globals" 'G' "" "show the module's variables";
    Frame "frame" 'F' "" "show every slot of the frame";
    Heap "heap" 'H' "" "show the objects that the frames reach";
    Where "where" 'w' "" "show the call stack";
    Up "up" '<' "" "look at the caller";
    Down "down" '>' "" "look at the callee again";
    Threads "threads" 't' "[ID]" "list the threads, or look at one";
    Output "output" 'o' "" "show what the program has written so far";
    Explain "explain" 'e' "[WHAT]" "explain this line, another, an opcode or a word";
    Help "help" '?' "" "show this";
    Quit "quit" 'q' "" "leave";
}

/// What habits from other debuggers may type.
const SYNONYMS: [(&str, &str); 7] = [
    ("bt", "where"),
    ("backtrace", "where"),
    ("cont", "continue"),
    ("reverse-continue", "reverse"),
    ("rc", "reverse"),
    ("thread", "threads"),
    ("exit", "quit"),
];

impl Command {
    pub fn with_key(key: char) -> Option<&'static Command> {
        COMMANDS.iter().find(|command| command.key == key)
    }

    /// The command that a line begins with, by name or by key, and the rest of the line.
    pub fn parse(line: &str) -> Result<(&'static Command, &str), String> {
        let line = line.trim();
        let (word, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let name = SYNONYMS.iter().find(|(other, _)| *other == word).map_or(word, |pair| pair.1);
        let named = COMMANDS.iter().find(|command| command.name == name);
        match named.or_else(|| word.parse().ok().and_then(Command::with_key)) {
            Some(command) if command.argument.is_empty() && !rest.is_empty() => {
                Err(format!("`{}` takes nothing after it", command.name))
            }
            Some(command) => Ok((command, rest.trim())),
            None => {
                let hint = suggest::hint(
                    word,
                    COMMANDS.iter().map(|command| command.name),
                    "`help` lists them",
                );
                Err(format!("`{word}` is not a command; {hint}"))
            }
        }
    }
}

pub fn help() -> Vec<String> {
    let row = |Command { name, key, argument, help, .. }: &Command| {
        format!("{key}  {:15} {help}", format!("{name} {argument}"))
    };
    COMMANDS.iter().map(row).collect()
}
