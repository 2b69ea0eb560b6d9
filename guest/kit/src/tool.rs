//! A tool's one definition, from which its schema and its argument parsing both follow.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use crate::arguments::Arguments;
use crate::{Page, Param, Record, Result, Room, Settings, Type, cursor};

/// `Env` is whatever the layer's tools work on.
pub struct Tool<Env> {
    pub name: &'static str,
    pub description: &'static str,
    /// These are the `PARAMS` of the struct that `run` asks [`Call::arguments`] for.
    pub params: &'static [Param],
    pub effect: Effect,
    /// A tool that only reads may be run more than once for a call, with less room each time.
    pub run: fn(&Env, &Call<'_>) -> Result<Page>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    Reads,
    /// It reads, and its result shows the files that it opens.
    Shows,
    Writes {
        destructive: bool,
        idempotent: bool,
    },
}

impl Effect {
    pub(crate) fn writes(self) -> bool {
        matches!(self, Self::Writes { .. })
    }
}

/// What one run of a tool is given.
pub struct Call<'a> {
    pub settings: &'a Settings,
    /// How much content this page can hold.
    pub room: Room,
    pub(crate) arguments: &'a Arguments,
    pub(crate) position: Option<&'a Value>,
}

/// A tool as `list-tools` returns it.
pub struct Definition {
    pub name: String,
    pub description: String,
    pub input_schema: String,
    pub hints: Vec<String>,
    pub params: &'static [Param],
}

impl<'a> Call<'a> {
    pub fn arguments<R: Record<'a>>(&self) -> R {
        R::from_checked(&self.arguments.checked)
    }

    /// Whether this is a first call with just one optional argument, blank ones counted.
    pub fn has_one_option(&self) -> bool {
        self.arguments.options_written == 1 && self.position.is_none()
    }

    /// A number that tells this call from one with other arguments, or for another page.
    pub fn identity(&self) -> u64 {
        BuildHasherDefault::<DefaultHasher>::new().hash_one((&self.arguments.checked, self.position))
    }

    /// The page that this call asks for of a text that is made whole each time.
    pub fn page_of(&self, text: &str) -> Result<Page> {
        let start = text.floor_char_boundary(self.position()?.unwrap_or(0));
        let part = self.room.fitting_some(&text[start..]);
        let (page, end) = (Page::new(part), start + part.len());
        Ok(if end < text.len() {
            page.cut(format!("bytes {start}-{end} of {}", text.len()), &end)
        } else {
            page
        })
    }

    /// Where the previous page ended. It came through the caller, so any value is possible.
    pub fn position<P: DeserializeOwned>(&self) -> Result<Option<P>> {
        self.position.map(|position| P::deserialize(position).map_err(|_| cursor::damaged())).transpose()
    }
}

impl Param {
    fn schema(&self) -> Value {
        let mut schema = match self.kind {
            Type::Text | Type::Label | Type::OneOrMore | Type::Scalar => json!({"type": "string"}),
            Type::Flag => json!({"type": "boolean"}),
            Type::Count(_) => json!({"type": "integer"}),
            Type::Number => json!({"type": "number"}),
            Type::Choice(choices) => json!({"type": "string", "enum": choices}),
            Type::Texts => json!({"type": "array", "items": {"type": "string"}}),
            Type::Records(fields) | Type::Keyed(fields) => {
                json!({"type": "array", "items": object_schema(fields)})
            }
        };
        if !self.description.is_empty() {
            schema["description"] = self.description.into();
        }
        schema
    }
}

impl Definition {
    pub(crate) fn new(name: &str, description: &str, params: &'static [Param], effect: Effect) -> Self {
        let hints = match effect {
            Effect::Reads => vec![],
            Effect::Shows => vec![Some("shows")],
            Effect::Writes { destructive, idempotent } => {
                vec![Some("writes"), destructive.then_some("destructive"), idempotent.then_some("idempotent")]
            }
        };
        Self {
            name: name.into(),
            description: description.into(),
            input_schema: object_schema(params).to_string(),
            hints: hints.into_iter().flatten().map(String::from).collect(),
            params,
        }
    }
}

fn object_schema(params: &[Param]) -> Value {
    let listed = params.iter().filter(|param| param.is_listed);
    let properties: Map<_, _> = listed.map(|param| (param.name.into(), param.schema())).collect();
    let required: Vec<_> = params.iter().filter(|param| param.required).map(|param| param.name).collect();
    let mut schema = json!({"type": "object", "properties": properties});
    if !required.is_empty() {
        schema["required"] = required.into();
    }
    schema
}
