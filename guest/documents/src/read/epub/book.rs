//! The package document, which lists a book's parts and their order. It is read as leniently as the chapters.

use std::collections::{BTreeMap, BTreeSet};

use percent_encoding::percent_decode_str;

use super::text;
use crate::read::html::{Tag, Token, Tokens};
use crate::read::limits;
use crate::read::package::Package;
use crate::read::package::resolve;
use crate::read::problem::{Outcome, Problem};

const CONTAINER: &str = "META-INF/container.xml";
const ENCRYPTION: &str = "META-INF/encryption.xml";
const NO_CHAPTERS: Problem = Problem::Damaged("it lists no chapters");
/// What an entry takes in memory besides its names.
const ENTRY_COST: usize = 64;

#[derive(Default)]
pub struct Book {
    /// A line for each title and author.
    pub credits: String,
    pub chapters: Vec<Chapter>,
    pub style_sheets: BTreeSet<String>,
}

#[derive(Clone)]
pub struct Chapter {
    pub part: String,
    /// It stands for a chapter that is not text.
    pub mark: Option<&'static str>,
}

struct Item {
    chapter: Chapter,
    /// The id of the same content in another format.
    fallback: Option<String>,
}

impl Book {
    pub fn read(package: &mut Package<'_>) -> Outcome<Self> {
        let roots = values_in(package, CONTAINER, "rootfile", "full-path")?;
        let root =
            roots.iter().find(|root| root.ends_with(".opf")).or(roots.first()).ok_or(Problem::Unknown)?;
        let folder = root.rsplit_once('/').map_or("", |(folder, _)| folder);
        let book = Self::parse(&text::read(package, root, limits::DEFINITIONS)?, folder)?;
        if book.chapters.is_empty() {
            return Err(NO_CHAPTERS);
        }
        // Many free books have scrambled fonts, which are listed here too.
        if package.has(ENCRYPTION) {
            let uris = values_in(package, ENCRYPTION, "cipherreference", "URI")?;
            let encrypted: BTreeSet<_> = uris.iter().map(|uri| part_at("", uri)).collect();
            if book.chapters.iter().any(|chapter| encrypted.contains(&chapter.part)) {
                return Err(Problem::Encrypted);
            }
        }
        Ok(book)
    }

    fn parse(source: &str, folder: &str) -> Outcome<Self> {
        let mut book = Self::default();
        let mut items = BTreeMap::new();
        let mut spine = Vec::new();
        let mut room = limits::DEFINITIONS;
        let mut tokens = Tokens::new(source);
        while let Some(token) = tokens.next() {
            let Token::Start(tag) = token? else { continue };
            match &*tag.name {
                "title" | "creator" if !tag.is_empty => book.add_credit(&tag, tokens.next().transpose()?),
                "item" => {
                    let item = Item::of(&tag, folder);
                    room.spend(ENTRY_COST + item.chapter.part.len())?;
                    if tag.attribute("media-type").is_some_and(|kind| kind == "text/css") {
                        book.style_sheets.insert(item.chapter.part.clone());
                    }
                    items.insert(tag.attribute("id").unwrap_or_default().to_owned(), item);
                }
                "itemref" => {
                    limits::ARCHIVE_ENTRIES.check(spine.len() + 1)?;
                    spine.push(tag.attribute("idref").unwrap_or_default().to_owned());
                }
                _ => {}
            }
        }
        for id in spine {
            let item = items.get(&id);
            let fallback = item.and_then(|item| items.get(item.fallback.as_deref()?));
            let readable = [item, fallback].into_iter().flatten().find(|item| item.chapter.mark.is_none());
            let unlisted = || Chapter { part: id.clone(), mark: None };
            let chapter = readable.or(item).map_or_else(unlisted, |item| item.chapter.clone());
            room.spend(chapter.part.len())?;
            book.chapters.push(chapter);
        }
        Ok(book)
    }

    fn add_credit(&mut self, tag: &Tag, content: Option<Token>) {
        let Some(Token::Text(text)) = content else { return };
        let words = text.split_whitespace().collect::<Vec<_>>().join(" ");
        if !words.is_empty() {
            let gap = if self.credits.is_empty() { "" } else { "\n" };
            self.credits.extend([gap, if tag.name == "title" { "Title: " } else { "Author: " }, &words]);
        }
    }
}

impl Item {
    fn of(tag: &Tag, folder: &str) -> Self {
        let kind = tag.attribute("media-type").unwrap_or_default();
        let is_markup = kind.is_empty() || ["html", "xml", "oeb1"].iter().any(|name| kind.contains(name));
        let mark = if kind.starts_with("image/") { "[image]" } else { "[embedded file]" };
        let part = part_at(folder, tag.attribute("href").unwrap_or_default());
        Self {
            chapter: Chapter { part, mark: (!is_markup).then_some(mark) },
            fallback: tag.attribute("fallback").map(Into::into),
        }
    }
}

fn part_at(folder: &str, url: &str) -> String {
    let path = url.split('#').next().unwrap_or_default();
    resolve(folder, &percent_decode_str(path).decode_utf8_lossy())
}

/// The values that `attribute` has in the elements of `part` with this `name`.
fn values_in(package: &mut Package<'_>, part: &str, name: &str, attribute: &str) -> Outcome<Vec<String>> {
    let mut values = Vec::new();
    for token in Tokens::new(&text::read(package, part, limits::DEFINITIONS)?) {
        if let Token::Start(tag) = token?
            && tag.name == name
        {
            values.extend(tag.attribute(attribute).map(String::from));
        }
    }
    Ok(values)
}
