//! What the inbox's templates are filled with.

use std::sync::LazyLock;

use askama::Template;
use axum::http::StatusCode;
use axum::http::header::{CONTENT_SECURITY_POLICY, REFERRER_POLICY, X_FRAME_OPTIONS};
use axum::response::{Html, IntoResponse, Response};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::wording::{Field, Moment, caller, fields, span, visible};
use crate::diagnostic::Result;
use crate::gateway::ledger::{Approval, ApprovalState, Backlog, Call, CallState, Case};
use crate::gateway::ledger::{Event, Obstacle, Who};
use crate::gateway::service::rejection::Rejection;
use crate::gateway::service::site::Site;
use crate::openapi::scalar;
use crate::{schema, text, value};

const STYLE: &str = include_str!("templates/inbox.css");

/// A page runs no script, loads nothing, and cannot be framed.
static POLICY: LazyLock<String> = LazyLock::new(|| {
    let style = STANDARD.encode(Sha256::digest(STYLE));
    format!(
        "default-src 'none'; style-src 'sha256-{style}'; form-action 'self'; \
         base-uri 'none'; frame-ancestors 'none'"
    )
});

/// What stands around every page.
pub(super) struct Frame {
    pub inbox_link: String,
    pub reviewer: Option<Reviewer>,
}

pub(super) struct Reviewer {
    pub name: String,
    pub csrf: String,
}

impl Frame {
    fn style(&self) -> &'static str {
        STYLE
    }
}

pub(super) fn respond(status: StatusCode, page: &impl Template) -> Response {
    let Ok(html) = page.render() else {
        return Rejection::internal().into_response();
    };
    let headers = [
        (CONTENT_SECURITY_POLICY, POLICY.as_str()),
        (X_FRAME_OPTIONS, "DENY"),
        // With no referrer at all, a browser would post forms with `Origin: null`.
        (REFERRER_POLICY, "same-origin"),
    ];
    (status, headers, Html(html)).into_response()
}

#[derive(Template)]
#[template(path = "message.html")]
pub(super) struct MessagePage {
    pub frame: Frame,
    pub title: &'static str,
    pub message: String,
}

#[derive(Template)]
#[template(path = "list.html")]
pub(super) struct ListPage {
    frame: Frame,
    /// The routes that this person reviews.
    routes: Vec<String>,
    held: Vec<Summary>,
    unknown: Vec<Summary>,
}

/// What the list and a case's own page both say of it.
struct Summary {
    id: String,
    link: String,
    title: String,
    tool: String,
    caller: String,
    route: String,
    scope: Option<String>,
    risk: Option<String>,
    began: Moment,
}

impl Summary {
    fn new(id: &str, who: &Who, began_at: i64, site: &Site) -> Summary {
        Summary {
            id: id.to_owned(),
            link: site.case_link(id),
            title: visible(&who.tool),
            tool: visible(&who.tool),
            caller: caller(who),
            route: visible(&who.route),
            scope: who.scope.as_deref().map(visible),
            risk: who.risk.clone(),
            began: Moment::at(began_at),
        }
    }

    fn of_held(approval: &Approval, site: &Site) -> Summary {
        let mut summary = Summary::new(&approval.id, &approval.who, approval.created_at, site);
        if let Some(prompt) = &approval.prompt {
            summary.title = visible(prompt);
        }
        summary
    }

    fn of_sent(call: &Call, site: &Site) -> Summary {
        Summary::new(&call.id, &call.who, call.started_at, site)
    }
}

impl ListPage {
    pub fn new(frame: Frame, routes: Vec<String>, backlog: &Backlog, site: &Site) -> ListPage {
        let held = backlog.approvals.iter();
        let unknown = backlog.unknown.iter();
        ListPage {
            frame,
            routes,
            held: held.map(|one| Summary::of_held(one, site)).collect(),
            unknown: unknown.map(|one| Summary::of_sent(one, site)).collect(),
        }
    }
}

/// What a case's page shows beside the case.
pub(super) struct Context {
    pub frame: Frame,
    pub csrf: String,
    /// Whether it is this reviewer's own call.
    pub is_own: bool,
    pub recent: Vec<Event>,
    pub obstacle: Option<Obstacle>,
}

/// One of the caller's recent calls.
struct Recent {
    when: Moment,
    verdict: &'static str,
    arguments: String,
}

#[derive(Template)]
#[template(path = "held.html")]
struct HeldPage {
    frame: Frame,
    csrf: String,
    is_own: bool,
    recent: Vec<Recent>,
    case: Summary,
    state: ApprovalState,
    decided_by: String,
    refusal_reason: Option<String>,
    expires: Moment,
    /// How long a decision lasts.
    lasts: String,
    obstacle: Option<String>,
    reasons: Vec<String>,
    body_fields: Vec<Field>,
    /// None once it has been erased.
    request: Option<String>,
}

#[derive(Template)]
#[template(path = "sent.html")]
struct SentPage {
    frame: Frame,
    csrf: String,
    is_own: bool,
    recent: Vec<Recent>,
    case: Summary,
    state: CallState,
    resolved_by: String,
    endpoint: String,
    arguments: Vec<Field>,
    idempotency_key: Option<String>,
}

/// It fails if the ledger's record is damaged, so that nobody decides what they could not read.
pub(super) fn case_page(case: &Case, context: Context, site: &Site) -> Result<Response> {
    Ok(match case {
        Case::Held(approval) => respond(StatusCode::OK, &HeldPage::new(approval, context, site)?),
        Case::Sent(call) => respond(StatusCode::OK, &SentPage::new(call, context, site)?),
    })
}

impl HeldPage {
    fn new(approval: &Approval, context: Context, site: &Site) -> Result<HeldPage> {
        let preview = approval.read_preview()?.unwrap_or_default();
        let reasons = schema::list(&preview, "reasons").iter();
        Ok(HeldPage {
            frame: context.frame,
            csrf: context.csrf,
            is_own: context.is_own,
            recent: Recent::all(&context.recent)?,
            case: Summary::of_held(approval, site),
            state: approval.state,
            decided_by: visible(approval.decided_by.as_deref().unwrap_or_default()),
            refusal_reason: approval.reason.as_deref().map(visible),
            expires: Moment::at(approval.expires_at),
            lasts: span(approval.ttl_ms),
            obstacle: context.obstacle.map(|obstacle| obstacle.to_string()),
            reasons: reasons.map(reason_text).collect(),
            body_fields: fields(&preview["request"]["body"]),
            request: preview.get("request").map(request_text),
        })
    }
}

impl SentPage {
    fn new(call: &Call, context: Context, site: &Site) -> Result<SentPage> {
        let preview = call.read_preview()?.unwrap_or_default();
        Ok(SentPage {
            frame: context.frame,
            csrf: context.csrf,
            is_own: context.is_own,
            recent: Recent::all(&context.recent)?,
            case: Summary::of_sent(call, site),
            state: call.state,
            resolved_by: visible(call.resolved_by.as_deref().unwrap_or_default()),
            endpoint: visible(&format!("{} at {}", call.endpoint, call.upstream)),
            arguments: fields(&preview["arguments"]),
            idempotency_key: preview["idempotency_key"].as_str().map(visible),
        })
    }
}

impl Recent {
    fn all(decisions: &[Event]) -> Result<Vec<Recent>> {
        decisions.iter().map(Recent::of).collect()
    }

    fn of(decision: &Event) -> Result<Recent> {
        let detail = decision.read_detail()?;
        let arguments = match detail.get("arguments") {
            Some(arguments) => visible(&text::clip(&arguments.to_string(), 300)),
            None => "The arguments were not kept.".to_owned(),
        };
        Ok(Recent {
            when: Moment::at(decision.at),
            verdict: match detail["decision"].as_str() {
                Some("allow") => "Allowed",
                Some("hold") => "Held",
                Some(_) | None => "Denied",
            },
            arguments,
        })
    }
}

/// Backticks mean nothing to most reviewers.
fn reason_text(reason: &Value) -> String {
    visible(&scalar(&reason["message"]).replace('`', ""))
}

/// Whole, and with the body in JSON, so that no value can pose as another line of it.
fn request_text(request: &Value) -> String {
    let mut text = format!(
        "{} {}\n",
        scalar(&request["method"]),
        scalar(&request["url"])
    );
    for (name, value) in request["headers"].as_object().into_iter().flatten() {
        text += &format!("{name}: {}\n", scalar(value));
    }
    if !request["body"].is_null() {
        text += &format!("\n{}", value::pretty(&request["body"]));
    }
    visible(text.trim_end())
}
