//! Tools with a vast schema, which leads to over a thousand shared ones.
//!
//! Many such tools reach nearly the same schemas, and each must carry its own copy. So
//! nothing is inlined for them. A shared schema then has the same text in every tool, and that text
//! is made once.

use std::sync::OnceLock;

use foldhash::HashMap;
use serde::ser::{Serialize, SerializeMap, Serializer};
use serde_json::Value;
use serde_json::value::RawValue;

use super::adapt::Lost;
use crate::exposure::Offer;
use crate::project::Project;
use crate::schema::Definitions;

/// Respells a schema for one format, and says what that lost.
pub(super) type Adapt = fn(&mut Value) -> Lost;

/// Writes the input schemas of one list of tools.
pub(super) struct InputSchemas {
    adapt: Adapt,
    /// By the serial of a spec's definitions. Each is made for the spec's first vast tool.
    by_spec: HashMap<usize, OnceLock<SpecTexts>>,
}

struct SpecTexts {
    /// By definition.
    names: Vec<String>,
    /// Sorted by name.
    texts: Vec<SharedText>,
}

/// One member of `$defs`.
pub(super) struct SharedText {
    definition: usize,
    name: String,
    json: Box<RawValue>,
    lost: Lost,
}

/// One tool's input schema.
pub(super) struct InputSchema<'a> {
    /// All of it, unless the tool is vast.
    pub top: Value,
    /// The `$defs` of a vast tool.
    pub shared: Vec<&'a SharedText>,
    pub lost: Lost,
}

impl InputSchemas {
    pub fn new(project: &Project, adapt: Adapt) -> InputSchemas {
        let mut by_spec = HashMap::default();
        for spec in &project.catalog.specs {
            by_spec.insert(spec.definitions.serial(), OnceLock::new());
        }
        InputSchemas { adapt, by_spec }
    }

    pub fn of(&self, offer: &Offer<'_>) -> InputSchema<'_> {
        let mut schema = match self.of_vast(offer) {
            Some(schema) => schema,
            None => InputSchema::whole(offer),
        };
        schema.lost.extend((self.adapt)(&mut schema.top));
        schema
    }

    fn of_vast(&self, offer: &Offer<'_>) -> Option<InputSchema<'_>> {
        let terms = &offer.contract.terms;
        let offered = terms.offered_schema();
        if !offered.is_vast() {
            return None;
        }
        let root = &offered.root;
        let definitions = &offered.definitions;

        let reached = definitions.reached_by(root);
        let spec = self.by_spec.get(&definitions.serial())?;
        let spec = spec.get_or_init(|| SpecTexts::of(definitions, self.adapt));
        let mut schema = InputSchema {
            top: terms.with_requirements(definitions.emit_alone(root, &spec.names)),
            shared: Vec::new(),
            lost: Lost::new(),
        };
        for text in &spec.texts {
            if reached.contains(&text.definition) {
                schema.shared.push(text);
                schema.lost.extend(&text.lost);
            }
        }
        Some(schema)
    }
}

impl InputSchema<'_> {
    /// As one value, however vast.
    pub fn whole(offer: &Offer<'_>) -> InputSchema<'static> {
        InputSchema {
            top: offer.input_schema(),
            shared: Vec::new(),
            lost: Lost::new(),
        }
    }
}

impl SpecTexts {
    fn of(definitions: &Definitions, adapt: Adapt) -> SpecTexts {
        let names = definitions.distinct_names();
        let mut texts = Vec::new();
        for (index, definition) in definitions.all.iter().enumerate() {
            let mut schema = definitions.emit_alone(&definition.schema, &names);
            let lost = adapt(&mut schema);
            #[expect(clippy::expect_used, reason = "any value can be written")]
            let json = serde_json::value::to_raw_value(&schema).expect("its keys are strings");
            texts.push(SharedText {
                definition: index,
                name: names[index].clone(),
                json,
                lost,
            });
        }
        texts.sort_by(|a, b| a.name.cmp(&b.name));
        SpecTexts { names, texts }
    }
}

/// Serialises as `value`, with `shared` as the `$defs` of the schema at `schema_at` in it.
pub(super) struct WithShared<'a> {
    pub value: &'a Value,
    pub schema_at: &'a [&'a str],
    pub shared: &'a [&'a SharedText],
}

impl Serialize for WithShared<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let members = match self.value {
            Value::Object(members) if !self.shared.is_empty() => members,
            whole => return whole.serialize(out),
        };
        let mut map = out.serialize_map(None)?;
        for (key, value) in members {
            match self.schema_at.split_first() {
                Some((step, schema_at)) if step == key => {
                    let inner = WithShared {
                        value,
                        schema_at,
                        shared: self.shared,
                    };
                    map.serialize_entry(key, &inner)?;
                }
                Some(_) | None => map.serialize_entry(key, value)?,
            }
        }
        if self.schema_at.is_empty() {
            map.serialize_entry("$defs", &ByName(self.shared))?;
        }
        map.end()
    }
}

struct ByName<'a>(&'a [&'a SharedText]);

impl Serialize for ByName<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_map(self.0.iter().map(|text| (&text.name, &text.json)))
    }
}
