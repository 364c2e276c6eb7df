use cost::toolkit::{Fields, Pattern};

use crate::read;

fn values(text: impl AsRef<[u8]>) -> Vec<Vec<f64>> {
    read(text).unwrap().into_iter().map(|series| series.values).collect()
}

#[test]
fn a_label_names_the_test_and_its_axes() {
    let series = &read("CHAN/O=0:1l:Run:n:Rate:msg/s 3 2.5 -1e3\n").unwrap()[0];
    assert_eq!((&*series.label.name, &*series.label.kind), ("CHAN/O=0", "1l"));
    assert_eq!(series.label.x.to_string(), "Run (n)");
    assert_eq!(series.label.y.to_string(), "Rate (msg/s)");
    assert!(series.label.y.is_rate());
    assert_eq!(series.values, [3.0, 2.5, -1000.0]);
}

#[test]
fn files_read_alike_however_they_were_saved() {
    let clean = "A:1l:Observation::Time:µs 1 2\nB:summary:Sample:n:Time:us 2 5 4 6 1\n";
    let utf16: Vec<u8> =
        format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = [
        clean.replace('\n', " \r\n\r\n"),
        clean.replace(' ', "\t"),
        clean.replace('\n', "\r"),
        format!("\u{feff}# Tuesday\n{}", clean.trim_end().replace('\n', "\n\u{feff}")),
    ];
    for bytes in texts.map(String::into_bytes).into_iter().chain([utf16]) {
        assert_eq!(read(bytes), read(clean));
    }
}

#[test]
fn plain_numbers_make_one_series() {
    assert_eq!(values("1\r\n\r\n2\r\n+3\r\n"), [[1.0, 2.0, 3.0]]);
    assert_eq!(values("1 2 3"), [[1.0, 2.0, 3.0]]);
    let headed = &read("Time (ms)\n4\n5\n").unwrap()[0];
    assert_eq!((&*headed.label.y.name, &*headed.values), ("Time (ms)", &[4.0, 5.0][..]));
}

#[test]
fn a_mistake_is_named_with_its_line() {
    for (text, message) in [
        (&b"1\n\n2\nabc\n"[..], "4: `abc` is not a number"),
        (b"A:1l:x::y:us 1\nA:1l:x::y:us 1 2x 3", "2: `2x` is not a number"),
        (b"NaN\n1", "1: `NaN` is not a number"),
        (b"1\n#DIV/0!", "2: `#DIV/0!` is not a number"),
        (b"about 3\n1", "1: `about` is not a number"),
        (b"1\ninf", "2: `inf` is not a number"),
        (b"1\n1e999", "2: `1e999` is too large"),
        (b"1,5\n", "1: `1,5` is not a number: put spaces"),
        (b"1 10\n2 20\n", "2: these numbers are in several columns"),
        (b"A:summary:Sample:n:Time:us 1 2", "1: a summary holds COUNT MEAN MIN MAX STDDEV"),
        (b"1\n\xb5s 2", "2: this line is not valid UTF-8"),
    ] {
        let error = read(text).unwrap_err();
        assert!(error.starts_with(message), "{error}");
    }
}

#[test]
fn a_pattern_sees_only_the_label() {
    let picks = |pattern: &str, line| pattern.parse::<Pattern>().unwrap().picks(line);
    assert!(picks("CALL", "MCALL:1l:x::y:ns 16"));
    assert!(!picks("^CALL:", "MCALL:1l:x::y:ns 16"));
    assert!(!picks("16", "MCALL:1l:x::y:ns 16"));
    assert!("(".parse::<Pattern>().is_err());
}

#[test]
fn fields_are_counted_from_the_label() {
    let cut = |list: &str| list.parse::<Fields>().map(|fields| fields.cut("L 2  3\t4 5"));
    assert_eq!(cut("1-3").unwrap(), "L 2 3");
    assert_eq!(cut("4-,-1,4").unwrap(), "L 4 5");
    assert_eq!(cut("1-201").unwrap(), "L 2 3 4 5");
    for list in ["", "-", "0-3", "3-2", "a", "1,,2", "1-2-3"] {
        assert!(cut(list).is_err(), "{list}");
    }
}
