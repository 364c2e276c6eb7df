//! Scales whose ends and ticks fall on round numbers.

use crate::view::format;

/// A range narrower than this, against its size, would need more digits than a tick can show.
const FINEST: f64 = 1e-9;
const TINIEST: f64 = 1e-100;

/// `steps` equal steps, the first of which starts `first` steps from zero.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Axis {
    first: f64,
    step: f64,
    pub steps: usize,
}

impl Axis {
    /// Covers `low..=high` in about `most` steps or fewer. Whole numbers get whole steps.
    pub fn covering((low, high): (f64, f64), most: usize, whole: bool) -> Axis {
        let size = low.abs().max(high.abs());
        let span = if high > low { high - low } else { size };
        let rough = (span / most as f64).max(size * FINEST).max(if whole { 1.0 } else { TINIEST });
        let power = 10f64.powi(rough.log10().floor() as i32);
        let round = [1.0, 2.0, 5.0].into_iter().find(|round| round * power >= rough);
        let step = round.unwrap_or(10.0) * power;
        let (first, last) = (steps_to(low, step).floor(), steps_to(high, step).ceil());
        Axis { first, step, steps: ((last - first) as usize).max(1) }
    }

    /// The same range, with a further step if `high` lies on its end, for steps that are bins.
    pub fn with_room_for(self, high: f64) -> Axis {
        Axis { steps: self.steps.max(self.bin(high) + 1), ..self }
    }

    /// The step that holds `value`: each includes its start but not its end.
    pub fn bin(&self, value: f64) -> usize {
        (steps_to(value, self.step).floor() - self.first) as usize
    }

    pub fn tick(&self, index: usize) -> f64 {
        (self.first + index as f64) * self.step + 0.0
    }

    pub fn range(&self) -> (f64, f64) {
        (self.tick(0), self.tick(self.steps))
    }

    /// How far along `value` lies, from 0 to 1.
    pub fn place(&self, value: f64) -> f64 {
        ((value / self.step - self.first) / self.steps as f64).clamp(0.0, 1.0)
    }

    /// Each tick's value and label.
    pub fn ticks(&self) -> impl Iterator<Item = (f64, String)> {
        (0..=self.steps).map(|index| (self.tick(index), self.label(self.tick(index))))
    }

    pub fn widest_label(&self) -> usize {
        self.ticks().map(|(_, label)| label.len()).max().unwrap_or(0)
    }

    /// A value with as many digits as tell one tick from the next.
    pub fn label(&self, value: f64) -> String {
        let last_digit = (self.step.log10() + FINEST).floor();
        if value == 0.0 {
            "0".into()
        } else if last_digit < -9.0 || value.abs() >= 1e15 {
            let decimals = (value.abs().log10().floor() - last_digit) as usize;
            format!("{value:.decimals$e}")
        } else if last_digit >= 0.0 {
            format::number(value)
        } else {
            format!("{value:.*}", -last_digit as usize)
        }
    }
}

/// `value / step`, except that 0.3 is exactly three steps of 0.1.
fn steps_to(value: f64, step: f64) -> f64 {
    let steps = value / step;
    if (steps - steps.round()).abs() <= steps.abs() * 1e-14 { steps.round() } else { steps }
}
