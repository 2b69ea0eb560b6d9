//! The lists of a report, and the numbering definitions that make them real lists in Word.

/// Word has nine levels. Deeper items stay on the last.
const LEVELS: usize = 9;
/// The indent of one level, in twips.
pub const STEP: usize = 420;

/// Numbering definitions that are there already: those of a template.
#[derive(Default)]
pub struct Numbering {
    /// The `abstractNum` elements, which all come before the `num` elements in `lists`.
    pub schemes: String,
    pub lists: String,
    pub highest_scheme: usize,
    pub highest_list: usize,
}

pub struct Lists<'a> {
    given: &'a Numbering,
    /// The numbers of the lists that enclose the current item.
    pub open: Vec<usize>,
    /// The level and first number of each ordered list. Each needs a definition to count by itself.
    ordered: Vec<(usize, u64)>,
}

impl<'a> Lists<'a> {
    pub fn new(given: &'a Numbering) -> Self {
        Self { given, open: Vec::new(), ordered: Vec::new() }
    }

    pub fn open(&mut self, first_number: Option<u64>) {
        let level = self.open.len().min(LEVELS - 1);
        self.ordered.extend(first_number.map(|first| (level, first)));
        self.open.push(self.bullets() + if first_number.is_some() { self.ordered.len() } else { 0 });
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
        if self.open.last() == Some(&self.bullets()) { "ListBullet" } else { "ListNumber" }
    }

    pub fn definitions(&self) -> String {
        let (bulleted, numbered) = (self.given.highest_scheme + 1, self.given.highest_scheme + 2);
        let mut xml = self.given.schemes.clone();
        xml += &scheme(bulleted, |level| ("bullet", ["•", "–", "▪"][level % 3].into()));
        xml += &scheme(numbered, |level| ("decimal", format!("%{}.", level + 1)));
        xml += &self.given.lists;
        xml +=
            &format!(r#"<w:num w:numId="{}"><w:abstractNumId w:val="{bulleted}"/></w:num>"#, self.bullets());
        for (list, (level, first)) in (self.bullets() + 1..).zip(&self.ordered) {
            xml += &format!(r#"<w:num w:numId="{list}"><w:abstractNumId w:val="{numbered}"/>"#);
            xml += &format!(r#"<w:lvlOverride w:ilvl="{level}"><w:startOverride w:val="{first}"/>"#);
            xml += "</w:lvlOverride></w:num>";
        }
        xml
    }

    /// The number that all bulleted lists share.
    fn bullets(&self) -> usize {
        self.given.highest_list + 1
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
