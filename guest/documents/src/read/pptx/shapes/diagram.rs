//! The text of a SmartArt diagram, as the list that it is drawn from.

use std::collections::BTreeMap;

use super::text::plain_text;
use super::{Block, PIECE_COST};
use crate::read::flow::{Marker, Paragraph, Role};
use crate::read::limits::Limit;
use crate::read::problem::Outcome;
use crate::read::xml::{Element, Xml};

const MAX_LEVEL: usize = 8;

#[derive(Default)]
struct Point {
    /// It is taken when the point is listed.
    text: Option<String>,
    /// The indexes of its children, by their order.
    children: Vec<(u32, usize)>,
    has_parent: bool,
}

pub fn read(source: &str, room: &mut Limit) -> Outcome<Vec<Block>> {
    let mut points = points(source, room)?;
    // Points in a loop have no root, so all are tried after the roots.
    let (roots, others): (Vec<_>, Vec<_>) = (0..points.len()).partition(|index| !points[*index].has_parent);
    let mut pending: Vec<_> = roots.into_iter().chain(others).rev().map(|index| (index, 0)).collect();
    let mut items = Vec::new();
    while let Some((index, mut level)) = pending.pop() {
        let point = &mut points[index];
        let Some(text) = point.text.take() else { continue };
        if !text.is_empty() {
            items.push(Paragraph { text, role: Role::Text, marker: Some(Marker::Bullet), level });
            level = MAX_LEVEL.min(level + 1);
        }
        point.children.sort_unstable();
        pending.extend(point.children.iter().rev().map(|(_, child)| (*child, level)));
    }
    Ok(vec![Block::Text(items)])
}

fn points(source: &str, room: &mut Limit) -> Outcome<Vec<Point>> {
    let (mut xml, root) = Xml::open(source)?;
    let (mut points, mut indexes) = (Vec::new(), BTreeMap::new());
    while let Some(element) = xml.descendant(&root)? {
        match (element.name(), element.attribute("type").as_deref()) {
            // These are the shapes that show the other points.
            ("pt", Some("pres")) => {}
            ("pt", _) => {
                let id = element.attribute("modelId").unwrap_or_default().into_owned();
                let text = point_text(&mut xml, &element)?;
                room.spend(size_of::<Point>() + id.len() + text.len())?;
                indexes.insert(id, points.len());
                points.push(Point { text: Some(text), ..Point::default() });
            }
            ("cxn", None | Some("parOf")) => {
                room.spend(PIECE_COST)?;
                let index = |end| indexes.get(&*element.attribute(end)?).copied();
                if let (Some(parent), Some(child)) = (index("srcId"), index("destId")) {
                    points[parent].children.push((element.number("srcOrd").unwrap_or(0), child));
                    points[child].has_parent = true;
                }
            }
            _ => {}
        }
    }
    Ok(points)
}

fn point_text(xml: &mut Xml<'_>, point: &Element<'_>) -> Outcome<String> {
    while let Some(child) = xml.child(point)? {
        if child.name() == "t" {
            return plain_text(xml, &child);
        }
    }
    Ok(String::new())
}
