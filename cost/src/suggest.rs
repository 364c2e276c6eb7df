//! What a mistyped name was meant to be.

/// The known name that is nearest to `typed`, if any is near enough to be a slip.
pub fn nearest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    let slips = typed.chars().count().div_ceil(3);
    let distances =
        known.into_iter().map(|name| (strsim::osa_distance(&typed, &name.to_lowercase()), name));
    let near = distances.filter(|&(distance, name)| distance <= slips && distance < name.len());
    near.min_by_key(|&(distance, _)| distance).map(|(_, name)| name)
}

/// The end of an error message, such as ``; did you mean `blew`?``, or nothing.
pub fn hint<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    nearest(typed, known).map_or(String::new(), |name| format!("; did you mean `{name}`?"))
}
