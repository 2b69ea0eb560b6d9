//! The functions that are added to SQLite's, or replace those that know only ASCII.

use std::borrow::Cow;
use std::cell::RefCell;

use regex::Regex;
use rusqlite::functions::{Context, FunctionFlags};
use rusqlite::types::{Value, ValueRef};
use rusqlite::{Connection, Result};

use super::sums::{Sum, failure};
use crate::values::date::{self, Order};
use crate::values::number::{self, Mark};
use crate::values::{quoted, text};

const PURE: FunctionFlags = FunctionFlags::SQLITE_UTF8.union(FunctionFlags::SQLITE_DETERMINISTIC);

type Function = fn(&mut Context<'_>) -> Result<Value>;

/// `seed` makes `random()` give the same numbers for each page of an answer.
pub fn register(connection: &Connection, seed: u64) -> Result<()> {
    for (name, sum) in [("sum", Sum::Plain), ("total", Sum::Total), ("avg", Sum::Average)] {
        connection.create_window_function(name, 1, PURE, sum)?;
    }
    let functions: [(&str, &[i32], Function); 6] = [
        ("number", &[1, 2], number),
        ("date_of", &[1, 2], date_of),
        ("regexp", &[2], regexp),
        ("like", &[2, 3], like),
        ("upper", &[1], |context| Ok(argument(context, 0).map(|text| text.to_uppercase()).into())),
        ("lower", &[1], |context| Ok(argument(context, 0).map(|text| text.to_lowercase()).into())),
    ];
    for (name, counts, function) in functions {
        counts
            .iter()
            .try_for_each(|count| connection.create_scalar_function(name, *count, PURE, function))?;
    }
    let random = RefCell::new(fastrand::Rng::with_seed(seed));
    connection.create_scalar_function("random", 0, FunctionFlags::SQLITE_UTF8, move |_| {
        Ok(random.borrow_mut().i64(..))
    })?;
    connection.create_collation("NOCASE", |left, right| {
        left.chars().flat_map(char::to_lowercase).cmp(right.chars().flat_map(char::to_lowercase))
    })
}

/// Absent if it is NULL or not given.
fn argument<'a>(context: &'a Context<'_>, index: usize) -> Option<Cow<'a, str>> {
    (index < context.len()).then(|| context.get_raw(index)).filter(|value| *value != ValueRef::Null).map(text)
}

/// `number(x, mark)`: the number that a text spells, or NULL.
fn number(context: &mut Context<'_>) -> Result<Value> {
    let Some(text) = argument(context, 0) else { return Ok(Value::Null) };
    let number = match (context.get_raw(0), argument(context, 1)) {
        (ValueRef::Integer(whole), _) => return Ok(whole.into()),
        (ValueRef::Real(real), _) => return Ok(real.into()),
        (_, Some(mark)) => {
            let mark = Mark::named(&mark)
                .ok_or_else(|| failure("number() takes '.' or ',' as the decimal mark.".into()))?;
            number::parse(text.trim(), mark)
        }
        (_, None) => match number::readings(text.trim()) {
            [Some(point), Some(comma)] if point.real != comma.real => {
                let way_out = "Name the decimal mark: number(x, '.') or number(x, ',').";
                return Err(failure(format!("{} has two readings. {way_out}", quoted(&text))));
            }
            [point, comma] => point.or(comma),
        },
    };
    // A real, so that dividing it keeps the fraction, unless that would lose digits.
    Ok(number.map_or(Value::Null, |number| match number.whole {
        Some(whole) if number.real.abs() >= number::END_OF_EXACT => whole.into(),
        _ => number.real.into(),
    }))
}

/// `date_of(x, order)`: the date that a text spells, or NULL.
fn date_of(context: &mut Context<'_>) -> Result<Value> {
    let Some(text) = argument(context, 0) else { return Ok(Value::Null) };
    let moment = match argument(context, 1) {
        Some(order) => {
            let order = Order::named(&order)
                .ok_or_else(|| failure("date_of() takes 'dmy', 'mdy' or 'ymd'.".into()))?;
            date::parse(text.trim(), order)
        }
        None => match date::readings(text.trim()) {
            [Some(day_first), Some(month_first)] if day_first != month_first => {
                let way_out = "Name the order: date_of(x, 'dmy') or date_of(x, 'mdy').";
                return Err(failure(format!("{} has two readings. {way_out}", quoted(&text))));
            }
            [day_first, month_first] => day_first.or(month_first),
        },
    };
    Ok(moment.map(|moment| moment.spelling()).into())
}

fn regexp(context: &mut Context<'_>) -> Result<Value> {
    let (Some(_), Some(subject)) = (argument(context, 0), argument(context, 1)) else {
        return Ok(Value::Null);
    };
    let regex = context.get_or_create_aux(0, |pattern| Regex::new(&text(pattern)))?;
    Ok(regex.is_match(&subject).into())
}

fn like(context: &mut Context<'_>) -> Result<Value> {
    let (Some(pattern), Some(subject)) = (argument(context, 0), argument(context, 1)) else {
        return Ok(Value::Null);
    };
    let escape = argument(context, 2).map(|escape| escape.parse()).transpose();
    let escape = escape.map_err(|_| failure("ESCAPE takes one character.".into()))?;
    Ok(is_like(&pattern, &subject, escape).into())
}

fn is_like(pattern: &str, subject: &str, escape: Option<char>) -> bool {
    let is_same = |a: char, b: char| {
        a.eq_ignore_ascii_case(&b)
            || (!a.is_ascii()
                && (a.to_lowercase().eq(b.to_lowercase()) || a.to_uppercase().eq(b.to_uppercase())))
    };
    let (mut pattern, mut subject) = (pattern.chars(), subject.chars());
    // Where both stood after the last `%`. On a mismatch, that `%` takes one more character.
    let mut retry = None;
    loop {
        let fits = match pattern.next() {
            Some(sign) if Some(sign) == escape => {
                pattern.next().zip(subject.next()).is_some_and(|(a, b)| is_same(a, b))
            }
            Some('%') if pattern.as_str().is_empty() => return true,
            Some('%') => {
                retry = Some((pattern.clone(), subject.clone()));
                true
            }
            Some(sign) => subject.next().is_some_and(|next| sign == '_' || is_same(sign, next)),
            None if subject.as_str().is_empty() => return true,
            None => false,
        };
        if !fits {
            let Some((after_percent, start)) = &mut retry else { return false };
            if start.next().is_none() {
                return false;
            }
            (pattern, subject) = (after_percent.clone(), start.clone());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn like_agrees_with_sqlite_on_ascii() {
        let (connection, mut random) = (Connection::open_in_memory().unwrap(), fastrand::Rng::with_seed(0));
        let mut statement = connection.prepare("SELECT ? LIKE ? ESCAPE '!'").unwrap();
        for _ in 0..20_000 {
            let [subject, pattern] = [&b"aAb%"[..], b"aB%%_!"].map(|signs| {
                (0..random.usize(..6))
                    .map(|_| char::from(signs[random.usize(..signs.len())]))
                    .collect::<String>()
            });
            let expected: bool = statement.query_row([&subject, &pattern], |row| row.get(0)).unwrap();
            assert_eq!(is_like(&pattern, &subject, Some('!')), expected, "{subject} LIKE {pattern}");
        }
    }
}
