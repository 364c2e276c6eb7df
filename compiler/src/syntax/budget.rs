//! Ends the parser's input when going on would be slow and pointless.
//!
//! To recover from an error, the parser tries each token that it skips against each open block.
//! That is nothing in real code, but cubic in hostile code.

use super::token::Token;
use crate::limits;
use crate::source::Span;
use std::cell::Cell;

/// Valid code makes a node at least once in this many tokens, apart from runs of brackets and prefix operators.
const USUAL_GAP: u32 = 16;
/// The longest prefix is `array of byte`.
const TOKENS_PER_LEVEL: u32 = 3;
/// What skipped tokens may cost in all. Each costs the square of its depth in brackets.
const BUDGET: u64 = 100_000_000;

#[derive(Default)]
pub struct Budget {
    open_brackets: Cell<u32>,
    /// Tokens since a name or a node was made.
    gap: Cell<u32>,
    /// The brackets that were open then. Those that are skipped cost nothing.
    depth_at_progress: Cell<u32>,
    spent: Cell<u64>,
    recoveries: Cell<usize>,
    ran_out_at: Cell<Option<Span>>,
}

impl Budget {
    pub fn made_progress(&self) {
        self.gap.set(0);
        self.depth_at_progress.set(self.open_brackets.get());
    }

    pub fn recovered(&self) {
        self.recoveries.update(|count| count + 1);
    }

    /// Whether the parser may have this token.
    #[inline]
    pub fn allows(&self, (start, token, end): (u32, Token, u32)) -> bool {
        match token {
            Token::OpenParen | Token::OpenBracket | Token::OpenBrace => {
                self.open_brackets.update(|open| open + 1)
            }
            Token::CloseParen | Token::CloseBracket | Token::CloseBrace => {
                self.open_brackets.update(|open| open.saturating_sub(1))
            }
            _ => {}
        }
        self.gap.update(|gap| gap + 1);
        let (depth, gap) = (self.open_brackets.get(), self.gap.get());
        if gap > USUAL_GAP {
            self.spent.update(|spent| spent + u64::from(self.depth_at_progress.get()).pow(2));
        }
        let is_out = depth.max(gap / TOKENS_PER_LEVEL) > limits::NESTING
            || self.spent.get() > BUDGET
            || self.recoveries.get() > 4 * limits::ERRORS;
        if is_out {
            self.ran_out_at.set(Some(Span::new(start, end)));
        }
        !is_out
    }

    pub fn ran_out_at(&self) -> Option<Span> {
        self.ran_out_at.get()
    }
}
