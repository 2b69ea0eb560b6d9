//! Rows of JSON: the items of an array, or values one after another. An object's keys are the columns.

use std::borrow::Cow;
use std::collections::HashMap;

use rootbound_kit::{Code, Error, Result, excerpt};
use serde::de::{IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use super::record::{Form, MAX_COLUMNS, Record, Records};
use super::text::{MAX_RECORD, Text};
use crate::options::with_option;

/// The column of a row that is no object.
const VALUE: &str = "value";

pub struct Json<'a> {
    text: Text<'a>,
    name: &'a str,
    /// Whether the rows are the items of an array, and whether one of them has been read.
    array: Option<bool>,
    is_nested: bool,
    rows: u32,
    /// The field of each key.
    pub keys: Cow<'a, HashMap<String, usize>>,
}

#[derive(Deserialize)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

/// An object's members, in order.
struct Members<'a>(Vec<(Key<'a>, &'a RawValue)>);

impl<'a> Json<'a> {
    /// `part` leads to the rows, by keys with points between them. With `is_lines`, an array is one row.
    pub fn open(
        text: Text<'a>,
        name: &'a str,
        (part, is_lines): (Option<&str>, bool),
        keys: Cow<'a, HashMap<String, usize>>,
    ) -> Result<Self> {
        let mut json = Self { text, name, array: None, is_nested: part.is_some(), rows: 0, keys };
        if let Some(part) = part {
            json.descend(part)?;
        }
        if !is_lines && json.take(b'[')? {
            json.array = Some(false);
        }
        Ok(json)
    }

    /// If the whole text is one object: the keys of its arrays of objects.
    pub fn wrapped_arrays(mut self) -> Result<Vec<String>> {
        let mut keys = Vec::new();
        if self.array.is_some() || !self.take(b'{')? {
            return Ok(keys);
        }
        while let Some(key) = self.key()? {
            if self.take(b'[')? {
                keys.extend((self.peek()? == Some(b'{') && keys.len() < MAX_COLUMNS).then_some(key));
                self.skip_items()?;
            } else {
                self.skip()?;
            }
        }
        Ok(if self.peek()?.is_none() { keys } else { Vec::new() })
    }

    fn descend(&mut self, mut part: &str) -> Result<()> {
        let mut others = Vec::new();
        let mut is_object = self.take(b'{')?;
        while is_object && let Some(key) = self.key()? {
            match part.strip_prefix(&key) {
                Some("") => return Ok(()),
                Some(rest) if rest.starts_with('.') => {
                    (part, is_object, others) = (&rest[1..], self.take(b'{')?, Vec::new());
                    continue;
                }
                _ if self.take(b'[')? => self.skip_items()?,
                _ => self.skip()?,
            }
            others.extend((others.len() < 30).then(|| excerpt(&key)));
        }
        let (path, others) = (excerpt(&self.text.file.path), others.join(", "));
        let listed = if others.is_empty() { String::new() } else { format!(" The keys there: {others}.") };
        Err(Error::invalid(format!("{path} has no key {}.{listed}", excerpt(part))))
    }

    /// The next key of the object that is open.
    fn key(&mut self) -> Result<Option<String>> {
        self.take(b',')?;
        if self.take(b'}')? {
            return Ok(None);
        }
        let key = self.value(|rest| first::<String>(rest))?;
        if self.take(b':')? { Ok(Some(key)) } else { Err(self.invalid("a key lacks its colon")) }
    }

    fn skip(&mut self) -> Result<()> {
        self.value(|rest| first::<IgnoredAny>(rest)).map(drop)
    }

    /// An array can be longer than any one value may be.
    fn skip_items(&mut self) -> Result<()> {
        while !self.take(b']')? {
            self.skip()?;
            self.take(b',')?;
        }
        Ok(())
    }

    fn peek(&mut self) -> Result<Option<u8>> {
        loop {
            let rest = self.text.rest();
            self.text.advance(rest.len() - rest.trim_ascii_start().len());
            match self.text.rest().bytes().next() {
                None if !self.text.is_last => self.text.read_more()?,
                next => return Ok(next),
            }
        }
    }

    fn take(&mut self, wanted: u8) -> Result<bool> {
        let is_next = self.peek()? == Some(wanted);
        self.text.advance(is_next.into());
        Ok(is_next)
    }

    fn value<T>(&mut self, mut parse: impl FnMut(&str) -> serde_json::Result<(T, usize)>) -> Result<T> {
        loop {
            let rest = self.text.rest();
            match parse(rest) {
                // A number at the end of the buffer may go on.
                Ok((value, length)) if length < rest.len() || self.text.is_last => {
                    self.text.advance(length);
                    return Ok(value);
                }
                // A value that the buffer cuts off can fail in many ways, so only more text tells.
                Err(error) if self.text.is_last || (rest.len() > MAX_RECORD && !error.is_eof()) => {
                    let cause = error.to_string();
                    return Err(self.invalid(cause.split(" at line ").next().unwrap_or_default()));
                }
                _ if rest.len() > MAX_RECORD => {
                    let (path, other) = (excerpt(&self.text.file.path), with_option(self.name, "KEY.KEY"));
                    let message =
                        format!("{path} has a value of over 16 MiB. Name the array of rows: {other}.");
                    return Err(Error::new(Code::TOO_LARGE, message));
                }
                _ => self.text.read_more()?,
            }
        }
    }

    fn invalid(&self, cause: &str) -> Error {
        let (path, row) = (excerpt(&self.text.file.path), self.rows.saturating_add(1));
        let near = crate::values::quoted(self.text.rest().trim_start());
        Error::invalid(format!("{path} is not valid JSON in row {row}, from {near}: {cause}. Mend it first."))
    }

    fn has_next(&mut self) -> Result<bool> {
        let array = self.array;
        match array {
            None if self.is_nested => Ok(self.rows == 0),
            None => Ok(self.peek()?.is_some()),
            Some(_) if self.take(b']')? => {
                if self.is_nested || self.peek()?.is_none() {
                    return Ok(false);
                }
                Err(self.invalid("more follows the array"))
            }
            Some(true) if !self.take(b',')? => Err(self.invalid("a comma or the array's end is missing")),
            Some(_) => Ok(true),
        }
    }
}

impl Records for Json<'_> {
    fn read(&mut self, record: &mut Record) -> Result<bool> {
        if !self.has_next()? {
            return Ok(false);
        }
        let (row, is_object) = (self.rows.saturating_add(1), self.peek()? == Some(b'{'));
        let mut keys = std::mem::take(&mut self.keys);
        self.value(|rest| {
            record.clear(row);
            let (Members(members), length) = if is_object {
                first(rest)?
            } else {
                first(rest).map(|(value, length)| (Members(vec![(Key(VALUE.into()), value)]), length))?
            };
            for (Key(key), value) in members {
                let field = keys.get(&*key).copied().unwrap_or(keys.len());
                if field == keys.len() && field <= MAX_COLUMNS {
                    keys.to_mut().insert(key.into(), field);
                }
                set(record, field, value.get())?;
            }
            Ok(((), length))
        })?;
        if keys.len() > MAX_COLUMNS {
            return Err(super::too_wide(&self.text.file.path));
        }
        (self.keys, self.rows, self.array) = (keys, row, self.array.map(|_| true));
        Ok(true)
    }
}

/// The value at the start of `text`, and where it ends.
fn first<'a, T: Deserialize<'a>>(text: &'a str) -> serde_json::Result<(T, usize)> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter();
    let value = values.next().unwrap_or_else(|| serde_json::from_str(""))?;
    Ok((value, values.byte_offset()))
}

fn set(record: &mut Record, field: usize, json: &str) -> serde_json::Result<()> {
    match json.as_bytes()[0] {
        b'n' => record.set(field, "", Form::Bare),
        b't' | b'f' => record.set(field, json, Form::Bare),
        b'"' => record.set(field, &serde_json::from_str::<Key<'_>>(json)?.0, Form::String),
        // No string holds a line break, so these spaces are indentation.
        b'[' | b'{' => {
            record.set(field, &json.lines().map(str::trim_ascii).collect::<String>(), Form::String)
        }
        _ => record.set(field, json, Form::Number),
    }
    Ok(())
}

impl<'a> Deserialize<'a> for Members<'a> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Vec::with_capacity(16)))
    }
}

impl<'a> Visitor<'a> for Members<'a> {
    type Value = Self;

    fn expecting(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<Map: MapAccess<'a>>(mut self, mut map: Map) -> std::result::Result<Self, Map::Error> {
        while let Some(member) = map.next_entry()? {
            self.0.push(member);
        }
        Ok(self)
    }
}
