//! The files that people bring in place of a text file, known by their content whatever they are named.

const AS_CSV: &str = "Save the sheet as \"CSV UTF-8\", and give that file";

/// Says what such a file is, and how to get text from it. The words follow the file's name.
pub fn refuse_other_formats(bytes: &[u8]) -> Result<(), String> {
    let is_zip = bytes.starts_with(b"PK\x03\x04");
    let holds = |name: &[u8]| bytes.windows(name.len()).any(|window| window == name);
    let (kind, remedy) = if bytes.starts_with(b"PAR1") && bytes.contains(&0) {
        (
            "a Parquet file",
            "Convert it to JSON Lines, as with pandas: \
             read_parquet(FILE).to_json('rows.jsonl', orient='records', lines=True, date_format='iso')",
        )
    } else if is_zip && holds(b"xl/workbook.") {
        ("an Excel workbook", AS_CSV)
    } else if bytes.starts_with(b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1") {
        ("an Excel workbook in the old format, or another Office file", AS_CSV)
    } else if is_zip && holds(b"opendocument.spreadsheet") {
        ("an OpenDocument workbook", "Save the sheet as CSV in UTF-8, and give that file")
    } else if is_zip {
        ("a zip archive", "Unpack it with `unzip`, and give the file inside")
    } else if bytes.starts_with(b"\x1f\x8b") {
        ("compressed with gzip", "Unpack it with `gunzip`, and give that file")
    } else if bytes.starts_with(b"version https://git-lfs.github.com/spec/") {
        (
            "a Git LFS pointer, not the data itself",
            "Run `git lfs pull` in its repository to download the data",
        )
    } else {
        return Ok(());
    };
    Err(format!("is {kind}. {remedy}"))
}
