//! One argument's value, in the type that its parameter has.

use serde_json::{Map, Value};

use super::{Arguments, Param, Type, names};
use crate::{Error, Result, excerpt};

/// Whether this is what a model sends for "none" when its schema makes every argument required.
pub fn is_blank(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::Bool(flag) => !flag,
        Value::Number(number) => number.as_f64() == Some(0.0),
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.iter().all(|item| item == ""),
        Value::Object(entries) => entries.is_empty(),
    }
}

/// Returns `None` if the value stands for an absent argument.
pub fn coerce(param: &Param, value: Value) -> Result<Option<Value>> {
    // Models often send a number, flag or list as JSON inside a string.
    let value = match (param.kind, value) {
        (Type::Text | Type::Label | Type::Scalar | Type::Choice(_), value) => value,
        (Type::OneOrMore | Type::Texts, Value::String(text)) => {
            serde_json::from_str::<Vec<String>>(&text).map_or(Value::String(text), Value::from)
        }
        (Type::Flag, Value::String(text)) => from_json(text.to_ascii_lowercase()),
        (_, Value::String(text)) => from_json(text),
        (_, value) => value,
    };
    let is_meant = match param.kind {
        Type::Count(0) | Type::Number => value.is_number(),
        Type::Flag => param.keeps_false && value.is_boolean(),
        kind => matches!(kind, Type::Scalar),
    };
    if !param.required && is_blank(&value) && !is_meant {
        return Ok(None);
    }
    let coerced = match (param.kind, value) {
        (Type::Text | Type::Label | Type::OneOrMore | Type::Scalar, value @ Value::String(_))
        | (Type::Flag | Type::Scalar, value @ Value::Bool(_))
        | (Type::Number | Type::Scalar, value @ Value::Number(_)) => value,
        (Type::Label, value) => {
            whole_number(&value).ok_or_else(|| mistyped(param, &value))?.to_string().into()
        }
        (Type::Choice(choices), value) => {
            choose(choices, &value).ok_or_else(|| mistyped(param, &value))?.into()
        }
        (Type::Count(least), value) => whole_number(&value)
            .filter(|count| *count >= least)
            .ok_or_else(|| mistyped(param, &value))?
            .into(),
        (Type::Texts, one @ Value::String(_)) => vec![one].into(),
        (Type::Texts | Type::OneOrMore, Value::Array(items)) if items.iter().all(Value::is_string) => {
            items.into()
        }
        (Type::Keyed(fields @ [key, .., last]), Value::Object(entries))
            if !entries.contains_key(key.name) =>
        {
            let items = entries.into_iter().map(|(name, value)| keyed_record(key, last, name, value));
            records(param, fields, items.collect::<Result<_>>()?)?
        }
        (Type::Records(fields) | Type::Keyed(fields), Value::Array(items)) => records(param, fields, items)?,
        (Type::Records(fields) | Type::Keyed(fields), one @ Value::Object(_)) => {
            records(param, fields, vec![one])?
        }
        (_, value) => return Err(mistyped(param, &value)),
    };
    Ok(Some(coerced))
}

pub fn describe(value: &Value) -> String {
    match value {
        Value::String(text) => excerpt(text),
        Value::Array(_) => "this list".into(),
        Value::Object(_) => "an object".into(),
        scalar => scalar.to_string(),
    }
}

fn from_json(text: String) -> Value {
    serde_json::from_str(&text).unwrap_or(Value::String(text))
}

fn choose(choices: &[&'static str], value: &Value) -> Option<&'static str> {
    // This is ripgrep's name for it.
    let word = value.as_str().map(|word| if word == "files_with_matches" { "files" } else { word })?;
    choices.iter().copied().find(|choice| choice.eq_ignore_ascii_case(word))
}

fn records(param: &Param, fields: &[Param], items: Vec<Value>) -> Result<Value> {
    let check = |(number, item)| match Arguments::check(fields, item) {
        Ok(record) => Ok(record.checked),
        Err(error) => Err(Error::invalid(format!("item {number} of `{}`: {}", param.name, error.message))),
    };
    (1..).zip(items).map(check).collect()
}

fn keyed_record(key: &Param, last: &Param, name: String, value: Value) -> Result<Value> {
    let mut record = match value {
        Value::Object(fields) => fields,
        bare => Map::from_iter([(last.name.into(), bare)]),
    };
    match record.insert(key.name.into(), name.as_str().into()) {
        Some(other) if other != name => {
            Err(Error::invalid(format!("`{}` is given twice for {}", key.name, excerpt(&name))))
        }
        _ => Ok(record.into()),
    }
}

fn whole_number(value: &Value) -> Option<u64> {
    let from_float = || value.as_f64().filter(|float| *float >= 0.0 && float.fract() == 0.0);
    value.as_u64().or_else(|| from_float().map(|float| float as u64))
}

fn mistyped(param: &Param, value: &Value) -> Error {
    let wanted = match param.kind {
        Type::Text | Type::Label | Type::OneOrMore => "a string".into(),
        Type::Flag => "true or false".into(),
        Type::Count(least) => format!("a whole number from {least} up"),
        Type::Number => "a number".into(),
        Type::Scalar => "a string, a number, true or false".into(),
        Type::Choice(choices) => format!("one of {}", choices.join(", ")),
        Type::Texts => "a list of strings".into(),
        Type::Records(fields) | Type::Keyed(fields) => {
            format!("a list of objects with {}", names::listed(fields))
        }
    };
    Error::invalid(format!("`{}` must be {wanted}, not {}", param.name, describe(value)))
}
