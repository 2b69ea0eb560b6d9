//! Passing quickly over the places in a text where no wanted word starts, judged by a few of its bytes.

/// How many bytes of each word [`Buckets`] look at, and so the shortest useful word.
pub const FINGERPRINT: usize = 3;
pub const BUCKETS: usize = 8;
/// How many places one turn of the loop takes. Each turn pays for a look at the call's deadline.
const BLOCK: usize = 64;

/// Where in a word `N` bytes are looked at, and what they may be.
pub trait Sieve<const N: usize> {
    /// Each is less than the length of the shortest word.
    fn offsets(&self) -> [usize; N];

    /// Returns a function from the bytes at each offset of a block's places, to one bit for each place that fits.
    fn sifter(&self) -> impl Fn([&[u8; BLOCK]; N]) -> u64;

    /// The first place that fits and whose text `starts` accepts.
    #[inline(never)]
    fn find(&self, text: &[u8], starts: impl Fn(&[u8]) -> bool) -> Option<usize> {
        let offsets = self.offsets();
        let places = text.len().saturating_sub(*offsets.iter().max()?);
        let Some(last_block) = places.checked_sub(BLOCK) else {
            return (0..places).find(|at| starts(&text[*at..]));
        };
        let sift = self.sifter();
        // The second run is one block, for the places that the first leaves over.
        for (from, count) in [(0, places / BLOCK), (last_block, 1)] {
            let blocks = offsets.map(|offset| &text[from + offset..].as_chunks().0[..count]);
            for index in 0..count {
                let mut fitting = sift(blocks.map(|blocks| &blocks[index]));
                while fitting != 0 {
                    let place = from + index * BLOCK + fitting.trailing_zeros() as usize;
                    if starts(&text[place..]) {
                        return Some(place);
                    }
                    fitting &= fitting - 1;
                }
            }
        }
        None
    }
}

/// Two of one word's bytes, chosen to be rare in text.
pub struct Pair {
    offsets: [usize; 2],
    bytes: [u8; 2],
    /// The bits of a byte that do not count.
    ignored: u8,
}

/// Which buckets of words have which bytes, in either ASCII case. The idea is known as Teddy.
pub struct Buckets {
    offsets: [usize; FINGERPRINT],
    /// For each offset, by a byte's low and by its high four bits: the buckets that have them there.
    tables: [[[u8; 16]; 2]; FINGERPRINT],
}

impl Pair {
    pub fn of(word: &[u8]) -> Option<Self> {
        let rarest = memchr::arch::all::packedpair::Pair::new(word)?;
        let offsets = [rarest.index1(), rarest.index2()].map(usize::from);
        Some(Self { offsets, bytes: offsets.map(|offset| word[offset]), ignored: 0 })
    }

    pub fn in_either_case(self) -> Self {
        Self { ignored: b'a' ^ b'A', ..self }
    }
}

impl Buckets {
    /// For words in lower case, none shorter than `shortest`. Bytes that lie apart seldom fit by chance.
    pub fn new(shortest: usize) -> Self {
        Self { offsets: [0, shortest / 2, shortest - 1], tables: Default::default() }
    }

    pub fn add(&mut self, bucket: usize, word: &[u8]) {
        for ([low, high], offset) in self.tables.iter_mut().zip(self.offsets) {
            for byte in [word[offset], word[offset].to_ascii_uppercase()] {
                low[usize::from(byte & 15)] |= 1 << bucket;
                high[usize::from(byte >> 4)] |= 1 << bucket;
            }
        }
    }

    /// One bit for each bucket that may hold a word with which `text` starts.
    pub fn fitting(&self, text: &[u8]) -> u8 {
        let by_byte = self.tables.iter().zip(self.offsets).map(|([low, high], offset)| {
            text.get(offset).map_or(0, |byte| low[usize::from(byte & 15)] & high[usize::from(byte >> 4)])
        });
        by_byte.fold(u8::MAX, |all, some| all & some)
    }
}

impl Sieve<2> for Pair {
    fn offsets(&self) -> [usize; 2] {
        self.offsets
    }

    fn sifter(&self) -> impl Fn([&[u8; BLOCK]; 2]) -> u64 {
        lanes::equal_to((self.bytes, self.ignored))
    }
}

impl Sieve<FINGERPRINT> for Buckets {
    fn offsets(&self) -> [usize; FINGERPRINT] {
        self.offsets
    }

    fn sifter(&self) -> impl Fn([&[u8; BLOCK]; FINGERPRINT]) -> u64 {
        lanes::in_a_bucket(self.tables)
    }
}

#[cfg(target_feature = "simd128")]
mod lanes {
    use std::arch::wasm32::*;

    use super::{BLOCK, FINGERPRINT};

    pub fn equal_to((bytes, ignored): ([u8; 2], u8)) -> impl Fn([&[u8; BLOCK]; 2]) -> u64 {
        let wanted = bytes.map(|byte| load(&[byte | ignored; 16]));
        let ignored = load(&[ignored; 16]);
        move |blocks| {
            places(|start| {
                let is_equal =
                    |index: usize| u8x16_eq(v128_or(load(&blocks[index][start..]), ignored), wanted[index]);
                v128_and(is_equal(0), is_equal(1))
            })
        }
    }

    pub fn in_a_bucket(tables: [[[u8; 16]; 2]; FINGERPRINT]) -> impl Fn([&[u8; BLOCK]; FINGERPRINT]) -> u64 {
        let tables = tables.map(|halves| halves.map(|table| load(&table)));
        let four_bits = u8x16_splat(15);
        move |blocks| {
            places(|start| {
                let fitting = |index: usize| {
                    let (bytes, [low, high]) = (load(&blocks[index][start..]), tables[index]);
                    let by_low = u8x16_swizzle(low, v128_and(bytes, four_bits));
                    v128_and(by_low, u8x16_swizzle(high, v128_and(u16x8_shr(bytes, 4), four_bits)))
                };
                v128_and(v128_and(fitting(0), fitting(1)), fitting(2))
            })
        }
    }

    /// One bit for each place of a block whose lane is not zero. `lanes` gives the 16 from a place on.
    #[inline(always)]
    fn places(lanes: impl Fn(usize) -> v128) -> u64 {
        let [first, second, third, fourth] = [lanes(0), lanes(16), lanes(32), lanes(48)];
        if !v128_any_true(v128_or(v128_or(first, second), v128_or(third, fourth))) {
            return 0;
        }
        let bits = |lanes| u64::from(u8x16_bitmask(u8x16_ne(lanes, u8x16_splat(0))));
        bits(first) | bits(second) << 16 | bits(third) << 32 | bits(fourth) << 48
    }

    /// Compiles to one load, without the `unsafe` of `v128_load`.
    fn load(bytes: &[u8]) -> v128 {
        let half = |from: usize| u64::from_le_bytes(bytes[from..from + 8].try_into().unwrap_or_default());
        u64x2(half(0), half(8))
    }
}

/// Without SIMD, as in the unit tests, every place fits.
#[cfg(not(target_feature = "simd128"))]
mod lanes {
    pub use every_place as equal_to;
    pub use every_place as in_a_bucket;

    pub fn every_place<T, const N: usize>(_: T) -> impl Fn([&[u8; super::BLOCK]; N]) -> u64 {
        |_| u64::MAX
    }
}
