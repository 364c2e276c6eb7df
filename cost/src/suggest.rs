//! What a mistyped name was meant to be.

/// The candidate that `name` is most likely a slip for, if any is near enough.
pub fn closest<'a>(name: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let name = name.to_lowercase();
    let distances = known.map(|word| (strsim::osa_distance(&name, &word.to_lowercase()), word));
    let (distance, word) = distances.min_by_key(|(distance, _)| *distance)?;
    (distance * 3 <= name.chars().count().max(word.chars().count())).then_some(word)
}

/// The end of an error message: the name that `typed` is a slip for, or else `otherwise`.
pub fn hint<'a>(typed: &str, known: impl Iterator<Item = &'a str>, otherwise: &str) -> String {
    closest(typed, known).map_or(otherwise.into(), |name| format!("did you mean `{name}`?"))
}
