//! The styles of a report: those of its template, if it has one, and the built-in ones that it lacks.

use std::collections::BTreeMap;

use super::language::Language;

const BUILT_IN: &str = include_str!("parts/styles.xml");
const RUN_DEFAULTS: &str =
    r#"<w:rFonts w:ascii="Calibri" w:hAnsi="Calibri" w:cs="Arial"/><w:sz w:val="22"/><w:szCs w:val="22"/>"#;
const PARAGRAPH_DEFAULTS: &str = r#"<w:spacing w:after="0" w:line="264" w:lineRule="auto"/>"#;

pub struct Styles {
    pub run_defaults: String,
    pub paragraph_defaults: String,
    /// The template's `style` elements.
    pub definitions: String,
    /// The id of each of those by its name in lower case.
    pub ids_by_name: BTreeMap<String, String>,
}

/// A style that the report's markup may name.
pub struct BuiltIn {
    pub id: &'static str,
    pub name: &'static str,
    pub kind: &'static str,
    xml: &'static str,
}

pub fn built_in() -> impl Iterator<Item = BuiltIn> {
    BUILT_IN.split_inclusive("</w:style>").filter_map(|xml| {
        let after = |start: &str| xml.split_once(start)?.1.split('"').nth(1);
        Some(BuiltIn { id: after("w:styleId=")?, name: after("<w:name ")?, kind: after("w:type=")?, xml })
    })
}

impl Default for Styles {
    fn default() -> Self {
        Self {
            run_defaults: RUN_DEFAULTS.into(),
            paragraph_defaults: PARAGRAPH_DEFAULTS.into(),
            definitions: String::new(),
            ids_by_name: BTreeMap::new(),
        }
    }
}

impl Styles {
    pub fn markup(&self, language: Option<&Language>) -> String {
        let language = language.map(|language| format!("<w:lang {}/>", language.attributes()));
        let mut xml = format!(
            "<w:docDefaults><w:rPrDefault><w:rPr>{}{}</w:rPr></w:rPrDefault>\
            <w:pPrDefault><w:pPr>{}</w:pPr></w:pPrDefault></w:docDefaults>{}",
            self.run_defaults,
            language.unwrap_or_default(),
            self.paragraph_defaults,
            self.definitions
        );
        for style in built_in().filter(|style| !self.ids_by_name.values().any(|id| id == style.id)) {
            if self.ids_by_name.contains_key(&style.name.to_lowercase()) {
                // The template gives this name to another kind of style.
                let name = |ending| format!(r#"<w:name w:val="{}{ending}"/>"#, style.name);
                xml += &style.xml.replace(&name(""), &name(" (report)"));
            } else {
                xml += style.xml;
            }
        }
        xml
    }
}
