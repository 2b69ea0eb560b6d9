use super::{Error, Files, Pairs, answer};
use crate::change::{self, Content, Slips};
use crate::wit::exports::rootbound::files::write::{Edit, Edited, Guest, Mode};

impl Guest for Files {
    fn write_file(
        settings: Pairs,
        path: String,
        content: Vec<u8>,
        mode: Mode,
        if_hash: Option<String>,
    ) -> Result<Option<String>, Error> {
        answer(&settings, |settings, roots| {
            let content = Content::Bytes(&content);
            change::write_file(
                settings,
                &roots.locate_new(&path)?,
                content,
                mode.into(),
                if_hash.as_deref(),
                Slips::Written,
            )
            .map(|written| written.note)
        })
    }

    fn edit_file(
        settings: Pairs,
        path: String,
        edits: Vec<Edit>,
        dry_run: bool,
        if_hash: Option<String>,
    ) -> Result<Edited, Error> {
        let edits = edits.iter().map(|edit| change::Edit {
            old_text: &edit.old_text,
            new_text: &edit.new_text,
            replace_all: edit.replace_all,
        });
        let edits: Vec<_> = edits.collect();
        answer(&settings, |settings, roots| {
            let place = roots.locate(&path)?;
            let change::Edited { diff, note } = change::edit_file(
                settings,
                &place,
                &edits,
                None,
                dry_run,
                if_hash.as_deref(),
                Slips::Written,
            )?;
            Ok(Edited { diff, note })
        })
    }

    fn delete_file(settings: Pairs, path: String) -> Result<(), Error> {
        answer(&settings, |_, roots| change::delete_file(&roots.locate(&path)?))
    }

    fn make_dir(settings: Pairs, path: String) -> Result<(), Error> {
        answer(&settings, |_, roots| change::make_dir(&roots.locate_new(&path)?).map(drop))
    }

    fn remove_dir(settings: Pairs, path: String) -> Result<(), Error> {
        answer(&settings, |_, roots| change::remove_dir(&roots.locate(&path)?))
    }

    fn move_file(
        settings: Pairs,
        source: String,
        destination: String,
        overwrite: bool,
    ) -> Result<Option<String>, Error> {
        answer(&settings, |_, roots| {
            change::move_file(roots, &roots.locate(&source)?, &roots.locate_new(&destination)?, overwrite)
        })
    }

    fn copy_file(
        settings: Pairs,
        source: String,
        destination: String,
        overwrite: bool,
    ) -> Result<Option<String>, Error> {
        answer(&settings, |_, roots| {
            change::copy_file(roots, &roots.locate(&source)?, &roots.locate_new(&destination)?, overwrite)
        })
    }
}

impl From<Mode> for change::Mode {
    fn from(mode: Mode) -> Self {
        match mode {
            Mode::Overwrite => Self::Overwrite,
            Mode::Create => Self::Create,
            Mode::Append => Self::Append,
        }
    }
}
