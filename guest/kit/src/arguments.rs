//! Arguments as models send them, checked once against a tool's parameters.
//!
//! Other spellings of the same meaning are accepted. Anything else is refused, because an ignored
//! argument would make the call do something that the caller did not ask for.

use serde_json::{Map, Value};

use crate::{Error, Param, Result, Type, excerpt};

/// Arguments with their names and types as declared. Absent ones read as empty or false.
#[derive(Clone, Debug, Default)]
pub struct Arguments(pub(crate) Map<String, Value>);

impl Arguments {
    pub fn parse(params: &[Param], json: &str) -> Result<Self> {
        if json.trim().is_empty() {
            return Self::check(params, Value::Null);
        }
        let value = serde_json::from_str(json)
            .map_err(|error| Error::invalid(format!("the arguments are not valid JSON: {error}")))?;
        Self::check(params, value)
    }

    pub(crate) fn check(params: &[Param], value: Value) -> Result<Self> {
        let given = match value {
            Value::Object(given) => given,
            Value::Null => Map::new(),
            other => {
                return Err(Error::invalid(format!(
                    "expected an object of arguments, not {}",
                    describe(&other)
                )));
            }
        };
        let mut checked = Map::new();
        for (name, value) in given.into_iter().filter(|(_, value)| !value.is_null()) {
            let declared = declared_name(&name);
            let param =
                params.iter().find(|param| param.name == declared).ok_or_else(|| unknown(params, &name))?;
            let value = coerce(param, value)?;
            if checked.get(&declared).is_some_and(|earlier| *earlier != value) {
                return Err(Error::invalid(format!("`{declared}` is given twice, with different values")));
            }
            checked.insert(declared, value);
        }
        match params.iter().find(|param| param.required && !checked.contains_key(param.name)) {
            Some(missing) => Err(Error::invalid(format!("`{}` is required", missing.name))),
            None => Ok(Self(checked)),
        }
    }

    pub fn optional_text(&self, name: &str) -> Option<&str> {
        self.0.get(name)?.as_str()
    }

    pub fn text(&self, name: &str) -> &str {
        self.optional_text(name).unwrap_or_default()
    }

    pub fn flag(&self, name: &str) -> bool {
        self.0.get(name) == Some(&Value::Bool(true))
    }

    pub fn count(&self, name: &str) -> Option<u64> {
        self.0.get(name)?.as_u64()
    }

    pub fn texts(&self, name: &str) -> Vec<&str> {
        self.items(name).filter_map(Value::as_str).collect()
    }

    pub fn records(&self, name: &str) -> Vec<Self> {
        self.items(name).filter_map(Value::as_object).cloned().map(Self).collect()
    }

    fn items(&self, name: &str) -> impl Iterator<Item = &Value> {
        self.0.get(name).and_then(Value::as_array).into_iter().flatten()
    }
}

fn declared_name(given: &str) -> String {
    let mut name = String::with_capacity(given.len());
    for character in given.chars() {
        if character.is_ascii_uppercase() {
            name.push('_');
        }
        name.push(character.to_ascii_lowercase());
    }
    if name == "file_path" { "path".into() } else { name }
}

fn coerce(param: &Param, value: Value) -> Result<Value> {
    // Models often send a number, flag or list as JSON inside a string.
    let value = match (&param.kind, value) {
        (Type::Text | Type::Choice(_), value) => value,
        (_, Value::String(text)) => serde_json::from_str(&text).unwrap_or(Value::String(text)),
        (_, value) => value,
    };
    match (&param.kind, value) {
        (Type::Text, value @ Value::String(_)) | (Type::Flag, value @ Value::Bool(_)) => Ok(value),
        (Type::Choice(choices), Value::String(text)) if choices.contains(&text.as_str()) => Ok(text.into()),
        (Type::Count(least), value) => match whole_number(&value) {
            Some(count) if count >= *least => Ok(count.into()),
            _ => Err(mistyped(param, &value)),
        },
        (Type::Texts, Value::Array(items)) if items.iter().all(Value::is_string) => Ok(items.into()),
        (Type::Records(fields), Value::Array(items)) => (1..)
            .zip(items)
            .map(|(number, item)| match Arguments::check(fields, item) {
                Ok(record) => Ok(Value::Object(record.0)),
                Err(error) => {
                    Err(Error::invalid(format!("item {number} of `{}`: {}", param.name, error.message)))
                }
            })
            .collect(),
        (_, value) => Err(mistyped(param, &value)),
    }
}

fn whole_number(value: &Value) -> Option<u64> {
    let from_float = || value.as_f64().filter(|float| *float >= 0.0 && float.fract() == 0.0);
    value.as_u64().or_else(|| from_float().map(|float| float as u64))
}

fn mistyped(param: &Param, value: &Value) -> Error {
    let wanted = match param.kind {
        Type::Text => "a string".into(),
        Type::Flag => "true or false".into(),
        Type::Count(least) => format!("a whole number from {least} up"),
        Type::Choice(choices) => format!("one of {}", choices.join(", ")),
        Type::Texts => "a list of strings".into(),
        Type::Records(fields) => format!("a list of objects with {}", names(fields)),
    };
    Error::invalid(format!("`{}` must be {wanted}, not {}", param.name, describe(value)))
}

fn unknown(params: &[Param], given: &str) -> Error {
    let is_choice = |param: &&Param| matches!(param.kind, Type::Choice(choices) if choices.contains(&given));
    let hint = match params.iter().find(is_choice) {
        Some(param) => format!(" Use `{}`: \"{given}\".", param.name),
        None => suggestion(given, params.iter().map(|param| param.name)),
    };
    Error::invalid(format!(
        "there is no argument {}.{hint} The arguments are {}.",
        excerpt(given),
        names(params)
    ))
}

/// A sentence that names the known name nearest to `given`, or nothing if none is near.
pub(crate) fn suggestion<'a>(given: &str, known: impl Iterator<Item = &'a str>) -> String {
    let given = &given[..given.floor_char_boundary(64)];
    known
        .map(|name| (strsim::jaro_winkler(given, name), name))
        .filter(|(similarity, _)| *similarity > 0.8)
        .max_by(|left, right| left.0.total_cmp(&right.0))
        .map_or_else(String::new, |(_, name)| format!(" Did you mean `{name}`?"))
}

fn names(params: &[Param]) -> String {
    params.iter().map(|param| param.name).collect::<Vec<_>>().join(", ")
}

fn describe(value: &Value) -> String {
    match value {
        Value::String(text) => excerpt(text),
        Value::Array(_) => "this list".into(),
        Value::Object(_) => "an object".into(),
        scalar => scalar.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PARAMS: &[Param] = &[
        Param::required("path", Type::Text, ""),
        Param::optional("start_line", Type::Count(1), ""),
        Param::optional("dry_run", Type::Flag, ""),
        Param::optional("mode", Type::Choice(&["create", "append"]), ""),
        Param::optional("edits", Type::Records(&[Param::required("old_text", Type::Text, "")]), ""),
    ];

    #[test]
    fn other_spellings_mean_the_same() {
        let json = r#"{"file_path": "7", "startLine": "2", "dryRun": "true", "mode": null,
                       "edits": "[{\"oldText\": \"x\"}]"}"#;
        let arguments = Arguments::parse(PARAMS, json).unwrap();
        assert_eq!(arguments.text("path"), "7");
        assert_eq!(arguments.count("start_line"), Some(2));
        assert!(arguments.flag("dry_run"));
        assert_eq!(arguments.optional_text("mode"), None);
        assert_eq!(arguments.records("edits")[0].text("old_text"), "x");
    }

    #[test]
    fn refusals_name_the_cause() {
        for (json, cause) in [
            (r#"{"path": "a", "append": true}"#, "`mode`: \"append\""),
            (r#"{"path": "a", "startlin": 1}"#, "Did you mean `start_line`?"),
            (r#"{"path": "a", "start_line": 0}"#, "from 1 up, not 0"),
            (r#"{"path": "a", "start_line": 1.5}"#, "not 1.5"),
            (r#"{"path": "a", "file_path": "b"}"#, "given twice"),
            (r#"{"path": 3}"#, "must be a string"),
            (r#"{"path": "a", "edits": [{}]}"#, "item 1 of `edits`: `old_text` is required"),
            ("[]", "expected an object"),
            ("{", "not valid JSON"),
            ("", "`path` is required"),
        ] {
            let message = Arguments::parse(PARAMS, json).unwrap_err().message;
            assert!(message.contains(cause), "{json}: {message}");
        }
    }
}
