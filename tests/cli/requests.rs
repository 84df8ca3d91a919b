//! The request that `check` and the library give for a call.

use acc_reach::{Caller, Project};
use serde_json::{Value, json};

use crate::support::{Folder, cases, pluck, releases};

/// A multipart boundary is a digest, which no case should have to spell.
fn with_short_boundary(request: &Value) -> Value {
    let media_type = request["headers"]["content-type"].as_str();
    match media_type.and_then(|it| it.split_once("boundary=")) {
        Some((_, boundary)) => {
            let text = request.to_string().replace(boundary, "B");
            serde_json::from_str(&text.replace(r"\r\n", r"\n")).unwrap()
        }
        None => request.clone(),
    }
}

#[test]
fn each_call_makes_the_request_that_its_case_has() {
    let mut checked = 0;
    for case in cases("requests.yaml") {
        let Some(calls) = case["calls"].as_array() else {
            continue;
        };
        let folder = Folder::new();
        folder.lay_out("", &case);
        for call in calls {
            let arguments = match &call["args"] {
                Value::String(text) => text.clone(),
                other => other.to_string(),
            };
            let decision = folder.check(&arguments, "");
            let context = format!("{}: {arguments}: {decision}", case["name"]);
            if let Some(code) = call["denied"].as_str() {
                assert_eq!(pluck(&decision["reasons"], "code"), [code], "{context}");
                assert!(decision.get("request").is_none() && decision.get("inputs").is_none());
            }

            let request = with_short_boundary(&decision["request"]);
            for (key, expected) in call.as_object().unwrap() {
                let actual = match key.as_str() {
                    "args" | "denied" => continue,
                    "path" | "body" | "body_base64" => &request[key],
                    header => &request["headers"][header],
                };
                assert_eq!(actual, expected, "{context}");
            }
            checked += 1;
        }
    }
    assert!(checked > 40);
}

#[test]
fn the_diff_sees_each_way_of_writing_an_input() {
    let mut checked = 0;
    for case in cases("requests.yaml") {
        let Some(kind) = case["kind"].as_str() else {
            continue;
        };
        let folder = releases(&case, "both", &["base", "head"]);
        let changes = folder.run("diff base head --format json").changes();
        let kinds = pluck(&changes, "kind");
        assert!(
            kinds.contains(&kind.to_owned()),
            "{}: {kinds:?}",
            case["name"]
        );
        checked += 1;
    }
    assert!(checked > 10);
}

#[test]
fn the_library_gives_what_check_gives() {
    let folder = Folder::shop();
    let arguments = r#"{"order_id": "SO-1001", "amount": 2500, "reason": "late"}"#;
    let flags = "--route customer-service --tool createRefundRequest --subject u1 --tenant north";
    let line = format!("reach check {flags} --format json --args '{arguments}'");
    let printed = folder.shell(&line).exits(3).json();

    let project = Project::load(folder.path("reach.yaml")).unwrap();
    let caller = Caller::anonymous().with_subject("u1").with_tenant("north");
    let decide = |text| project.decide("customer-service", &caller, "createRefundRequest", text);
    let decision = decide(arguments).unwrap();
    let request = decision.request.unwrap();
    let given = json!({
        "method": request.method,
        "path": request.path,
        "headers": request.headers,
        "body": String::from_utf8(request.body.unwrap()).unwrap(),
    });
    assert_eq!(given, printed["request"]);
    assert_eq!(given["headers"]["x-tenant-id"], "north");
    assert_eq!(decision.inputs.unwrap(), printed["inputs"]);
    assert!(decide("{}").unwrap().request.is_none());
}

#[test]
fn the_model_is_told_to_give_each_kind_of_file_in_base64() {
    let folder = Folder::case(
        "doc: {components: {schemas: {Scan: {type: string, contentMediaType: image/png}}}},
         op: {requestBody: {content: {multipart/form-data: {schema: {properties: {
           a: {type: string, contentEncoding: binary},
           b: {type: array, items: {type: string, contentMediaType: text/csv}},
           c: {$ref: '#/components/schemas/Scan'},
           d: {type: string, contentMediaType: application/json}}}}}}}",
    );
    let properties = &folder.tools()[0]["input_schema"]["properties"];
    for file in [
        &properties["a"],
        &properties["b"]["items"],
        &properties["c"],
    ] {
        assert_eq!(file["contentEncoding"], "base64", "{properties}");
    }
    assert_eq!(properties["d"]["contentEncoding"], Value::Null);
}
