//! `cost plot`.

use std::io;
use std::path::PathBuf;

use clap::{ArgAction, ValueHint};

use super::input::Inputs;
use super::output::{self, Destination};
use super::status::{Result, Status};
use crate::toolkit::plot::{self, Kind, PlotOptions};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    inputs: Inputs,
    /// How to draw [default: as the label says]
    #[arg(short = 'p', value_enum, value_name = "KIND")]
    kind: Option<Kind>,
    /// Remove what lies beyond two standard deviations; -ooo does so three times
    #[arg(short, action = ArgAction::Count)]
    outliers: u8,
    /// Include the origin
    #[arg(short)]
    zero: bool,
    /// Draw a picture in this file
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    svg: Option<PathBuf>,
    /// Print input for grap
    #[arg(short, conflicts_with = "svg")]
    grap: bool,
}

pub fn run(args: Args) -> Result {
    let destination = Destination::open(args.svg.as_deref())?;
    destination.keep(&args.inputs.files, "a file that is being plotted");
    let mut series = Vec::new();
    for input in args.inputs.read() {
        series.extend(input?.series()?);
    }
    let options = PlotOptions { kind: args.kind, outlier_layers: args.outliers, origin: args.zero };
    let figures = plot::figures(&series, options)?;

    let text = if args.svg.is_some() || args.grap {
        for figure in &figures {
            figure
                .removal
                .iter()
                .for_each(|it| output::note(format_args!("{}: {it}", figure.title)));
        }
        if args.grap { plot::grap(&figures) } else { plot::svg(&figures) }
    } else {
        plot::terminal(&figures, output::columns(io::stdout()), output::has_colour(&io::stdout()))
    };
    destination.write(|out| out.write_all(text.as_bytes()))?;
    Ok(Status::Success)
}
