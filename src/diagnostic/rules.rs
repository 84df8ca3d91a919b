//! Every rule, defined once. `reach rules`, SARIF and the rules page are made from this list.

use strum::{EnumString, IntoStaticStr, VariantArray};

use super::Severity;

/// What a rule's findings do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// An error that also hides the tool. No setting changes it.
    Hides,
    /// An error that hides every tool of its spec, unless the project lowers or ignores it.
    HidesSpec,
    /// An error that keeps a route from its tool list and its gateway. No setting changes it.
    StopsRoute,
    /// An error that hides nothing. It fails lint, and under `lint.enforce` other commands too.
    Fails,
    Warns,
}

impl Class {
    pub fn severity(self) -> Severity {
        match self {
            Class::Hides | Class::HidesSpec | Class::StopsRoute | Class::Fails => Severity::Error,
            Class::Warns => Severity::Warning,
        }
    }

    pub fn description(self) -> &'static str {
        match self {
            Class::Hides => "error; hides the tool and cannot be turned off",
            Class::HidesSpec => "error; hides the spec's tools unless it is lowered or ignored",
            Class::StopsRoute => "error; stops the route's tool list and cannot be turned off",
            Class::Fails => "error; hides nothing and can be configured",
            Class::Warns => "warning",
        }
    }
}

/// A kind of finding. Its id, which users write in `reach.yaml`, is its name in kebab case.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    EnumString,
    IntoStaticStr,
    VariantArray,
)]
#[strum(serialize_all = "kebab-case")]
pub enum Rule {
    UnreadableDocument,
    DuplicateKey,
    InvalidDeclaration,
    UnsupportedVersion,
    MisplacedDeclaration,
    UnresolvedRef,
    InsufficientSchema,
    DuplicateToolName,
    ForeignScope,
    ConditionUnresolved,
    ConditionAmbiguous,
    ConditionType,
    SelectorUnmatched,
    RuleUnfit,
    AssertionFailed,
    MisspeltField,
    OverlayUnmatched,
    BindUnmatched,
    OverlayStale,
    OverlayJoinsEnum,
    UnknownField,
    IgnoredConstraint,
    UnusableInput,
    ConditionEvadable,
    ConditionText,
    ConditionDead,
    HighRiskUnapproved,
    ReadonlyWrite,
    ScopeNaming,
    ScopeMixedRisk,
    SelfAssertedAuthority,
    CredentialArgument,
    InvalidExample,
    PromptPlaceholder,
    HiddenText,
    MissingDescription,
    DeprecatedExposed,
    NoDeclarations,
    PatternUnused,
    SelectorDead,
    ConstraintDead,
    PatternBroad,
    RouteTooLarge,
    SideDoor,
}

impl Rule {
    pub const ALL: &[Rule] = Rule::VARIANTS;

    pub fn id(self) -> &'static str {
        self.into()
    }

    pub fn from_id(id: &str) -> Option<Rule> {
        id.parse().ok()
    }

    pub fn ids() -> impl Iterator<Item = &'static str> {
        Rule::ALL.iter().map(|rule| rule.id())
    }

    pub fn class(self) -> Class {
        definition(self).class
    }

    pub fn summary(self) -> &'static str {
        definition(self).summary
    }

    pub fn explanation(self) -> &'static str {
        definition(self).explanation
    }
}

struct Definition {
    class: Class,
    /// What the rule finds, with no full stop.
    summary: &'static str,
    /// Why the rule exists, and how to satisfy it.
    explanation: &'static str,
}

fn definition(rule: Rule) -> Definition {
    match rule {
        Rule::UnreadableDocument => Definition {
            class: Class::Hides,
            summary: "A spec, an overlay or a file they need cannot be read",
            explanation: "The file is missing, has a syntax error, is not OpenAPI, or exceeds one \
                of reach's limits on input. Nothing in it was checked, so the exit code is 2. \
                Other specs are still linted.",
        },
        Rule::DuplicateKey => Definition {
            class: Class::Hides,
            summary: "One mapping has the same key twice",
            explanation: "Parsers disagree on which value wins, so a reviewer and a runtime may \
                read different rules. Keep one. Where the key cannot change a tool, as in a \
                response, this is only a warning.",
        },
        Rule::InvalidDeclaration => Definition {
            class: Class::Hides,
            summary: "An `x-agent-capability` block breaks an ACC v1 field rule",
            explanation: "A required field is missing, or a value has the wrong type or range. \
                reach converts no value to another type: `enabled: yes` and `version: \"1\"` are \
                text in YAML 1.2, so write `true` and `1`. The operators `>`, `>=` and `!=` need \
                quotes.",
        },
        Rule::UnsupportedVersion => Definition {
            class: Class::Hides,
            summary: "A block's `version` is an integer other than 1",
            explanation: "Another version may hold safeguards that reach cannot see. Write the \
                block for ACC v1.",
        },
        Rule::MisplacedDeclaration => Definition {
            class: Class::Hides,
            summary: "A block sits on something other than an operation under `paths`",
            explanation: "A block on the root, a path item, a parameter, a body, a response, a \
                webhook, a callback or an overlay's action declares nothing, and operations do not \
                inherit it. Move it under the operation's method. No other tool is hidden.",
        },
        Rule::UnresolvedRef => Definition {
            class: Class::Hides,
            summary: "A `$ref` that a tool needs cannot be followed",
            explanation: "The target is missing, is a URL, lies outside the root folder, or leads \
                back to itself. Or it shares its `$id` or `$anchor` with another schema, or is a \
                whole collection where one schema or path item was meant. Correct the reference, \
                copy a remote file into the repository, or widen the root folder with `--root`. \
                Inside a schema that has an `$id`, a reference is relative to that `$id`. A \
                broken reference to a path item or an operation is always reported, since its \
                target may have a block. `$recursiveRef` and the entries of a discriminator's \
                `mapping` are references too.",
        },
        Rule::InsufficientSchema => Definition {
            class: Class::Hides,
            summary: "An input of an enabled operation has no usable schema",
            explanation: "A parameter or JSON body has no schema, a placeholder in the path has \
                no parameter, or a constraint is malformed. reach could not check a call's \
                arguments, so it hides the tool. Add or correct the input's schema.",
        },
        Rule::DuplicateToolName => Definition {
            class: Class::Hides,
            summary: "Two enabled operations would get the same tool name",
            explanation: "A call to that name could mean either operation, so both are hidden. \
                Give each its own `operationId`, or give one spec a `prefix` in `reach.yaml`.",
        },
        Rule::ForeignScope => Definition {
            class: Class::Hides,
            summary: "An enabled operation declares a scope outside its spec's `scopes`",
            explanation: "In `reach.yaml`, a spec's `scopes` lists the scopes that its operations \
                may declare. That keeps a vendor's spec from adding tools to routes that are \
                meant for other APIs. Change the operation's scope, or add it to that list.",
        },
        Rule::ConditionUnresolved => Definition {
            class: Class::Hides,
            summary: "An approval condition's `param` is not an input of the operation",
            explanation: "`param` is an input's name as the spec has it, such as `amount`. Dots \
                lead into objects, as in `refund.amount`, but never into arrays. Cookies, \
                credentials and `readOnly` properties are not inputs.",
        },
        Rule::ConditionAmbiguous => Definition {
            class: Class::Hides,
            summary: "An approval condition names more than one input",
            explanation: "The name is used in two places, such as the query and the body, so the \
                condition could judge the wrong one. Rename one of the inputs.",
        },
        Rule::ConditionType => Definition {
            class: Class::Hides,
            summary: "An approval condition does not fit its input's type",
            explanation: "`>`, `>=`, `<` and `<=` need a numeric input, and a number as `value`. \
                `==` and `!=` need a `value` of the input's type, and `in` needs a list of such \
                values. `contains` needs an input that is a string or an array. Only `exists` \
                needs no `value` and no declared type. An input with no `type` counts as numeric \
                if it has a numeric `format`, such as `int32`.",
        },
        Rule::SelectorUnmatched => Definition {
            class: Class::Hides,
            summary: "An item of a selector's `tools` or `scopes` matches no operation",
            explanation: "A selector picks tools, as `{tools: [deleteOrder]}` does. If that \
                operation was renamed, it would escape the safeguard that was meant for it. So \
                reach hides all of a route's tools while the route uses such an item in `except`, \
                in a rule, or under `not` in `only`, whether directly or through a label. An \
                assertion fails on all its routes if it uses such an item, or names a route or \
                tool that does not exist. Correct the item, or delete it if the operation is \
                gone.",
        },
        Rule::RuleUnfit => Definition {
            class: Class::Hides,
            summary: "One of a route's `rules` cannot be applied to a tool",
            explanation: "The tool lacks an input that the rule names, the input's schema refuses \
                the pinned value or every value that the constraint allows, or the rule conflicts \
                with another. reach never skips a rule, so it hides the tool from that route. If \
                a rule has no `match`, and names an input that none of the route's tools has, all \
                of them are hidden. Correct the rule, or narrow its `match`.",
        },
        Rule::AssertionFailed => Definition {
            class: Class::StopsRoute,
            summary: "An assertion under `assert` is false on a route, or cannot be proved",
            explanation: "`reach manifest` and `reach serve` refuse that route. `reach check` and \
                `reach explain` still answer, so you can try the call that the finding shows. \
                Narrow the route or the block. You can also weaken the assertion, but `reach \
                diff` reports that as `policy-loosened`.",
        },
        Rule::MisspeltField => Definition {
            class: Class::Fails,
            summary: "A block has a misspelt ACC field, or one at the wrong level",
            explanation: "ACC requires unknown fields to be ignored, so `aproval` silently removes \
                the safeguard. Correct the name or the indentation. Start your own fields with \
                `x-`.",
        },
        Rule::OverlayUnmatched => Definition {
            class: Class::HidesSpec,
            summary: "An overlay action's target matches nothing",
            explanation: "The action has no effect, so a safeguard it adds is gone. The operation \
                has probably moved: update the target, or delete the action.",
        },
        Rule::BindUnmatched => Definition {
            class: Class::Fails,
            summary: "A route's `bind` key matches no input of the tools it allows",
            explanation: "`bind` fills an input from the caller's subject or tenant, so that the \
                model cannot choose it. If the key is misspelt, the model still supplies that \
                input. Correct the key, and delete it only if no tool will take that input. A \
                route that allows no tool yet is not checked.",
        },
        Rule::OverlayStale => Definition {
            class: Class::Warns,
            summary: "An overlay action adds a block to an operation that is gone",
            explanation: "This is only a warning, since it exposes nothing: the action adds a \
                whole block, and if the operation has moved, it now has no block and is not a \
                tool. If the operation still exists, update the action's target, because the \
                safeguards in this block do not apply to it. Otherwise run `reach init --prune` \
                to remove the action.",
        },
        Rule::OverlayJoinsEnum => Definition {
            class: Class::Warns,
            summary: "An overlay's `update` adds to an `enum` instead of replacing it",
            explanation: "An overlay's `update` appends to a list, so every old value is still \
                allowed. To replace an `enum`, remove it in an earlier action. To add one value, \
                target the `enum` itself and give only that value.",
        },
        Rule::UnknownField => Definition {
            class: Class::Warns,
            summary: "A block has a field that ACC v1 does not define",
            explanation: "The field has no effect. Delete it, or start its name with `x-` to show \
                that it is yours.",
        },
        Rule::IgnoredConstraint => Definition {
            class: Class::Warns,
            summary: "A constraint on an input is misspelt, empty, out of place or not enforced",
            explanation: "JSON Schema ignores keys that it does not know. So these limit nothing: \
                a misspelt `maximun` or `paramters`, `maximum:100` with no space, `maximum:` with \
                no value, and a `maximum` that stands beside a parameter's `schema` instead of \
                inside it. `value: false` on an `exists` condition is ignored too. Correct the \
                key, its value or its place. reach also cannot enforce a limit inside a body that \
                it does not parse, such as XML: make sure that the API checks it.",
        },
        Rule::UnusableInput => Definition {
            class: Class::Warns,
            summary: "An input can never be valid, or is never sent",
            explanation: "The input's `type` contradicts every value of its `enum`, or every \
                branch of its union, so each call that gives the input is denied. Or the input is \
                a path parameter, and the path has no `{name}` for it. Correct the schema or the \
                path.",
        },
        Rule::ConditionEvadable => Definition {
            class: Class::Warns,
            summary: "An approval condition compares an argument that may be left out or null",
            explanation: "With no `amount`, a condition such as `amount > 100` cannot be decided. \
                reach holds such a call for approval, but another ACC runtime may let it through. \
                Make the argument required and not nullable, or give it a `default`.",
        },
        Rule::ConditionText => Definition {
            class: Class::Warns,
            summary: "An approval condition compares a number that may be sent as text",
            explanation: "A condition such as `amount > 100` compares only numbers. So a call \
                with the text `\"5.00\"` is held for approval, however small the amount. Pydantic \
                describes a `Decimal` as a number or text. Put the limit in a route's \
                `hold_unless`, whose `min` and `max` read decimal text too, or make the input a \
                number.",
        },
        Rule::ConditionDead => Definition {
            class: Class::Warns,
            summary: "An approval condition can never match",
            explanation: "No value that the input's bounds or `enum` allow matches the condition, \
                so it never asks for approval. A member of an `in` list that looks like a \
                misspelt value of the `enum` is reported too. Correct the condition or the \
                schema.",
        },
        Rule::HighRiskUnapproved => Definition {
            class: Class::Warns,
            summary: "A high-risk operation has no approval rule",
            explanation: "`risk.level: high` does not by itself make a call wait for approval. \
                Add `approval` to the block. Or, on every route that sees the tool, set \
                `hold_at_risk`, or add a rule with `hold` or `hold_unless`.",
        },
        Rule::ReadonlyWrite => Definition {
            class: Class::Warns,
            summary: "A PUT, PATCH or DELETE is declared readonly",
            explanation: "Readonly routes would see it, and clients may run it without asking. \
                Remove `execution.readonly`.",
        },
        Rule::ScopeNaming => Definition {
            class: Class::Warns,
            summary: "A scope is not dotted, or holds a tenant, an id, an amount or a role",
            explanation: "A scope names a kind of action, as in `order.read`. Tenants belong in \
                `bind`, amounts in `approval.when`, and roles in the business system.",
        },
        Rule::ScopeMixedRisk => Definition {
            class: Class::Warns,
            summary: "One scope covers both a read and a write",
            explanation: "A route that allows the scope for the read gets the write as well. Give \
                the write its own scope.",
        },
        Rule::SelfAssertedAuthority => Definition {
            class: Class::Warns,
            summary: "The model would supply an input that claims authority",
            explanation: "A model can be talked into sending `approved: true` or another tenant's \
                id. Have the route fill in a tenant's id with `bind`. Mark any other such input \
                `readOnly`, or remove it.",
        },
        Rule::CredentialArgument => Definition {
            class: Class::Warns,
            summary: "The model would have to supply a credential",
            explanation: "A required header or query parameter is named like a token, a key or a \
                password. A model must never see one. Declare it as an `apiKey` security scheme: \
                reach then leaves it out of the tool's arguments, and your own program or the \
                gateway adds it to the request.",
        },
        Rule::InvalidExample => Definition {
            class: Class::Warns,
            summary: "A guidance example fails the tool's schema",
            explanation: "The example teaches a call that would be denied, so it is left out of \
                provider formats. Correct it.",
        },
        Rule::PromptPlaceholder => Definition {
            class: Class::Warns,
            summary: "An approval prompt has a placeholder that is not an input",
            explanation: "The approver would see the placeholder instead of a value. Name an \
                input, as a condition's `param` does.",
        },
        Rule::HiddenText => Definition {
            class: Class::Warns,
            summary: "Text that the model reads holds invisible or direction-changing characters",
            explanation: "Such characters can carry instructions that a reviewer cannot see. \
                Delete them.",
        },
        Rule::MissingDescription => Definition {
            class: Class::Warns,
            summary: "An enabled operation has no summary, description or `when_to_use`",
            explanation: "The model chooses tools by their descriptions. Add a `summary`.",
        },
        Rule::DeprecatedExposed => Definition {
            class: Class::Warns,
            summary: "A deprecated operation is enabled",
            explanation: "Agents would come to depend on it. Set `enabled: false`, and declare its \
                replacement.",
        },
        Rule::NoDeclarations => Definition {
            class: Class::Warns,
            summary: "A spec has no `x-agent-capability` block",
            explanation: "Nothing was checked, and no tool comes from it. Run `reach init`, or \
                check that the right file and its overlays are named.",
        },
        Rule::PatternUnused => Definition {
            class: Class::Warns,
            summary: "An item of `allow`, `deny` or `only` matches nothing",
            explanation: "A misspelt `deny` protects nothing, and a stale `allow` admits whatever \
                takes that scope later. Correct or delete it.",
        },
        Rule::SelectorDead => Definition {
            class: Class::Warns,
            summary: "A selector names a tool that its other keys rule out",
            explanation: "A tool must match every key of a selector. So `{methods: [DELETE], \
                tools: [export]}` picks nothing if `export` is a GET. To pick the tools that \
                match either key, write a list: `[{methods: [DELETE]}, {tools: [export]}]`.",
        },
        Rule::ConstraintDead => Definition {
            class: Class::Warns,
            summary: "A route's constraint cannot do what it seems to",
            explanation: "This has three causes. A `hold_unless` is on tools whose calls all need \
                approval anyway. A `deny_unless` denies every call, because of an input that the \
                route itself pins or leaves out. Or `one_of` lists a value that the input's \
                schema does not allow. Correct the rule, or the setting that conflicts with it.",
        },
        Rule::PatternBroad => Definition {
            class: Class::Warns,
            summary: "A route allows every scope",
            explanation: "Any operation that someone enables later becomes a tool of this route, \
                with no change to the route that could be reviewed. List the scopes that it \
                needs.",
        },
        Rule::RouteTooLarge => Definition {
            class: Class::Warns,
            summary: "A route sees more tools than providers take",
            explanation: "The limit is 128 tools, or `lint.max_tools`. Models also choose worse \
                from long lists. Split the route.",
        },
        Rule::SideDoor => Definition {
            class: Class::Warns,
            summary: "A route can bypass a tool's safeguard through another with the same endpoint",
            explanation: "Two operations call the same endpoint, judging by their `servers` or by \
                the upstream that the gateway sends them to. One of them is hidden from the \
                route, or has a safeguard such as approval. The route can call the other without \
                that safeguard. Give both the same safeguards, or disable one.",
        },
    }
}
