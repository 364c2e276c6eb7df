//! Views and exports of profiles that are built by hand, so that nothing depends on timing.

mod exports;
mod figures;
mod fixture;
mod merging;
mod own_code;
mod reading;
mod released;
mod views;

use clap::ValueEnum;
use cost::profile::Profile;
use cost::report::{Format, ReportOptions, View, render};

fn bytes(profile: &Profile, options: &ReportOptions) -> Vec<u8> {
    let mut out = Vec::new();
    render(profile, options, &mut out).unwrap();
    out
}

fn text(profile: &Profile, options: &ReportOptions) -> String {
    String::from_utf8(bytes(profile, options)).unwrap()
}

fn view(view: View) -> ReportOptions {
    ReportOptions { view: Some(view), ..ReportOptions::default() }
}

fn format(format: Format) -> ReportOptions {
    ReportOptions { format, ..ReportOptions::default() }
}

fn every_report() -> impl Iterator<Item = ReportOptions> {
    let views = View::value_variants().iter().copied().map(view);
    views.chain(Format::value_variants().iter().copied().map(format))
}
