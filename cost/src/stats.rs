//! Arithmetic that the profiler and the reports share.

/// The middle value, or the mean of the middle two; zero if there are none.
pub fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.into_iter().collect();
    values.sort_unstable_by(f64::total_cmp);
    match values.len() {
        0 => 0.0,
        len => values[(len - 1) / 2].midpoint(values[len / 2]),
    }
}

/// Splits `whole` in proportion to `weights`, or evenly if they are all zero.
///
/// The parts add up to `whole` exactly. None exceeds its weight unless `whole` exceeds their sum.
pub fn apportion(whole: u64, weights: &[u64]) -> Vec<u64> {
    let sum: u128 = weights.iter().map(|&weight| u128::from(weight)).sum();
    let (mut reached, mut given) = (0, 0);
    let parts = weights.iter().map(|&weight| {
        reached += if sum == 0 { 1 } else { u128::from(weight) };
        let scale = if sum == 0 { weights.len() as u128 } else { sum };
        let due = ((u128::from(whole) * reached + scale / 2) / scale) as u64;
        due - std::mem::replace(&mut given, due)
    });
    parts.collect()
}

#[test]
fn medians_and_parts() {
    assert_eq!([median([3.0, 9.0, 1.0]), median([4.0, 1.0]), median([])], [3.0, 2.5, 0.0]);
    assert_eq!(apportion(10, &[1, 1, 1]), [3, 4, 3]);
    assert_eq!(apportion(5, &[0, 0]), [3, 2]);
    assert_eq!(apportion(u64::MAX >> 4, &[0, 1 << 59]), [0, u64::MAX >> 4]);
}
