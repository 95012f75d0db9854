/// The known name that a mistyped one most likely stands for. Of two that are as near, the first wins.
pub fn nearest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    // Comparing costs the product of the lengths, and a name can be of any length.
    let comparable = |text: &str| text.chars().take(100).collect::<String>().to_lowercase();
    let name = comparable(name);
    let likeness = |candidate: &str| {
        let candidate = comparable(candidate);
        strsim::normalized_damerau_levenshtein(&name, &candidate) + strsim::sorensen_dice(&name, &candidate)
    };
    let scored = known.into_iter().map(|candidate| (likeness(candidate), candidate));
    scored.min_by(|a, b| b.0.total_cmp(&a.0)).map(|(_, candidate)| candidate)
}
