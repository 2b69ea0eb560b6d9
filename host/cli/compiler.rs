//! Gets a layer into the cache once Landlock is on.
//!
//! A process that could write to the cache could plant code for the next one, so a confined process only reads
//! there. It leaves a child outside, which takes nothing from it but the name of an embedded part.

use std::io::{self, BufRead, Read, Write};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::Mutex;

use anyhow::Result;
use rootbound::Runtime;
use rootbound::internal::{self, Part};

struct Compiler(Child);

/// Starts the child if a layer is not cached yet. Returns the folder that this process must be able to read.
pub fn prepare(runtime: &Runtime, only_tool: Option<&str>) -> Option<PathBuf> {
    let cache = internal::cache_of_layers(runtime, only_tool).filter(|_| crate::sys::MAY_HAVE_LANDLOCK)?;
    if !Part::ALL.into_iter().all(|part| cache.has(part)) {
        match command().and_then(|mut command| command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()) {
            Ok(child) => {
                let child = Mutex::new(Compiler(child));
                cache.fill_with(move |part| _ = child.lock().map(|mut child| child.ask(part)));
            }
            Err(error) => tracing::debug!(%error, "no child can fill the cache"),
        }
    }
    cache.folder().map(Into::into)
}

/// The child's side, which ends with its parent. Each part gets a process of its own, to give the memory back.
pub fn serve() -> Result<()> {
    for part in io::stdin().lock().lines() {
        command()?.args(["--", &part?]).stdin(Stdio::null()).stdout(Stdio::null()).status()?;
        writeln!(io::stdout())?;
    }
    Ok(())
}

impl Compiler {
    /// Returns once the child has done what it can.
    fn ask(&mut self, part: &str) -> Option<()> {
        writeln!(self.0.stdin.as_mut()?, "{part}").ok()?;
        self.0.stdout.as_mut()?.read_exact(&mut [0]).ok()
    }
}

impl Drop for Compiler {
    /// Waiting closes the child's input. A container's first process may never reap an orphan.
    fn drop(&mut self) {
        let _ = self.0.wait();
    }
}

fn command() -> io::Result<Command> {
    let mut command = Command::new(std::env::current_exe()?);
    // A client waits for the server's stderr to close.
    command.arg("compile").stderr(Stdio::null());
    Ok(command)
}
