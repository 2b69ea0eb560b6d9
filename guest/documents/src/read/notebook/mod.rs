//! Jupyter notebooks of versions 3 and 4 as Markdown: each cell, then its outputs.

mod clean;
mod json;
mod outputs;
#[cfg(test)]
mod tests;

use memchr::memmem;
use serde::{Deserialize, Serialize};

use self::clean::without_base64;
use self::json::{Json, MALFORMED, Values};
use super::content::Content;
use super::conversion::Conversion;
use super::markdown::Markdown;
use super::problem::{Outcome, Problem};

const MAX_LANGUAGE: usize = 20;
const MAX_HEADING_LEVEL: usize = 6;

#[derive(Clone, Deserialize, Serialize)]
struct State {
    /// Where the next cell starts in the file.
    offset: usize,
    /// How many cells come before it.
    cells: u32,
    /// Where the next worksheet starts. Version 3 could have several lists of cells.
    worksheet: Option<usize>,
    language: String,
}

pub fn could_be(head: &[u8]) -> bool {
    Json::of_file(head).is_object()
}

/// From a bookmark, it reads a `slice` of so many bytes.
pub fn convert(file: &Content<'_>, slice: usize, conversion: &mut Conversion<'_>) -> Outcome<()> {
    let Some(state) = conversion.resumed::<State>()? else {
        let bytes = file.get(0..file.len())?;
        let (state, cells) = open(&bytes)?;
        return add_cells(&bytes, 0, state, cells, conversion);
    };
    let start = state.offset;
    let bytes = file.up_to(start, slice)?;
    let is_cut = start + bytes.len() < file.len();
    match add_cells(&bytes, start, state, Values::at(&bytes, 0)?, conversion) {
        Err(MALFORMED | Problem::BadCursor) if is_cut => Err(Problem::SliceTooShort),
        outcome => outcome,
    }
}

/// The `bytes` are those of the file from `start` on.
fn add_cells<'a>(
    bytes: &'a [u8],
    start: usize,
    mut state: State,
    mut cells: Values<'a>,
    conversion: &mut Conversion<'_>,
) -> Outcome<()> {
    loop {
        while let Some(cell) = cells.next()? {
            state.offset = start + cell.offset_in(bytes);
            conversion.bookmark(|| state.clone())?;
            state.cells = state.cells.saturating_add(1);
            add_cell(cell, &state, conversion)?;
        }
        let Some(offset) = state.worksheet else { return Ok(()) };
        let mut worksheets = Values::at(bytes, offset.checked_sub(start).ok_or(Problem::BadCursor)?)?;
        let [list] = worksheets.next()?.unwrap_or_default().get(["cells"])?;
        cells = list.items();
        state.worksheet = worksheets.next()?.map(|next| start + next.offset_in(bytes));
    }
}

fn open(file: &[u8]) -> Outcome<(State, Values<'_>)> {
    let has_cells = || memmem::find(file, br#""cell_type""#).is_some();
    let [version, cells, worksheets, metadata] =
        match Json::of_file(file).get(["nbformat", "cells", "worksheets", "metadata"]) {
            Err(_) if !has_cells() => return Err(Problem::Unknown),
            members => members?,
        };
    let is_notebook = (cells.is_list() || worksheets.is_list()) && (!version.is_absent() || has_cells());
    if !is_notebook {
        return Err(Problem::Unknown);
    }
    let [kernel, info] = metadata.get(["kernelspec", "language_info"])?;
    let ([of_kernel], [name]) = (kernel.get(["language"])?, info.get(["name"])?);
    let language = language_in(if name.is_absent() { of_kernel } else { name })?;
    let worksheet = worksheets.items().next()?.map(|first| first.offset_in(file));
    Ok((State { offset: 0, cells: 0, worksheet, language }, cells.items()))
}

/// A fence takes one word.
fn language_in(name: Json<'_>) -> Outcome<String> {
    let is_in_word =
        |character: &char| character.is_ascii_alphanumeric() || matches!(character, '+' | '#' | '-');
    Ok(name.text()?.chars().take_while(is_in_word).take(MAX_LANGUAGE).collect::<String>().to_lowercase())
}

fn add_cell(cell: Json<'_>, state: &State, conversion: &mut Conversion<'_>) -> Outcome<()> {
    let [kind, source, input, level, language, outputs] =
        cell.get(["cell_type", "source", "input", "level", "language", "outputs"])?;
    conversion.section(format!("cell {}", state.cells));
    conversion.output.block(&format!("<!-- Cell {} -->", state.cells))?;
    let text = without_base64(if source.is_absent() { input } else { source }.text()?)?;
    let output = &mut conversion.output;
    match &*kind.text()? {
        _ if text.trim().is_empty() => {}
        "markdown" => add_markdown(&text, output)?,
        "heading" => output.heading(level.as_written()?.parse().unwrap_or(1), &text)?,
        "code" if language.is_absent() => output.code(&state.language, &text)?,
        "code" => output.code(&language_in(language)?, &text)?,
        _ => output.code("", &text)?,
    }
    let mut outputs = outputs.items();
    while let Some(output) = outputs.next()? {
        outputs::add(output, conversion)?;
    }
    Ok(())
}

/// Writes `text` as it is, but lets the outline know its headings.
fn add_markdown(text: &str, output: &mut Markdown) -> Outcome<()> {
    let mut is_in_code = false;
    let mut starts_block = true;
    for line in text.trim_end().lines() {
        is_in_code ^= ["```", "~~~"].iter().any(|fence| line.trim_start().starts_with(fence));
        match heading_in(line).filter(|_| !is_in_code) {
            Some((level, title)) => {
                output.heading(level, title)?;
                starts_block = true;
            }
            None if line.trim().is_empty() && !is_in_code => starts_block = true,
            None if starts_block => {
                output.block(line)?;
                starts_block = false;
            }
            None => output.line(line)?,
        }
    }
    Ok(())
}

fn heading_in(line: &str) -> Option<(usize, &str)> {
    let (marks, title) = line.split_once(' ')?;
    let is_heading = (1..=MAX_HEADING_LEVEL).contains(&marks.len()) && marks.bytes().all(|mark| mark == b'#');
    is_heading.then_some((marks.len(), title))
}
