//! The little of CSS that changes what a text says. Publishing programs raise an exponent by a class.

use std::collections::BTreeSet;

/// A style sheet has a few of them.
const MAX_CLASSES: usize = 1000;

#[derive(Default)]
pub struct RaisedClasses(BTreeSet<String>);

impl RaisedClasses {
    /// Only selectors such as `.note` and `span.note` are understood.
    pub fn add(&mut self, style_sheet: &str) {
        for rule in style_sheet.split('}') {
            let Some((before, declarations)) = rule.rsplit_once('{') else { continue };
            if !raises(declarations) {
                continue;
            }
            let selectors = before.rsplit(['{', ';', '/']).next().unwrap_or_default();
            for (element, class) in
                selectors.split(',').filter_map(|selector| selector.trim().split_once('.'))
            {
                if element.chars().all(char::is_alphanumeric) && self.0.len() < MAX_CLASSES {
                    self.0.insert(class.into());
                }
            }
        }
    }

    pub fn has_any(&self, classes: &str) -> bool {
        classes.split_ascii_whitespace().any(|class| self.0.contains(class))
    }
}

pub fn raises(declarations: &str) -> bool {
    declares(declarations, "vertical-align", "super")
}

pub fn hides(declarations: &str) -> bool {
    declares(declarations, "display", "none")
}

fn declares(declarations: &str, property: &str, value: &str) -> bool {
    let mut pairs = declarations.split(';').filter_map(|declaration| declaration.split_once(':'));
    pairs.any(|(name, given)| name.trim() == property && given.trim().starts_with(value))
}
