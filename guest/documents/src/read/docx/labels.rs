//! Word's ways of writing the number of a list item.

use crate::read::flow::Numerals;

/// `format` is a value of `numFmt`. A number in one that is not known here is written in digits.
pub fn spell(number: u32, format: &str) -> String {
    let numerals = match format {
        "none" | "bullet" => Numerals::None,
        "lowerLetter" => Numerals::LowerLetter,
        "upperLetter" => Numerals::UpperLetter,
        "lowerRoman" => Numerals::LowerRoman,
        "upperRoman" => Numerals::UpperRoman,
        "decimalZero" => return format!("{number:02}"),
        "ordinal" => return format!("{number}{}", ordinal_ending(number)),
        "russianUpper" => return spell(number, "russianLower").to_uppercase(),
        "chineseCounting"
        | "chineseCountingThousand"
        | "japaneseCounting"
        | "taiwaneseCounting"
        | "taiwaneseCountingThousand"
            if (1..100).contains(&number) =>
        {
            return chinese(number);
        }
        _ => return letter(number, format).map_or_else(|| number.to_string(), String::from),
    };
    numerals.spell(number)
}

fn letter(number: u32, format: &str) -> Option<char> {
    let alphabet = match format {
        "russianLower" => "абвгдежзиклмнопрстуфхцчшщыэюя",
        "decimalEnclosedCircle" | "decimalEnclosedCircleChinese" => "①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳",
        "ideographTraditional" => "甲乙丙丁戊己庚辛壬癸",
        "aiueoFullWidth" => "アイウエオカキクケコサシスセソタチツテトナニヌネノ",
        "irohaFullWidth" => "イロハニホヘトチリヌルヲワカヨタレソツネナラム",
        "ganada" => "가나다라마바사아자차카타파하",
        "hebrew1" => "אבגדהוזחטי",
        "hebrew2" => "אבגדהוזחטיכלמנסעפצקרשת",
        _ => return None,
    };
    alphabet.chars().nth(number.checked_sub(1)? as usize)
}

fn ordinal_ending(number: u32) -> &'static str {
    match (number % 100, number % 10) {
        (11..=13, _) => "th",
        (_, 1) => "st",
        (_, 2) => "nd",
        (_, 3) => "rd",
        _ => "th",
    }
}

/// Writes a number from 1 to 99.
fn chinese(number: u32) -> String {
    let digit = |digit: u32| "一二三四五六七八九".chars().nth(digit.checked_sub(1)? as usize);
    let tens = digit(number / 10).filter(|_| number >= 20);
    [tens, (number >= 10).then_some('十'), digit(number % 10)].into_iter().flatten().collect()
}
