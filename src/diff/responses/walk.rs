//! Walks the responses of two releases side by side, for the fields that only HEAD has.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use foldhash::HashSet;

use super::shape::{ANY_KEY, Shape};
use crate::contract::Returns;
use crate::diff::change::Finding;
use crate::diff::kind::Kind;
use crate::diff::severity::Stake;
use crate::diff::sides::Sides;
use crate::source::NodeId;
use crate::{meaning, text};

/// How many objects of one tool's responses are looked at.
const MAX_OBJECTS: usize = 50_000;

/// A value that the model may read some of.
struct Place<'a> {
    path: Vec<String>,
    shapes: Sides<Shape<'a>>,
}

/// Two places that agree in this have the same new fields, and the same stake in them.
#[derive(PartialEq, Eq, Hash)]
struct Visit {
    schemas: Sides<Vec<NodeId>>,
    is_private: bool,
}

struct Walk<'a> {
    /// HEAD's. With none, the model reads all.
    returns: Option<&'a Returns>,
    /// Nearest first, so that a schema which is used in many places is named by its shortest path.
    waiting: VecDeque<Place<'a>>,
    visited: HashSet<Visit>,
    findings: Vec<Finding>,
}

pub(super) fn new_fields<'a>(
    bodies: Sides<Shape<'a>>,
    returns: Option<&'a Returns>,
) -> Vec<Finding> {
    let mut walk = Walk {
        returns,
        waiting: VecDeque::from([Place {
            path: Vec::new(),
            shapes: bodies,
        }]),
        visited: HashSet::default(),
        findings: Vec::new(),
    };
    while let Some(place) = walk.waiting.pop_front() {
        if walk.visited.len() > MAX_OBJECTS {
            let message = "its responses are too intricate to compare";
            walk.findings.push(unknown(message.to_owned()));
            break;
        }
        walk.visit(&place);
    }
    walk.findings
}

/// What cannot be read may be anything.
fn unknown(message: String) -> Finding {
    Finding::new(Kind::ResponseWidened, message).with_stake(Stake::PrivateData)
}

impl<'a> Walk<'a> {
    fn visit(&mut self, place: &Place<'a>) {
        let Place { path, shapes } = place;
        for reference in shapes.head.unread.difference(&shapes.base.unread) {
            let message = format!("a response now refers to `{reference}`, which cannot be read");
            let finding = unknown(message).about(reference);
            if !finding.is_among(&self.findings) {
                self.findings.push(finding);
            }
        }

        let fields = shapes.as_ref().map(Shape::fields);
        if let Some(returns) = self.returns
            && !returns.keeps(path)
        {
            // Only some keys are kept here. That ends with the longest path in `returns`.
            for key in returns.keys_under(path) {
                let found = fields.as_ref().map(|all| all.get(key).or(all.get(ANY_KEY)));
                let shapes = found.map(|schemas| schemas.map(|schemas| Shape::of(schemas)));
                self.compare_field(path, key, shapes);
            }
            return;
        }

        if fields.head.is_empty() {
            return;
        }
        let visit = Visit {
            schemas: shapes.as_ref().map(Shape::identity),
            is_private: is_private(path),
        };
        if self.visited.insert(visit) {
            for key in fields.head.keys() {
                let shapes = fields.as_ref().map(|all| Some(Shape::of(all.get(key)?)));
                self.compare_field(path, key, shapes);
            }
        }
    }

    fn compare_field(&mut self, holder: &[String], key: &str, shapes: Sides<Option<Shape<'a>>>) {
        let Some(head) = shapes.head else {
            return;
        };
        let path = [holder, &[key.to_owned()]].concat();
        let is_kept_whole = self.returns.is_none_or(|returns| returns.keeps(&path));
        if shapes.base.is_none() && is_kept_whole {
            self.findings.push(new_field(&path, head));
        } else {
            let shapes = Sides::new(shapes.base.unwrap_or_default(), head);
            self.waiting.push_back(Place { path, shapes });
        }
    }
}

/// `address.line2` is as personal as `address`.
fn is_private(path: &[String]) -> bool {
    path.iter().any(|name| meaning::is_private(name))
}

/// A new object is one finding, which covers all that it holds.
fn new_field(path: &[String], shape: Shape<'_>) -> Finding {
    let contents = Contents::of(shape);
    let mut private: BTreeSet<&str> = contents.unread.clone();
    let names = contents.names.values().flatten();
    private.extend(names.filter(|it| meaning::is_private(it)));
    private.extend(
        contents
            .formats
            .iter()
            .filter(|it| meaning::is_private_format(it)),
    );

    let mut message = format!("`{}` is new in a response", path.join("."));
    let mut stake = Stake::PrivateData;
    if is_private(path) {
        message += ", and its name says secret or personal data";
    } else if !private.is_empty() {
        let signs = text::list(private);
        message += &format!(", and may hold secret or personal data ({signs})");
    } else {
        stake = Stake::Ordinary;
    }
    let finding = Finding::new(Kind::ResponseWidened, message);
    finding.about((path, contents)).with_stake(stake)
}

/// What a value holds at any depth.
#[derive(Default, serde::Serialize)]
struct Contents<'a> {
    /// By the name of the field that holds them, so that one more `email` is not the same as before.
    names: BTreeMap<&'a str, BTreeSet<&'a str>>,
    formats: BTreeSet<&'a str>,
    unread: BTreeSet<&'a str>,
}

impl<'a> Contents<'a> {
    fn of(shape: Shape<'a>) -> Contents<'a> {
        let mut contents = Contents::default();
        let mut seen: HashSet<(&str, NodeId)> = HashSet::default();
        let mut waiting = vec![("", shape)];
        while let Some((holder, shape)) = waiting.pop() {
            contents.formats.extend(shape.formats());
            contents.unread.extend(&shape.unread);
            for (name, mut schemas) in shape.fields() {
                contents.names.entry(holder).or_default().insert(name);
                schemas.retain(|schema| seen.insert((name, schema.id)));
                if !schemas.is_empty() {
                    waiting.push((name, Shape::of(&schemas)));
                }
            }
        }
        contents
    }
}
