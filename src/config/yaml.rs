//! YAML as a tree that keeps each scalar's spelling, so that a model named `4.10` does not become `4.1`.

use std::cell::Cell;
use std::collections::HashSet;
use std::fmt;

use serde::Deserialize;
use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::Value;

pub const MAX_DEPTH: usize = 32;
/// With aliases expanded.
const MAX_VALUES: usize = 100_000;
const MAX_TEXT_BYTES: usize = 4 << 20;

#[derive(Debug, Clone, Default, PartialEq)]
pub enum Node {
    #[default]
    Null,
    /// As it was written, and as YAML types it.
    Scalar {
        text: String,
        typed: Value,
    },
    List(Vec<Node>),
    Map(Vec<(String, Node)>),
}

impl Node {
    pub fn text(text: &str) -> Self {
        Self::Scalar { text: text.into(), typed: text.into() }
    }

    /// Resolves `<<: *anchor`. A mapping's own keys win, and then the earlier anchor's.
    fn merge_anchors(&mut self) {
        match self {
            Self::List(items) => items.iter_mut().for_each(Self::merge_anchors),
            Self::Map(entries) => {
                entries.iter_mut().for_each(|(_, node)| node.merge_anchors());
                let Some(at) = entries.iter().position(|(key, _)| key == "<<") else { return };
                let sources = match entries.remove(at).1 {
                    Self::List(sources) => sources,
                    source => vec![source],
                };
                let mut taken: HashSet<_> = entries.iter().map(|(key, _)| key.clone()).collect();
                for source in sources {
                    match source {
                        Self::Map(more) => {
                            entries.extend(more.into_iter().filter(|(key, _)| taken.insert(key.clone())));
                        }
                        other => entries.push(("<<".into(), other)),
                    }
                }
            }
            Self::Null | Self::Scalar { .. } => {}
        }
    }
}

/// The error holds the cause and its line, but none of the document's values.
pub fn parse(text: &str) -> Result<Node, String> {
    // The parser reads the whole document first, in time that grows with the square of its bracket depth.
    let mut open = 0_usize;
    for byte in text.bytes() {
        open = (open + usize::from(b"[{".contains(&byte))).saturating_sub(b"]}".contains(&byte).into());
        if open > 1000 {
            return Err(too_deep());
        }
    }
    let document = || serde_yaml::Deserializer::from_str(text);
    let spent = Cell::default();
    let mut tree = Shape { depth: 0, spent: &spent }.deserialize(document()).map_err(|e| e.to_string())?;
    // The parser gives a scalar's spelling only when asked for a string, which takes knowing the shape.
    Spelling(&mut tree).deserialize(document()).map_err(|error| error.to_string())?;
    tree.merge_anchors();
    Ok(tree)
}

pub fn too_deep() -> String {
    format!("the nesting is too deep: the limit is {MAX_DEPTH} levels")
}

#[derive(Clone, Copy)]
struct Shape<'a> {
    depth: usize,
    /// Values and bytes of text so far.
    spent: &'a Cell<(usize, usize)>,
}

impl Shape<'_> {
    fn spend<E: de::Error>(self, bytes: usize) -> Result<(), E> {
        let (values, text) = self.spent.get();
        self.spent.set((values + 1, text + bytes));
        if values >= MAX_VALUES || text + bytes > MAX_TEXT_BYTES {
            return Err(E::custom(format!(
                "the config is too large with its aliases expanded: the limit is {MAX_VALUES} values and {} MiB",
                MAX_TEXT_BYTES >> 20
            )));
        }
        Ok(())
    }

    fn inner<E: de::Error>(self) -> Result<Self, E> {
        if self.depth >= MAX_DEPTH {
            Err(E::custom(too_deep()))
        } else {
            Ok(Self { depth: self.depth + 1, ..self })
        }
    }
}

fn unspelled<E>(typed: impl Into<Value>) -> Result<Node, E> {
    Ok(Node::Scalar { text: String::new(), typed: typed.into() })
}

impl<'de> DeserializeSeed<'de> for Shape<'_> {
    type Value = Node;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Node, D::Error> {
        self.spend(0)?;
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Shape<'_> {
    type Value = Node;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a value with no tag (put a value that starts with ! in quotes)")
    }

    fn visit_unit<E>(self) -> Result<Node, E> {
        Ok(Node::Null)
    }

    fn visit_none<E>(self) -> Result<Node, E> {
        Ok(Node::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Node, E> {
        unspelled(value)
    }

    fn visit_i64<E>(self, value: i64) -> Result<Node, E> {
        unspelled(value)
    }

    fn visit_u64<E>(self, value: u64) -> Result<Node, E> {
        unspelled(value)
    }

    fn visit_i128<E>(self, value: i128) -> Result<Node, E> {
        unspelled(value as f64)
    }

    fn visit_u128<E>(self, value: u128) -> Result<Node, E> {
        unspelled(value as f64)
    }

    fn visit_f64<E>(self, value: f64) -> Result<Node, E> {
        unspelled(value)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Node, E> {
        self.spend(text.len()).map(|()| Node::text(text))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut seq: A) -> Result<Node, A::Error> {
        let (inner, mut items) = (self.inner()?, Vec::new());
        while let Some(item) = seq.next_element_seed(inner)? {
            items.push(item);
        }
        Ok(Node::List(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Node, A::Error> {
        let (inner, mut entries, mut seen) = (self.inner()?, Vec::new(), HashSet::new());
        while let Some(key) = map.next_key::<String>()? {
            self.spend(key.len())?;
            if !seen.insert(key.clone()) {
                return Err(de::Error::custom(format!(
                    "duplicate key `{key}` (keep only one) in the mapping"
                )));
            }
            entries.push((key, map.next_value_seed(inner)?));
        }
        Ok(Node::Map(entries))
    }
}

struct Spelling<'a>(&'a mut Node);

impl<'de> DeserializeSeed<'de> for Spelling<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        match self.0 {
            Node::Null => IgnoredAny::deserialize(deserializer).map(drop),
            Node::Scalar { text, .. } => String::deserialize(deserializer).map(|spelled| *text = spelled),
            Node::List(_) | Node::Map(_) => deserializer.deserialize_any(self),
        }
    }
}

impl<'de> Visitor<'de> for Spelling<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a list or a mapping")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut seq: A) -> Result<(), A::Error> {
        let Node::List(items) = self.0 else { return Ok(()) };
        items.iter_mut().try_for_each(|item| seq.next_element_seed(Spelling(item)).map(drop))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let Node::Map(entries) = self.0 else { return Ok(()) };
        entries.iter_mut().try_for_each(|(_, node)| {
            map.next_key::<IgnoredAny>()?;
            map.next_value_seed(Spelling(node))
        })
    }
}
