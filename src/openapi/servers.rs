//! The base URLs that a spec gives an operation.
//!
//! They stay as they were written, and are never parsed: many are relative or hold a `{variable}`.

use std::collections::BTreeSet;

use super::document::{Document, Operation, strings};
use super::template::Template;
use crate::source::{Member, Node};

/// How many of a server's variables are filled in, and how many URLs that may give.
const MAX_VARIABLES: usize = 8;
const MAX_URLS: usize = 64;
/// Ends the entry that repeats the default one of a server's URLs.
pub const DEFAULT_SERVER_MARK: &str = " by default";

impl<'a> Document<'a> {
    /// The base URLs that an operation is served from, with the values of their variables.
    pub fn servers(self, operation: &Operation<'a>) -> Vec<String> {
        let nearest_first = [
            operation.fields.get("servers"),
            operation.item.get("servers"),
            self.root.get("servers"),
        ];
        for servers in nearest_first.into_iter().flatten() {
            if servers.items().len() > 0 {
                return servers.items().flat_map(server_urls).collect();
            }
        }
        self.swagger_urls(operation)
    }

    fn swagger_urls(self, operation: &Operation<'a>) -> Vec<String> {
        let host = without_last_slash(self.root, "host");
        let base = without_last_slash(self.root, "basePath");
        if host.is_empty() {
            return vec![base.to_owned()];
        }

        let written = operation.fields.get("schemes").or(self.root.get("schemes"));
        let mut schemes = strings(written);
        if schemes.is_empty() {
            schemes.push("https");
        }
        schemes
            .iter()
            .map(|scheme| format!("{scheme}://{host}{base}"))
            .collect()
    }
}

fn without_last_slash<'a>(holder: Node<'a>, key: &str) -> &'a str {
    holder
        .text_at(key)
        .unwrap_or_default()
        .trim_end_matches('/')
}

/// Each URL that a server's variables can make, with the default one first.
fn server_urls(server: Node<'_>) -> Vec<String> {
    let template = without_last_slash(server, "url");
    let mut urls = vec![template.to_owned()];
    let Some(variables) = server.get("variables") else {
        return urls;
    };

    let mut sorted: Vec<Member<'_>> = variables.members().collect();
    sorted.sort_by_key(|variable| variable.name);
    for variable in sorted.into_iter().take(MAX_VARIABLES) {
        urls = with_each_value(urls, variable);
    }

    if urls.len() > 1 {
        let default = default_url(template, variables);
        urls.sort_by_key(|url| *url != default);
        // The choices alone would not show that clients are now sent to another of them.
        urls.push(format!("{default}{DEFAULT_SERVER_MARK}"));
    }
    urls
}

/// `urls` with each value of `variable` filled in, unless that would make too many.
fn with_each_value(urls: Vec<String>, variable: Member<'_>) -> Vec<String> {
    let mut values: BTreeSet<&str> = BTreeSet::new();
    values.extend(variable.value.text_at("default"));
    if let Some(listed) = variable.value.get("enum") {
        values.extend(listed.items().filter_map(Node::as_text));
    }
    if values.is_empty() || urls.len() * values.len() > MAX_URLS {
        return urls;
    }

    let placeholder = format!("{{{}}}", variable.name);
    let mut filled = Vec::new();
    for url in &urls {
        for value in &values {
            filled.push(url.replacen(&placeholder, value, 1));
        }
    }
    filled
}

fn default_url(template: &str, variables: Node<'_>) -> String {
    Template(template).fill(|name| {
        let variable = variables.get(name);
        match variable.and_then(|variable| variable.text_at("default")) {
            Some(default) => default.to_owned(),
            None => format!("{{{name}}}"),
        }
    })
}
