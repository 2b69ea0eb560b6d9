//! A tool's one definition, from which its schema and its argument parsing both follow.

use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use crate::{Arguments, Page, Result, Room, Settings, cursor};

/// `Env` is whatever the layer's tools work on.
pub struct Tool<Env> {
    pub name: &'static str,
    pub description: &'static str,
    pub params: &'static [Param],
    pub effect: Effect,
    /// A tool that only reads may be run more than once for a call, with less room each time.
    pub run: fn(&Env, &Call<'_>) -> Result<Page>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    Reads,
    Writes { destructive: bool, idempotent: bool },
}

pub struct Param {
    pub name: &'static str,
    pub kind: Type,
    pub required: bool,
    /// Empty where the name says it all: definitions cost context.
    pub description: &'static str,
}

pub enum Type {
    Text,
    Flag,
    /// A whole number from this minimum up.
    Count(u64),
    Choice(&'static [&'static str]),
    Texts,
    Records(&'static [Param]),
}

/// What one run of a tool is given.
pub struct Call<'a> {
    pub settings: &'a Settings,
    pub arguments: &'a Arguments,
    /// How much content this page can hold.
    pub room: Room,
    pub(crate) position: Option<&'a Value>,
}

/// A tool as `list-tools` returns it.
pub struct Definition {
    pub name: String,
    pub description: String,
    pub input_schema: String,
    pub hints: Vec<String>,
}

impl Call<'_> {
    /// Where the previous page ended. It came through the caller, so any value is possible.
    pub fn position<P: DeserializeOwned>(&self) -> Result<Option<P>> {
        self.position.map(|position| P::deserialize(position).map_err(|_| cursor::damaged())).transpose()
    }
}

impl Param {
    pub const fn required(name: &'static str, kind: Type, description: &'static str) -> Self {
        Self { name, kind, required: true, description }
    }

    pub const fn optional(name: &'static str, kind: Type, description: &'static str) -> Self {
        Self { name, kind, required: false, description }
    }

    fn schema(&self) -> Value {
        let mut schema = match self.kind {
            Type::Text => json!({"type": "string"}),
            Type::Flag => json!({"type": "boolean"}),
            Type::Count(_) => json!({"type": "integer"}),
            Type::Choice(choices) => json!({"type": "string", "enum": choices}),
            Type::Texts => json!({"type": "array", "items": {"type": "string"}}),
            Type::Records(fields) => json!({"type": "array", "items": object_schema(fields)}),
        };
        if !self.description.is_empty() {
            schema["description"] = self.description.into();
        }
        schema
    }
}

impl Definition {
    pub(crate) fn new(name: &str, description: &str, params: &[Param], effect: Effect) -> Self {
        let hints = match effect {
            Effect::Reads => vec![],
            Effect::Writes { destructive, idempotent } => {
                vec![Some("writes"), destructive.then_some("destructive"), idempotent.then_some("idempotent")]
            }
        };
        Self {
            name: name.into(),
            description: description.into(),
            input_schema: object_schema(params).to_string(),
            hints: hints.into_iter().flatten().map(String::from).collect(),
        }
    }
}

fn object_schema(params: &[Param]) -> Value {
    let properties: Map<_, _> = params.iter().map(|param| (param.name.into(), param.schema())).collect();
    let required: Vec<_> = params.iter().filter(|param| param.required).map(|param| param.name).collect();
    let mut schema = json!({"type": "object", "properties": properties});
    if !required.is_empty() {
        schema["required"] = required.into();
    }
    schema
}
