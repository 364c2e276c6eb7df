//! Advice for mistakes that come from the habits of other languages.

use super::Checker;
use crate::error::Error;
use crate::syntax::ast::{self, ExprKind as Written, Infix};
use crate::types::Type;

/// What Limbo has in place of a name that the program has not declared.
pub fn instead_of_name(name: &str) -> Option<&'static str> {
    Some(match name {
        "true" | "false" | "bool" | "boolean" => {
            "Limbo has no bool: use an `int`, with 0 for false"
        }
        "null" | "NULL" | "nullptr" | "None" => "the empty reference is `nil`",
        "float" | "double" | "float64" => "the floating-point type is `real`",
        "long" | "int64" => "the 64-bit integer type is `big`",
        "char" | "rune" => "a character is an `int`",
        "void" => "leave out the result type of a function that gives no value",
        "printf" | "println" => "print with `sys->print`",
        "Sys" => "add `include \"sys.m\";`",
        "Draw" => "add `include \"draw.m\";`",
        "Math" => "add `include \"math.m\";`",
        "Bufio" => "add `include \"bufio.m\";`",
        "String" => "the type is `string`; for the module, add `include \"string.m\";`",
        "sys" => "declare `sys: Sys;`, and start `init` with `sys = load Sys Sys->PATH;`",
        "math" => "include \"math.m\", and then say `math := load Math Math->PATH;`",
        _ => return None,
    })
}

/// What Limbo has in place of a member of one of its own containers.
pub fn instead_of_member(ty: Type, name: &str) -> Option<&'static str> {
    match (ty, name) {
        (Type::Array(_) | Type::List(_) | Type::String, "length" | "size" | "count") => {
            Some("`len x` is the length of `x`")
        }
        (Type::List(_), _) => Some("take a list apart with `hd` and `tl`, and add to it with `::`"),
        (Type::Array(_), "append" | "push") => {
            Some("an array cannot grow: make a larger one and copy with `larger[0:] = old`")
        }
        _ => None,
    }
}

impl<'a> Checker<'a> {
    /// Explains a statement that was meant to declare a name: `int x;`, `int x = 1;` or `x = 1;`.
    /// The plainer error that the name would then get is dropped, since it starts at the same place.
    pub fn explain_failed_declaration(&mut self, statement: &ast::Expr<'a>) {
        let (target, is_assigned) = match statement.kind {
            Written::Infix(Infix::Assign, _, target, _) => (target, true),
            _ => (statement, false),
        };
        let name = match target.kind {
            Written::Cast(_, name) => name,
            _ if is_assigned => target,
            _ => return,
        };
        let Written::Name(symbol) = name.kind else { return };
        if self.find(symbol).is_some() {
            return;
        }
        let text = self.text(symbol);
        let error = Error::new(name.span, format!("`{text}` is not declared"))
            .label("not found in this scope");
        let error = match target.kind {
            Written::Cast(ty, _) => error.help(format!(
                "a declaration starts with the name: `{text}: {};` or `{text} := value;`",
                self.syntax.sources.text(ty.span)
            )),
            _ => self.advise_on_undeclared(error.help("`=` assigns; to declare, use `:=`"), symbol),
        };
        self.report(error);
    }
}
