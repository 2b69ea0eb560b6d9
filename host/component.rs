//! The built components. `guest/build` makes them from the sources in `guest/`.

use std::sync::LazyLock;

/// A component that this crate embeds, for use in another host or in a composition. Each imports only `wasi:filesystem`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Component {
    /// The file tools and the document tools.
    Full,
    /// The file tools alone.
    Files,
    /// One world-level function for each tool, for hosts that turn exports into tools.
    Flat,
}

/// The SHA-256 of [`hosted`], in hex.
pub(crate) const HOSTED_DIGEST: &str = include_str!("components/hosted.sha256");

/// What `guest/wiring.py` leaves in place of a part.
const MARK: &[u8] = b"<a part goes here>";

static ADAPTER: &[u8] = include_bytes!("components/adapter.wasm");
static FILES: &[u8] = include_bytes!("components/files.wasm");
static DOCUMENTS: &[u8] = include_bytes!("components/documents.wasm");
static FLAT: &[u8] = include_bytes!("components/flat.wasm");

macro_rules! composed {
    ($wiring:literal, $($part:ident),*) => {{
        static BYTES: LazyLock<Vec<u8>> = LazyLock::new(|| compose(include_bytes!($wiring), &[$($part),*]));
        &BYTES
    }};
}

impl Component {
    /// The component in its binary format.
    pub fn bytes(self) -> &'static [u8] {
        match self {
            Self::Full => composed!("components/full.wiring", ADAPTER, FILES, DOCUMENTS),
            Self::Files => composed!("components/files.wiring", ADAPTER, FILES),
            Self::Flat => composed!("components/flat.wiring", ADAPTER, FILES, FLAT),
        }
    }
}

/// What a [`Runtime`](crate::Runtime) runs: [`Component::Full`] without the adapter, whose interfaces the wall provides.
pub(crate) fn hosted() -> &'static [u8] {
    composed!("components/hosted.wiring", FILES, DOCUMENTS)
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
