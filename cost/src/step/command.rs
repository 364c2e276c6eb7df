//! The stepper's commands. One table gives their names, their keys and the help.

use crate::suggest;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verb {
    Step,
    Next,
    Finish,
    Continue,
    Back,
    Hot,
    Goto,
    Undo,
    Break,
    Delete,
    Print,
    Locals,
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
    Finish "finish" 'f' "" "run until this call returns";
    Continue "continue" 'c' "" "run to a breakpoint, a fault or the end";
    Back "back" 'r' "[N]" "take back one opcode, or N";
    Hot "hot" 'h' "[RANK]" "go to the costliest instruction; again for the next";
    Goto "goto" 'g' "STEP" "go to a step; 0 is the start";
    Undo "undo" 'u' "" "return to where the last move began";
    Break "break" 'b' "[PLACE]" "stop at FILE:LINE, LINE, FUNCTION or `op NAME`";
    Delete "delete" 'd' "[N]" "remove breakpoint N, or all";
    Print "print" 'p' "EXPR" "show a variable, field or element: p.next.v, a[i+1]";
    Locals "locals" 'l' "" "show the local variables";
    Where "where" 'w' "" "show the call stack";
    Up "up" '<' "" "look at the caller";
    Down "down" '>' "" "look at the callee again";
    Threads "threads" 't' "[ID]" "list the threads, or look at one";
    Output "output" 'o' "" "show what the program has written so far";
    Explain "explain" 'e' "[WHAT]" "take apart this line, another line or an opcode";
    Help "help" '?' "" "show this";
    Quit "quit" 'q' "" "leave";
}

/// What habits from other debuggers may type.
const SYNONYMS: [(&str, &str); 5] = [
    ("bt", "where"),
    ("backtrace", "where"),
    ("cont", "continue"),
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

/// A number as the stepper shows them, with or without commas; `None` for no text.
pub fn number(text: &str) -> Result<Option<u64>, String> {
    let parse = || text.replace(',', "").parse().map_err(|_| format!("`{text}` is not a number"));
    (!text.is_empty()).then(parse).transpose()
}
