//! Writing many whole files, all or none.

use rootbound_kit::{Code, Error, Result, Settings};

use super::transaction::{Load, Transaction};
use super::write::{Mode, Target};
use crate::fs::{Kind, Roots};

pub struct NewFile {
    pub path: String,
    /// None makes a folder.
    pub content: Option<Vec<u8>>,
    pub mode: Mode,
    pub if_hash: Option<String>,
}

/// Returns the host's note.
pub fn write_files(
    roots: &Roots,
    settings: &Settings,
    files: Vec<NewFile>,
    dry_run: bool,
) -> Result<Option<String>> {
    Load::check_files(files.len())?;
    let size = files.iter().flat_map(|file| &file.content).map(Vec::len).sum();
    settings.check_write_size("The content", size)?;
    let is_one = files.len() == 1;
    let mut transaction = Transaction::new();
    for NewFile { path, content, mode, if_hash } in files {
        let place = roots.locate_new(&path)?;
        match content {
            Some(_) if mode == Mode::Append => return Err(Error::invalid("write-files does not append.")),
            Some(content) => {
                let target = Target::of(&place, mode, if_hash.as_deref())?;
                transaction.put(&target.place, target.expected, &content);
            }
            None => match place.try_stat()? {
                Some(stat) if Kind::of(&stat) == Kind::Directory => {}
                Some(_) => return Err(place.error(Code::ALREADY_EXISTS, "exists and is not a folder.")),
                None => _ = transaction.make_folder(&place),
            },
        }
    }
    transaction.finish(dry_run).map_err(|refused| if is_one { refused.into() } else { refused.of_many() })
}
