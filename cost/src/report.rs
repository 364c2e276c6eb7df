//! The one way from a profile to a report: choose a view or a format, and [`render`] it.

use std::io;

use crate::export;
pub use crate::profile::Measure;
use crate::profile::Profile;
use crate::selection::{self, Report};
pub use crate::selection::{Format, ReportError, ReportOptions, Sort, View};

/// Writes a report. Nothing is written if the options do not suit the profile.
///
/// The profile must be consistent, as one from a run or from [`Profile::from_json`] is.
pub fn render(
    profile: &Profile,
    options: &ReportOptions,
    out: &mut dyn io::Write,
) -> Result<(), ReportError> {
    let profile = selection::prepare(profile, options)?;
    Ok(export::write(&Report::new(&profile, options)?, out)?)
}

impl Profile {
    /// A view as plain text, with its defaults. [`render`] takes options and gives other formats.
    pub fn view(&self, view: View) -> String {
        let options = ReportOptions { view: Some(view), ..ReportOptions::default() };
        crate::view::text(&Report::whole(self, &options))
    }
}
