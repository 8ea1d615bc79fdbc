//! The kinds of value in `nurl-wb.toml`. Each is checked as it is read, so that an error has its line.

use std::fmt::Display;
use std::str::FromStr;
use std::time::Duration;

use nurl_wb_measure::RunOptions;
use nurl_wb_measure::coverage::Percent;
use serde::de::Error;
use serde::{Deserialize, Deserializer};
use toml::Value;

/// A string or a number, read as the command line would read it.
#[derive(Clone, Copy, Debug)]
pub struct Parsed<T>(pub T);

impl<'de, T: FromStr<Err: Display>> Deserialize<'de> for Parsed<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        scalar(Value::deserialize(deserializer)?)?.parse().map(Parsed).map_err(D::Error::custom)
    }
}

fn scalar<E: Error>(value: Value) -> Result<String, E> {
    match value {
        Value::String(text) => Ok(text),
        Value::Integer(number) => Ok(number.to_string()),
        Value::Float(number) => Ok(number.to_string()),
        other => Err(E::custom(format!(
            "expected a string or a number, not a TOML {}",
            other.type_str()
        ))),
    }
}

/// An allowed increase, in percent.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Increase(pub f64);

impl FromStr for Increase {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.trim().strip_suffix('%').map(|number| number.trim().parse::<f64>()) {
            Some(Ok(percent)) if percent.is_finite() && percent >= 0.0 => Ok(Increase(percent)),
            None if text.parse::<f64>().is_ok() => Err(format!(
                "`{text}` could be a fraction or a percentage; write it as \"{text}%\""
            )),
            _ => Err(format!("`{text}` is not a percentage such as \"0.5%\"")),
        }
    }
}

/// A percentage of a whole: `90` or `"90%"`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Share(pub Percent);

impl<'de> Deserialize<'de> for Share {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text: String = scalar(Value::deserialize(deserializer)?)?;
        let percent = match text.parse::<f64>() {
            // Taken as a percentage, 0.9 would let nearly anything pass.
            Ok(number) if number <= 0.0 || number > 1.0 => number,
            _ => text.parse::<Increase>().map_err(D::Error::custom)?.0,
        };
        percent.try_into().map(Share).map_err(D::Error::custom)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Seconds(pub Duration);

impl<'de> Deserialize<'de> for Seconds {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        RunOptions::time_limit(&scalar(Value::deserialize(deserializer)?)?)
            .map(Seconds)
            .map_err(D::Error::custom)
    }
}

/// `{ NAME = "value" }`, or `["NAME=value"]` as on the command line.
#[derive(Debug, Default)]
pub struct Environment(pub Vec<(String, String)>);

impl<'de> Deserialize<'de> for Environment {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let malformed = || D::Error::custom("expected { NAME = \"value\" } or [\"NAME=value\"]");
        let assignment = |value: Value| {
            value
                .as_str()
                .and_then(|text| text.split_once('='))
                .map(|(name, value)| (name.to_owned(), value.to_owned()))
        };
        let variables: Vec<(String, String)> = match Value::deserialize(deserializer)? {
            Value::Table(table) => table
                .into_iter()
                .map(|(name, value)| Ok((name, scalar(value)?)))
                .collect::<Result<_, _>>()?,
            Value::Array(list) => {
                list.into_iter().map(assignment).collect::<Option<_>>().ok_or_else(malformed)?
            }
            _ => return Err(malformed()),
        };
        if variables.iter().any(|(name, _)| name.is_empty() || name.contains('=')) {
            Err(malformed())
        } else {
            Ok(Environment(variables))
        }
    }
}
