use cost::profile::{Profile, ProfileError};
use cost::report::{Format, View, render};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

use crate::{bytes, every_report, fixture, format, text, view};

fn saved() -> Vec<u8> {
    bytes(&fixture::timed(), &format(Format::Json))
}

fn refusal(bytes: &[u8]) -> String {
    Profile::from_json(bytes).unwrap_err().to_string()
}

#[test]
fn a_profile_with_only_the_fixed_fields_gives_every_report() {
    let json = br#"{"format": "cost-profile", "version": 1, "mode": "exact", "later": [1],
        "files": [{"path": "bench.b", "text": "read();"}],
        "instructions": [{"file": 0, "line": 1, "function": "tstamp", "op": "mcall",
            "count": 2000, "timed": 2000, "mean_ns": 41.2, "min_ns": 30.0,
            "max_ns": 880.0, "stddev_ns": 19.5, "total_ns": 82400.0}]}"#;
    let profile = Profile::from_json(json).unwrap();
    assert!(every_report().all(|options| !bytes(&profile, &options).is_empty()));
    assert_eq!(text(&profile, &format(Format::Folded)), "tstamp 82400\n");
    assert!(text(&profile, &view(View::Functions)).contains("100.0%    82.40 us"));
}

#[test]
fn a_profile_opens_however_an_editor_saved_it() {
    let text = serde_json::to_string_pretty(&fixture::timed()).unwrap().replace('\n', "\r\n");
    let marked = format!("\u{feff}{text}");
    let utf16: Vec<u8> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.as_bytes(), marked.as_bytes(), &utf16] {
        assert_eq!(Profile::from_json(bytes), Ok(fixture::timed()));
    }
}

#[test]
fn every_truncation_is_called_one() {
    let saved = saved();
    for length in (1..saved.len() - 1).step_by(7) {
        let error = Profile::from_json(&saved[..length]);
        assert!(matches!(error, Err(ProfileError::Truncated { .. })), "{length}: {error:?}");
    }
}

#[test]
fn other_files_are_refused_by_cause() {
    assert!(refusal(b" \n").contains("empty"));
    for foreign in [&b"\x1f\x8b\x08"[..], b"[1]", b"implement X;", br#"{"version": 3}"#] {
        assert!(refusal(foreign).starts_with("not a cost profile"));
    }
    let newer = br#"{"format": "cost-profile", "version": 2, "files": 7}"#;
    assert!(refusal(newer).contains("version 2, newer"));
    assert!(refusal(br#"{"format": "cost-profile", "version": 1}"#).contains("no \"files\""));
}

#[test]
fn damage_is_named() {
    let cases = [
        ("/instructions/3/file", json!(9), "refers to file 9, but has 2"),
        ("/instructions/3/count", json!(u64::MAX), "counts are larger"),
        ("/instructions/3/total_ns", json!(-1.5), "a time of -1.5 ns"),
        ("/instructions/3/total_ns", json!(1e308), "times are longer"),
        ("/functions/1/instructions/start", json!(2), "function 1 has instructions"),
        ("/tree/1/parent", json!(1), "node 1"),
        ("/outliers/0/after/0/0", json!(99), "instruction 99"),
        ("/mode", json!("fast"), "unknown variant `fast`"),
    ];
    for (pointer, value, cause) in cases {
        let mut json = serde_json::to_value(fixture::timed()).unwrap();
        *json.pointer_mut(pointer).unwrap() = value;
        let message = refusal(json.to_string().as_bytes());
        assert!(message.contains(cause), "{message}");
    }
}

fn leaves<'v>(value: &'v mut Value, found: &mut Vec<&'v mut Value>) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| leaves(item, found)),
        Value::Object(fields) => fields.values_mut().for_each(|field| leaves(field, found)),
        leaf => found.push(leaf),
    }
}

/// Whatever opens must give every report, and merge with itself or say why not.
fn use_if_it_opens(bytes: &[u8]) {
    let Ok(profile) = Profile::from_json(bytes) else { return };
    for options in every_report() {
        render(&profile, &options, &mut std::io::sink()).unwrap();
    }
    if let Ok(sum) = profile.clone().merge(&profile) {
        assert_eq!(sum.instructions.len(), profile.instructions.len());
    }
}

fn odd_value() -> impl Strategy<Value = Value> {
    prop_oneof![
        4 => (0..25u64).prop_map(Value::from),
        2 => (0..64u32).prop_map(|bits| Value::from(1u64 << bits)),
        1 => any::<f64>().prop_map(Value::from),
        1 => any::<String>().prop_map(Value::from),
        1 => Just(Value::Null),
    ]
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_bytes_give_a_result_or_an_error(bytes: Vec<u8>) {
        use_if_it_opens(&bytes);
    }

    #[test]
    fn changed_bytes_give_a_result_or_an_error(at: prop::sample::Index, byte: u8) {
        let mut bytes = saved();
        *at.get_mut(&mut bytes) = byte;
        use_if_it_opens(&bytes);
    }

    #[test]
    fn changed_values_give_a_result_or_an_error(
        changes in prop::collection::vec((any::<prop::sample::Index>(), odd_value()), 1..3)
    ) {
        let mut json = serde_json::to_value(fixture::timed()).unwrap();
        let mut found = Vec::new();
        leaves(&mut json, &mut found);
        for (at, value) in changes {
            **at.get_mut(&mut found) = value;
        }
        use_if_it_opens(json.to_string().as_bytes());
    }

    #[test]
    fn times_survive_to_the_last_bit(ns in 0.0..1e9) {
        let mut profile = fixture::timed();
        profile.instructions[0].mean_ns = Some(ns / 3.0);
        prop_assert_eq!(Profile::from_json(&bytes(&profile, &format(Format::Json))), Ok(profile));
    }
}
