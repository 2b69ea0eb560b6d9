//! The built components. `guest/build` makes them from the sources in `guest/`.

use std::sync::LazyLock;

/// A component that this crate embeds, for use in another host or in a composition. Each imports only `wasi:filesystem`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Component {
    /// The tools for files, documents and tables.
    Full,
    /// The file tools alone.
    Files,
    /// One world-level function for each tool, for hosts that turn exports into tools.
    Flat,
}

/// What a [`Runtime`](crate::Runtime) runs: the parts of [`Component::Full`] but the adapter, whose interfaces the
/// wall provides. Each is compiled by itself, so a call pays only for those that it needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "only the binary sees it")]
pub enum Part {
    Files,
    Documents,
    Renderer,
    Tables,
}

/// The parts' tools, one JSON object a line.
pub(crate) const CATALOG: &str = include_str!("components/tools.jsonl");

/// What `guest/wiring.py` leaves in place of a part.
const MARK: &[u8] = b"<a part goes here>";

static ADAPTER: &[u8] = include_bytes!("components/adapter.wasm");
static FILES: &[u8] = include_bytes!("components/files.wasm");
static DOCUMENTS: &[u8] = include_bytes!("components/documents.wasm");
static RENDERER: &[u8] = include_bytes!("components/renderer.wasm");
static TABLES: &[u8] = include_bytes!("components/tables.wasm");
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
            Self::Full => composed!("components/full.wiring", ADAPTER, FILES, RENDERER, DOCUMENTS, TABLES),
            Self::Files => composed!("components/files.wiring", ADAPTER, FILES),
            Self::Flat => composed!("components/flat.wiring", ADAPTER, FILES, FLAT),
        }
    }
}

#[allow(missing_docs, reason = "only the binary sees it")]
impl Part {
    pub const ALL: [Self; 4] = [Self::Files, Self::Documents, Self::Renderer, Self::Tables];

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|part| part.name() == name)
    }

    pub fn name(self) -> &'static str {
        ["files", "documents", "renderer", "tables"][self as usize]
    }

    pub fn wasm(self) -> &'static [u8] {
        [FILES, DOCUMENTS, RENDERER, TABLES][self as usize]
    }

    /// The SHA-256 of [`Self::wasm`], in hex.
    pub fn digest(self) -> &'static str {
        match self {
            Self::Files => include_str!("components/files.sha256"),
            Self::Documents => include_str!("components/documents.sha256"),
            Self::Renderer => include_str!("components/renderer.sha256"),
            Self::Tables => include_str!("components/tables.sha256"),
        }
    }

    /// What to try instead of a call that was stopped in this part.
    pub(crate) fn advice(self) -> Option<&'static str> {
        match self {
            Self::Files | Self::Documents => None,
            Self::Renderer => {
                Some("A page was being drawn: ask for other `pages`, or set `images` to false.")
            }
            Self::Tables => Some(
                "Narrow the query: filter with WHERE before a join or a sort, select fewer columns, add LIMIT to \
                 ORDER BY, and give a recursion an end.",
            ),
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
