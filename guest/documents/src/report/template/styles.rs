//! Copies a template's styles.
//!
//! Word translates the ids of its built-in styles, and not their names. So a style that has the name of one of
//! the report's gets that one's id, and the report's markup is the same with any template.

use std::collections::{BTreeMap, BTreeSet};

use super::copy::Copier;
use crate::read::problem::Outcome;
use crate::read::xml::Xml;
use crate::report::styles::{Styles, built_in};

const NORMAL: &str = "Normal";

struct Declared {
    id: String,
    /// In lower case.
    name: String,
    kind: String,
    is_default: bool,
}

impl Copier<'_, '_> {
    pub fn styles(&mut self, source: &str) -> Outcome<Styles> {
        let ids_by_name = self.assign_ids(&declared(source)?);
        let (run_defaults, paragraph_defaults) = (String::new(), String::new());
        let mut styles = Styles { run_defaults, paragraph_defaults, definitions: String::new(), ids_by_name };
        let mut unwritten: BTreeSet<_> = self.style_ids.keys().cloned().collect();
        let (mut xml, root) = Xml::open(source)?;
        while let Some(element) = xml.child(&root)? {
            if element.name() == "style"
                && element.attribute("styleId").is_some_and(|id| unwritten.remove(&*id))
            {
                self.element(&mut xml, &element, "w:style")?;
            } else if element.name() == "docDefaults" {
                while let Some(defaults) = xml.descendant(&element)? {
                    match defaults.name() {
                        "rPr" => styles.run_defaults = self.content_apart(&mut xml, &defaults, "w:rPr")?,
                        "pPr" => {
                            styles.paragraph_defaults = self.content_apart(&mut xml, &defaults, "w:pPr")?
                        }
                        _ => {}
                    }
                }
            }
        }
        styles.definitions = self.take();
        Ok(styles)
    }

    /// Fills in `style_ids`, and returns the new ids by name. Of two styles with one name or id, the first counts.
    fn assign_ids(&mut self, all: &[Declared]) -> BTreeMap<String, String> {
        let ours: Vec<_> = built_in().collect();
        let mut lacks_normal = !all.iter().any(|style| style.name == "normal" && style.kind == "paragraph");
        let mut ids_by_name = BTreeMap::new();
        for (index, style) in all.iter().enumerate() {
            if ids_by_name.contains_key(&style.name) || self.style_ids.contains_key(&style.id) {
                continue;
            }
            let same =
                ours.iter().find(|our| our.name.eq_ignore_ascii_case(&style.name) && our.kind == style.kind);
            let id = match same {
                Some(our) => our.id.into(),
                None if lacks_normal && style.is_default && style.kind == "paragraph" => {
                    lacks_normal = false;
                    NORMAL.into()
                }
                None if ours.iter().any(|our| our.id.eq_ignore_ascii_case(&style.id)) => {
                    format!("{}-template{index}", style.id)
                }
                None => style.id.clone(),
            };
            self.style_ids.insert(style.id.clone(), id.clone());
            ids_by_name.insert(style.name.clone(), id);
        }
        ids_by_name
    }
}

fn declared(source: &str) -> Outcome<Vec<Declared>> {
    let (mut xml, root) = Xml::open(source)?;
    let mut all = Vec::new();
    while let Some(style) = xml.child(&root)? {
        let Some(id) = style.attribute("styleId").filter(|_| style.name() == "style") else { continue };
        let mut name = id.to_lowercase();
        while let Some(child) = xml.child(&style)? {
            if child.name() == "name" {
                name = child.attribute("val").unwrap_or_default().to_lowercase();
            }
        }
        let kind = style.attribute("type").unwrap_or("paragraph".into()).into();
        all.push(Declared { id: id.into(), name, kind, is_default: style.flag("default", false) });
    }
    Ok(all)
}
