//! The paths in git's index, versions 2 to 4. The gix-index crate maps its file, which WASI cannot.

/// An entry starts with two times and six other numbers.
const STAT_LENGTH: usize = 40;
/// SHA-1 and SHA-256.
const HASH_LENGTHS: [usize; 2] = [20, 32];
const PATH_LENGTH: usize = 0xFFF;
const HAS_MORE_FLAGS: u16 = 0x4000;
/// In version 4, a small file can spell out very long paths.
const MAX_PATH_BYTES: usize = 64 << 20;

/// The paths are sorted. Of a damaged index, this gives those before the damage.
pub fn tracked_paths(index: &[u8]) -> Vec<Vec<u8>> {
    let Some(([b'D', b'I', b'R', b'C', 0, 0, 0, version @ 2..=4, count @ ..], mut rest)) =
        index.split_first_chunk::<12>()
    else {
        return Vec::new();
    };
    // Only git's config says which hash it is, but an entry's flags repeat the length of its path.
    let fits = |hash_length: &usize| {
        let flags = rest.get(STAT_LENGTH + hash_length..).and_then(<[u8]>::first_chunk);
        let path = entry(rest, *hash_length, (*version == 4).then_some(&[]));
        flags.zip(path).is_some_and(|(flags, (path, _))| {
            !path.is_empty()
                && usize::from(u16::from_be_bytes(*flags)) & PATH_LENGTH == path.len().min(PATH_LENGTH)
        })
    };
    let Some(hash_length) = HASH_LENGTHS.into_iter().find(fits) else { return Vec::new() };
    let mut paths: Vec<Vec<u8>> = Vec::new();
    let mut total = 0;
    for _ in 0..u32::from_be_bytes(*count) {
        let previous = (*version == 4).then(|| paths.last().map_or(&[][..], Vec::as_slice));
        let Some((path, after)) = entry(rest, hash_length, previous).filter(|_| total < MAX_PATH_BYTES)
        else {
            break;
        };
        total += path.len();
        paths.push(path);
        rest = after;
    }
    paths
}

/// An entry's path, and what follows the entry. Version 4 spells a path as a change to the `previous`.
fn entry<'a>(bytes: &'a [u8], hash_length: usize, previous: Option<&[u8]>) -> Option<(Vec<u8>, &'a [u8])> {
    let (flags, mut rest) = bytes.get(STAT_LENGTH + hash_length..)?.split_first_chunk()?;
    if u16::from_be_bytes(*flags) & HAS_MORE_FLAGS != 0 {
        rest = rest.get(2..)?;
    }
    let Some(previous) = previous else {
        let path = &rest[..memchr::memchr(0, rest)?];
        let padded_length = (bytes.len() - rest.len() + path.len() + 1).next_multiple_of(8);
        return Some((path.into(), bytes.get(padded_length..)?));
    };
    let (dropped, rest) = number(rest)?;
    let kept = &previous[..previous.len().checked_sub(dropped)?];
    let end = memchr::memchr(0, rest)?;
    Some(([kept, &rest[..end]].concat(), &rest[end + 1..]))
}

/// Git's variable-length number: seven bits a byte, and one more for each byte that has a next.
fn number(bytes: &[u8]) -> Option<(usize, &[u8])> {
    let mut value = 0_usize;
    for (index, byte) in bytes.iter().enumerate().take(3) {
        value = value << 7 | usize::from(byte & 0x7F);
        if byte & 0x80 == 0 {
            return Some((value, &bytes[index + 1..]));
        }
        value += 1;
    }
    None
}
