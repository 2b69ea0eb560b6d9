use super::{Error, Files, Pairs, answer};
use crate::find::{self, DocumentText, Supply};
use crate::tools::grep_with_documents;
use crate::wit::exports::rootbound::files::search::{Document, Guest, Output, Passage, Progress};

impl Guest for Files {
    fn grep(
        settings: Pairs,
        name: String,
        arguments: String,
        documents: Vec<Document>,
        most_needed: u32,
    ) -> Result<Progress, Error> {
        let by_path = documents.into_iter().map(|Document { path, passages, gap }| {
            (path, find::Document { text: passages.map(joined), gap })
        });
        let supply = Supply::new(by_path.collect(), most_needed as usize);
        let (output, needed) =
            answer(&settings, |settings, _| grep_with_documents(settings, &name, &arguments, supply))?;
        if !needed.is_empty() {
            return Ok(Progress::Needs(needed));
        }
        Ok(Progress::Done(Output { text: output.text, cursor: output.cursor }))
    }
}

fn joined(passages: Vec<Passage>) -> DocumentText {
    let mut joined = DocumentText::default();
    for Passage { place, text } in passages {
        joined.push(place, &text);
    }
    joined
}
