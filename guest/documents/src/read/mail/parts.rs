//! The parts of a mail that a mail program shows, or offers as attachments.

use std::borrow::Cow;
use std::collections::BTreeSet;

use mail_parser::parsers::MessageStream;
use mail_parser::{Message, MessagePart, MimeHeaders};

use crate::read::html;

pub struct Part<'a> {
    mail: &'a Message<'a>,
    part: &'a MessagePart<'a>,
    /// Whether the parser takes it for a piece of the body.
    is_inline: bool,
}

impl<'a> Part<'a> {
    /// Of alternatives, only the HTML counts. That is what the recipient sees, and the plain text may be a stub.
    pub fn all(mail: &'a Message<'a>) -> impl Iterator<Item = Self> {
        let has_text =
            |part: &MessagePart<'_>| part.text_contents().is_some_and(|text| !text.trim().is_empty());
        let body = if mail.html_bodies().any(has_text) { &mail.html_body } else { &mail.text_body };
        let [body, attachments] = [body, &mail.attachments].map(BTreeSet::from_iter);
        mail.parts.iter().zip(0..).filter_map(move |(part, id)| {
            let is_inline = body.contains(&id);
            (is_inline || attachments.contains(&id)).then_some(Self { mail, part, is_inline })
        })
    }

    pub fn is_body(&self) -> bool {
        // The parser lists text as an attachment if its end, its boundary or its subtype is wrong or missing.
        let is_stray_text = self.part.attachment_name().is_none()
            && self.part.content_location().is_none()
            && !self.part.content_disposition().is_some_and(|disposition| disposition.is_attachment())
            && match &*self.media_type() {
                "text" | "text/plain" | "text/html" => true,
                other => {
                    other.starts_with("multipart/")
                        || self.mail.parts.len() == 1 && other.starts_with("text/")
                }
            };
        self.part.is_text() && (self.is_inline || is_stray_text)
    }

    pub fn is_html(&self) -> bool {
        self.media_type() == "text/html"
    }

    pub fn is_damaged(&self) -> bool {
        self.part.is_encoding_problem
    }

    pub fn forwarded(&self) -> Option<&'a Message<'a>> {
        self.part.message()
    }

    pub fn name(&self) -> &str {
        let location = || self.part.content_location().filter(|location| !location.starts_with("data:"));
        self.part.attachment_name().or_else(location).unwrap_or("(no name)")
    }

    pub fn media_type(&self) -> String {
        match self.part.content_type().map(|kind| (kind.ctype(), kind.subtype())) {
            Some((kind, Some(subtype))) => format!("{kind}/{subtype}"),
            Some((kind, None)) => kind.into(),
            None => "text/plain".into(),
        }
    }

    pub fn size(&self) -> String {
        match self.part {
            _ if self.is_damaged() => "(damaged or cut short)".into(),
            part if part.is_binary() => part.len().to_string(),
            _ => self.bytes().len().to_string(),
        }
    }

    /// The parser takes undeclared text for UTF-8 and ignores `meta` tags, so it decodes only what a browser cannot.
    pub fn text(&self) -> String {
        let label = self.part.content_type().and_then(|kind| kind.attribute("charset"));
        let is_unknown =
            |label: &str| encoding_rs::Encoding::for_label_no_replacement(label.as_bytes()).is_none();
        match self.part.text_contents() {
            Some(text) if label.is_some_and(is_unknown) && !text.contains('\u{FFFD}') => text.into(),
            _ => html::decode(self.bytes().into_owned(), label),
        }
    }

    /// The content without its transfer encoding, as far as that can be undone.
    fn bytes(&self) -> Cow<'a, [u8]> {
        let range = self.part.offset_body as usize..self.part.offset_end as usize;
        let raw = self.mail.raw_message.get(range).unwrap_or_default();
        // The parser forgets the encoding of a part that is cut short, so the header is asked.
        let (end, bytes) = match self.part.content_transfer_encoding().map(str::to_ascii_lowercase).as_deref()
        {
            Some("base64") => MessageStream::new(raw).decode_base64_mime(b""),
            Some("quoted-printable") => {
                // The parser gives up at a row of `=`, which some senders fail to escape.
                let mut escaped = Vec::with_capacity(raw.len());
                for run in raw.chunk_by(|one, next| one == next) {
                    match run {
                        [b'=', b'=', ..] => run.iter().for_each(|_| escaped.extend(b"=3D")),
                        _ => escaped.extend(run),
                    }
                }
                let (end, bytes) = MessageStream::new(&escaped).decode_quoted_printable_mime(b"");
                (end, bytes.into_owned().into())
            }
            _ => return raw.into(),
        };
        if end == usize::MAX { raw.into() } else { bytes }
    }
}
