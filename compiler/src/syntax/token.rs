//! The lexer. Tokens carry no text: the parser's actions read it from their spans.

use super::ast::{Basic, Binary};
use logos::Logos;

#[derive(Logos, Clone, Copy, Debug, PartialEq)]
#[logos(skip r"[ \t\r\n\x0b\x0c\u{a0}]+")]
#[logos(skip(r"#[^\r\n]*", allow_greedy = true))]
#[rustfmt::skip]
pub enum Token {
    #[regex(r"[A-Za-z_\u{a1}-\u{10ffff}][A-Za-z0-9_\u{a1}-\u{10ffff}]*")] Name,
    #[regex(r"[0-9]+")]
    #[regex(r"[0-9]+[rR][0-9A-Za-z_]*(\.[0-9A-Za-z]*)?")]
    #[regex(r"([0-9]+\.[0-9]*|\.[0-9]+)([eE][+-]?[0-9]*)?")]
    #[regex(r"[0-9]+[eE][+-]?[0-9]*")] Number,
    // Closing quotes are optional here, so that a missing one gets its own message.
    #[regex(r#""([^"\\\n]|\\[^\n])*"?"#)]
    #[regex(r"`[^`]*`?")] String,
    #[regex(r"'([^'\\\n]|\\[^\n])*'?")]
    #[token("'''")] Character,

    #[token("byte", |_| Basic::Byte)] #[token("int", |_| Basic::Int)] #[token("big", |_| Basic::Big)]
    #[token("real", |_| Basic::Real)] #[token("string", |_| Basic::String)]
    Basic(Basic),

    #[token("adt")] Adt, #[token("alt")] Alt, #[token("array")] Array, #[token("break")] Break,
    #[token("case")] Case, #[token("chan")] Chan, #[token("con")] Con, #[token("continue")] Continue,
    #[token("cyclic")] Cyclic, #[token("do")] Do, #[token("else")] Else, #[token("exception")] Exception,
    #[token("exit")] Exit, #[token("fixed")] Fixed, #[token("fn")] Fn, #[token("for")] For, #[token("hd")] Hd,
    #[token("if")] If, #[token("implement")] Implement, #[token("import")] Import, #[token("include")] Include,
    #[token("len")] Len, #[token("list")] List, #[token("load")] Load, #[token("module")] Module,
    #[token("nil")] Nil, #[token("of")] Of, #[token("or")] Or, #[token("pick")] Pick, #[token("raise")] Raise,
    #[token("raises")] Raises, #[token("ref")] Ref, #[token("return")] Return, #[token("self")] SelfWord,
    #[token("spawn")] Spawn, #[token("tagof")] Tagof, #[token("tl")] Tl, #[token("to")] To,
    #[token("type")] Type, #[token("while")] While,

    /// An operator that only ever stands between two operands.
    #[token("/", |_| Binary::Divide)] #[token("%", |_| Binary::Remainder)] #[token("**", |_| Binary::Power)]
    #[token("&", |_| Binary::BitAnd)] #[token("|", |_| Binary::BitOr)] #[token("^", |_| Binary::BitXor)]
    #[token("<<", |_| Binary::ShiftLeft)] #[token(">>", |_| Binary::ShiftRight)]
    #[token("==", |_| Binary::Equal)] #[token("!=", |_| Binary::NotEqual)]
    #[token("<", |_| Binary::Less)] #[token("<=", |_| Binary::LessOrEqual)]
    #[token(">", |_| Binary::Greater)] #[token(">=", |_| Binary::GreaterOrEqual)]
    #[token("&&", |_| Binary::And)] #[token("||", |_| Binary::Or)] #[token("::", |_| Binary::Cons)]
    Binary(Binary),

    #[token("+=", |_| Binary::Add)] #[token("-=", |_| Binary::Subtract)] #[token("*=", |_| Binary::Multiply)]
    #[token("/=", |_| Binary::Divide)] #[token("%=", |_| Binary::Remainder)] #[token("**=", |_| Binary::Power)]
    #[token("&=", |_| Binary::BitAnd)] #[token("|=", |_| Binary::BitOr)] #[token("^=", |_| Binary::BitXor)]
    #[token("<<=", |_| Binary::ShiftLeft)] #[token(">>=", |_| Binary::ShiftRight)]
    Update(Binary),

    #[token("+")] Plus, #[token("-")] Minus, #[token("*")] Star, #[token("!")] Bang, #[token("~")] Tilde,
    #[token("++")] Increment, #[token("--")] Decrement, #[token("<-")] Communicate,
    #[token("=")] Assign, #[token(":=")] Declare, #[token("->")] Arrow, #[token("=>")] Then,
    #[token(".")] Dot, #[token(",")] Comma, #[token(":")] Colon, #[token(";")] Semicolon,
    #[token("(")] OpenParen, #[token(")")] CloseParen, #[token("[")] OpenBracket, #[token("]")] CloseBracket,
    #[token("{")] OpenBrace, #[token("}")] CloseBrace,

    /// Never in the text: it tells the parser that a file is included among statements.
    InFunction,
    /// Text that is no token, or a word that is reserved but has no use.
    #[token("dynamic")] Invalid,
}

/// The tokens of a file whose first byte has the number `base`.
pub fn tokens(text: &str, base: u32) -> impl Iterator<Item = (u32, Token, u32)> {
    let body = text.trim_start_matches('\u{feff}');
    let base = base + (text.len() - body.len()) as u32;
    Token::lexer(body).spanned().map(move |(token, at)| {
        (base + at.start as u32, token.unwrap_or(Token::Invalid), base + at.end as u32)
    })
}
