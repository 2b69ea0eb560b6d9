//! A fast first pass for a regular expression: words of which every match must hold one.
//!
//! The regex crate has such a pass for several words only on x86 and Arm. This is the same idea
//! (known as Teddy) on WebAssembly's SIMD. It may report too much, never too little.

use memchr::memmem::Finder;
use regex_syntax::hir::literal::{Extractor, Seq};
use regex_syntax::hir::{Hir, HirKind};

/// How many leading bytes of each word the SIMD pass looks at, and so the shortest useful word.
const FINGERPRINT: usize = 3;
const MAX_WORDS: usize = 64;
const BUCKETS: usize = 8;
const LANES: usize = 16;

pub enum Literals {
    One(Box<Finder<'static>>),
    Several(Box<Words>),
}

/// Words in lower case, matched without regard to ASCII case.
pub struct Words {
    buckets: [Vec<Vec<u8>>; BUCKETS],
    /// For each fingerprint byte, by its low and by its high four bits: the buckets that have them.
    tables: [[[u8; LANES]; 2]; FINGERPRINT],
}

impl Literals {
    /// `None` if the pattern requires no words that would help.
    pub fn required_by(pattern: &Hir) -> Option<Self> {
        let parts = match pattern.kind() {
            HirKind::Concat(parts) => parts.as_slice(),
            HirKind::Capture(group) => return Self::required_by(&group.sub),
            _ => std::slice::from_ref(pattern),
        };
        // What any tail of a concatenation starts with is required too. New words start after a gap.
        let is_gap =
            |part: &Hir| !matches!(part.kind(), HirKind::Literal(_) | HirKind::Class(_) | HirKind::Look(_));
        let starts = (0..parts.len()).filter(|start| *start == 0 || is_gap(&parts[start - 1])).take(8);
        let prefixes =
            |start| Extractor::new().limit_total(1024).extract(&Hir::concat(parts[start..].to_vec()));
        let candidates =
            starts.map(prefixes).filter_map(|words| Some((words.min_literal_len()?, Self::new(&words)?)));
        candidates.max_by_key(|(shortest, _)| *shortest).map(|(_, literals)| literals)
    }

    fn new(words: &Seq) -> Option<Self> {
        let words = words.literals().filter(|words| words.iter().all(|word| word.len() >= FINGERPRINT))?;
        if let [word] = words {
            return Some(Self::One(Box::new(Finder::new(word.as_bytes()).into_owned())));
        }
        let mut words: Vec<_> = words.iter().map(|word| word.as_bytes().to_ascii_lowercase()).collect();
        words.sort();
        words.dedup();
        (words.len() <= MAX_WORDS).then(|| Self::Several(Box::new(Words::new(words))))
    }

    pub fn find(&self, haystack: &[u8]) -> Option<usize> {
        match self {
            Self::One(word) => word.find(haystack),
            Self::Several(words) => words.find(haystack),
        }
    }
}

impl Words {
    fn new(sorted: Vec<Vec<u8>>) -> Self {
        let mut words = Self { buckets: Default::default(), tables: Default::default() };
        let count = sorted.len();
        for (index, word) in sorted.into_iter().enumerate() {
            // Neighbours start alike, so sharing a bucket costs them least.
            let bucket = index * BUCKETS / count;
            for ([low, high], byte) in words.tables.iter_mut().zip(&word) {
                for byte in [*byte, byte.to_ascii_uppercase()] {
                    low[usize::from(byte & 15)] |= 1 << bucket;
                    high[usize::from(byte >> 4)] |= 1 << bucket;
                }
            }
            words.buckets[bucket].push(word);
        }
        words
    }

    fn find(&self, haystack: &[u8]) -> Option<usize> {
        let mut at = 0;
        loop {
            at = self.skip_blocks(haystack, at);
            let end = haystack.len().min(at + LANES);
            if let Some(found) = (at..end).find(|at| self.starts(&haystack[*at..])) {
                return Some(found);
            }
            if end == haystack.len() {
                return None;
            }
            at = end;
        }
    }

    fn starts(&self, text: &[u8]) -> bool {
        let mut buckets = self.tables.iter().zip(text).fold(u8::MAX, |buckets, ([low, high], byte)| {
            buckets & low[usize::from(byte & 15)] & high[usize::from(byte >> 4)]
        });
        while buckets != 0 {
            let is_here =
                |word: &Vec<u8>| text.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word));
            if self.buckets[buckets.trailing_zeros() as usize].iter().any(is_here) {
                return true;
            }
            buckets &= buckets - 1;
        }
        false
    }

    /// The first offset from `at` where a fingerprint fits, or where too little is left for SIMD.
    #[cfg(target_feature = "simd128")]
    fn skip_blocks(&self, haystack: &[u8], mut at: usize) -> usize {
        use std::arch::wasm32::*;

        // Compiles to one load, without the `unsafe` of `v128_load`.
        let load = |bytes: &[u8]| {
            let half = |from: usize| u64::from_le_bytes(bytes[from..from + 8].try_into().unwrap_or_default());
            u64x2(half(0), half(8))
        };
        let tables = self.tables.map(|halves| halves.map(|table| load(&table)));
        let four_bits = u8x16_splat(15);
        while let Some(block) =
            haystack.get(at..).and_then(<[u8]>::first_chunk::<{ LANES + FINGERPRINT - 1 }>)
        {
            let fitting = |index: usize| {
                let (bytes, [low, high]) = (load(&block[index..]), tables[index]);
                let by_low = u8x16_swizzle(low, v128_and(bytes, four_bits));
                v128_and(by_low, u8x16_swizzle(high, v128_and(u16x8_shr(bytes, 4), four_bits)))
            };
            let buckets = v128_and(v128_and(fitting(0), fitting(1)), fitting(2));
            if v128_any_true(buckets) {
                return at + u8x16_bitmask(u8x16_ne(buckets, u8x16_splat(0))).trailing_zeros() as usize;
            }
            at += LANES;
        }
        at
    }

    #[cfg(not(target_feature = "simd128"))]
    fn skip_blocks(&self, _haystack: &[u8], at: usize) -> usize {
        at
    }
}
