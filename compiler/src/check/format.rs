//! Checks the arguments of a `print`-like call against its format.

use super::Checker;
use super::operator::Operand;
use crate::error::Error;
use crate::types::Ty;

/// One `%` directive.
struct Directive<'f> {
    text: &'f str,
    /// How many `int` arguments give its width and precision.
    stars: usize,
    is_big: bool,
    verb: char,
}

/// Reads the directive at the start of `format`, or says what is wrong with it.
fn directive(format: &str) -> Result<Directive<'_>, String> {
    let is_modifier = |c: char| c.is_ascii_digit() || ".*+-#,bu".contains(c);
    let modifiers =
        &format[1..][..format[1..].find(|c| !is_modifier(c)).unwrap_or(format.len() - 1)];
    let Some(verb) = format[1 + modifiers.len()..].chars().next() else {
        return Err(format!("the format ends in the middle of `{format}`"));
    };
    let text = &format[..1 + modifiers.len() + verb.len_utf8()];
    if let Some(flag) = "+-#,bu.".chars().find(|&flag| modifiers.matches(flag).count() > 1) {
        return Err(format!("`{text}` has `{flag}` twice"));
    }
    let numbers = |part: &str| {
        part.matches('*').count()
            + part.split(|c: char| !c.is_ascii_digit()).filter(|run| !run.is_empty()).count()
    };
    if modifiers.split('.').any(|part| numbers(part) > 1) {
        return Err(format!("`{text}` has more than one width or precision"));
    }
    if !"%rHcdoxXefgEGsq".contains(verb) {
        return Err(format!(
            "`{}` is not a format: there is no verb `{}`",
            text.escape_debug(),
            verb.escape_debug()
        ));
    }
    Ok(Directive {
        text,
        stars: modifiers.matches('*').count(),
        is_big: modifiers.contains('b'),
        verb,
    })
}

impl<'a> Checker<'a> {
    pub fn check_format(&mut self, (format, span): Operand<'a>, arguments: &[Operand<'a>]) {
        let Some(mut rest) = self.constant_string(format) else {
            if format.ty != Ty::ERROR {
                let error = Error::new(span, "a format must be a constant string");
                self.report(error.help("to print a string that varies, use the format \"%s\""));
            }
            return;
        };
        let mut arguments = arguments.iter();
        while let Some(start) = rest.find('%') {
            let directive = match directive(&rest[start..]) {
                Ok(directive) => directive,
                Err(message) => return self.report(Error::new(span, message)),
            };
            rest = &rest[start + directive.text.len()..];
            let verbs = std::iter::repeat_n('*', directive.stars).chain([directive.verb]);
            for verb in verbs.filter(|verb| !"%r".contains(*verb)) {
                match arguments.next() {
                    Some(&argument) => self.check_formatted(&directive, verb, argument),
                    None => {
                        return self.report(Error::new(
                            span,
                            format!("there is no argument for `{}`", directive.text),
                        ));
                    }
                }
            }
        }
        if let Some(&(_, extra)) = arguments.next() {
            self.report(
                Error::new(extra, "the format has no use for this argument")
                    .also(span, "the format"),
            );
        }
    }

    fn check_formatted(&mut self, directive: &Directive, verb: char, (value, span): Operand<'a>) {
        let wanted = match verb {
            'H' | 'x' | 'X'
                if self.types.is_pointer(value.ty) && (verb == 'H' || !directive.is_big) =>
            {
                return;
            }
            'H' => self.misused(span, value.ty, "`%H` needs a reference").ty,
            'd' | 'o' | 'x' | 'X' if directive.is_big => Ty::BIG,
            'e' | 'f' | 'g' | 'E' | 'G' => Ty::REAL,
            's' | 'q' => Ty::STRING,
            _ => Ty::INT,
        };
        if self.types.equal(wanted, value.ty) {
            return;
        }
        let message = format!(
            "mismatched types: `{}` expects {}, found {}",
            directive.text,
            self.show(wanted),
            self.show(value.ty)
        );
        let error = Error::new(span, message).label(format!("expected {}", self.show(wanted)));
        self.report(match value.ty {
            Ty::BYTE => error.help("cast a `byte` with `int` to print it"),
            Ty::INT => error.help("an `int` is printed with `%d`"),
            Ty::BIG => error.help("a `big` is printed with `%bd`"),
            Ty::REAL => error.help("a `real` is printed with `%g`"),
            Ty::STRING => error.help("a `string` is printed with `%s`"),
            _ => error,
        });
    }
}
