use cost::toolkit::plot::{self, Figure, Kind, PlotError, PlotOptions};
use cost::view::format::width;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::read;

const KINDS: [Kind; 3] = [Kind::Line, Kind::Dots, Kind::Histogram];

/// Values from 20 to 24, with outliers in three layers.
fn base() -> String {
    let value = |n: usize| match n {
        30 => 9000,
        60 | 61 => 400,
        90 => 60,
        _ => 20 + n * n % 5,
    };
    (1..=100).fold("BASE:1l:Observation::Time:us".into(), |line, n| format!("{line} {}", value(n)))
}

fn figures(text: &str, kind: Kind, outlier_layers: u8, origin: bool) -> Vec<Figure> {
    let options = PlotOptions { kind: Some(kind), outlier_layers, origin };
    plot::figures(&read(text).unwrap(), options).unwrap()
}

#[test]
fn in_a_terminal() {
    let draw = |text: &str, kind, layers, origin| {
        plot::terminal(&figures(text, kind, layers, origin), Some(70), false)
    };
    let plots = [
        draw(&base(), Kind::Line, 0, false),
        draw(&base(), Kind::Dots, 2, true),
        draw(&base(), Kind::Histogram, 1, true),
        draw(&base(), Kind::Histogram, 3, false),
        draw("0.1\n0.3\n0.3\n0.25\n", Kind::Histogram, 0, false),
        draw("7", Kind::Line, 1, false),
    ];
    insta::assert_snapshot!(plots.join("\n"));
}

#[test]
fn each_layer_of_outliers_is_counted() {
    let removal = |layers| figures(&base(), Kind::Line, layers, false).remove(0).removal;
    assert_eq!(removal(0), None);
    assert_eq!(removal(1).unwrap(), "1 outlier removed from 100");
    assert_eq!(removal(3).unwrap(), "4 outliers removed from 100, in layers of 1, 2, 1");
}

#[test]
fn grap_keeps_each_observation_in_its_place() {
    let grap = plot::grap(&figures("1 1 1 1 50 1 1 1 2", Kind::Line, 1, false));
    assert!(grap.ends_with("draw solid\n1 1\n2 1\n3 1\n4 1\n6 1\n7 1\n8 1\n9 2\n.G2\n"), "{grap}");
}

#[test]
fn a_long_series_keeps_its_spike_and_stays_small() {
    let line: String = (0..100_000).map(|n| if n == 54_320 { "777 " } else { "1 " }).collect();
    let figures = figures(&line, Kind::Line, 0, false);
    assert!(plot::grap(&figures).contains("\n54321 777\n"));
    assert!(plot::svg(&figures).len() < 40_000);
}

#[test]
fn labels_stay_text() {
    let figures = figures("<b>&\"\\é$\x1b[2J:1l:x::y:us 1 2", Kind::Line, 0, false);
    assert!(plot::svg(&figures).contains("&lt;b&gt;&amp;&quot;\\é$␛[2J"));
    assert!(plot::grap(&figures).contains(r#"top "<b>&\(dq\(rs\[u00E9]\(Do\[u241B][2J""#));
    assert!(!plot::terminal(&figures, None, false).contains('\x1b'));
}

#[test]
fn there_must_be_observations() {
    let error = |text| plot::figures(&read(text).unwrap(), PlotOptions::default()).err();
    assert_eq!(error("\n\n"), Some(PlotError::Empty));
    assert_eq!(error("A:summary:Sample:n:Time:us 9 2 1 3 1"), Some(PlotError::OnlySummaries));
}

fn draw_every_way(bytes: &[u8], outlier_layers: u8, origin: bool) {
    let Ok(series) = read(bytes) else { return };
    for kind in KINDS.map(Some) {
        let Ok(figures) = plot::figures(&series, PlotOptions { kind, outlier_layers, origin })
        else {
            return;
        };
        let text = plot::terminal(&figures, Some(80), false);
        assert!(text.lines().all(|line| width(line) <= 80), "{text}");
        assert!(plot::svg(&figures).trim_end().ends_with("</svg>"));
        assert!(!plot::grap(&figures).contains("NaN "));
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1999),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_bytes_give_a_plot_or_an_error(
        bytes in prop_oneof![
            any::<Vec<u8>>(),
            "(\\PC{0,9}(:\\PC{0,9}){3,6})?( -?[0-9]{1,3}(\\.[0-9])?\r?\n?){0,9}".prop_map(String::into_bytes),
        ],
        layers in 0..4u8,
        origin: bool,
    ) {
        draw_every_way(&bytes, layers, origin);
    }

    #[test]
    fn numbers_of_any_size_and_spread_are_plotted(
        centre in "-?[0-9]e-?[0-9]{1,2}|0|1e-3[0-2][0-9]",
        spread in -20..3,
        offsets in prop::collection::vec(-9..9, 1..12),
        layers in 0..4u8,
        origin: bool,
    ) {
        let centre: f64 = centre.parse().unwrap();
        let value = |&offset: &i32| centre * (1.0 + f64::from(offset) * 10f64.powi(spread));
        let column: String = offsets.iter().map(|n| format!("{:e}\n", value(n))).collect();
        draw_every_way(column.as_bytes(), layers, origin);
    }
}
