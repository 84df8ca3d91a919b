//! The rule `credential-argument`.

use crate::support::Folder;

/// A project whose tool has one required parameter. `rest` holds more keys of [`Folder::case`].
fn asking_for(place: &str, name: &str, schema: &str, rest: &str) -> Folder {
    Folder::case(&format!(
        "params: [{{name: '{name}', in: {place}, required: true, schema: {schema}}}], {rest}"
    ))
}

const TEXT: &str = "{type: string}";

#[test]
fn a_name_that_says_so_is_a_credential() {
    for (place, name) in [
        ("query", "token"),
        ("query", "api_key"),
        ("query", "oauth_token"),
        ("query", "client_secret"),
        ("query", "auth[password]"),
        ("header", "X-Token"),
        ("header", "x-rapidapi-key"),
        ("header", "Ocp-Apim-Subscription-Key"),
        ("header", "X-Vault-Token"),
        ("header", "X-PagerDuty-Token"),
    ] {
        let findings = asking_for(place, name, TEXT, "").findings();
        assert_eq!(findings, ["credential-argument"], "{name}");
    }
}

#[test]
fn other_tokens_and_keys_are_none() {
    for (place, name, schema) in [
        ("query", "page_token", TEXT),
        ("query", "nextToken", TEXT),
        ("query", "android_token", TEXT),
        ("query", "key", TEXT),
        ("header", "X-Next-Page-Token", TEXT),
        ("header", "x-ms-continuation-token", TEXT),
        ("header", "X-Partition-Key", TEXT),
        ("query", "is_secret", "{type: boolean}"),
        ("query", "token", "{enum: [ETH, BTC]}"),
    ] {
        let findings = asking_for(place, name, schema, "").findings();
        assert_eq!(findings, [""; 0], "{name}");
    }
}

#[test]
fn a_credential_that_the_model_need_not_give_is_not_reported() {
    let optional = Folder::case("params: [{name: token, in: query, schema: {type: string}}]");
    let bound = asking_for("query", "token", TEXT, "route: {bind: {token: subject}}");
    let withheld = asking_for("header", "Authorization", TEXT, "");
    for folder in [optional, bound, withheld] {
        assert_eq!(folder.findings(), [""; 0]);
    }

    let bound_on_one_route = "route: {bind: {token: subject}}, config: {routes: {s: [thing.*]}}";
    let findings = asking_for("query", "token", TEXT, bound_on_one_route).findings();
    assert_eq!(findings, ["credential-argument"]);
}

#[test]
fn following_the_help_withholds_it() {
    for (version, schemes) in [
        ("openapi: 3.1.0", "components: {securitySchemes: {k: KEY}}"),
        (
            "openapi: null, swagger: '2.0'",
            "securityDefinitions: {k: KEY}",
        ),
    ] {
        let asking = asking_for("header", "X-Api-Key", TEXT, &format!("doc: {{{version}}}"));
        let report = asking.run("lint --format json").json();
        let help = report["diagnostics"][0]["help"].as_str().unwrap();
        let quoted: Vec<&str> = help.split('`').collect();
        assert!(
            schemes.starts_with(&quoted[3].replace('.', ": {")),
            "{help}"
        );

        let doc = format!("doc: {{{version}, {}}}", schemes.replace("KEY", quoted[1]));
        let mended = asking_for("header", "X-Api-Key", TEXT, &doc);
        assert_eq!(mended.findings(), [""; 0]);
        assert!(mended.tools()[0]["bindings"]["X-Api-Key"].is_null());
    }
}
