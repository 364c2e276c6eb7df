//! Puts the parser's complaints into words, leaving out those that only echo an earlier one.

use super::build::Recovery;
use super::literal;
use super::token::{Token, tokens};
use crate::error::{Error, Errors};
use crate::source::{Sources, Span};
use lalrpop_util::ParseError;

/// A token that the grammar does not allow where it stands; `None` is the end of the file.
struct Unexpected {
    token: Option<Token>,
    span: Span,
    expected: Vec<String>,
    /// Whether recovery skipped a closing brace, after which the parser no longer knows where it is.
    lost: bool,
}

/// Reports the syntax errors of the file that starts at `base`.
pub fn report(recoveries: Vec<Recovery>, base: u32, sources: &Sources, errors: &mut Errors) {
    let mut all: Vec<Unexpected> = recoveries.into_iter().filter_map(Unexpected::new).collect();
    all.sort_by_key(|unexpected| unexpected.span.start);
    let source = sources.holding(Span::new(base, base));
    let mut before = Before::default();
    let mut tokens = tokens(&source.file.text, base).peekable();
    let mut last_line = None;
    for unexpected in all {
        while let Some((start, token, end)) =
            tokens.next_if(|&(start, ..)| start < unexpected.span.start)
        {
            before.pass(token, Span::new(start, end), sources);
        }
        let line = source.line(unexpected.span.start);
        // What continues a construct is only unexpected because recovery threw its start away.
        let continues = matches!(
            unexpected.token,
            None | Some(
                Token::Else
                    | Token::Exception
                    | Token::Then
                    | Token::Or
                    | Token::To
                    | Token::CloseBrace
            )
        );
        match before.unterminated(sources) {
            Some(error) => errors.report(error),
            None if last_line.is_some_and(|last| last == line || continues) => {}
            None => errors.report(unexpected.describe(&before, sources)),
        }
        if unexpected.lost || errors.are_full() || before.mismatched.is_some() {
            break;
        }
        last_line = Some(line);
    }
}

/// What is known of the text before an error.
#[derive(Default)]
struct Before {
    previous: Option<(Token, Span)>,
    unclosed: Vec<(Token, Span)>,
    /// The first brace whose partner is indented less than it is: the likely place of a missing one.
    mismatched: Option<Span>,
}

impl Before {
    /// The error in the previous token, if it is a literal that swallowed the rest of its line.
    fn unterminated(&self, sources: &Sources) -> Option<Error> {
        let (token, span) = self.previous?;
        let text = sources.text(span);
        match token {
            _ if text.len() > 1 && text.chars().next() == text.chars().last() => None,
            Token::String => literal::string(text, span).err(),
            Token::Character => literal::character(text, span).err(),
            _ => None,
        }
    }

    fn pass(&mut self, token: Token, span: Span, sources: &Sources) {
        self.previous = Some((token, span));
        match token {
            Token::OpenParen | Token::OpenBracket | Token::OpenBrace => {
                self.unclosed.push((token, span))
            }
            Token::CloseParen | Token::CloseBracket => {
                self.unclosed.pop_if(|(open, _)| *open != Token::OpenBrace);
            }
            Token::CloseBrace => {
                while self.unclosed.pop_if(|(open, _)| *open != Token::OpenBrace).is_some() {}
                let open = self.unclosed.pop().map(|(_, open)| open);
                if self.unclosed.is_empty() {
                    self.mismatched = None;
                } else if starts_line(span, sources) {
                    self.mismatched = self.mismatched.or(open);
                }
            }
            _ => {}
        }
    }
}

fn starts_line(span: Span, sources: &Sources) -> bool {
    sources.text(Span::new(span.start.saturating_sub(1), span.start)) == "\n"
}

impl Unexpected {
    fn new(recovery: Recovery) -> Option<Unexpected> {
        let lost = recovery.dropped_tokens.iter().any(|&(_, token, _)| token == Token::CloseBrace);
        let (token, span, expected) = match recovery.error {
            ParseError::UnrecognizedToken { token: (start, token, end), expected } => {
                (Some(token), Span::new(start, end), expected)
            }
            ParseError::UnrecognizedEof { location, expected } => {
                (None, Span::new(location, location), expected)
            }
            ParseError::ExtraToken { token: (start, token, end) } => {
                (Some(token), Span::new(start, end), Vec::new())
            }
            ParseError::InvalidToken { .. } | ParseError::User { .. } => return None,
        };
        let expected = expected.iter().map(|name| name.trim_matches('"').to_owned()).collect();
        Some(Unexpected { token, span, expected, lost })
    }

    fn expects(&self, terminal: &str) -> bool {
        self.expected.iter().any(|name| name == terminal)
    }

    fn describe(&self, before: &Before, sources: &Sources) -> Error {
        let text = sources.text(self.span);
        if self.token == Some(Token::Invalid) && !is_word(text) {
            return stray_character(text, self.span);
        }
        let found = match self.token {
            None => "the end of the file".to_owned(),
            Some(Token::String) => "a string".to_owned(),
            Some(Token::Name) => format!("`{text}`"),
            _ if is_word(text) => format!("the keyword `{text}`"),
            _ => format!("`{text}`"),
        };
        let source = sources.holding(self.span);
        if let Some((_, previous)) = before.previous
            && self.expects(";")
            && !self.expects("if")
            && source.line(previous.end) < source.line(self.span.start)
        {
            return Error::new(
                Span::new(previous.end, previous.end),
                format!("expected `;`, found {found}"),
            )
            .label("add `;` here")
            .also(self.span, "unexpected");
        }
        let wanted = self.wanted();
        let error = Error::new(self.span, format!("expected {wanted}, found {found}"))
            .label(format!("expected {wanted}"));
        self.explain(error, before, sources)
    }

    /// Adds the likely cause, where the text before shows one.
    fn explain(&self, error: Error, before: &Before, sources: &Sources) -> Error {
        if let Some(open) = before.mismatched {
            return error.also(open, "this `{` may have no `}` of its own");
        }
        let reserved =
            |span| format!("`{}` is a keyword, so it cannot be a name", sources.text(span));
        match (before.previous, before.unclosed.last(), self.token) {
            (Some((token, span)), _, Some(Token::Declare | Token::Assign | Token::Colon))
                if token != Token::Name && is_word(sources.text(span)) =>
            {
                error.help(reserved(span))
            }
            (Some((Token::Number, _)), _, Some(Token::Name))
                if sources.text(self.span).starts_with(['x', 'X']) =>
            {
                error.help("a hexadecimal number is written like `16rff`")
            }
            (_, _, Some(Token::Binary(_))) if self.starts_c_comment(sources) => {
                error.help("a comment starts with `#`")
            }
            (
                _,
                Some(&(open, span)),
                None | Some(Token::Semicolon | Token::OpenBrace | Token::CloseBrace),
            ) if self.token.is_none()
                || (open != Token::OpenBrace && (self.expects(")") || self.expects("]"))) =>
            {
                error.also(span, "this is not closed")
            }
            _ => match self.foreign_habit(before) {
                Some(advice) => error.help(advice),
                None => error,
            },
        }
    }

    /// How Limbo writes what seems to be another language's syntax.
    fn foreign_habit(&self, before: &Before) -> Option<&'static str> {
        Some(match (before.previous?.0, self.token?) {
            (Token::OpenParen | Token::Comma | Token::Name, Token::Basic(_))
                if self.expects("nil") || self.expects(":") =>
            {
                "a name comes before its type, as in `n: int`"
            }
            (Token::CloseParen, Token::Basic(_) | Token::Name | Token::Arrow)
                if self.expects("raises") && self.expects(":") =>
            {
                "a result type follows a colon, as in `f(n: int): int`"
            }
            (Token::Basic(_), Token::CloseParen) => "a cast has no parentheses, as in `int x`",
            (Token::Array, Token::OpenBracket) => {
                "an array's type has no size: `a: array of int` declares, `a := array[3] of int` makes"
            }
            (Token::If | Token::While | Token::For, _) if self.expects("(") => {
                "the condition goes in parentheses"
            }
            (Token::CloseBrace, Token::Semicolon) if self.expects("include") => {
                "no `;` follows a function's body"
            }
            (Token::CloseParen, Token::OpenBrace) if self.expects(";") => {
                "a choice is written `case x { 1 => ...; * => ...; }`, and functions do not nest"
            }
            _ => return None,
        })
    }

    fn starts_c_comment(&self, sources: &Sources) -> bool {
        matches!(sources.text(Span::new(self.span.start, self.span.start + 2)), "//" | "/*")
    }

    /// The terminals that could have come next, with whole families named by what they begin.
    fn wanted(&self) -> String {
        const CLOSERS: [&str; 7] = [";", ",", ")", "]", "}", "=>", "{"];
        let (family, also): (Option<&str>, &[&str]) = if self.expects("if") {
            (Some("a statement"), &["}"])
        } else if self.expects("number") {
            (Some("an expression"), &CLOSERS)
        } else if self.expects("fn") {
            (Some("a type"), &["con", "adt", "module", "import"])
        } else if self.expects("include") {
            (Some("a declaration"), &["}"])
        } else if self.expects("binary") {
            (Some("an operator"), &CLOSERS)
        } else {
            (None, &[])
        };
        let listed =
            self.expected.iter().filter(|name| family.is_none() || also.contains(&name.as_str()));
        let mut words: Vec<String> =
            listed.map(|name| terminal(name)).chain(family.map(str::to_owned)).collect();
        match words.pop() {
            None => "the end of the file".to_owned(),
            Some(last) if words.is_empty() => last,
            Some(last) => format!("{} or {last}", words.join(", ")),
        }
    }
}

fn terminal(name: &str) -> String {
    match name {
        "name" => "a name".to_owned(),
        "text" => "a string".to_owned(),
        "basic" => "a basic type".to_owned(),
        _ => format!("`{name}`"),
    }
}

fn is_word(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_lowercase())
}

fn stray_character(text: &str, span: Span) -> Error {
    let error =
        Error::new(span, format!("the character `{}` has no meaning here", text.escape_debug()));
    match text {
        "\0" => error.help(
            "this is not a text file, or is UTF-16 without a byte-order mark; save it as UTF-8",
        ),
        "?" => error.help("Limbo has no `?:` operator; use `if`"),
        _ => error,
    }
}
