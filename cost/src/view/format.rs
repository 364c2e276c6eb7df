//! Numbers, bars and users' text, as they are shown on a terminal.

use std::borrow::Cow;

use unicode_width::UnicodeWidthStr;

/// A time in the listing's units: two decimals, except `0 ns` and whole nanoseconds from 100 up.
pub fn time(ns: f64) -> String {
    // Each limit is where rounding reaches the next form.
    match ns.abs() {
        ..0.005 => "0 ns".into(),
        ..99.995 => format!("{ns:.2} ns"),
        ..999.5 => format!("{ns:.0} ns"),
        ..999_995.0 => format!("{:.2} us", ns / 1e3),
        ..999_995_000.0 => format!("{:.2} ms", ns / 1e6),
        _ => format!("{:.2} s", ns / 1e9),
    }
}

/// A count for a sentence, such as `1,234,567`. Tables keep plain digits, which tools can read.
pub fn count(count: u64) -> String {
    let digits = count.to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

/// Whether a number was counted or only estimated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Certainty {
    Exact,
    Estimated,
}

impl Certainty {
    pub fn exact_if(is_exact: bool) -> Certainty {
        if is_exact { Certainty::Exact } else { Certainty::Estimated }
    }

    pub fn unless(self, is_estimated: bool) -> Certainty {
        Certainty::exact_if(self == Certainty::Exact && !is_estimated)
    }

    /// A count for a table: `3300` or, so that an estimate cannot pass for one, `~3.3k`.
    pub fn show(self, count: u64) -> String {
        let size = count as f64;
        match (self, size) {
            (Certainty::Exact, _) => count.to_string(),
            (_, ..999.95) => format!("~{size:.1}"),
            (_, ..999.95e3) => format!("~{:.1}k", size / 1e3),
            (_, ..999.95e6) => format!("~{:.1}M", size / 1e6),
            _ => format!("~{:.1}G", size / 1e9),
        }
    }
}

/// A measurement in any unit: whole from 1,000 up, and below that to four digits at most.
pub fn number(value: f64) -> String {
    match value.abs() {
        0.0 => "0".into(),
        ..1e-4 | 1e15.. => format!("{value:.3e}"),
        size @ ..999.95 => {
            let digits = format!("{value:.*}", (3.0 - size.log10().floor()) as usize);
            digits.trim_end_matches('0').trim_end_matches('.').into()
        }
        size => format!("{}{}", if value < 0.0 { "-" } else { "" }, count(size.round() as u64)),
    }
}

/// Such as `1 call` or `2,000 calls`.
pub fn counted(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", count(number), if number == 1 { "" } else { "s" })
}

/// Such as `512 B` or `1.50 MiB`.
pub fn bytes(bytes: u64) -> String {
    let mut size = bytes as f64 / 1024.0;
    if size < 1.0 {
        return format!("{bytes} B");
    }
    for unit in ["KiB", "MiB", "GiB"] {
        if size < 1023.995 {
            return format!("{size:.2} {unit}");
        }
        size /= 1024.0;
    }
    format!("{size:.2} TiB")
}

/// A fraction from 0 to 1, such as `12.5%`.
pub fn percent(fraction: f64) -> String {
    format!("{:.1}%", fraction * 100.0)
}

/// A bar that fills a fraction of `columns`, in eighths of a column.
pub fn bar(fraction: f64, columns: usize) -> String {
    const EIGHTHS: [&str; 8] = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"];
    let eighths = (fraction.clamp(0.0, 1.0) * columns as f64 * 8.0).round() as usize;
    "█".repeat(eighths / 8) + EIGHTHS[eighths % 8]
}

/// Adds `(nanoseconds, passes)` up into bins of equal width on a logarithmic scale.
pub fn bins(histogram: &[(f64, u64)], bins: usize) -> Vec<u64> {
    let scale = || histogram.iter().map(|&(ns, _)| ns.ln_1p());
    let (low, high) = (scale().fold(f64::MAX, f64::min), scale().fold(0.0, f64::max));
    let mut counts = vec![0; bins];
    for (position, &(_, passes)) in scale().zip(histogram) {
        let bin = (crate::profile::fraction(position - low, high - low) * bins as f64) as usize;
        if let Some(count) = counts.get_mut(bin.min(bins.saturating_sub(1))) {
            *count += passes;
        }
    }
    counts
}

/// Counts as one row of blocks. Any count above zero shows.
pub fn sparkline(counts: &[u64]) -> String {
    const BLOCKS: [char; 9] = [' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
    let most = counts.iter().copied().max().unwrap_or(0).max(1);
    counts.iter().map(|&count| BLOCKS[(count as f64 / most as f64 * 8.0).ceil() as usize]).collect()
}

/// The columns that text takes on a terminal.
pub fn width(text: &str) -> usize {
    text.width()
}

/// Text that cannot steer a terminal or reorder a line. Tabs stay; other controls become pictures.
pub fn harmless(text: &str) -> Cow<'_, str> {
    let picture = |c: char| match c {
        '\t' => c,
        '\0'..='\x1f' => char::from_u32(0x2400 + u32::from(c)).unwrap_or('\u{fffd}'),
        '\x7f'..='\u{9f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => '\u{fffd}',
        _ => c,
    };
    if text.chars().all(|c| picture(c) == c) {
        Cow::Borrowed(text)
    } else {
        text.chars().map(picture).collect()
    }
}

/// Harmless text with a space for each tab, so that its width is known.
pub fn one_line(text: &str) -> String {
    harmless(text).replace('\t', " ")
}

/// One harmless line of at most `columns`, with `…` in place of what was cut from its end.
pub fn clip(text: &str, columns: usize) -> String {
    shorten(text, columns, |text, kept| format!("{}…", &text[..text.floor_char_boundary(kept)]))
}

/// As [`clip`], but cut from the start, for text such as `path:line` whose end matters most.
pub fn clip_start(text: &str, columns: usize) -> String {
    shorten(text, columns, |text, kept| {
        format!("…{}", &text[text.ceil_char_boundary(text.len() - kept)..])
    })
}

/// Searches for the most bytes that fit: characters combine, so their widths cannot just be added.
fn shorten(text: &str, columns: usize, keep: impl Fn(&str, usize) -> String) -> String {
    let text = one_line(text);
    if width(&text) <= columns {
        return text;
    }
    let (mut fits, mut too_many) = (0, text.len());
    while too_many - fits > 1 {
        let middle = fits.midpoint(too_many);
        if width(&keep(&text, middle)) <= columns { fits = middle } else { too_many = middle }
    }
    if columns == 0 { String::new() } else { keep(&text, fits) }
}

/// Harmless lines of at most `columns`, broken between words.
pub fn wrap(text: &str, columns: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split(' ').map(|word| clip(word, columns)) {
        match lines.last_mut() {
            Some(line) if width(line) + 1 + width(&word) <= columns => *line += &format!(" {word}"),
            _ => lines.push(word),
        }
    }
    lines
}
