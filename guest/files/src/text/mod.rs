//! Bytes as text: what a file is, how it is encoded, and where its lines and characters lie.

mod codec;
mod guess;
mod sniff;
mod window;

pub use codec::{Codec, Offsets};
pub use sniff::{Binary, Format, HEAD, Text, without_partial_character};
pub use window::window;
