//! Finds the recursion that Gemini refuses: a loop of references with no optional property in it.

use foldhash::HashMap;
use petgraph::algo::toposort;
use petgraph::graph::{DiGraph, NodeIndex};
use serde_json::Value;

use crate::schema;

/// Whether a schema under the `$defs` of `root` comes back to itself, past no optional property.
pub(super) fn has_loop_without_optional_property(root: &Value) -> bool {
    let Some(Value::Object(definitions)) = root.get("$defs") else {
        return false;
    };
    let mut graph: DiGraph<(), ()> = DiGraph::new();
    let mut nodes: HashMap<&str, NodeIndex> = HashMap::default();
    for name in definitions.keys() {
        nodes.insert(name, graph.add_node(()));
    }
    for (name, definition) in definitions {
        for target in references_outside_optional_properties(definition) {
            if let Some(&to) = nodes.get(target) {
                graph.add_edge(nodes[name.as_str()], to, ());
            }
        }
    }
    toposort(&graph, None).is_err()
}

/// The names under `$defs` that they lead to.
fn references_outside_optional_properties(definition: &Value) -> Vec<&str> {
    let mut targets = Vec::new();
    let mut pending = vec![definition];
    while let Some(schema) = pending.pop() {
        if let Some(Value::String(reference)) = schema.get("$ref") {
            targets.extend(reference.strip_prefix("#/$defs/"));
        }
        for name in schema::names(schema, "required") {
            pending.extend(schema::property(schema, name));
        }
        for (keyword, _, child) in schema::children(schema) {
            if keyword != "properties" {
                pending.push(child);
            }
        }
    }
    targets
}
