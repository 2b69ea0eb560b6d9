//! The start of a paragraph or run, copied for new text. A copy repeats no id, section break or revision.

use std::collections::BTreeSet;

use crate::edit::markup::{self, opened};
use crate::edit::tree::Node;

pub const AUTHOR: &str = "Rootbound";
const REVISIONS: [&str; 5] = ["ins", "del", "moveFrom", "moveTo", "rPrChange"];

/// Gives out ids for revisions, which share their numbers with bookmarks and comments.
#[derive(Default)]
pub struct Ids {
    used: BTreeSet<u32>,
    last: u32,
}

impl Ids {
    pub fn reserve(&mut self, root: Node<'_>) {
        self.used.extend(root.descendants().filter_map(|node| node.number::<u32>("id")));
    }

    pub fn next(&mut self) -> String {
        self.last += 1;
        while self.used.contains(&self.last) {
            self.last += 1;
        }
        self.last.to_string()
    }

    /// The name and attributes of a revision in `paragraph`. It has no date, since the component has no clock.
    pub fn revision(&mut self, paragraph: Node<'_>, kind: &str) -> String {
        let (id, prefix) = (self.next(), paragraph.prefix());
        if !prefix.is_empty() {
            return format!(r#"{prefix}{kind} {prefix}id="{id}" {prefix}author="{AUTHOR}""#);
        }
        // A default namespace does not apply to attributes.
        let namespace =
            markup::escape(&paragraph.at(0).attribute("xmlns").unwrap_or_default()).replace('"', "");
        format!(r#"{kind} xmlns:w="{namespace}" w:id="{id}" w:author="{AUTHOR}""#)
    }
}

/// The start tag and properties of a paragraph that looks like `model`, and ends with the mark of `owner` or else
/// a new one. `revision` is the tag that tracks the mark.
pub fn paragraph_start(
    tag: &str,
    model: Option<Node<'_>>,
    owner: Option<Node<'_>>,
    revision: &str,
) -> String {
    let prefix = markup::name_in(tag).strip_suffix('p').unwrap_or_default();
    let (own, owners) = (model.and_then(|it| it.child("pPr")), owner.and_then(|it| it.child("pPr")));
    let mut mark = match owner {
        Some(_) => owners.and_then(|it| it.child("rPr")).map_or("", Node::inner_xml).to_owned(),
        None => children_but(own.and_then(|it| it.child("rPr")), &REVISIONS),
    };
    // The schema has a mark's insertion first, and then its deletion.
    let insertion = owners
        .and_then(|it| it.child("rPr"))
        .and_then(|it| Some(it.child("ins")?.range().end - it.inner().start));
    mark.insert_str(insertion.unwrap_or(0), revision);
    let mut inner = children_but(own, &["rPr", "sectPr", "pPrChange"]) + &element(prefix, "rPr", &mark);
    inner.extend(["sectPr", "pPrChange"].into_iter().filter_map(|name| owners?.child(name)).map(Node::xml));
    opened(tag)
        + &own
            .map_or_else(|| element(prefix, "pPr", &inner), |own| opened(own.tag()) + &inner + &own.end_tag())
}

/// The start tag of a further paragraph like `model`.
pub fn copied_tag(model: Node<'_>) -> String {
    markup::without(model.tag(), &["paraId", "textId"])
}

/// The properties of `run` for more of its own text.
pub fn continued(run: Node<'_>, ids: &mut Ids) -> String {
    let Some(properties) = run.child("rPr") else { return String::new() };
    match properties.child("rPrChange") {
        Some(change) => {
            properties.xml().replacen(change.tag(), &markup::with(change.tag(), "id", &ids.next()), 1)
        }
        None => properties.xml().into(),
    }
}

/// The properties of `run` for new text.
pub fn for_new_text(run: Node<'_>) -> String {
    let Some(properties) = run.child("rPr") else { return String::new() };
    let mut left_out = REVISIONS.to_vec();
    left_out.extend(placeholder_flag(run).map(|_| "rStyle"));
    renamed(properties, &children_but(Some(properties), &left_out))
}

/// The properties for new text in a paragraph that has no run to take them from.
pub fn of_mark(paragraph: Node<'_>) -> String {
    let properties = paragraph.child("endParaRPr").or_else(|| paragraph.child("pPr")?.child("rPr"));
    properties.map(|it| renamed(it, &children_but(Some(it), &REVISIONS))).unwrap_or_default()
}

/// What says that the content control around `node` shows its prompt, and no value.
pub fn placeholder_flag(node: Node<'_>) -> Option<Node<'_>> {
    node.ancestors().find(|node| node.name() == "sdt")?.child("sdtPr")?.child("showingPlcHdr")
}

pub fn is_in_link(text: Node<'_>) -> bool {
    text.ancestors().take_while(|node| node.name() != "p").any(|node| {
        node.name() == "hyperlink" || properties_of(node).is_some_and(|it| it.child("hlinkClick").is_some())
    })
}

/// Whether `text` is raised, lowered, struck out or hidden.
pub fn has_notation(text: Node<'_>) -> bool {
    let Some(properties) = text.parent().and_then(properties_of) else { return false };
    let differs = |name, usual| properties.attribute(name).is_some_and(|value| value != usual);
    differs("baseline", "0")
        || differs("strike", "noStrike")
        || properties.children().any(|property| match property.name() {
            "vertAlign" => !property.has("val", "baseline"),
            "strike" | "dstrike" | "vanish" => property.flag("val", true),
            _ => false,
        })
}

fn properties_of(run: Node<'_>) -> Option<Node<'_>> {
    run.children().next().filter(|first| first.name() == "rPr")
}

/// Run properties with the attributes of `properties`.
fn renamed(properties: Node<'_>, inner: &str) -> String {
    let (prefix, tag) = (properties.prefix(), opened(properties.tag()));
    format!("<{prefix}rPr{}{inner}</{prefix}rPr>", &tag[markup::name_in(&tag).len() + 1..])
}

fn children_but(parent: Option<Node<'_>>, names: &[&str]) -> String {
    parent
        .into_iter()
        .flat_map(Node::children)
        .filter(|it| !names.contains(&it.name()))
        .map(Node::xml)
        .collect()
}

fn element(prefix: &str, name: &str, inner: &str) -> String {
    if inner.is_empty() { String::new() } else { format!("<{prefix}{name}>{inner}</{prefix}{name}>") }
}
