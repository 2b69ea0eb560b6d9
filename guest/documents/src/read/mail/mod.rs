//! Mails as Markdown: the main headers, the body, a table of the attachments, then any forwarded mails.
//!
//! MHTML is a mail too, and an mbox file is a row of them.

mod parts;
mod splitting;
#[cfg(test)]
mod tests;

use mail_parser::{Addr, Address, HeaderName, Message, MessageParser, MimeHeaders};

use self::parts::Part;
pub use self::splitting::could_be;
use super::conversion::{Conversion, Purpose};
use super::flow::{Blocks, BlocksState, Sink};
use super::html::{self, Output};
use super::problem::{Outcome, Problem};

/// A mail that is forwarded more often than this is listed as an attachment.
const MAX_FORWARDS: usize = 20;

pub fn convert(file: &[u8], conversion: &mut Conversion<'_>) -> Outcome<()> {
    let file = &*splitting::from_first_header(file);
    let (mut start, mut number): (usize, u32) = conversion.resumed()?.unwrap_or((0, 0));
    loop {
        conversion.bookmark(|| (start, number))?;
        let rest = file.get(start..).ok_or(Problem::BadCursor)?;
        let source = splitting::first_mail(rest);
        number = number.saturating_add(1);
        if source.len() < file.len() {
            conversion.section(format!("mail {number}"));
            conversion.output.block(&format!("<!-- Mail {number} -->"))?;
        }
        let purpose = conversion.purpose();
        let mut blocks = Blocks::new(conversion, BlocksState::default());
        write(&parse(source)?, 0, purpose, &mut blocks)?;
        blocks.finish()?;
        start += source.len();
        if start == file.len() {
            return Ok(());
        }
    }
}

/// Adds only the body of `source` to a text that is under way.
pub fn write_body(source: &[u8], purpose: Purpose, output: &mut dyn Output) -> Outcome<()> {
    body(&parse(&splitting::from_first_header(source))?, purpose, output)
}

fn parse(source: &[u8]) -> Outcome<Message<'_>> {
    splitting::check_size(source)?;
    let parser = MessageParser::new().with_mime_headers().with_address_headers();
    let parser =
        parser.header_text(HeaderName::Subject).header_text(HeaderName::Date).default_header_ignore();
    parser.parse(source).ok_or(Problem::Damaged("a mail in it has no headers"))
}

fn write(mail: &Message<'_>, depth: usize, purpose: Purpose, output: &mut Blocks<'_, '_>) -> Outcome<()> {
    output.plain(recoded_headers(mail).unwrap_or_else(|| headers(mail)))?;
    if is_encrypted(mail) {
        output.plain("[encrypted text]".into())?;
    }
    body(mail, purpose, output)?;

    let mut rows = vec![["Attachment", "Type", "Bytes"].map(String::from).to_vec()];
    let mut forwarded = Vec::new();
    for part in Part::all(mail).filter(|part| !part.is_body()) {
        match part.forwarded().filter(|_| depth < MAX_FORWARDS) {
            Some(mail) => forwarded.push(mail),
            None => rows.push(vec![one_line(part.name()), one_line(&part.media_type()), part.size()]),
        }
    }
    if rows.len() > 1 {
        output.table(&rows)?;
    }
    for mail in forwarded {
        output.plain("<!-- Forwarded mail -->".into())?;
        write(mail, depth + 1, purpose, output)?;
        output.plain("<!-- End of the forwarded mail -->".into())?;
    }
    Ok(())
}

fn body(mail: &Message<'_>, purpose: Purpose, output: &mut dyn Output) -> Outcome<()> {
    for part in Part::all(mail).filter(Part::is_body) {
        if part.is_html() {
            html::write(&part.text(), purpose, output)?;
        } else {
            output.plain(part.text().replace("\r\n", "\n"))?;
        }
        if part.is_damaged() {
            output.plain("[damaged or cut short]".into())?;
        }
    }
    Ok(())
}

/// The parser takes unescaped headers for UTF-8. Those that are not are in the body's encoding, as a rule.
fn recoded_headers(mail: &Message<'_>) -> Option<String> {
    let root = mail.parts.first()?;
    let raw = mail.raw_message.get(root.offset_header as usize..root.offset_body as usize)?;
    str::from_utf8(raw).err()?;
    let label = mail.parts.iter().find_map(|part| part.content_type()?.attribute("charset"));
    Some(headers(&parse(html::decode(raw.into(), label).as_bytes()).ok()?))
}

fn headers(mail: &Message<'_>) -> String {
    let people = |name: HeaderName<'static>| {
        let headers = mail.headers().iter().filter(|header| header.name == name);
        headers.filter_map(|header| header.value.as_address()).map(addresses).collect::<Vec<_>>().join(", ")
    };
    let text = |name| mail.header(name).and_then(|value| value.as_text()).unwrap_or_default().to_owned();
    let fields = [
        ("From", people(HeaderName::From)),
        ("Reply-To", people(HeaderName::ReplyTo)),
        ("To", people(HeaderName::To)),
        ("Cc", people(HeaderName::Cc)),
        ("Bcc", people(HeaderName::Bcc)),
        ("Date", text(HeaderName::Date)),
        ("Subject", text(HeaderName::Subject)),
    ];
    let given = fields.iter().filter(|(_, value)| !value.trim().is_empty());
    given.map(|(name, value)| format!("{name}: {}\n", one_line(value))).collect()
}

fn addresses(list: &Address<'_>) -> String {
    let one = |person: &Addr<'_>| match (person.name(), person.address()) {
        // Unquoted, such a name would pass for two people, or for the address.
        (Some(name), Some(address)) if name.contains([',', '<', '@']) => {
            format!("\"{}\" <{address}>", name.replace('"', "'"))
        }
        (Some(name), Some(address)) => format!("{name} <{address}>"),
        (name, address) => name.or(address).unwrap_or_default().into(),
    };
    let groups = list.as_group().unwrap_or_default().iter();
    let empty_groups =
        groups.filter(|group| group.addresses.is_empty()).filter_map(|group| group.name.as_deref());
    list.iter().map(one).chain(empty_groups.map(String::from)).collect::<Vec<_>>().join(", ")
}

fn is_encrypted(mail: &Message<'_>) -> bool {
    mail.parts.first().and_then(MimeHeaders::content_type).is_some_and(|kind| {
        kind.subtype() == Some("encrypted")
            || kind
                .attribute("smime-type")
                .is_some_and(|kind| kind.to_ascii_lowercase().contains("enveloped"))
    })
}

/// An encoded header can hold line breaks, which must not forge another header.
fn one_line(text: &str) -> String {
    let words = text.split(|gap: char| gap.is_whitespace() || gap.is_control());
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}
