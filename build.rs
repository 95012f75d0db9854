fn main() {
    // Cargo does not notice a file added to a folder that `include_dir!` embeds.
    println!("cargo::rerun-if-changed=benchmark_data/demo");
    println!("cargo::rerun-if-changed=prompts");
}
