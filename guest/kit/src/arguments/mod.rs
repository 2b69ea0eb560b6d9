//! Arguments as models send them, checked once against a tool's parameters.
//!
//! Other spellings of the same meaning are accepted. Anything else is refused, because an ignored
//! argument would make the call do something that the caller did not ask for.

mod names;
mod typed;
mod values;

use serde_json::Map;
pub use serde_json::Value;

pub(crate) use self::names::suggestion;
pub use self::typed::{Argument, Keyed, Label, OneOrMore, Param, Positive, Record, Type};
use self::values::{coerce, describe, is_blank};
use crate::{Error, Result};

#[derive(Debug)]
pub(crate) struct Arguments {
    /// An object with the names and types that are declared, and without absent arguments.
    pub checked: Value,
    /// How many optional arguments the caller wrote, even if only to leave them blank.
    pub options_written: usize,
}

impl Arguments {
    pub fn parse(params: &[Param], json: &str) -> Result<Self> {
        if json.trim().is_empty() {
            return Self::check(params, Value::Null);
        }
        let value = serde_json::from_str(json)
            .map_err(|error| Error::invalid(format!("the arguments are not valid JSON: {error}")))?;
        Self::check(params, value)
    }

    pub fn check(params: &[Param], value: Value) -> Result<Self> {
        let mut given = match value {
            Value::Object(given) => given,
            Value::Null => Map::new(),
            other => {
                return Err(Error::invalid(format!(
                    "expected an object of arguments, not {}",
                    describe(&other)
                )));
            }
        };
        for list in params {
            gather_record(params, list, &mut given)?;
        }
        let mut checked = Map::new();
        let mut options_written = 0;
        for (name, value) in given {
            let Some(param) = names::find(params, &name) else {
                // However another tool counts, an offset of 0 is the start.
                if value.is_null() || names::is_clients_own(&name) || (name == "offset" && is_blank(&value)) {
                    continue;
                }
                return Err(names::unknown(params, &name));
            };
            options_written += usize::from(!param.required);
            if value.is_null() {
                continue;
            }
            let Some(value) = coerce(param, value)? else { continue };
            if checked.get(param.name).is_some_and(|earlier| *earlier != value) {
                return Err(Error::invalid(format!(
                    "`{}` is given twice, with different values",
                    param.name
                )));
            }
            checked.insert(param.name.into(), value);
        }
        match params.iter().find(|param| param.required && !checked.contains_key(param.name)) {
            Some(missing) => Err(Error::invalid(format!("`{}` is required", missing.name))),
            None => Ok(Self { checked: checked.into(), options_written }),
        }
    }
}

/// Where a tool takes a list of records, the fields of one record may stand at the top instead.
fn gather_record(params: &[Param], list: &Param, given: &mut Map<String, Value>) -> Result<()> {
    let (Type::Records(fields) | Type::Keyed(fields)) = list.kind else { return Ok(()) };
    let is_field = |name: &String| names::find(params, name).is_none() && names::find(fields, name).is_some();
    let (record, rest): (Map<_, _>, Map<_, _>) =
        std::mem::take(given).into_iter().partition(|(name, _)| is_field(name));
    *given = rest;
    if record.values().all(is_blank) {
        return Ok(());
    }
    if given.get(list.name).is_some_and(|items| !is_blank(items)) {
        let stray = record.iter().find(|(_, value)| !is_blank(value)).map_or("", |(name, _)| name);
        return Err(Error::invalid(format!(
            "`{stray}` stands beside `{0}`. Put it in the items of `{0}`.",
            list.name
        )));
    }
    given.insert(list.name.into(), vec![Value::from(record)].into());
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    crate::arguments! {
        struct Example<'a> {
            path: &'a str,
            start_line: Option<Positive>,
            dry_run: bool,
            mode: Option<Mode>,
            edits: Option<Vec<Edit<'a>>>,
        }
    }

    crate::arguments! {
        struct Edit<'a> {
            old_text: &'a str,
        }
    }

    #[derive(Debug, PartialEq)]
    enum Mode {
        Create,
        Append,
    }

    crate::choices!(Mode { "create" => Create, "append" => Append, });

    #[test]
    fn other_spellings_mean_the_same() {
        let json = r#"{"file_path": "7", "StartLine": "2", "dry-run": "True", "mode": "APPEND",
                       "edits": "[{\"oldString\": \"x\"}]"}"#;
        let parsed = Arguments::parse(Example::PARAMS, json).unwrap();
        let example = Example::from_checked(&parsed.checked);
        assert_eq!(example.path, "7");
        assert_eq!(example.start_line.unwrap().0, 2);
        assert!(example.dry_run);
        assert_eq!(example.mode, Some(Mode::Append));
        assert_eq!(example.edits.unwrap()[0].old_text, "x");
    }

    crate::arguments! {
        struct Sheet<'a> {
            cells: Keyed<Cell<'a>>,
        }
    }

    crate::arguments! {
        struct Cell<'a> {
            cell: &'a str,
            number: Option<f64>,
            value: Option<&'a Value>,
        }
    }

    #[test]
    fn keyed_records_come_as_an_object_or_a_list_and_keep_zero_and_false() {
        let checked = |json| Arguments::parse(Sheet::PARAMS, json).map(|parsed| parsed.checked);
        let list = r#"{"cells": [{"cell": "A1", "number": 0}, {"cell": "B1", "value": false},
                                 {"cell": "C1", "value": "5"}, {"cell": "D1"}]}"#;
        let object =
            checked(r#"{"cells": {"A1": {"number": "0"}, "B1": false, "C1": "5", "D1": null}}"#).unwrap();
        assert_eq!(object, serde_json::from_str::<Value>(list).unwrap());
        assert_eq!(object, checked(list).unwrap());
        for one in [r#"{"cell": "A1", "number": -1.5}"#, r#"{"cells": {"cell": "A1", "number": -1.5}}"#] {
            let checked = checked(one).unwrap();
            let Cell { cell, number, value } = Sheet::from_checked(&checked).cells.0.remove(0);
            assert_eq!((cell, number, value), ("A1", Some(-1.5), None));
        }
        for (json, cause) in [
            (r#"{"cells": {"A1": []}}"#, "a string, a number, true or false"),
            (r#"{"cells": {"A1": {"number": "five"}}}"#, "must be a number"),
            (r#"{"cells": {"A1": {"cell": "B1"}}}"#, "given twice"),
        ] {
            assert!(checked(json).unwrap_err().message.contains(cause), "{json}");
        }
    }

    #[test]
    fn refusals_name_the_cause() {
        for (json, cause) in [
            (r#"{"path": "a", "append": true}"#, "`mode`: \"append\""),
            (r#"{"path": "a", "startlin": 1}"#, "Did you mean `start_line`?"),
            (r#"{"path": "a", "start_line": -1}"#, "from 1 up, not -1"),
            (r#"{"path": "a", "start_line": 1.5}"#, "not 1.5"),
            (r#"{"path": "a", "file_path": "b"}"#, "given twice"),
            (r#"{"path": 3}"#, "must be a string"),
            (r#"{"path": "a", "edits": [{}]}"#, "item 1 of `edits`: `old_text` is required"),
            (r#"{"path": "a", "edits": [{"old": "x"}], "old": "y"}"#, "`old` stands beside `edits`"),
            ("[]", "expected an object"),
            ("{", "not valid JSON"),
            ("", "`path` is required"),
        ] {
            let message = Arguments::parse(Example::PARAMS, json).unwrap_err().message;
            assert!(message.contains(cause), "{json}: {message}");
        }
    }
}
