//! Bytes as text: what a file is, how it is encoded, and where its lines and characters lie.

mod binary;
mod codec;
mod container;
mod guess;
mod sniff;
mod unified;
mod window;

pub use binary::Binary;
pub use codec::{Codec, Offsets};
pub use sniff::{Format, HEAD, Text, without_partial_character};
pub use unified::Unified;
pub use window::window;
