use super::exports::rootbound::files::packed::{Chunk, Guest};
use super::exports::rootbound::files::read;
use super::{Error, Files, Pairs};

impl Guest for Files {
    fn read_bytes(settings: Pairs, path: String, offset: u64, length: u64) -> Result<Chunk, Error> {
        let read::Chunk { mut bytes, end } =
            <Self as read::Guest>::read_bytes(settings, path, offset, length)?;
        let length = bytes.len();
        bytes.resize(length.next_multiple_of(size_of::<u64>()), 0);
        let words = bytes.as_chunks().0.iter().map(|word| u64::from_le_bytes(*word)).collect();
        Ok(Chunk { words, length: length as u32, end })
    }
}
