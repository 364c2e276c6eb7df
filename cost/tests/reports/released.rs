//! Files saved by release 0.1.0, which every later release must open whole.

use cost::profile::Profile;
use cost::report::{Format, View};
use cost::toolkit::Results;
use serde_json::Value;

use crate::{bytes, every_report, format, text, view};

const PROFILES: [&[u8]; 3] = [
    include_bytes!("released/exact.json"),
    include_bytes!("released/sample.json"),
    include_bytes!("released/count.json"),
];

/// Whether `new` holds all that `old` does. Objects may have gained fields.
fn keeps(old: &Value, new: &Value) -> bool {
    match (old, new) {
        (Value::Object(old), _) => old.iter().all(|(name, field)| keeps(field, &new[name])),
        (Value::Array(old), Value::Array(new)) => {
            old.len() == new.len() && old.iter().zip(new).all(|(old, new)| keeps(old, new))
        }
        _ => old == new,
    }
}

#[test]
fn profiles_lose_no_field_and_give_every_report() {
    for saved in PROFILES {
        let profile = Profile::from_json(saved).unwrap();
        let again = serde_json::from_slice(&bytes(&profile, &format(Format::Json))).unwrap();
        assert!(keeps(&serde_json::from_slice(saved).unwrap(), &again));
        assert!(every_report().all(|options| !bytes(&profile, &options).is_empty()));
        assert!(text(&profile, &view(View::Callgraph)).contains("Sys.sleep"));
    }
}

#[test]
fn result_lines_keep_every_number() {
    let results = Results::decode(include_bytes!("released/results.txt")).unwrap();
    let mut lengths: Vec<_> = results.series().unwrap().iter().map(|s| s.values.len()).collect();
    lengths.sort();
    assert_eq!(lengths, [5, 1000]);
}
