//! The tags and text of HTML or XML, by html5gum. Comments, declarations, scripts and styles are passed over.
//!
//! XHTML goes through the same tokenizer, so `<script/>` is empty and CDATA is text, unlike in a browser.

use html5gum::emitters::callback::{Callback, CallbackEmitter, CallbackEvent};
use html5gum::{Emitter, Error, ForwardingEmitter, Span, State, StringReader, Tokenizer};

use crate::read::limits;
use crate::read::problem::{Outcome, Problem};

const UNENDED: Problem = Problem::Damaged("a tag, comment or script in it has no end");
/// An attribute takes many times its size in memory, so those past this many are passed over.
const MAX_ATTRIBUTES: usize = 200;
/// A title is taken to be unclosed if it has no end tag within this many bytes.
const MAX_TITLE: usize = 1024;

pub struct Tokens<'a>(Tokenizer<StringReader<'a>, Switches<'a>>);

/// Names are in lower case and have no prefix.
pub enum Token {
    Start(Tag),
    End(String),
    Text(String),
}

#[derive(Default)]
pub struct Tag {
    pub name: String,
    /// Whether it is written like `<a/>`.
    pub is_empty: bool,
    /// Where its `<` is in the source.
    pub offset: usize,
    attributes: Vec<(String, String)>,
}

/// Tells the tokenizer where text is raw, as the tree builder of a browser does.
struct Switches<'a>(CallbackEmitter<Collector<'a>, Outcome<Token>, usize>);

/// Puts tokens together from the tokenizer's events.
#[derive(Default)]
struct Collector<'a> {
    source: &'a str,
    tag: Tag,
    next_state: Option<State>,
    /// Whether a script or style is open.
    is_in_code: bool,
    has_seen_tag: bool,
}

impl<'a> Tokens<'a> {
    pub fn new(source: &'a str) -> Self {
        let emitter = CallbackEmitter::new(Collector { source, ..Collector::default() });
        Self(Tokenizer::new_with_emitter(source, Switches(emitter)))
    }
}

impl Iterator for Tokens<'_> {
    type Item = Outcome<Token>;

    fn next(&mut self) -> Option<Self::Item> {
        let Ok(token) = self.0.next()?;
        Some(token)
    }
}

impl ForwardingEmitter for Switches<'_> {
    type Token = Outcome<Token>;

    fn inner(&mut self) -> &mut impl Emitter<Token = Self::Token> {
        &mut self.0
    }

    fn emit_current_tag(&mut self) -> Option<State> {
        let _ = self.0.emit_current_tag();
        self.0.callback_mut().next_state.take()
    }

    fn adjusted_current_node_present_but_not_in_html_namespace(&mut self) -> bool {
        true
    }

    fn emit_error(&mut self, error: Error) {
        if matches!(error, Error::EofInTag | Error::EofInComment | Error::EofInCdata) {
            // The text before the damage comes first.
            self.0.emit_eof();
            self.0.emit_error(error);
        }
    }

    fn emit_eof(&mut self) {
        self.0.emit_eof();
        if self.0.callback_mut().is_in_code {
            self.0.emit_error(Error::EofInTag);
        }
    }
}

impl Callback<Outcome<Token>, usize> for Collector<'_> {
    fn handle_event(&mut self, event: CallbackEvent<'_>, span: Span<usize>) -> Option<Outcome<Token>> {
        let attributes = &mut self.tag.attributes;
        match event {
            CallbackEvent::OpenStartTag { name } => {
                self.has_seen_tag = true;
                self.tag = Tag { name: local_name(name), offset: span.start, ..Tag::default() };
                return limits::XML_TOKEN.check(name.len()).err().map(Err);
            }
            CallbackEvent::AttributeName { name } if attributes.len() < MAX_ATTRIBUTES => {
                attributes.push((text_of(name), String::new()));
            }
            CallbackEvent::AttributeValue { value } if attributes.len() < MAX_ATTRIBUTES => {
                attributes.last_mut()?.1 = text_of(value);
            }
            CallbackEvent::CloseStartTag { self_closing } => {
                return self.start(self_closing, span.end).map(Ok);
            }
            CallbackEvent::EndTag { .. } if self.is_in_code => self.is_in_code = false,
            CallbackEvent::EndTag { name } => return Some(Ok(Token::End(local_name(name)))),
            // HTML knows no internal subset of a DOCTYPE, and leaves the end of one as text.
            CallbackEvent::String { value } if !self.has_seen_tag && value.trim_ascii() == b"]>" => {}
            CallbackEvent::String { value } if !self.is_in_code => {
                return Some(Ok(Token::Text(text_of(value))));
            }
            CallbackEvent::Error(Error::EofInTag | Error::EofInComment | Error::EofInCdata) => {
                return Some(Err(UNENDED));
            }
            _ => {}
        }
        None
    }
}

impl Collector<'_> {
    /// `end` is where the tag ends in the source.
    fn start(&mut self, is_empty: bool, end: usize) -> Option<Token> {
        let tag = Tag { is_empty, ..std::mem::take(&mut self.tag) };
        self.next_state = match &*tag.name {
            _ if is_empty => None,
            "script" => Some(State::ScriptData),
            "style" | "xmp" => Some(State::RawText),
            "textarea" => Some(State::RcData),
            "title" if self.is_plain_title(end) => Some(State::RcData),
            "plaintext" => Some(State::PlainText),
            _ => None,
        };
        let is_code = matches!(&*tag.name, "script" | "style");
        self.is_in_code = is_code && !is_empty;
        (!is_code).then_some(Token::Start(tag))
    }

    /// A browser shows nothing after an unclosed title, and XML may have CDATA in one.
    fn is_plain_title(&self, start: usize) -> bool {
        let rest = self.source.as_bytes().get(start..).unwrap_or_default();
        let mut places = memchr::memchr_iter(b'<', &rest[..rest.len().min(MAX_TITLE)]);
        let is_end = |at: usize| rest[at..].get(..7).is_some_and(|tag| tag.eq_ignore_ascii_case(b"</title"));
        !rest.trim_ascii_start().starts_with(b"<![CDATA[") && places.any(is_end)
    }
}

impl Tag {
    pub fn named(name: &str) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    /// `name` is compared with its prefix, in any case.
    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| &**value)
    }

    pub fn number<N: std::str::FromStr>(&self, name: &str) -> Option<N> {
        self.attribute(name)?.trim().parse().ok()
    }
}

fn local_name(name: &[u8]) -> String {
    text_of(name.rsplit(|byte| *byte == b':').next().unwrap_or(name))
}

/// Browsers do not show NUL.
fn text_of(bytes: &[u8]) -> String {
    let text = String::from_utf8_lossy(bytes);
    if text.contains('\0') { text.replace('\0', "") } else { text.into() }
}
