//! Text in the form in which it is compared, with the way back to its offsets.
//!
//! Any run of line and paragraph ends is one line end, since `read_document` shows no empty paragraphs. A loose
//! form also evens out spaces, quotes and hyphens, which a model cannot be trusted to copy.

use super::flow::{CELL, EDGE, EMPHASIS, NOTATION, PARAGRAPH, is_space};

const BREAKS: [char; 3] = ['\n', PARAGRAPH, EDGE];

pub struct Folded {
    pub text: String,
    /// Pairs of offsets, folded and original, from which the two texts run alike.
    steps: Vec<(u32, u32)>,
}

impl Folded {
    pub fn new(original: &str, is_loose: bool) -> Self {
        let mut folded = Self { text: String::with_capacity(original.len()), steps: vec![(0, 0)] };
        let is_in_run = |character| match is_loose {
            true => is_space(character) || character == CELL,
            false => BREAKS.contains(&character),
        };
        let mut at = 0;
        while let Some(character) = original[at..].chars().next() {
            let rest = &original[at..];
            let run = &rest[..rest.find(|next| !is_in_run(next)).unwrap_or(rest.len())];
            if run.is_empty() {
                folded.text.extend(if is_loose { plain(character) } else { Some(character) });
            } else if run.contains(CELL) {
                folded.text.push(CELL);
                for (offset, _) in run.match_indices(CELL).skip(1) {
                    folded.align(at + offset);
                    folded.text.push(CELL);
                }
            } else {
                folded.text.push(if run.contains(BREAKS) { '\n' } else { ' ' });
            }
            at += run.len().max(character.len_utf8());
            folded.align(at);
        }
        folded
    }

    pub fn original(&self, at: usize) -> usize {
        let (folded, original) = self.steps[self.steps.partition_point(|step| step.0 as usize <= at) - 1];
        original as usize + (at - folded as usize)
    }

    pub fn folded(&self, at: usize) -> usize {
        let next = self.steps.partition_point(|step| step.1 as usize <= at);
        let (folded, original) = self.steps[next - 1];
        let most = self.steps.get(next).map_or(self.text.len(), |step| step.0 as usize);
        self.text.floor_char_boundary(most.min(folded as usize + (at - original as usize)))
    }

    /// Notes that the end of the text so far stands for the offset `original`.
    fn align(&mut self, original: usize) {
        let (step, last) = ((self.text.len() as u32, original as u32), self.steps[self.steps.len() - 1]);
        if step.0 - last.0 != step.1 - last.1 {
            self.steps.push(step);
        }
    }
}

fn plain(character: char) -> Option<char> {
    Some(match character {
        EMPHASIS | NOTATION => return None,
        '\u{AD}' | '\u{200B}' | '\u{200E}' | '\u{200F}' | '\u{2060}' | '\u{FEFF}' => return None,
        '‘' | '’' | '‚' => '\'',
        '“' | '”' | '„' => '"',
        '\u{2010}' | '\u{2011}' => '-',
        _ => character,
    })
}
