//! What a mistyped name was meant to be.

/// Longer names get no suggestion, since comparing two takes the product of their lengths.
const LONGEST: usize = 64;

/// The known name that `typed` is most likely a misspelling of: the nearest, ignoring case, if
/// the two differ in at most a third of their characters.
pub fn closest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let (length, lower) = (typed.chars().count(), typed.to_lowercase());
    let near = known.into_iter().filter(|_| length <= LONGEST).filter_map(|name| {
        let other = name.chars().count();
        let allowed = (length.max(other) / 3).max(1);
        let distance = (length.abs_diff(other) <= allowed)
            .then(|| strsim::osa_distance(&lower, &name.to_lowercase()))?;
        (distance <= allowed && distance < length).then_some((distance, name))
    });
    near.min().map(|(_, name)| name)
}
