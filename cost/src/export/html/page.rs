//! Joins a page's markup, styles, scripts and figures into one file that needs nothing else.

use std::io::{self, Write};

use serde_json::Value;

const HEAD: &str = r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,">
<title>cost</title>"#;
const NO_SCRIPT: &str = "<noscript>This page needs JavaScript. It makes no requests.</noscript>";

/// What the pages share with each other and with the playground.
const STYLE: &str = include_str!("parts/style.css");
const PARTS: &[&str] = &[
    include_str!("parts/numbers.js"),
    include_str!("parts/dom.js"),
    include_str!("parts/model.js"),
    include_str!("parts/syntax.js"),
    include_str!("parts/table.js"),
    include_str!("parts/branch.js"),
    include_str!("parts/flame.js"),
];

pub struct Page {
    pub body: &'static str,
    pub style: &'static str,
    /// JavaScript modules, each after those that it imports. They end up in one scope, so no two
    /// may declare the same name.
    pub modules: &'static [&'static str],
}

impl Page {
    pub fn write(&self, data: &Value, out: &mut dyn Write) -> io::Result<()> {
        let Page { body, style, modules } = self;
        // Users' text reaches the page only as JSON, where no `<` is left to end the element.
        let data = data.to_string().replace('<', "\\u003c");
        let style =
            [": ", "; ", ", ", "{ "].iter().fold([STYLE, style].concat(), |style, spaced| {
                style.replace(spaced, spaced.trim_end())
            });
        writeln!(out, "{HEAD}\n<style>\n{style}</style>\n{NO_SCRIPT}\n{body}")?;
        writeln!(out, r#"<script type="application/json" id="data">{data}</script>"#)?;
        writeln!(out, r#"<script type="module">"#)?;
        for line in PARTS.iter().chain(*modules).flat_map(|module| code(module)) {
            writeln!(out, "{line}")?;
        }
        writeln!(out, "</script>\n</html>")
    }
}

/// A module's lines without its imports, comments and indentation.
fn code(module: &str) -> impl Iterator<Item = &str> {
    let is_comment = |line: &str| {
        let inline = line.contains("*/ ");
        line.starts_with("//") || line.starts_with('*') || line.starts_with("/*") && !inline
    };
    let lines = module.lines().map(str::trim).filter(move |l| !l.is_empty() && !is_comment(l));
    let mut importing = false;
    lines.filter(move |line| {
        let is_import = importing || line.starts_with("import ");
        importing = is_import && !line.ends_with(';');
        !is_import
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_code_is_left_of_a_module() {
        let module = "// A.\nimport {\n  a,\n} from \"a\";\n\n/**\n * B.\n */\nf(\n  /** @type {T} */ (x),\n);\n";
        assert_eq!(super::code(module).collect::<Vec<_>>(), ["f(", "/** @type {T} */ (x),", ");"]);
    }
}
