//! An HTML file: its title, then what a browser would show of it without running scripts.

use encoding_rs::{Encoding, UTF_8};

use super::{DAMAGED, Position, RaisedClasses, Token, Tokens, decode};
use crate::read::content::Content;
use crate::read::conversion::Conversion;
use crate::read::limits;
use crate::read::problem::{Outcome, Problem};

/// Programs export HTML under the endings of Word and Excel too.
const OFFICE_ENDINGS: [&str; 2] = ["doc", "xls"];
const ENDINGS: [&str; 3] = ["html", "htm", "xhtml"];
/// Markdown may start with other tags.
const FIRST_TAGS: [&str; 5] = ["html", "head", "body", "meta", "title"];
const TOO_LARGE: Problem = Problem::TooLarge("its HTML is over 32 MiB");

pub fn could_be(head: &[u8], name: &str) -> bool {
    let (encoding, mark) = Encoding::for_bom(head).unwrap_or((UTF_8, 0));
    let head = encoding.decode_without_bom_handling(&head[mark..]).0;
    let head = head.trim_start();
    let ending = name.rsplit_once('.').map(|(_, ending)| ending.to_ascii_lowercase()).unwrap_or_default();
    if ENDINGS.contains(&&*ending) && !head.contains('\0') {
        return true;
    }
    if !head.starts_with('<') {
        return false;
    }
    let is_blank = |token: &Token| matches!(token, Token::Text(text) if text.trim().is_empty());
    let first = match Tokens::new(head).flatten().find(|token| !is_blank(token)) {
        Some(Token::Start(tag)) => tag.name,
        _ => String::new(),
    };
    FIRST_TAGS.contains(&&*first)
        || head.get(..14).is_some_and(|start| start.eq_ignore_ascii_case("<!doctype html"))
        || (OFFICE_ENDINGS.contains(&&*ending) && !first.is_empty() && !head.starts_with("<?xml"))
}

pub fn convert(file: Content<'_>, conversion: &mut Conversion<'_>) -> Outcome<()> {
    if file.len() > limits::CHAPTER.most {
        return Err(TOO_LARGE);
    }
    let source = decode(file.into_whole()?, None);
    let resumed = conversion.resumed::<Position>()?;
    if resumed.is_none()
        && let Some(title) = title(&source)
    {
        conversion.output.push(&format!("Title: {title}"))?;
    }
    let (from, classes) = (resumed.unwrap_or_default(), RaisedClasses::default());
    match super::convert(&source, from, &classes, conversion, Some(&|position| position)) {
        Err(Problem::Damaged(_)) => conversion.output.block(DAMAGED),
        outcome => outcome,
    }
}

fn title(source: &str) -> Option<String> {
    let mut tokens = Tokens::new(source).map_while(Result::ok);
    // A drawing has titles of its own.
    let ends_search = |name: &str| matches!(name, "title" | "body" | "svg");
    let found = tokens.find(|token| matches!(token, Token::Start(tag) if ends_search(&tag.name)))?;
    match (found, tokens.next()?) {
        (Token::Start(tag), Token::Text(text)) if tag.name == "title" && !tag.is_empty => {
            Some(text.split_whitespace().collect::<Vec<_>>().join(" ")).filter(|title| !title.is_empty())
        }
        _ => None,
    }
}
