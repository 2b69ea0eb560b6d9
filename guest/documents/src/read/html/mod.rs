//! HTML as Markdown, for web pages, mails, the chapters of a book, the outputs of a notebook and MathML.
//!
//! Books that claim to be XHTML often are not, so this takes unclosed and stray tags as a browser does. It builds
//! no tree, unlike the libraries for that, and so can start again in the middle of a chapter.

mod charset;
mod css;
mod elements;
mod list;
mod math;
pub mod page;
mod table;
#[cfg(test)]
mod tests;
mod tokens;
mod writer;

use serde::{Deserialize, Serialize};

pub use self::charset::decode;
pub use self::css::RaisedClasses;
pub use self::tokens::{Tag, Token, Tokens};
use self::writer::{Nesting, Writer};
use super::conversion::{Conversion, Purpose};
use super::flow::{Blocks, BlocksState, Lines, Paragraph, Role, Sink};
use super::problem::{Outcome, Problem};

const DAMAGED: &str = "[damaged HTML]";

/// Where a conversion can start again.
#[derive(Default, Deserialize, Serialize)]
pub struct Position {
    offset: usize,
    nesting: Nesting,
    blocks: BlocksState,
}

/// A sink that can add to its last table, so that a long one need not be held.
pub trait Output: Sink {
    fn row(&mut self, cells: Vec<String>) -> Outcome<()>;

    fn plain(&mut self, text: String) -> Outcome<()> {
        self.paragraph(Paragraph { text, role: Role::Text, marker: None, level: 0 })
    }
}

/// Converts `source` from a position on. With `state`, it offers a bookmark before each block.
pub fn convert<State: Serialize>(
    source: &str,
    from: Position,
    classes: &RaisedClasses,
    conversion: &mut Conversion<'_>,
    state: Option<&dyn Fn(Position) -> State>,
) -> Outcome<()> {
    let mut tokens = Tokens::new(source.get(from.offset..).ok_or(Problem::BadCursor)?);
    let mut writer = Writer::new(conversion.purpose(), classes);
    writer.reopen(from.nesting)?;
    let mut output = Blocks::new(conversion, from.blocks);
    let outcome = loop {
        let token = match tokens.next() {
            Some(Ok(token)) => token,
            Some(Err(problem)) => break Err(problem),
            None => break Ok(()),
        };
        if let (Token::Start(tag), Some(state)) = (&token, state) {
            writer.make_way(tag, &mut output)?;
            if writer.can_start_again_at(tag) {
                let offset = from.offset + tag.offset;
                output.bookmark(|blocks| state(Position { offset, nesting: writer.nesting(), blocks }))?;
            }
        }
        writer.add(token, &mut output)?;
    };
    // What came before any damage is kept.
    writer.finish(&mut output)?;
    output.finish()?;
    outcome
}

pub fn plain_text(source: &str, purpose: Purpose) -> Outcome<String> {
    let mut lines = Lines::default();
    write(source, purpose, &mut lines)?;
    Ok(lines.0.into_string())
}

/// Adds `source` to a text that is under way, without bookmarks. Damage at its end gets a mark.
pub fn write(source: &str, purpose: Purpose, output: &mut dyn Output) -> Outcome<()> {
    let classes = RaisedClasses::default();
    let mut writer = Writer::new(purpose, &classes);
    for token in Tokens::new(source) {
        match token {
            Err(Problem::Damaged(_)) => {
                writer.finish(output)?;
                return output.plain(DAMAGED.into());
            }
            token => writer.add(token?, output)?,
        }
    }
    writer.finish(output)
}

impl Output for Blocks<'_, '_> {
    fn row(&mut self, cells: Vec<String>) -> Outcome<()> {
        self.conversion.output.row(&cells)
    }
}

impl Output for Lines {
    fn row(&mut self, cells: Vec<String>) -> Outcome<()> {
        self.table(&[cells])
    }
}
