//! Turns number styles into Excel's format codes, as far as their literal text needs.

use std::collections::BTreeMap;

use crate::read::limits;
use crate::read::problem::Outcome;
use crate::read::xml::{Element, Xml};

/// More than a float holds.
const MAX_DIGITS: usize = 32;
/// A code has four sections, and the last is the style's own.
const MAX_CONDITIONS: usize = 3;
/// No format code is this long.
const MAX_SECTION: usize = 1024;

#[derive(Default)]
pub struct Codes(BTreeMap<String, NumberStyle>);

#[derive(Default)]
struct NumberStyle {
    section: String,
    /// Each condition, such as `>=0`, and the name of the style that applies under it.
    conditions: Vec<(String, String)>,
}

impl Codes {
    /// Gives how many bytes the style takes.
    pub fn add(&mut self, xml: &mut Xml<'_>, element: &Element<'_>) -> Outcome<usize> {
        let mut style = NumberStyle::default();
        // Only the time styles of elapsed time come here.
        if element.name() == "time-style" {
            style.section += "[h]";
        }
        while let Some(child) = xml.child(element)? {
            let attribute = |name| child.attribute(name).unwrap_or_default();
            match child.name() {
                "text" if element.name() == "percentage-style" => {
                    style.section += &escaped(&xml.text(&child)?).replacen("\\%", "%", 1);
                }
                "text" => style.section += &escaped(&xml.text(&child)?),
                "currency-symbol" => style.section += &format!("[${}]", xml.text(&child)?),
                "number" => style.section += &number(xml, &child)?,
                "scientific-number" | "fraction" => style.section += "#.#",
                "text-content" => style.section += "@",
                "map" if style.conditions.len() < MAX_CONDITIONS => {
                    let condition = attribute("condition").replace("value()", "").replace("!=", "<>");
                    style.conditions.push((condition, attribute("apply-style-name").into()));
                }
                _ => {}
            }
            limits::XML_TOKEN.check(style.section.len())?;
        }
        let name = element.attribute("name").unwrap_or_default();
        let conditions: usize =
            style.conditions.iter().map(|(condition, name)| condition.len() + name.len()).sum();
        let size = name.len() + style.section.len() + conditions;
        if size <= MAX_SECTION {
            self.0.insert(name.into(), style);
        }
        Ok(size)
    }

    pub fn get(&self, name: &str) -> String {
        let Some(style) = self.0.get(name) else { return String::new() };
        let section = |(condition, name): &(String, String)| {
            format!("[{condition}]{};", self.0.get(name).map_or("#", |style| &style.section))
        };
        style.conditions.iter().map(section).chain([style.section.clone()]).collect()
    }
}

fn number(xml: &mut Xml<'_>, number: &Element<'_>) -> Outcome<String> {
    // By how many digits follow them.
    let mut texts = BTreeMap::new();
    while let Some(text) = xml.child(number)? {
        texts.insert(text.number("position").unwrap_or(1_usize).min(MAX_DIGITS), escaped(&xml.text(&text)?));
    }
    let zeros = number.number("min-integer-digits").unwrap_or(1_usize).min(MAX_DIGITS);
    let mut code = String::new();
    for position in (0..zeros.max(texts.keys().next_back().map_or(1, |last| last + 1))).rev() {
        code += if position < zeros { "0" } else { "#" };
        code += texts.get(&position).map_or("", |text| text);
    }
    if number.flag("grouping", false) || number.number("decimal-places").is_some_and(|places: u32| places > 0)
    {
        code += ".#";
    }
    if number.number("display-factor").is_some_and(|factor: f64| factor != 1.0) {
        code += ",";
    }
    Ok(code)
}

fn escaped(text: &str) -> String {
    text.chars().flat_map(|character| ['\\', character]).collect()
}
