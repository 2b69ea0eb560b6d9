use super::{Files, Pairs, answer};
use crate::tools::{Worked, work};
use crate::wit::exports::rootbound::files::parts::{Guest, Part};

impl Guest for Files {
    fn work(settings: Pairs, name: String, arguments: String, task: String, pieces: u32) -> Option<Part> {
        let worked =
            answer(&settings, |settings, roots| work(roots, settings, &name, &arguments, &task, pieces));
        let Worked { result, fill, rest } = worked.ok()??;
        Some(Part { result, fill, rest })
    }
}
