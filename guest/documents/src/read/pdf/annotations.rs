//! What people have added to a page: the values of form fields, comments, and marks on its text.

use std::iter::successors;

use hayro_syntax::object::{Array, Dict, Name, Object, Rect};

use super::geometry::{Bounds, Matrix, Point};
use super::{streams, strings};
use crate::read::limits::{self, Limit};
use crate::read::problem::Outcome;

const MAX_PARENTS: usize = 16;
const HIDDEN: u32 = 1 << 1;
const PASSWORD: u32 = 1 << 13;
const PUSH_BUTTON: u32 = 1 << 16;

pub struct Annotation {
    pub corners: [Point; 2],
    pub value: String,
    /// What it is called where no label stands near it.
    pub name: Option<String>,
}

/// Where annotations change what the page itself shows.
#[derive(Default)]
pub struct Markup {
    pub struck: Vec<Bounds>,
    /// The fields that have a value.
    pub filled: Vec<Bounds>,
    /// Anything that a person may have ticked a box with.
    pub drawn: Vec<Bounds>,
}

pub fn of(page: &Dict<'_>, view: Matrix, work: &mut Limit) -> Outcome<(Vec<Annotation>, Markup)> {
    let Some(list) = page.get::<Array<'_>>("Annots") else { return Ok(Default::default()) };
    work.spend(list.data().len().saturating_mul(64))?;
    let (mut annotations, mut markup, mut room) = (Vec::new(), Markup::default(), limits::TEXT);
    for dict in list.filter_iter::<Dict<'_>>() {
        work.spend(dict.data().len())?;
        if dict.get::<u32>("F").is_some_and(|flags| flags & HIDDEN != 0) {
            continue;
        }
        let Some(bounds) = dict.get("Rect").map(|area| bounds_of(area).seen_through(view)) else { continue };
        room.spend(size_of::<Bounds>())?;
        let (value, name) = match dict.get::<Name<'_>>("Subtype").as_ref().map(Name::as_str) {
            Some("Widget") => {
                let field = Field::of(&dict, work)?;
                let value = field.value(work)?;
                markup.filled.extend(value.as_ref().map(|_| bounds));
                (value, field.name())
            }
            Some("Text") => (comment(&dict), None),
            Some("FreeText") => {
                markup.drawn.push(bounds);
                (comment(&dict), None)
            }
            Some("Ink" | "Stamp" | "Line" | "PolyLine" | "Polygon" | "Square" | "Circle") => {
                markup.drawn.push(bounds);
                continue;
            }
            Some("StrikeOut") => {
                let corners = dict.get::<Array<'_>>("QuadPoints").unwrap_or_default();
                room.spend(corners.data().len() * 2)?;
                work.spend(corners.data().len())?;
                markup.struck.extend(quadrilaterals(&corners, view).unwrap_or_else(|| vec![bounds]));
                continue;
            }
            _ => continue,
        };
        let Some(value) = value else { continue };
        let size = value.len() + name.as_ref().map_or(0, String::len);
        room.spend(size)?;
        work.spend(size)?;
        let [lower_left, _, _, upper_right] = bounds.corners();
        annotations.push(Annotation { corners: [lower_left, upper_right], value, name });
    }
    Ok((annotations, markup))
}

pub fn bounds_of(area: Rect) -> Bounds {
    let corner = |x: f64, y: f64| Point { x: x as f32, y: y as f32 };
    Bounds::between(corner(area.x0, area.y0), corner(area.x1, area.y1))
}

/// One for each line of the marked text.
fn quadrilaterals(corners: &Array<'_>, view: Matrix) -> Option<Vec<Bounds>> {
    let numbers: Vec<f32> = corners.iter().collect();
    let bounds = |numbers: &[f32; 8]| {
        numbers.as_chunks().0.iter().map(|&[x, y]| Bounds::at(view.point(x, y))).reduce(Bounds::union)
    };
    numbers.as_chunks().0.iter().map(bounds).collect::<Option<Vec<_>>>().filter(|all| !all.is_empty())
}

fn comment(dict: &Dict<'_>) -> Option<String> {
    Some(format!("comment: {}", one_line(&strings::entry(dict, "Contents")?)?))
}

/// A widget and the fields above it, from which it inherits.
struct Field<'a>(Vec<Dict<'a>>);

impl<'a> Field<'a> {
    fn of(widget: &Dict<'a>, work: &mut Limit) -> Outcome<Self> {
        let chain: Vec<_> =
            successors(Some(widget.clone()), |dict| dict.get("Parent")).take(MAX_PARENTS).collect();
        chain.iter().try_for_each(|dict| work.spend(dict.data().len() / 8))?;
        Ok(Self(chain))
    }

    fn get(&self, key: &str) -> Option<Object<'a>> {
        self.0.iter().find_map(|dict| dict.get(key))
    }

    fn name(&self) -> Option<String> {
        ["TU", "T"].iter().find_map(|key| one_line(&text(self.get(key)?)?))
    }

    /// An empty field has none, but an empty check box does.
    fn value(&self, work: &mut Limit) -> Outcome<Option<String>> {
        let flags = self.get("Ff").and_then(Object::into_i32).unwrap_or(0).cast_unsigned();
        let kind = self.get("FT").and_then(Object::into_name);
        let value = match (kind.as_ref().map(Name::as_str), self.get("V")) {
            (Some("Btn"), _) if flags & PUSH_BUTTON != 0 => return Ok(None),
            (Some("Btn"), _) => return Ok(Some(if self.is_checked() { "x" } else { " " }.into())),
            (Some("Sig"), Some(Object::Dict(_))) => "signature, not verified".into(),
            (Some("Tx"), Some(Object::String(_))) if flags & PASSWORD != 0 => "password".into(),
            (Some("Ch"), Some(chosen)) => self.choices(chosen, work)?.join("; "),
            (_, Some(Object::Stream(long))) => {
                strings::decode(&streams::decode(&long, limits::TEXT, work)?.bytes)
            }
            (_, value) => value.and_then(text).unwrap_or_default(),
        };
        work.spend(value.len())?;
        Ok(one_line(&value))
    }

    /// The buttons of a group share a value, so the state that a widget shows counts first.
    fn is_checked(&self) -> bool {
        let is_on = |state: &Name<'_>| !matches!(state.as_str(), "Off" | "");
        if let Some(shown) = self.get("AS").and_then(Object::into_name) {
            return is_on(&shown);
        }
        let looks = self.get("AP").and_then(|looks| looks.into_dict()?.get::<Object<'_>>("N")?.into_dict());
        let value = self.get("V").and_then(Object::into_name).filter(is_on);
        value.is_some_and(|value| looks.is_none_or(|looks| looks.contains_key(&value)))
    }

    /// An option may show another text than the value that it stores.
    fn choices(&self, chosen: Object<'_>, work: &mut Limit) -> Outcome<Vec<String>> {
        let options = self.get("Opt").and_then(Object::into_array);
        let chosen = match chosen {
            Object::Array(several) => texts(&several, work)?,
            one => text(one).into_iter().collect(),
        };
        let mut shown = Vec::new();
        for mut value in chosen {
            for option in options.iter().flat_map(Array::filter_iter::<Array<'_>>) {
                if let Ok([stored, label]) = <[String; 2]>::try_from(texts(&option, work)?)
                    && stored == value
                {
                    value = label;
                    break;
                }
            }
            work.spend(options.as_ref().map_or(0, |options| options.data().len()))?;
            shown.push(value);
        }
        Ok(shown)
    }
}

fn texts(list: &Array<'_>, work: &mut Limit) -> Outcome<Vec<String>> {
    // They are held, and then joined.
    const COST: usize = 8;
    let mut texts = Vec::new();
    for text in list.iter().filter_map(text) {
        work.spend((text.len() + size_of::<String>()).saturating_mul(COST))?;
        texts.push(text);
    }
    Ok(texts)
}

fn text(object: Object<'_>) -> Option<String> {
    match object {
        Object::String(string) => Some(strings::decode(string.as_bytes())),
        Object::Name(name) => Some(name.as_str().into()),
        Object::Number(number) => Some(number.as_f64().to_string()),
        _ => None,
    }
}

/// There is none if `text` is blank.
fn one_line(text: &str) -> Option<String> {
    let mut line = String::new();
    for part in text.split(char::is_control).map(str::trim).filter(|part| !part.is_empty()) {
        line.extend([if line.is_empty() { "" } else { "<br>" }, part]);
    }
    (!line.is_empty()).then_some(line)
}
