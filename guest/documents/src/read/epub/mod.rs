//! EPUB as Markdown: its title and authors, then its chapters in reading order.

mod book;
#[cfg(test)]
mod tests;
mod text;

use std::mem::take;

use serde::{Deserialize, Serialize};

use self::book::{Book, Chapter};
use super::conversion::Conversion;
use super::html::{self, Position, RaisedClasses};
use super::limits;
use super::overview;
use super::package::Package;
use super::problem::{Outcome, Problem};

#[derive(Default, Deserialize, Serialize)]
struct State {
    chapter: usize,
    position: Position,
}

pub fn convert(package: &mut Package<'_>, conversion: &mut Conversion<'_>) -> Outcome<()> {
    let book = Book::read(package)?;
    let classes = raised_classes(package, &book)?;
    let resumed: Option<State> = conversion.resumed()?;
    let is_from_start = resumed.is_none();
    if is_from_start {
        conversion.output.push(&book.credits)?;
    }
    let State { chapter: first, mut position } = resumed.unwrap_or_default();
    let mut damaged = 0;
    for (index, chapter) in book.chapters.iter().enumerate().skip(first) {
        let state = |position| State { chapter: index, position };
        match add_chapter(package, chapter, take(&mut position), &classes, conversion, &state) {
            Err(Problem::Damaged(_)) => {
                damaged += 1;
                conversion
                    .output
                    .block(&format!("[damaged chapter: {}]", overview::title_of(&chapter.part)))?;
            }
            outcome => outcome?,
        }
    }
    if is_from_start && damaged > 0 {
        return report_damage(package, damaged, book.chapters.len(), conversion);
    }
    Ok(())
}

fn add_chapter(
    package: &mut Package<'_>,
    chapter: &Chapter,
    from: Position,
    classes: &RaisedClasses,
    conversion: &mut Conversion<'_>,
    state: &dyn Fn(Position) -> State,
) -> Outcome<()> {
    if let Some(mark) = chapter.mark {
        return conversion.output.block(mark);
    }
    let source = text::read(package, &chapter.part, limits::CHAPTER)?;
    html::convert(&source, from, classes, conversion, Some(state))
}

fn raised_classes(package: &mut Package<'_>, book: &Book) -> Outcome<RaisedClasses> {
    let mut classes = RaisedClasses::default();
    for part in &book.style_sheets {
        match text::read(package, part, limits::DEFINITIONS) {
            Ok(source) => classes.add(&source),
            Err(Problem::Damaged(_)) => {}
            Err(problem) => return Err(problem),
        }
    }
    Ok(classes)
}

fn report_damage(
    package: &Package<'_>,
    damaged: usize,
    all: usize,
    conversion: &mut Conversion<'_>,
) -> Outcome<()> {
    // Some shops encrypt chapters without listing them.
    if package.has("rights.xml") || package.has("META-INF/rights.xml") {
        return Err(Problem::Encrypted);
    }
    conversion.remark(format!("Chapters that are missing or damaged, and marked so: {damaged} of {all}."));
    Ok(())
}
