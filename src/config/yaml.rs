//! Reads YAML with `serde-saphyr`, into a tree that keeps each scalar's spelling: a model named `4.10` must not
//! become `4.1`.

use std::collections::HashSet;
use std::fmt;

use serde::Deserialize;
use serde::de::{self, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::Value;
use serde_saphyr::budget::BudgetBreach;
use serde_saphyr::granit_parser::ErrorKind::RecursionLimitExceeded;
use serde_saphyr::localizer::ExternalMessageSource::Parser;
use serde_saphyr::{Error, NonFiniteFloatPolicy, Spanned, UserMessageFormatter};

pub const MAX_DEPTH: usize = 32;
/// With aliases expanded.
const MAX_VALUES: usize = 100_000;
const MAX_TEXT_MIB: usize = 4;
/// The check of each value copies the names above it.
const MAX_KEY_BYTES: usize = 256;

#[derive(Debug, Clone, Default, PartialEq)]
pub enum ConfigNode {
    #[default]
    Null,
    /// As it was written, and as YAML types it.
    Scalar {
        text: String,
        typed: Value,
    },
    List(Vec<ConfigNode>),
    Map(Vec<(String, ConfigNode)>),
}

impl ConfigNode {
    pub fn text(text: &str) -> Self {
        Self::Scalar { text: text.into(), typed: text.into() }
    }

    pub fn child(&self, key: &str) -> Option<&Self> {
        let Self::Map(entries) = self else { return None };
        entries.iter().find(|(name, _)| name == key).map(|(_, value)| value)
    }

    pub fn as_text(&self) -> Option<&str> {
        let Self::Scalar { text, .. } = self else { return None };
        Some(text)
    }
}

/// It holds none of the document's values, which may be keys.
#[derive(Debug, thiserror::Error)]
pub enum YamlError {
    #[error("the nesting is too deep: the limit is {MAX_DEPTH} levels")]
    TooDeep,
    #[error(
        "it is too large with its aliases expanded: the limit is {MAX_VALUES} values and {MAX_TEXT_MIB} MiB"
    )]
    TooLarge,
    /// The cause, with its line.
    #[error("{0}")]
    Syntax(String),
}

pub fn parse(source: &str) -> Result<ConfigNode, YamlError> {
    let options = serde_saphyr::options! {
        budget: serde_saphyr::budget! {
            max_depth: MAX_DEPTH,
            max_nodes: MAX_VALUES,
            max_aliases: MAX_VALUES,
            max_anchors: MAX_VALUES,
            max_merge_keys: MAX_VALUES,
            max_total_scalar_bytes: MAX_TEXT_MIB << 20,
            enforce_alias_anchor_ratio: false,
        },
        // As in YAML 1.2, `no`, `007` and `1_000` are text where no setting asks for another type.
        strict_booleans: true,
        leading_zero_numbers_as_strings: true,
        allow_numeric_underscores: false,
        lowercase_radix_prefixes_only: true,
        non_finite_float_policy: NonFiniteFloatPolicy::PassThrough,
        null_as_string: true,
        reject_unsupported_tags: true,
        with_snippet: false,
    };
    let document = serde_saphyr::from_str_with_options(source, options).map_err(explain)?;
    Ok(spell(document, source))
}

fn explain(error: Error) -> YamlError {
    let line = error.location().map_or(1, |location| location.line());
    match (error.budget_breach(), error.original_error()) {
        (Some(BudgetBreach::Depth { .. }), _) => YamlError::TooDeep,
        (Some(_), _) => YamlError::TooLarge,
        // The scanner looks ahead, and so may reach its own, higher limit before the budget's.
        (_, Error::ExternalMessage { source, .. }) if matches!(&**source, Parser(cause) if matches!(cause.kind(), RecursionLimitExceeded)) => {
            YamlError::TooDeep
        }
        (_, Error::UnsupportedTag { .. }) => {
            YamlError::Syntax(format!("put the value that starts with ! in quotes, at line {line}"))
        }
        (_, Error::DuplicateMappingKey { key: Some(key), .. }) => {
            YamlError::Syntax(format!("duplicate key `{key}` (keep only one) at line {line}"))
        }
        _ => YamlError::Syntax(error.render_with_formatter(&UserMessageFormatter)),
    }
}

/// What the parser gives. Of a number or a boolean, only its place in the source tells the spelling.
enum Parsed {
    Null,
    Text(String),
    Typed(Value),
    List(Vec<Spanned<Parsed>>),
    Map(Vec<(String, Spanned<Parsed>)>),
}

fn spell(parsed: Spanned<Parsed>, source: &str) -> ConfigNode {
    match parsed.value {
        Parsed::Null => ConfigNode::Null,
        Parsed::Text(text) => ConfigNode::text(&text),
        Parsed::Typed(typed) => {
            let span = parsed.defined.span();
            let place = span.byte_offset().zip(span.byte_len());
            let written =
                place.and_then(|(start, length)| source.get(start as usize..(start + length) as usize));
            // After a tag, as in `!!int '5'`, it may be quoted.
            let text =
                written.map_or_else(|| typed.to_string(), |text| text.trim_matches(['"', '\'']).into());
            ConfigNode::Scalar { text, typed }
        }
        Parsed::List(items) => ConfigNode::List(items.into_iter().map(|item| spell(item, source)).collect()),
        Parsed::Map(entries) => {
            ConfigNode::Map(entries.into_iter().map(|(key, value)| (key, spell(value, source))).collect())
        }
    }
}

impl<'de> Deserialize<'de> for Parsed {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ParsedVisitor)
    }
}

struct ParsedVisitor;

impl<'de> Visitor<'de> for ParsedVisitor {
    type Value = Parsed;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a value, a list or a mapping")
    }

    fn visit_unit<E>(self) -> Result<Parsed, E> {
        Ok(Parsed::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Parsed, E> {
        Ok(Parsed::Typed(value.into()))
    }

    fn visit_i64<E>(self, value: i64) -> Result<Parsed, E> {
        Ok(Parsed::Typed(value.into()))
    }

    fn visit_u64<E>(self, value: u64) -> Result<Parsed, E> {
        Ok(Parsed::Typed(value.into()))
    }

    fn visit_i128<E>(self, value: i128) -> Result<Parsed, E> {
        Ok(Parsed::Typed((value as f64).into()))
    }

    fn visit_u128<E>(self, value: u128) -> Result<Parsed, E> {
        Ok(Parsed::Typed((value as f64).into()))
    }

    fn visit_f64<E>(self, value: f64) -> Result<Parsed, E> {
        Ok(Parsed::Typed(value.into()))
    }

    fn visit_str<E>(self, text: &str) -> Result<Parsed, E> {
        Ok(Parsed::Text(text.into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, seq: A) -> Result<Parsed, A::Error> {
        Vec::deserialize(de::value::SeqAccessDeserializer::new(seq)).map(Parsed::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Parsed, A::Error> {
        let (mut entries, mut seen) = (Vec::new(), HashSet::new());
        while let Some(key) = map.next_key::<String>()? {
            if key.len() > MAX_KEY_BYTES {
                return Err(de::Error::custom(format!(
                    "a key is too long: the limit is {MAX_KEY_BYTES} bytes"
                )));
            }
            // To YAML, `1` and `"1"` differ. Here every key is text.
            if !seen.insert(key.clone()) {
                return Err(de::Error::custom(format!("duplicate key `{key}` (keep only one)")));
            }
            entries.push((key, map.next_value()?));
        }
        Ok(Parsed::Map(entries))
    }
}
