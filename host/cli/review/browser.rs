//! Opening the page without putting its secret into a process's arguments, which other users can read.

use std::io::{self, Write};
use std::path::Path;

use tempfile::TempPath;

/// A private file that sends the browser on to the page. Dropping it removes the file.
pub struct Redirect(#[expect(dead_code, reason = "it is held to be dropped")] TempPath);

impl Redirect {
    /// The file goes into a root's `history`, since no grant reaches one.
    pub fn open(history: &Path, address: &str) -> io::Result<Self> {
        let mut file = tempfile::Builder::new().prefix("review-").suffix(".html").tempfile_in(history)?;
        write!(
            file,
            "<!doctype html><meta charset=\"utf-8\"><meta http-equiv=\"refresh\" content=\"0;url={address}\">\
             <title>Rootbound review</title><a href=\"{address}\">Open the review</a>"
        )?;
        let path = file.into_temp_path();
        open::that_detached(&path)?;
        Ok(Self(path))
    }
}
