//! Where the history is, how large it is, and what is wrong with it.

use std::path::Path;

use bytesize::ByteSize;
use rootbound::{Sandbox, internal};

use crate::config::Config;
use crate::sys;

pub fn describe(config: &Config, sandbox: &Sandbox, warnings: &mut Vec<String>) -> Vec<String> {
    let can_write = sandbox.roots().iter().any(|root| root.writable);
    let Some(folder) = config.history.folder().filter(|_| config.keeps_history() && can_write) else {
        return Vec::new();
    };
    let top = config.history.top_folder().unwrap_or_default();
    let nearest = top.ancestors().find(|above| above.exists()).unwrap_or(&top);
    if let Err(error) = sys::may_write(&nearest.join(".")) {
        warnings.push(format!("the history cannot be kept in {}: {error}", folder.display()));
    }
    if config.needs_tenant() || !config.tenants.is_empty() {
        let size = if config.history.is_per_tenant() {
            String::new()
        } else {
            format!(", {} in all", size_of(&folder))
        };
        return vec![format!("{}, with a folder for each tenant's root{size}", folder.display())];
    }
    let mut lines = Vec::new();
    for history in internal::histories(sandbox).iter().filter(|history| history.is_written) {
        let (name, own) = (&history.root_name, history.folder.display());
        lines.push(match internal::measure_history(&history.folder) {
            Ok(None) => format!("of {name} will be in {}, and is empty", folder.display()),
            Ok(Some(internal::Measure { entries, bytes, .. })) => {
                format!("of {name} is in {own} ({}; entries: {entries})", ByteSize(bytes))
            }
            Err(why) => {
                warnings.push(why);
                format!("of {name} is in {own}, and cannot be read")
            }
        });
    }
    lines
}

fn size_of(folder: &Path) -> ByteSize {
    let entries = ignore::WalkBuilder::new(folder).standard_filters(false).build().flatten();
    ByteSize(entries.filter_map(|entry| entry.metadata().ok()).map(|found| found.len()).sum())
}
