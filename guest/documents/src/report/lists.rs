//! The lists of a report, and the numbering definitions that make them real lists in Word.

/// Word has nine levels. Deeper items stay on the last.
const LEVELS: usize = 9;
/// The indent of one level, in twips.
pub const STEP: usize = 420;

const BULLETS: usize = 1;
const NUMBERS: usize = 2;

#[derive(Default)]
pub struct Lists {
    /// The numbers of the lists that enclose the current item.
    open: Vec<usize>,
    /// The level and first number of each ordered list. Each needs a definition to count by itself.
    ordered: Vec<(usize, u64)>,
}

impl Lists {
    pub fn open(&mut self, first_number: Option<u64>) {
        let level = self.open.len().min(LEVELS - 1);
        self.ordered.extend(first_number.map(|first| (level, first)));
        self.open.push(if first_number.is_some() { BULLETS + self.ordered.len() } else { BULLETS });
    }

    pub fn close(&mut self) {
        self.open.pop();
    }

    pub fn depth(&self) -> usize {
        self.open.len().min(LEVELS)
    }

    /// The innermost list's number and level.
    pub fn current(&self) -> Option<(usize, usize)> {
        Some((*self.open.last()?, self.depth() - 1))
    }

    pub fn item_style(&self) -> &'static str {
        if self.open.last() == Some(&BULLETS) { "ListBullet" } else { "ListNumber" }
    }

    pub fn definitions(&self) -> String {
        let mut xml = scheme(BULLETS, |level| ("bullet", ["•", "–", "▪"][level % 3].into()));
        xml += &scheme(NUMBERS, |level| ("decimal", format!("%{}.", level + 1)));
        xml += &format!(r#"<w:num w:numId="{BULLETS}"><w:abstractNumId w:val="{BULLETS}"/></w:num>"#);
        for (list, (level, first)) in (BULLETS + 1..).zip(&self.ordered) {
            xml += &format!(r#"<w:num w:numId="{list}"><w:abstractNumId w:val="{NUMBERS}"/>"#);
            xml += &format!(r#"<w:lvlOverride w:ilvl="{level}"><w:startOverride w:val="{first}"/>"#);
            xml += "</w:lvlOverride></w:num>";
        }
        xml
    }
}

fn scheme(id: usize, marker: fn(usize) -> (&'static str, String)) -> String {
    let mut xml = format!(r#"<w:abstractNum w:abstractNumId="{id}"><w:multiLevelType w:val="multilevel"/>"#);
    for level in 0..LEVELS {
        let ((format, text), indent) = (marker(level), STEP * (level + 1));
        xml += &format!(r#"<w:lvl w:ilvl="{level}"><w:start w:val="1"/><w:numFmt w:val="{format}"/>"#);
        xml += &format!(r#"<w:lvlText w:val="{text}"/><w:lvlJc w:val="left"/>"#);
        xml += &format!(r#"<w:pPr><w:ind w:left="{indent}" w:hanging="360"/></w:pPr></w:lvl>"#);
    }
    xml + "</w:abstractNum>"
}
