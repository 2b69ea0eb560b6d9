//! The built components. `guest/build` makes them from the sources in `guest/`.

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

static FULL: &[u8] = include_bytes!("components/full.wasm");
static FILES: &[u8] = include_bytes!("components/files.wasm");
static FLAT: &[u8] = include_bytes!("components/flat.wasm");

impl Component {
    /// The component in its binary format.
    pub fn bytes(self) -> &'static [u8] {
        match self {
            Self::Full => FULL,
            Self::Files => FILES,
            Self::Flat => FLAT,
        }
    }
}
