/// A name without what people vary in it: `Jump Depth`, `jump_depth` and `jumpDepth` all give `jumpdepth`.
pub fn plain_name(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
