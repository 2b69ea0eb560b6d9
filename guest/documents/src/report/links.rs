//! Hyperlinks, the only references that a report makes to anything outside itself.

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};

const SCHEMES: [&str; 3] = ["http://", "https://", "mailto:"];

/// Word does not follow longer links.
const MAX_URL: usize = 2048;

/// Word calls a whole file corrupt if one target is not a valid URI.
const NOT_IN_URIS: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'"')
    .add(b'<')
    .add(b'>')
    .add(b'\\')
    .add(b'^')
    .add(b'`')
    .add(b'{')
    .add(b'|')
    .add(b'}');

/// A web or mail address. The package accepts no other external target.
pub struct Hyperlink(String);

impl Hyperlink {
    pub fn new(url: &str) -> Option<Self> {
        let starts_with =
            |scheme: &&str| url.get(..scheme.len()).is_some_and(|it| it.eq_ignore_ascii_case(scheme));
        let scheme = SCHEMES.into_iter().find(starts_with)?;
        let rest = &url[scheme.len()..];
        let has_address = !rest.is_empty() && !rest.starts_with(['/', '\\', ' ']);
        (has_address && url.len() <= MAX_URL)
            .then(|| Self(format!("{scheme}{}", utf8_percent_encode(rest, NOT_IN_URIS))))
    }

    pub fn url(&self) -> &str {
        &self.0
    }
}

#[cfg(test)]
mod tests {
    use super::Hyperlink;

    #[test]
    fn only_web_and_mail_addresses_are_links() {
        let link = Hyperlink::new("HTTPS://example.com/é \"x\"?a=1&b=%20").unwrap();
        assert_eq!(link.url(), "https://example.com/%C3%A9%20%22x%22?a=1&b=%20");
        for url in
            ["file:///a", "\\\\host\\a", "//host/a", "a.docx", "ms-word:x", " http://a", "http:///a", "éééé"]
        {
            assert!(Hyperlink::new(url).is_none(), "{url}");
        }
    }
}
