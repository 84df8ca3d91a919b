//! Every rule, defined once. `reach rules`, SARIF and the rules page are made from this list.

use super::Severity;

/// What a rule's findings do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// An error that also hides the tool. No setting changes it.
    Hides,
    /// An error that hides every tool of its spec, unless the project lowers or ignores it.
    HidesSpec,
    /// An error that hides nothing. It fails lint, and under `lint.enforce` other commands too.
    Fails,
    Warns,
}

impl Class {
    pub fn severity(self) -> Severity {
        if self == Class::Warns {
            Severity::Warning
        } else {
            Severity::Error
        }
    }

    pub fn description(self) -> &'static str {
        match self {
            Class::Hides => "error; hides the tool and cannot be turned off",
            Class::HidesSpec => "error; hides the spec's tools unless it is lowered or ignored",
            Class::Fails => "error; hides nothing and can be configured",
            Class::Warns => "warning",
        }
    }
}

macro_rules! rules {
    ($($name:ident $id:literal $class:ident $summary:literal $explanation:literal)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Rule { $($name),* }

        impl Rule {
            pub const ALL: &[Rule] = &[$(Rule::$name),*];

            pub fn id(self) -> &'static str {
                match self { $(Rule::$name => $id),* }
            }

            pub fn class(self) -> Class {
                match self { $(Rule::$name => Class::$class),* }
            }

            pub fn summary(self) -> &'static str {
                match self { $(Rule::$name => $summary),* }
            }

            /// Why the rule exists, and how to satisfy it.
            pub fn explanation(self) -> &'static str {
                match self { $(Rule::$name => $explanation),* }
            }
        }
    };
}

impl Rule {
    pub fn from_id(id: &str) -> Option<Rule> {
        Rule::ALL.iter().copied().find(|rule| rule.id() == id)
    }

    pub fn ids() -> impl Iterator<Item = &'static str> {
        Rule::ALL.iter().map(|rule| rule.id())
    }
}

rules! {
    UnreadableDocument "unreadable-document" Hides
    "A spec, an overlay or a file they need cannot be read"
    "The file is missing, has a syntax error, is not OpenAPI, or is past a limit. Nothing in it was checked, so the exit code is 2. Other specs are still linted."

    DuplicateKey "duplicate-key" Hides
    "One mapping has the same key twice"
    "Parsers disagree on which value wins, so a reviewer and a runtime may read different rules. Keep one. Where the key cannot change a tool, as in a response, this is only a warning."

    InvalidDeclaration "invalid-declaration" Hides
    "An `x-agent-capability` block breaks an ACC v1 field rule"
    "A required field is missing, or a value has the wrong type or range. Nothing is coerced: `enabled: yes` and `version: \"1\"` are text in YAML 1.2, and the operators `>`, `>=` and `!=` need quotes."

    UnsupportedVersion "unsupported-version" Hides
    "A block's `version` is an integer other than 1"
    "Another version may hold safeguards that reach cannot see. Write the block for ACC v1."

    MisplacedDeclaration "misplaced-declaration" Hides
    "A block sits on something other than an operation under `paths`"
    "A block on the root, a path item, a parameter, a body, a response, a webhook, a callback or an overlay's action declares nothing, and operations do not inherit it. Move it under the operation's method. No other tool is hidden."

    UnresolvedRef "unresolved-ref" Hides
    "A `$ref` that a tool needs cannot be followed"
    "The target is missing, is a URL, lies outside the root folder, leads back to itself, or is a whole collection where one schema or path item was meant. Correct the reference, copy a remote file into the repository, or pass `--root`. A broken reference to a path item or an operation is always reported, since it may hold a declaration."

    InsufficientSchema "insufficient-schema" Hides
    "An input of an enabled operation has no usable schema"
    "A parameter or JSON body has no schema, a path placeholder has no parameter, or a constraint is malformed. Arguments could not be checked, so describe the input."

    DuplicateToolName "duplicate-tool-name" Hides
    "Two enabled operations would be the same tool"
    "A call could reach either, so both are hidden. Give each its own `operationId`, or give one spec a `prefix` in `reach.yaml`."

    ForeignScope "foreign-scope" Hides
    "An enabled operation declares a scope outside its spec's `scopes`"
    "`scopes` in `reach.yaml` keeps a vendor's spec from joining routes meant for other APIs. Change the scope, or add it to that list."

    ConditionUnresolved "condition-unresolved" Hides
    "An approval condition names no input"
    "`param` starts with an input's OpenAPI name and descends through objects, never through arrays. Cookies, credentials and `readOnly` properties are not inputs."

    ConditionAmbiguous "condition-ambiguous" Hides
    "An approval condition names more than one input"
    "The name is used in two places, such as the query and the body, so the condition could judge the wrong one. Rename one of the inputs."

    ConditionType "condition-type" Hides
    "An approval condition does not fit its input's type"
    "Ordering needs a numeric input and a number; `==` and `!=` a value of the input's type; `in` an array of such values; `contains` a string or an array. Only `exists` needs no `value` and no declared type."

    MisspeltField "misspelt-field" Fails
    "A field is nearly the name of an ACC field, or is one at the wrong level"
    "ACC requires unknown fields to be ignored, so `aproval` silently removes the safeguard. Correct the name or the indentation. Start your own fields with `x-`."

    OverlayUnmatched "overlay-unmatched" HidesSpec
    "An overlay action's target matches nothing"
    "The action has no effect, so a safeguard it adds is gone. The operation has probably moved: update the target, or delete the action."

    BindUnmatched "bind-unmatched" Fails
    "A route's `bind` key matches no input of the tools it allows"
    "If the key is misspelt, the model still supplies that input. Correct the key, and delete it only if no tool will take that input. A route that allows no tool yet is not checked."

    OverlayStale "overlay-stale" Warns
    "An overlay action declares an operation that is gone"
    "The action would only have added a whole block, so no safeguard is lost. Run `reach init --prune` to remove it."

    OverlayJoinsEnum "overlay-joins-enum" Warns
    "An overlay's `update` adds to an `enum`, and narrows nothing"
    "An overlay joins lists. To replace an `enum`, remove it in an earlier action."

    UnknownField "unknown-field" Warns
    "A block has a field that ACC v1 does not define"
    "The field has no effect. Delete it, or start its name with `x-` to show that it is yours."

    IgnoredConstraint "ignored-constraint" Warns
    "A constraint on an input is misspelt, empty, out of place or not enforced"
    "JSON Schema ignores keys it does not know, so `maximun`, `maximum:100` and a `maximum` beside a parameter's `schema` limit nothing. Nor does an empty `maximum:`, `paramters`, or `value: false` on an `exists` condition. Correct the key, its value or its place. A limit inside a body that reach does not parse, such as XML, is not enforced either: make sure that the API checks it."

    UnusableInput "unusable-input" Warns
    "An input can never be valid, or is never sent"
    "No value of its `enum` has its `type`, so every call that gives it is denied; or it is a path parameter with no `{name}` in the path. Correct the schema or the path."

    ConditionEvadable "condition-evadable" Warns
    "A threshold judges an argument that may be left out or null"
    "reach holds such a call, but another runtime may let it through. Make the argument required and not nullable, or give it a `default`."

    ConditionDead "condition-dead" Warns
    "An approval condition can never match"
    "The schema's bounds or enum leave no value that matches, so no call is held. A member of an `in` list that is nearly a value of the enum is reported too. Correct the condition or the schema."

    HighRiskUnapproved "high-risk-unapproved" Warns
    "A high-risk operation has no approval rule"
    "Risk alone holds no call. Add `approval`, or set `hold_at_risk` on every route that sees the tool."

    ReadonlyWrite "readonly-write" Warns
    "A PUT, PATCH or DELETE is declared readonly"
    "Readonly routes would see it, and clients may run it without asking. Remove `execution.readonly`."

    ScopeNaming "scope-naming" Warns
    "A scope is not dotted, or holds a tenant, an id, an amount or a role"
    "A scope names a kind of action, as in `order.read`. Tenants belong in `bind`, amounts in `approval.when`, and roles in the business system."

    ScopeMixedRisk "scope-mixed-risk" Warns
    "One scope covers both a read and a write"
    "A route that allows the scope for the read gets the write as well. Give the write its own scope."

    SelfAssertedAuthority "self-asserted-authority" Warns
    "The model would supply an input that claims authority"
    "A model can be talked into sending `approved: true` or another tenant's id. Fill a tenant with `bind`; mark any other such input `readOnly`, or remove it."

    CredentialArgument "credential-argument" Warns
    "The model would have to supply a credential"
    "A required header or query parameter is named like a token, a key or a password. A model must never hold one. Declare it as an `apiKey` security scheme, which reach withholds, and let the host or the gateway add it."

    InvalidExample "invalid-example" Warns
    "A guidance example fails the tool's schema"
    "The example teaches a call that would be denied, so it is left out of provider formats. Correct it."

    PromptPlaceholder "prompt-placeholder" Warns
    "An approval prompt has a placeholder that is no input"
    "The approver would see the placeholder instead of a value. Name an input, as a condition's `param` does."

    HiddenText "hidden-text" Warns
    "Text that the model reads holds invisible or direction-changing characters"
    "Such characters can carry instructions that a reviewer cannot see. Delete them."

    MissingDescription "missing-description" Warns
    "An enabled operation has no summary, description or `when_to_use`"
    "The model chooses tools by their descriptions. Add a `summary`."

    DeprecatedExposed "deprecated-exposed" Warns
    "A deprecated operation is enabled"
    "Agents would come to depend on it. Set `enabled: false`, and declare its replacement."

    NoDeclarations "no-declarations" Warns
    "A spec has no `x-agent-capability` block"
    "Nothing was checked, and no tool comes from it. Run `reach init`, or check that the right file and its overlays are named."

    PatternUnused "pattern-unused" Warns
    "An `allow` or `deny` pattern matches no declared scope"
    "A misspelt `deny` protects nothing, and a stale `allow` admits whatever takes that scope later. Correct or delete it."

    PatternBroad "pattern-broad" Warns
    "A route allows every scope"
    "Each operation that anyone enables joins the route unreviewed. List the scopes it needs."

    RouteTooLarge "route-too-large" Warns
    "A route sees more tools than providers take"
    "The limit is 128 tools, or `lint.max_tools`. Models also choose worse from long lists. Split the route."

    SideDoor "side-door" Warns
    "A route freely reaches an endpoint that another tool guards"
    "Two operations call the same endpoint. The route cannot see one, or needs approval for it, but calls the other freely. Guard both alike, or disable one."
}
