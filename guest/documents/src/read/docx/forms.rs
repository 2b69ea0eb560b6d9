//! Check boxes and drop-downs, whose values are kept in their settings.

use crate::read::problem::Outcome;
use crate::read::xml::{Element, Xml};

/// The content of a control is its text. This is what its settings add.
#[derive(Default)]
pub struct Control {
    /// A box can be drawn with any symbols, so they do not tell its state.
    pub check_box: Option<char>,
    /// The chosen entry of a drop-down, for one that has no content.
    pub choice: String,
}

impl Control {
    /// Reads an `sdtPr` element.
    pub fn parse(xml: &mut Xml<'_>, properties: &Element<'_>) -> Outcome<Self> {
        let mut control = Self::default();
        let mut chosen = None;
        while let Some(setting) = xml.descendant(properties)? {
            match setting.name() {
                "checkbox" => control.check_box = Some(check_box(false)),
                "checked" => control.check_box = Some(check_box(setting.flag("val", true))),
                "dropDownList" | "comboBox" => {
                    chosen = setting.attribute("lastValue").map(String::from);
                    control.choice = chosen.clone().unwrap_or_default();
                }
                "listItem" if setting.attribute("value").as_deref() == chosen.as_deref() => {
                    if let Some(text) = setting.attribute("displayText") {
                        control.choice = text.into();
                    }
                }
                _ => {}
            }
        }
        Ok(control)
    }
}

/// Reads the `fldChar` element that begins a field. Only check boxes and drop-downs have a value there.
pub fn field_value(xml: &mut Xml<'_>, begin: &Element<'_>) -> Outcome<Option<String>> {
    while let Some(element) = xml.descendant(begin)? {
        match element.name() {
            "checkBox" => return Ok(Some(check_box(is_checked(xml, &element)?).into())),
            "ddList" => return chosen_entry(xml, &element),
            _ => {}
        }
    }
    Ok(None)
}

fn is_checked(xml: &mut Xml<'_>, check_box: &Element<'_>) -> Outcome<bool> {
    let (mut checked, mut default) = (None, false);
    while let Some(setting) = xml.child(check_box)? {
        match setting.name() {
            "checked" => checked = Some(setting.flag("val", true)),
            "default" => default = setting.flag("val", true),
            _ => {}
        }
    }
    Ok(checked.unwrap_or(default))
}

/// The index of the choice comes before the entries.
fn chosen_entry(xml: &mut Xml<'_>, list: &Element<'_>) -> Outcome<Option<String>> {
    let (mut chosen, mut default, mut index) = (None, 0, 0_usize);
    while let Some(setting) = xml.child(list)? {
        match setting.name() {
            "result" => chosen = setting.number("val"),
            "default" => default = setting.number("val").unwrap_or(0),
            "listEntry" if index == chosen.unwrap_or(default) => {
                return Ok(setting.attribute("val").map(String::from));
            }
            "listEntry" => index += 1,
            _ => {}
        }
    }
    Ok(None)
}

fn check_box(is_checked: bool) -> char {
    if is_checked { '☒' } else { '☐' }
}
