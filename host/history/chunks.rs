//! Content as deflated chunks. Their ends depend on the bytes alone, so two versions of a file share nearly all.

use fastcdc::v2020::FastCDC;
use sha2::{Digest, Sha256};

use super::store::{Result, Store, Trouble};

const SMALLEST: usize = 2 << 10;
const USUAL: usize = 8 << 10;
const LARGEST: usize = 32 << 10;
const DEFLATE_LEVEL: u8 = 1;

impl Store {
    /// Returns the list of the chunks' ids, as little-endian numbers.
    pub(super) fn add_chunks(&self, bytes: &[u8]) -> Result<Vec<u8>> {
        let mut list = Vec::new();
        for chunk in FastCDC::new(bytes, SMALLEST, USUAL, LARGEST) {
            let chunk = &bytes[chunk.offset..][..chunk.length];
            let statement = "INSERT INTO chunks (sha256, uses) VALUES (?, 1)
                ON CONFLICT (sha256) DO UPDATE SET uses = uses + 1 RETURNING id, uses";
            let counted = self.rows(statement, [&Sha256::digest(chunk)[..]], |row| Ok(row.try_into()?))?;
            let (id, uses): (i64, i64) = counted[0];
            if uses == 1 {
                let deflated = miniz_oxide::deflate::compress_to_vec(chunk, DEFLATE_LEVEL);
                self.execute("INSERT INTO chunk_bytes VALUES (?, ?)", (id, deflated))?;
            }
            list.extend(id.to_le_bytes());
        }
        Ok(list)
    }

    pub(super) fn read_chunks(&self, list: &[u8]) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        for id in ids(list) {
            let deflated: Option<Vec<u8>> =
                self.value("SELECT deflated FROM chunk_bytes WHERE id = ?", [id])?;
            let inflate = |deflated: Vec<u8>| {
                miniz_oxide::inflate::decompress_to_vec_with_limit(&deflated, LARGEST).ok()
            };
            bytes
                .extend(deflated.and_then(inflate).ok_or(Trouble::Damaged("a chunk cannot be read".into()))?);
        }
        Ok(bytes)
    }

    pub(super) fn remove_chunks(&self, list: &[u8]) -> Result<()> {
        for id in ids(list) {
            if self.value("UPDATE chunks SET uses = uses - 1 WHERE id = ? RETURNING uses", [id])? == Some(0) {
                self.execute("DELETE FROM chunks WHERE id = ?", [id])?;
                self.execute("DELETE FROM chunk_bytes WHERE id = ?", [id])?;
            }
        }
        Ok(())
    }
}

fn ids(list: &[u8]) -> impl Iterator<Item = i64> {
    list.as_chunks().0.iter().map(|id| i64::from_le_bytes(*id))
}
