//! The search's first pass, with the SIMD code that only the component has, against a plain search.

use fastrand::Rng;

use crate::support::Scratch;

/// Few letters make near misses common. The last two have the high bits of `a` and `A` and more.
const LETTERS: [char; 8] = ['a', 'b', 'c', 'A', 'B', 'q', 'á', 'Á'];

fn word(random: &mut Rng, length: std::ops::Range<usize>) -> String {
    (0..random.usize(length)).map(|_| random.choice(LETTERS).unwrap()).collect()
}

#[test]
fn it_finds_just_the_lines_that_a_plain_search_finds() {
    let (scratch, mut random) = (Scratch::new(), Rng::with_seed(11));
    let sandbox = scratch.sandbox();
    let (mut matching, mut others) = (0, 0);
    for round in 0..450 {
        // Lines of any length put words at every offset in a block, and across two blocks.
        let lines: Vec<_> = (0..random.usize(1..60)).map(|_| word(&mut random, 0..40)).collect();
        // One word has a pass of its own.
        let count = if round % 3 == 0 { 1 } else { random.usize(2..20) };
        let words: Vec<_> = (0..count).map(|_| word(&mut random, 3..7)).collect();
        scratch.put("file", lines.join("\n"));
        let ignores_case = round % 2 == 0;
        let fold = |text: &String| if ignores_case { text.to_lowercase() } else { text.clone() };
        let is_match = |line: &String| words.iter().any(|word| fold(line).contains(&fold(word)));
        let expected: Vec<u64> =
            (1..).zip(&lines).filter(|(_, line)| is_match(line)).map(|(number, _)| number).collect();

        let pattern = format!("{}{}", if ignores_case { "(?i)" } else { "" }, words.join("|"));
        let found: Vec<_> = sandbox.grep("file", &pattern).unwrap().iter().map(|line| line.number).collect();
        assert_eq!(found, expected, "{pattern} in {lines:?}");
        matching += expected.len();
        others += lines.len() - expected.len();
    }
    assert!(matching > 1000 && others > 1000, "{matching} lines matched, and {others} did not");
}

#[test]
fn it_finds_a_word_at_every_distance_from_both_ends_of_a_file() {
    let scratch = Scratch::new();
    let margins = (0..140).flat_map(|before| [0, 1, 63, 64].map(|after| (before, after)));
    for (before, after) in margins.clone() {
        let text = format!("{}quiz-jinx{}", "e".repeat(before), "e".repeat(after));
        scratch.put(&format!("{before}-{after}"), text);
    }
    let sandbox = scratch.sandbox();
    for pattern in ["quiz-jinx", "(?i)QUIZ-JINX", "quiz-jinx|absent"] {
        assert_eq!(sandbox.grep(".", pattern).unwrap().len(), margins.clone().count(), "{pattern}");
    }
}
