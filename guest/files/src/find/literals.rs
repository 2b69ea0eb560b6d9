//! A fast first pass for a regular expression: words of which every match must hold one.
//!
//! The regex crate has such a pass for several words only on x86 and Arm. This is the same idea
//! on WebAssembly's SIMD. It may report too much, never too little.

use regex_syntax::hir::literal::{Extractor, Seq};
use regex_syntax::hir::{Hir, HirKind};

use super::sieve::{BUCKETS, Buckets, FINGERPRINT, Pair, Sieve};

const MAX_WORDS: usize = 64;

pub enum Literals {
    One(Vec<u8>, Pair),
    Several(Box<Words>),
}

/// Words in lower case, matched without regard to ASCII case.
pub struct Words {
    buckets: [Vec<Vec<u8>>; BUCKETS],
    sieve: Buckets,
    /// It is the quicker sieve, if all words start alike.
    common: Option<Pair>,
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
        let shortest = words.min_literal_len().filter(|length| *length >= FINGERPRINT)?;
        let words = words.literals()?;
        if let [word] = words {
            return Some(Self::One(word.as_bytes().into(), Pair::of(word.as_bytes())?));
        }
        let mut words: Vec<_> = words.iter().map(|word| word.as_bytes().to_ascii_lowercase()).collect();
        words.sort();
        words.dedup();
        (words.len() <= MAX_WORDS).then(|| Self::Several(Box::new(Words::new(words, shortest))))
    }

    pub fn find(&self, haystack: &[u8]) -> Option<usize> {
        match self {
            Self::One(word, pair) => pair.find(haystack, |text| text.starts_with(word)),
            Self::Several(words) => words.find(haystack),
        }
    }
}

impl Words {
    fn new(sorted: Vec<Vec<u8>>, shortest: usize) -> Self {
        let common = common_start(&sorted).and_then(Pair::of).map(Pair::in_either_case);
        let mut words = Self { buckets: Default::default(), sieve: Buckets::new(shortest), common };
        let count = sorted.len();
        for (index, word) in sorted.into_iter().enumerate() {
            // Neighbours start alike, so sharing a bucket costs them least.
            let bucket = index * BUCKETS / count;
            words.sieve.add(bucket, &word);
            words.buckets[bucket].push(word);
        }
        words
    }

    fn find(&self, haystack: &[u8]) -> Option<usize> {
        let starts = |text: &[u8]| self.starts(text);
        match &self.common {
            Some(pair) => pair.find(haystack, starts),
            None => self.sieve.find(haystack, starts),
        }
    }

    fn starts(&self, text: &[u8]) -> bool {
        let mut buckets = self.sieve.fitting(text);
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
}

/// `None` if it is too short to be likely to hold two rare bytes.
fn common_start(sorted: &[Vec<u8>]) -> Option<&[u8]> {
    let (first, last) = (sorted.first()?, sorted.last()?);
    let length = first.iter().zip(last).take_while(|(one, other)| one == other).count();
    (length > FINGERPRINT).then(|| &first[..length])
}
