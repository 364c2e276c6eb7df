//! Result lines: `NAME:KIND:XLABEL:XUNIT:YLABEL:YUNIT` and then numbers.

use std::borrow::Cow;
use std::fmt;

use crate::view::format;

/// Far beyond any measurement, and small enough that sums of squares cannot overflow.
const LARGEST: f64 = 1e100;
const QUOTED_COLUMNS: usize = 40;
/// A summary is COUNT MEAN MIN MAX STDDEV.
const SUMMARY_FIELDS: usize = 5;

/// What is wrong with a line. Each message reads well after `FILE:`.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("{line}: {problem}")]
pub struct ReadError {
    pub line: usize,
    problem: Problem,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
enum Problem {
    #[error("this line is not valid {0}; save the file as UTF-8")]
    Encoding(&'static str),
    #[error("`{0}` is not a number")]
    Number(String),
    #[error("`{0}` is not a number: put spaces between numbers, and a point before decimals")]
    Punctuation(String),
    #[error("`{0}` is too large: numbers may reach 1e100")]
    TooLarge(String),
    #[error("a summary holds COUNT MEAN MIN MAX STDDEV, but this one has {0} numbers")]
    Summary(usize),
    #[error("these numbers are in several columns; pick one, as `cost bcut 2` does")]
    Columns,
}

/// What an axis measures.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Quantity {
    pub name: String,
    pub unit: String,
}

impl Quantity {
    /// Whether higher is better.
    pub fn is_rate(&self) -> bool {
        self.unit.ends_with("/s")
    }

    /// How many nanoseconds its unit is, if it is a time.
    pub fn nanoseconds(&self) -> Option<f64> {
        match &*self.unit {
            "ns" => Some(1.0),
            "us" | "µs" | "μs" => Some(1e3),
            "ms" => Some(1e6),
            "s" => Some(1e9),
            _ => None,
        }
    }
}

impl fmt::Display for Quantity {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match (&*self.name, &*self.unit) {
            (only, "") | ("", only) => f.write_str(only),
            (name, unit) => write!(f, "{name} ({unit})"),
        }
    }
}

/// The first word of a result line. Fields that it leaves out are empty.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Label {
    pub name: String,
    /// `summary`, or how to plot the line, such as `1l`.
    pub kind: String,
    pub x: Quantity,
    pub y: Quantity,
}

impl Label {
    fn parse(word: &str) -> Label {
        let mut fields = word.splitn(6, ':');
        let mut next = || fields.next().unwrap_or_default().to_owned();
        Label {
            name: next(),
            kind: next(),
            x: Quantity { name: next(), unit: next() },
            y: Quantity { name: next(), unit: next() },
        }
    }
}

/// One result line, or a whole column of plain numbers.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Series {
    pub label: Label,
    pub values: Vec<f64>,
}

impl Series {
    pub fn is_summary(&self) -> bool {
        self.label.kind == "summary"
    }

    /// The mean of the observations, whether they are listed or summed up.
    pub fn mean(&self) -> f64 {
        match self.values[..] {
            [_, mean, ..] if self.is_summary() => mean,
            ref values => values.iter().sum::<f64>() / values.len() as f64,
        }
    }
}

/// The text of a file of result lines.
pub struct Results<'a>(Cow<'a, str>);

impl<'a> Results<'a> {
    pub fn decode(bytes: &'a [u8]) -> Result<Self, ReadError> {
        let (text, encoding, malformed) = encoding_rs::UTF_8.decode(bytes);
        let bad_line =
            || split_lines(&text).position(|line| line.contains(char::REPLACEMENT_CHARACTER));
        match malformed.then(bad_line).flatten() {
            Some(at) => {
                Err(ReadError { line: at + 1, problem: Problem::Encoding(encoding.name()) })
            }
            None => Ok(Results(text)),
        }
    }

    /// The lines that are neither blank nor `# comments`, trimmed, with their numbers.
    pub fn lines(&self) -> impl Iterator<Item = (usize, &str)> {
        // Files that were joined with `cat` keep their byte-order marks.
        let lines = split_lines(&self.0).map(|line| line.trim_start_matches('\u{feff}').trim());
        (1..).zip(lines).filter(|(_, line)| !matches!(split_label(line).0, "" | "#"))
    }

    /// Whether this is rather JSON, such as a saved profile.
    pub fn is_json(&self) -> bool {
        self.0.trim_start().starts_with('{')
    }

    /// Every line that has numbers. Those with no label make one series, which comes last.
    pub fn series(&self) -> Result<Vec<Series>, ReadError> {
        let mut lines = self.lines().peekable();
        let mut column = Series::default();
        if let Some((_, heading)) = lines.next_if(|(_, text)| is_heading(text)) {
            column.label.y.name = heading.into();
        }
        // Among plain numbers, a word is a mistake rather than the name of a test.
        let has_column = self.lines().any(|(_, text)| split_label(text).0.parse::<f64>().is_ok());
        let (mut all, mut rows) = (Vec::new(), 0);
        for (line, text) in lines {
            let read = match labelled(text, !has_column) {
                Some((label, numbers)) => read_series(label, numbers).map(|one| all.push(one)),
                None => {
                    rows += 1;
                    read_row(text, rows, &mut column.values)
                }
            };
            read.map_err(|problem| ReadError { line, problem })?;
        }
        all.push(column);
        all.retain(|series| !series.values.is_empty());
        Ok(all)
    }
}

fn split_lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().flat_map(|line| line.split('\r'))
}

/// A line's first word, and the rest.
pub(super) fn split_label(line: &str) -> (&str, &str) {
    line.split_once(char::is_whitespace).unwrap_or((line, ""))
}

fn is_name(word: &str) -> bool {
    word.starts_with(char::is_alphabetic) && word.parse::<f64>().is_err()
}

/// Whether a line could be the title of a column.
fn is_heading(line: &str) -> bool {
    let (first, rest) = split_label(line);
    is_name(first) && !first.contains(':') && !rest.contains(|c: char| c.is_ascii_digit())
}

fn labelled(line: &str, may_be_bare: bool) -> Option<(&str, &str)> {
    let (first, rest) = split_label(line);
    let is_label =
        first.matches(':').count() > 2 || (may_be_bare && is_name(first) && !rest.is_empty());
    is_label.then_some((first, rest))
}

fn read_series(label: &str, numbers: &str) -> Result<Series, Problem> {
    let values = numbers.split_whitespace().map(number).collect::<Result<_, _>>()?;
    let series = Series { label: Label::parse(label), values };
    if series.is_summary() && series.values.len() != SUMMARY_FIELDS {
        return Err(Problem::Summary(series.values.len()));
    }
    Ok(series)
}

/// Plain numbers may make one row or one column, but a table would be ambiguous.
fn read_row(text: &str, rows: usize, values: &mut Vec<f64>) -> Result<(), Problem> {
    for word in text.split_whitespace() {
        values.push(number(word)?);
    }
    if rows > 1 && values.len() > rows { Err(Problem::Columns) } else { Ok(()) }
}

fn number(word: &str) -> Result<f64, Problem> {
    let quoted = || format::clip(word, QUOTED_COLUMNS);
    match word.parse::<f64>() {
        // Adding zero turns -0 into 0, so that the two tie.
        Ok(value) if value.abs() <= LARGEST => Ok(value + 0.0),
        Ok(_) if word.contains(|c: char| c.is_ascii_digit()) => Err(Problem::TooLarge(quoted())),
        _ if word.contains([',', ';']) => Err(Problem::Punctuation(quoted())),
        _ => Err(Problem::Number(quoted())),
    }
}
