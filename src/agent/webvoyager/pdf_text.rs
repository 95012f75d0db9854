//! The text of a PDF, read in a process of its own.
//!
//! On a malformed file the parser may panic, overflow its stack, loop or take all memory. Only a process can
//! be stopped in all of these cases.

use std::io::{self, Read, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;

use anyhow::Context;
use pdf_extract::{Document, PlainTextOutput, output_doc_page};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::process::Command;

/// Processor time, so that a busy machine reads as much of a file as an idle one.
const CPU_SECONDS: libc::rlim_t = 30;
const MEMORY_BYTES: libc::rlim_t = 2 << 30;
const TEXT_BYTES: u64 = 16 << 20;
const DEADLINE: Duration = Duration::from_secs(600);

pub struct PdfText {
    pub text: String,
    /// Every page was read.
    pub complete: bool,
}

/// An error is this machine's fault, never the file's.
pub async fn extract(pdf: &[u8]) -> io::Result<PdfText> {
    let mut child = Command::new(this_program()?)
        .arg("pdf-text")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        // Else Ctrl-C would reach it, and make a sound file look broken.
        .process_group(0)
        .kill_on_drop(true)
        .spawn()?;
    let (mut input, output) = child.stdin.take().zip(child.stdout.take()).ok_or(io::ErrorKind::BrokenPipe)?;
    let exchange = async move {
        // It reads all before it prints anything. If it dies first, its status says so.
        let _ = input.write_all(pdf).await;
        drop(input);
        let mut text = Vec::new();
        output.take(TEXT_BYTES).read_to_end(&mut text).await?;
        let complete = child.wait().await?.success();
        Ok(PdfText { text: String::from_utf8_lossy(&text).trim().into(), complete })
    };
    tokio::time::timeout(DEADLINE, exchange).await?
}

fn this_program() -> io::Result<PathBuf> {
    // This name holds even if the binary is replaced during a run.
    let running = PathBuf::from("/proc/self/exe");
    if running.exists() { Ok(running) } else { std::env::current_exe() }
}

/// The other process's side: prints the text of the PDF on standard input. Each page is printed as soon as it
/// is read, so that a crash loses only those after it.
pub fn print_pdf_text() -> anyhow::Result<()> {
    limit_this_process();
    let mut pdf = Vec::new();
    io::stdin().read_to_end(&mut pdf)?;
    let mut document = Document::load_mem(&pdf).context("standard input is not a PDF")?;
    if document.is_encrypted() {
        // Many files are encrypted with no password, only to forbid editing.
        document.decrypt("").context("the PDF needs a password")?;
    }
    let mut unread = 0;
    for number in document.get_pages().into_keys() {
        let mut text = String::new();
        let read = catch_unwind(AssertUnwindSafe(|| {
            output_doc_page(&document, &mut PlainTextOutput::new(&mut text), number)
        }));
        unread += u32::from(!matches!(read, Ok(Ok(()))));
        if !text.trim().is_empty() {
            writeln!(io::stdout(), "(Page {number})\n{}\n", text.trim())?;
        }
    }
    anyhow::ensure!(unread == 0, "{unread} of the PDF's pages could not be read");
    Ok(())
}

fn limit_this_process() {
    for (resource, most) in
        [(libc::RLIMIT_CPU, CPU_SECONDS), (libc::RLIMIT_DATA, MEMORY_BYTES), (libc::RLIMIT_CORE, 0)]
    {
        // SAFETY: the pointer is to a live value. The call is refused only where the limit is lower already.
        unsafe { libc::setrlimit(resource, &libc::rlimit { rlim_cur: most, rlim_max: most }) };
    }
}
