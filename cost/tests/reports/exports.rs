use std::io::Read;
use std::path::Path;

use cost::profile::{Node, Profile, Totals};
use cost::report::{Format, ReportOptions};
use prost::Message;
use serde_json::Value;

use crate::{bytes, fixture, format, text};

#[test]
fn text_formats() {
    let formats =
        [Format::Csv, Format::Callgrind, Format::Folded, Format::Speedscope, Format::Lcov];
    let timed = formats.map(|name| text(&fixture::timed(), &format(name)));
    let counted =
        [Format::Callgrind, Format::Folded].map(|name| text(&fixture::counted(), &format(name)));
    insta::assert_snapshot!([&timed[..], &counted[..]].concat().join("\n========\n"));
}

#[derive(Message)]
struct Pprof {
    #[prost(message, repeated, tag = "2")]
    samples: Vec<Sample>,
}

#[derive(Message)]
struct Sample {
    #[prost(uint64, repeated, tag = "2")]
    values: Vec<u64>,
}

fn pprof_samples(profile: &Profile, options: ReportOptions) -> Vec<u64> {
    let mut message = Vec::new();
    let gzip = bytes(profile, &ReportOptions { format: Format::Pprof, ..options });
    flate2::read::GzDecoder::new(&gzip[..]).read_to_end(&mut message).unwrap();
    Pprof::decode(&message[..]).unwrap().samples.iter().map(|s| *s.values.last().unwrap()).collect()
}

fn last_number(line: &str) -> u64 {
    line.rsplit(' ').next().unwrap().parse().unwrap()
}

/// One long function, reached by many paths.
fn crowded() -> Profile {
    let mut profile = fixture::chain(100);
    fixture::add_function(&mut profile, 0, 1, "shared", &[(1, "addw", 150, 0.37); 100]);
    let node = |parent| Node { parent: Some(parent), function: 100, steps: 150, ..Node::default() };
    profile.tree.extend((0..100).map(node));
    profile
}

#[test]
fn totals_are_ours_after_rounding() {
    for profile in [fixture::timed(), fixture::counted(), fixture::chain(700), crowded()] {
        let totals = Totals::new(&profile);
        let ours = totals.weight(totals.run.cost).round() as u64;
        let export = |name| text(&profile, &format(name));

        assert_eq!(export(Format::Folded).lines().map(last_number).sum::<u64>(), ours);
        assert_eq!(pprof_samples(&profile, ReportOptions::default()).iter().sum::<u64>(), ours);

        let speedscope: Value = serde_json::from_str(&export(Format::Speedscope)).unwrap();
        let threads = speedscope["profiles"].as_array().unwrap();
        let weights = threads.iter().flat_map(|thread| thread["weights"].as_array().unwrap());
        assert_eq!(weights.map(|weight| weight.as_u64().unwrap()).sum::<u64>(), ours);

        let callgrind = export(Format::Callgrind);
        let lines: Vec<&str> = callgrind.lines().collect();
        let own =
            lines.windows(2).filter(|w| w[1].starts_with("0x") && !w[0].starts_with("calls="));
        assert_eq!(own.map(|pair| last_number(pair[1])).sum::<u64>(), ours);
    }
}

#[test]
fn size_is_bounded_under_depth_and_crowding() {
    let folded = text(&fixture::chain(700), &format(Format::Folded));
    let deepest: Vec<&str> = folded.lines().last().unwrap().split([';']).collect();
    assert_eq!((deepest.len(), deepest[0], deepest[64]), (128, "f0", "(deep calls folded)"));
    assert!(pprof_samples(&crowded(), ReportOptions::default()).len() < 1000);
}

#[test]
fn one_thread_can_be_exported() {
    let options = ReportOptions { thread: Some(2), ..format(Format::Folded) };
    assert_eq!(text(&fixture::timed(), &options), "nap 9\nnap;Sys.sleep 120\n");
    assert_eq!(pprof_samples(&fixture::timed(), options), [0, 120, 9]);
}

#[test]
fn source_never_becomes_a_formula() {
    let mut profile = fixture::empty("\t=cmd(\"x\")\n +1\n-1\n@a");
    let code = [1, 2, 3, 4].map(|line| (line, "ret", 1, 1.0));
    fixture::add_function(&mut profile, 0, 1, "\t=f", &code);
    profile.files[0].path = "@a.b".into();
    let csv = bytes(&profile, &format(Format::Csv));
    let records: Vec<_> = csv::Reader::from_reader(&csv[..]).into_records().flatten().collect();
    assert_eq!(records[0].get(16), Some("'=cmd(\"x\")"));
    assert!(
        !records.iter().flatten().any(|cell| cell.trim_start().starts_with(['=', '+', '-', '@']))
    );
}

#[test]
fn users_text_cannot_end_the_pages_data() {
    let mut profile = fixture::timed();
    profile.files[0].path = "<!--<script>/* script */.b".into();
    let page = text(&profile, &format(Format::Html));
    let data = page.split_once("id=\"data\">").unwrap().1.split_once('<').unwrap().0;
    let data: Value = serde_json::from_str(data).unwrap();
    assert_eq!(data["files"][0][0], profile.files[0].path);
    assert!(data["files"][0][2].as_str().unwrap().contains("raise \"</script>\";"));
}

#[test]
fn a_files_name_chooses_the_format() {
    let cases = [
        ("p.JSON", Some(Format::Json)),
        ("p.speedscope.json", Some(Format::Speedscope)),
        ("out/cpu.pb.gz", Some(Format::Pprof)),
        ("callgrind.out.12", Some(Format::Callgrind)),
        ("lcov.info", Some(Format::Lcov)),
        ("json", None),
    ];
    for (name, expected) in cases {
        assert_eq!(Format::from_path(Path::new(name)), expected, "{name}");
    }
}
