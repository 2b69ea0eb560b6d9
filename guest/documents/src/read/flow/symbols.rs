//! Fonts that show symbols at the codes of letters. In Symbol, `10 mg` is ten micrograms.

use std::ops::RangeInclusive;

/// Office also stores the codes of such a font here, among the characters for private use.
const PRIVATE_CODES: RangeInclusive<char> = '\u{F020}'..='\u{F0FF}';
/// The tables start at this code, and have a line for each 32. Boxes, ticks and arrows are given as their
/// best-known characters, which a search can find.
const FIRST_CODE: u8 = b'!';
const WINGDINGS: &str = "\
    🖉✂✁👓🕭🕮🕯🕿✆🖂🖃📪📫📬📭🗀🗁🗎🗏🗐🗄⌛🖮🖰🖲🖳🖴🖫🖬✇✍\
    🖎✌🖏👍👎☜☞☝☟🖐☺😐☹💣🕱🏳🏱✈☼🌢❄🕆✞🕈✠✡☪☯🕉☸♈♉\
    ♊♋♌♍♎♏♐♑♒♓🙰🙵●❍■☐☐❑❒🞟⧫◆❖⬩☒⮹⌘🏵🏶🙶🙷▯\
    🄋➀➁➂➃➄➅➆➇➈➉🄌➊➋➌➍➎➏➐➑➒➓🙢🙠🙡🙣🙞🙜🙝🙟∙•\
    ⬝○🞆🞈◉🞋🔿▪☐🟁🟅★🟋🟏🟓🟑⯐⌖⯎⯏⯑✪✰🕐🕑🕒🕓🕔🕕🕖🕗🕘\
    🕙🕚🕛⮰⮱⮲⮳⮴⮵⮶⮷🙪🙫🙕🙔🙗🙖🙐🙑🙒🙓⌫⌦⮘➢⮙⮛⮈⮊⮉⮋←\
    →↑↓↖↗↙↘⬅➔⬆⬇🡼🡽🡿🡾⇦⇨⇧⇩⬄⇳⬁⬀⬃⬂🢬🢭✗✓☒☑�";
const WINGDINGS_2: &str = "\
    🖊🖋🖌🖍✄✀🕾🕽🗅☐🗇🗈🗉🗊🗋🗌🗍📋🗑🗔🖵🖶🖷🖸🖭🖯🖱🖒🖓🖘🖙\
    🖚🖛👈👉🖜🖝🖞🖟🖠🖡👆👇🖢🖣🖑✗✓☒☑☒☒⮾⮿🛇⦸🙱🙴🙲🙳‽🙹🙺\
    🙻🙦🙤🙥🙧🙚🙘🙙🙛⓪①②③④⑤⑥⑦⑧⑨⑩⓿❶❷❸❹❺❻❼❽❾❿�\
    ☉🌕☽☾⸿✝🕇🕜🕝🕞🕟🕠🕡🕢🕣🕤🕥🕦🕧🙨🙩⋅🞄⦁●○🞅🞇🞉⊙⦿🞌\
    🞍◾■☐🞑🞒🞓🞔▣🞕🞖🞗🞘⬩⬥◇🞚◈🞛🞜🞝🞞⬪⬧◊🞠◖◗⯊⯋⯀⯁\
    ⬟⯂⬣⬢⯃⯄🞡🞢🞣🞤🞥🞦🞧🞨🞩🞪🞫🞬🞭🞮🞯🞰🞱🞲🞳🞴🞵🞶🞷🞸🞹🞺\
    🞻🞼🞽🞾🞿🟀🟂🟄🟆🟉🟊✶🟌🟎🟐🟒✹🟃🟇✯🟍🟔⯌⯍※⁂������";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SymbolFont {
    Symbol,
    Wingdings,
    Wingdings2,
    Wingdings3,
    Webdings,
}

impl SymbolFont {
    pub fn named(name: &str) -> Option<Self> {
        let fonts = [
            ("Symbol", Self::Symbol),
            ("Wingdings", Self::Wingdings),
            ("Wingdings 2", Self::Wingdings2),
            ("Wingdings 3", Self::Wingdings3),
            ("Webdings", Self::Webdings),
        ];
        fonts.into_iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, font)| font)
    }

    pub fn is_private_code(character: char) -> bool {
        PRIVATE_CODES.contains(&character)
    }

    /// What this font shows for `character`, or U+FFFD if that is not known.
    pub fn shown(self, character: char) -> char {
        if u8::try_from(character).is_err() && !Self::is_private_code(character) {
            return character;
        }
        // The low byte is the position in the font.
        let code = character as u8;
        let Some(index) = code.checked_sub(FIRST_CODE) else { return code.into() };
        let shown = match (self, code) {
            (Self::Symbol, _) => pdf_encoding::SYMBOL.get(code),
            (Self::Wingdings, _) => WINGDINGS.chars().nth(index.into()),
            (Self::Wingdings2, _) => WINGDINGS_2.chars().nth(index.into()),
            (Self::Wingdings3, b'!'..=b'$') => "←→↑↓".chars().nth(index.into()),
            (Self::Wingdings3, b'p'..=b'w') => "▲▼△▽◀▶◁▷".chars().nth((code - b'p').into()),
            (Self::Webdings, b'a') => Some('✓'),
            (Self::Webdings, b'c') => Some('☐'),
            (Self::Webdings, b'r') => Some('✗'),
            _ => None,
        };
        shown.unwrap_or(char::REPLACEMENT_CHARACTER)
    }
}
