//! The built components. `guest/build` makes them from the sources in `guest/`.

use std::sync::LazyLock;

/// A component that this crate embeds, for use in another host or in a composition.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Component {
    /// The file tools and the document tools. This is what a [`Runtime`](crate::Runtime) runs.
    Full,
    /// The file tools alone.
    Files,
    /// One world-level function for each tool, for hosts that turn exports into tools.
    Flat,
}

/// The SHA-256 of [`Component::Full`], in hex.
pub(crate) const FULL_DIGEST: &str = include_str!("components/full.sha256");

/// What `guest/wiring.py` leaves in place of a part.
const MARK: &[u8] = b"<a part goes here>";

static FILES: &[u8] = include_bytes!("components/files.wasm");
static FULL: LazyLock<Vec<u8>> = LazyLock::new(|| {
    compose(include_bytes!("components/full.wiring"), &[FILES, include_bytes!("components/documents.wasm")])
});
static FLAT: LazyLock<Vec<u8>> = LazyLock::new(|| {
    compose(
        include_bytes!("components/flat.wiring"),
        &[FILES, include_bytes!("components/flat-adapter.wasm")],
    )
});

impl Component {
    /// The component in its binary format.
    pub fn bytes(self) -> &'static [u8] {
        match self {
            Self::Full => &FULL,
            Self::Files => FILES,
            Self::Flat => &FLAT,
        }
    }
}

fn compose(mut wiring: &[u8], parts: &[&[u8]]) -> Vec<u8> {
    let mut pieces = Vec::new();
    for part in parts {
        let at = wiring.windows(MARK.len()).position(|bytes| bytes == MARK).expect("each part has a mark");
        pieces.extend([&wiring[..at], part]);
        wiring = &wiring[at + MARK.len()..];
    }
    pieces.push(wiring);
    pieces.concat()
}
