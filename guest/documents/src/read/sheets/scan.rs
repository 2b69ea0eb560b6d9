//! Finds tags in XML without parsing what lies between them, which is many times faster.

use std::ops::ControlFlow;

use memchr::{memchr, memmem};

use crate::read::package::Stream;
use crate::read::problem::Outcome;

/// Markup in which a `<` starts no tag, by its opening after the `<` and its closing.
const OPAQUE: [(&[u8], &[u8]); 3] = [(b"!--", b"-->"), (b"![CDATA[", b"]]>"), (b"?", b"?>")];

pub struct Tag<'a> {
    pub offset: usize,
    /// Without its prefix.
    pub name: &'a [u8],
    pub is_end: bool,
}

pub struct Tags<'a> {
    text: &'a [u8],
    offset: usize,
}

/// The tags that start at `offset` or after it.
pub fn tags(text: &str, offset: usize) -> Tags<'_> {
    Tags { text: text.as_bytes(), offset }
}

/// Where the first element with this name starts, from `offset` on.
pub fn find(text: &str, offset: usize, name: &str) -> Option<usize> {
    tags(text, offset).find(|tag| !tag.is_end && tag.name == name.as_bytes()).map(|tag| tag.offset)
}

/// Visits the tags of a part from `offset` on, each with the text from its start to the next tag.
pub fn stream(
    part: &mut Stream<'_>,
    offset: usize,
    mut visit: impl FnMut(&Tag<'_>, &str) -> Outcome<ControlFlow<()>>,
) -> Outcome<()> {
    part.read(offset, &mut |text, start, is_cut| {
        let mut tags = tags(text, 0);
        let mut next = tags.next();
        while let Some(tag) = next {
            next = tags.next();
            let (own_start, offset) = (tag.offset, start + tag.offset);
            if next.is_none() && is_cut {
                return Ok(Some(offset));
            }
            let end = next.as_ref().map_or(text.len(), |next| next.offset);
            if visit(&Tag { offset, ..tag }, &text[own_start..end])?.is_break() {
                return Ok(None);
            }
        }
        Ok(is_cut.then_some(start))
    })
}

impl<'a> Iterator for Tags<'a> {
    type Item = Tag<'a>;

    fn next(&mut self) -> Option<Tag<'a>> {
        loop {
            let offset = self.offset + memchr(b'<', self.text.get(self.offset..)?)?;
            self.offset = offset + 1;
            let inside = &self.text[self.offset..];
            if let [b'!' | b'?', ..] = inside {
                if let Some((_, closing)) = OPAQUE.iter().find(|(opening, _)| inside.starts_with(opening)) {
                    self.offset += memmem::find(inside, closing)?;
                }
                continue;
            }
            let is_end = inside.starts_with(b"/");
            let mut name_start = usize::from(is_end);
            let mut name_end = name_start;
            loop {
                match inside.get(name_end)? {
                    b':' => name_start = name_end + 1,
                    b'>' | b'/' | b'<' | ..=b' ' => break,
                    _ => {}
                }
                name_end += 1;
            }
            self.offset += name_end;
            return Some(Tag { offset, name: &inside[name_start..name_end], is_end });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_real_tags_are_found() {
        let before = "<?x <si>?><sip/><!-- <si> --><t><![CDATA[<si>]]></t></si>";
        assert_eq!(find(&format!("{before}<x:si/>"), 0, "si"), Some(before.len()));
        for cut in ["<si", "<!-- <si>", "<"] {
            assert_eq!(find(cut, 0, "si"), None);
        }
        assert_eq!(find("<si/>", usize::MAX, "si"), None);
    }
}
