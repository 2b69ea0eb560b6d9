//! The paragraphs of a shape or a cell.

use super::Walker;
use crate::read::flow::{Format, Line, Paragraph, Role, SymbolFont, equation};
use crate::read::limits;
use crate::read::pptx::bullets::{Bullet, Counter, LEVELS, ListStyle};
use crate::read::problem::Outcome;
use crate::read::xml::{Element, Xml};

/// What a paragraph takes in memory while its slide is held.
const PARAGRAPH_COST: usize = 40;

/// What text takes from its shape.
#[derive(Clone, Copy)]
pub struct Setting<'a> {
    pub style: ListStyle,
    /// A title has none.
    pub has_emphasis: bool,
    pub is_hidden: bool,
    pub link: Option<&'a str>,
}

#[derive(Default)]
struct Run<'a> {
    text: String,
    format: Format,
    link: Option<&'a str>,
}

impl<'a> Walker<'a, '_> {
    /// The paragraphs within `body` that have text.
    pub fn paragraphs(
        &mut self,
        xml: &mut Xml<'_>,
        body: &Element<'_>,
        mut setting: Setting<'a>,
    ) -> Outcome<Vec<Paragraph>> {
        let (mut paragraphs, mut counter) = (Vec::new(), Counter::default());
        while let Some(element) = xml.descendant(body)? {
            match element.name() {
                "lstStyle" => setting.style = ListStyle::parse(xml, &element)?.or(setting.style),
                "p" => paragraphs.extend(self.paragraph(xml, &element, &setting, &mut counter)?),
                _ => {}
            }
        }
        Ok(paragraphs)
    }

    fn paragraph(
        &mut self,
        xml: &mut Xml<'_>,
        element: &Element<'_>,
        setting: &Setting<'a>,
        counter: &mut Counter,
    ) -> Outcome<Option<Paragraph>> {
        let (mut level, mut bullet) = (0, None);
        if let Some(properties) = xml.child_if(element, "pPr")? {
            level = properties.number("lvl").unwrap_or(0).min(LEVELS - 1);
            bullet = Bullet::parse(xml, &properties)?;
        }
        let text = self.line(xml, element, setting)?;
        // An empty paragraph shows no bullet, and the numbers go on after it.
        if text.trim().is_empty() {
            return Ok(None);
        }
        self.room.spend(PARAGRAPH_COST)?;
        let marker = counter.next(bullet.unwrap_or(setting.style.bullet(level)), level);
        Ok(Some(Paragraph { text, role: Role::Text, marker, level }))
    }

    fn line(&mut self, xml: &mut Xml<'_>, paragraph: &Element<'_>, setting: &Setting<'a>) -> Outcome<String> {
        let plain = Format { hidden: setting.is_hidden, ..Format::default() };
        let mut line = Line::new(self.purpose);
        let mut open_link = None;
        while let Some(element) = xml.descendant(paragraph)? {
            let run = match element.name() {
                "r" | "fld" => self.run(xml, &element, setting)?,
                "br" => Run { text: "\n".into(), ..Run::default() },
                "oMath" | "oMathPara" => Run { text: equation(xml, &element)?, ..Run::default() },
                "Fallback" => {
                    xml.skip(&element)?;
                    continue;
                }
                _ => continue,
            };
            // Each run of a link names it again.
            let link = run.link.or(setting.link);
            self.room.spend(run.text.len() + link.map_or(0, str::len))?;
            if link != open_link {
                switch_link(&mut line, open_link, link, plain);
                open_link = link;
            }
            line.push(&run.text, Format { hidden: setting.is_hidden, ..run.format });
        }
        switch_link(&mut line, open_link, None, plain);
        Ok(line.finish())
    }

    fn run(&self, xml: &mut Xml<'_>, element: &Element<'_>, setting: &Setting<'a>) -> Outcome<Run<'a>> {
        let mut run = Run::default();
        let (mut letter_font, mut symbol_font) = (None, None);
        while let Some(part) = xml.descendant(element)? {
            let font = || SymbolFont::named(&part.attribute("typeface")?);
            match part.name() {
                "rPr" => run.format = format(&part, setting),
                "hlinkClick" => run.link = self.link(&part),
                "latin" => letter_font = font(),
                "sym" => symbol_font = font(),
                "t" => run.text += &xml.text(&part)?,
                _ => {}
            }
            limits::XML_TOKEN.check(run.text.len())?;
        }
        if letter_font.or(symbol_font).is_some() {
            let shown = |character| {
                let font = symbol_font.filter(|_| SymbolFont::is_private_code(character)).or(letter_font);
                font.map_or(character, |font| font.shown(character))
            };
            run.text = run.text.chars().map(shown).collect();
        }
        Ok(run)
    }
}

/// The text within `element` on one line, without its formats.
pub fn plain_text(xml: &mut Xml<'_>, element: &Element<'_>) -> Outcome<String> {
    let mut text = String::new();
    while let Some(part) = xml.descendant(element)? {
        match part.name() {
            // A chart has `v` for text that comes from a cell.
            "t" | "v" => text += &xml.text(&part)?,
            "p" | "br" | "pt" => text.push(' '),
            _ => {}
        }
        limits::XML_TOKEN.check(text.len())?;
    }
    Ok(text.trim().into())
}

fn format(properties: &Element<'_>, setting: &Setting<'_>) -> Format {
    let baseline =
        properties.attribute("baseline").and_then(|share| share.trim_end_matches('%').parse().ok());
    let baseline: i32 = baseline.unwrap_or(0);
    Format {
        bold: setting.has_emphasis && properties.flag("b", false),
        italic: setting.has_emphasis && properties.flag("i", false),
        strike: properties.attribute("strike").is_some_and(|strike| strike != "noStrike"),
        raised: baseline > 0,
        lowered: baseline < 0,
        ..Format::default()
    }
}

fn switch_link(line: &mut Line, from: Option<&str>, to: Option<&str>, format: Format) {
    if let Some(url) = from {
        line.push(&format!("]({url})"), format);
    }
    if to.is_some() {
        line.push("[", format);
    }
}
