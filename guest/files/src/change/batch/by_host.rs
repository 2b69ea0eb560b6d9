//! Handing a batch to Rootbound's host. `docs/architecture.md` has the format.

use rootbound_kit::{Code, Result};
use serde_json::{Value, json};

use super::{Step, Work};
use crate::change::staged::{Purpose, Staged};
use crate::fs::{ErrorCode, File, Place};

/// Small records are written together.
const BUFFER: usize = 256 << 10;

/// Returns how many files were rewritten in place, or `None` if this host knows no batches.
pub fn carry_out(steps: &[Step<'_>]) -> Result<Option<u64>> {
    let first = &steps[0].place;
    let Some((staged, file)) = create(steps)? else { return Ok(None) };
    let size = write(&file, steps)?;
    // To any other host, a rename to the same name is nothing to do.
    let handed_over = staged.temp.rename_to(&staged.temp);
    let answer = file.stat().map(|stat| stat.size);
    // Some filesystems keep a file that is removed while open, under another name.
    drop(file);
    match (handed_over, answer) {
        (_, Ok(answer)) if answer == size => Ok(None),
        (Ok(()), answer) => Ok(Some(answer.unwrap_or(0))),
        (Err(code), answer) => {
            let failed = answer.ok().and_then(|number| steps.get(number as usize));
            Err(failure(failed.map_or(first, |step| &step.place), code))
        }
    }
}

/// The batch goes to the top of the root, where the host looks for it after a crash. If that folder
/// cannot be changed, one on the way to a file does.
fn create<'a>(steps: &[Step<'a>]) -> Result<Option<(Staged<'a>, File)>> {
    let first = &steps[0].place;
    for beside in steps.iter().flat_map(|step| step.place.lineage()) {
        match Staged::file(&beside, Purpose::Batch) {
            Ok((staged, descriptor)) => return Ok(Some((staged, File::new(descriptor, first.shown())))),
            Err(ErrorCode::Access | ErrorCode::ReadOnly | ErrorCode::NotPermitted) => {}
            Err(ErrorCode::NoEntry | ErrorCode::NotDirectory) => {}
            Err(code) => return Err(first.change_failure(code)),
        }
    }
    Ok(None)
}

/// Returns the size.
fn write(file: &File, steps: &[Step<'_>]) -> Result<u64> {
    let mut buffer = Vec::new();
    let mut offset = 0;
    let mut flush = |bytes: &[u8]| {
        offset += bytes.len() as u64;
        file.write(offset - bytes.len() as u64, bytes)
    };
    for step in steps {
        buffer.extend(line(step).to_string().as_bytes());
        buffer.push(b'\n');
        let content = if let Work::Put { bytes, .. } = &step.work { &bytes[..] } else { &[] };
        if buffer.len() + content.len() < BUFFER {
            buffer.extend(content);
            continue;
        }
        flush(&buffer)?;
        flush(content)?;
        buffer.clear();
    }
    flush(&buffer)?;
    Ok(offset)
}

fn line(step: &Step<'_>) -> Value {
    let path = |place: &Place<'_>| json!({"root": place.root.name, "path": place.path});
    let at = path(&step.place);
    match &step.work {
        Work::Put { bytes, like } => {
            json!({"action": "put", "at": at, "size": bytes.len(), "like": like.as_ref().map(path)})
        }
        Work::Remove => json!({"action": "remove", "at": at}),
        Work::RemoveTree => json!({"action": "remove-tree", "at": at}),
        Work::MakeFolder => json!({"action": "make-folder", "at": at}),
    }
}

fn failure(place: &Place<'_>, code: ErrorCode) -> rootbound_kit::Error {
    match code {
        ErrorCode::Interrupted => place.error(
            Code::CHANGED,
            "was changed meanwhile, by another program or under another of its names in this call.",
        ),
        code => place.change_failure(code),
    }
}
