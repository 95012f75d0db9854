//! Reads files from a benchmark's folder or archive.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Component, Path, PathBuf};

use anyhow::{bail, ensure};
use flate2::bufread::MultiGzDecoder;
use walkdir::WalkDir;

use crate::types::BadInput;

const MAX_MIB: u64 = 256;

/// By relative path.
pub type FileSet = BTreeMap<PathBuf, Vec<u8>>;

/// Gives the name under which a file of the source is kept, if it is wanted.
pub type FileChoice<'a> = &'a dyn Fn(&Path) -> Option<PathBuf>;

struct Reader<'a> {
    choose: FileChoice<'a>,
    files: FileSet,
    room: u64,
}

/// From a folder, a zip file (as a wheel is) or a tar file, which may be gzipped. Links are not followed.
pub fn read_source(source: &Path, choose: FileChoice<'_>) -> Result<FileSet, BadInput> {
    let mut reader = Reader { choose, files: FileSet::new(), room: MAX_MIB << 20 };
    let read = if source.is_dir() { reader.read_folder(source) } else { reader.read_archive(source) };
    read.map_err(|error| BadInput::new(format!("cannot read {}: {error:#}", source.display())))?;
    Ok(reader.files)
}

impl Reader<'_> {
    fn read_folder(&mut self, folder: &Path) -> anyhow::Result<()> {
        let folder = folder.canonicalize()?;
        // With its own name, which a choice may go by.
        let base = folder.parent().unwrap_or(&folder);
        let is_visible = |entry: &walkdir::DirEntry| {
            entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
        };
        for entry in WalkDir::new(&folder).into_iter().filter_entry(is_visible) {
            let entry = entry?;
            if let Some(name) =
                self.name_for(entry.path().strip_prefix(base)?).filter(|_| entry.file_type().is_file())
            {
                self.take(name, File::open(entry.path())?)?;
            }
        }
        Ok(())
    }

    fn read_archive(&mut self, path: &Path) -> anyhow::Result<()> {
        let mut file = BufReader::new(File::open(path)?);
        match file.fill_buf()? {
            [b'P', b'K', ..] => self.read_zip(file),
            [0x1f, 0x8b, ..] => self.read_tar(MultiGzDecoder::new(file)),
            start if start.get(257..262) == Some(b"ustar") => self.read_tar(file),
            _ => bail!("it is no folder, zip file, .tar or .tar.gz"),
        }
    }

    fn read_zip(&mut self, file: BufReader<File>) -> anyhow::Result<()> {
        let mut archive = zip::ZipArchive::new(file)?;
        for index in 0..archive.len() {
            let entry = archive.by_index(index)?;
            if let Some(name) =
                entry.enclosed_name().filter(|_| entry.is_file()).and_then(|it| self.name_for(&it))
            {
                self.take(name, entry)?;
            }
        }
        Ok(())
    }

    fn read_tar(&mut self, file: impl Read) -> anyhow::Result<()> {
        let mut archive = tar::Archive::new(file);
        for entry in archive.entries()? {
            let entry = entry?;
            if let Some(name) =
                self.name_for(&entry.path()?).filter(|_| entry.header().entry_type().is_file())
            {
                self.take(name, entry)?;
            }
        }
        // A whole archive ends with a second empty block, and gzip's checksum comes after that.
        let rest = io::copy(&mut archive.into_inner().take(self.room), &mut io::sink())?;
        ensure!(rest > 0, "the archive is cut short");
        Ok(())
    }

    /// No name leads out of the folder, and hidden files, such as those that macOS adds to an archive, are left out.
    fn name_for(&self, path: &Path) -> Option<PathBuf> {
        let is_plain = |step: Component<'_>| matches!(step, Component::Normal(name) if !name.as_encoded_bytes().starts_with(b"."));
        (self.choose)(path).filter(|name| name.components().all(is_plain))
    }

    fn take(&mut self, name: PathBuf, contents: impl Read) -> anyhow::Result<()> {
        let mut bytes = Vec::new();
        let size = contents.take(self.room + 1).read_to_end(&mut bytes)? as u64;
        ensure!(size <= self.room, "the benchmark's files are over the limit of {MAX_MIB} MiB");
        self.room -= size;
        let is_new = self.files.insert(name.clone(), bytes).is_none();
        ensure!(is_new, "it holds {} twice; name just one copy of the benchmark", name.display());
        Ok(())
    }
}

/// What follows the last folder of this name, so that an archive may wrap its files in further folders.
pub fn below<'a>(path: &'a Path, folder: &str) -> Option<&'a Path> {
    path.strip_prefix(path.ancestors().find(|step| step.ends_with(folder))?).ok()
}
