//! Each rule's example, built into the binary from `fixtures/rules/`.

use acc_reach::internal::Rule;

/// A small project that breaks one rule, and what lint says of it.
pub struct Example {
    pub files: &'static [File],
    /// The test suite's snapshot, so what the manual shows is what the tests check.
    snapshot: &'static str,
}

pub struct File {
    pub name: &'static str,
    pub text: &'static str,
}

macro_rules! fixture {
    ($id:literal, $name:literal) => {
        include_str!(concat!("../../fixtures/rules/", $id, "/", $name))
    };
}

/// The example in the folder `$id`, which has `api.yaml` and any other files that are named.
macro_rules! example {
    ($id:literal $(, $name:literal)*) => {
        Example {
            files: &[
                File { name: "api.yaml", text: fixture!($id, "api.yaml") },
                $(File { name: $name, text: fixture!($id, $name) },)*
            ],
            snapshot: fixture!($id, "lint.snap"),
        }
    };
}

impl Example {
    pub fn of(rule: Rule) -> Example {
        match rule {
            Rule::UnreadableDocument => example!("unreadable-document"),
            Rule::DuplicateKey => example!("duplicate-key"),
            Rule::InvalidDeclaration => example!("invalid-declaration"),
            Rule::UnsupportedVersion => example!("unsupported-version"),
            Rule::MisplacedDeclaration => example!("misplaced-declaration"),
            Rule::UnresolvedRef => example!("unresolved-ref"),
            Rule::InsufficientSchema => example!("insufficient-schema"),
            Rule::DuplicateToolName => example!("duplicate-tool-name"),
            Rule::ForeignScope => example!("foreign-scope", "reach.yaml"),
            Rule::ConditionUnresolved => example!("condition-unresolved"),
            Rule::ConditionAmbiguous => example!("condition-ambiguous"),
            Rule::ConditionType => example!("condition-type"),
            Rule::SelectorUnmatched => example!("selector-unmatched", "reach.yaml"),
            Rule::RuleUnfit => example!("rule-unfit", "reach.yaml"),
            Rule::AssertionFailed => example!("assertion-failed", "reach.yaml"),
            Rule::MisspeltField => example!("misspelt-field"),
            Rule::OverlayUnmatched => example!("overlay-unmatched", "overlay.yaml", "reach.yaml"),
            Rule::BindUnmatched => example!("bind-unmatched", "reach.yaml"),
            Rule::OverlayStale => example!("overlay-stale", "overlay.yaml", "reach.yaml"),
            Rule::OverlayJoinsEnum => example!("overlay-joins-enum", "overlay.yaml", "reach.yaml"),
            Rule::UnknownField => example!("unknown-field"),
            Rule::IgnoredConstraint => example!("ignored-constraint"),
            Rule::UnusableInput => example!("unusable-input"),
            Rule::ConditionEvadable => example!("condition-evadable"),
            Rule::ConditionText => example!("condition-text"),
            Rule::ConditionDead => example!("condition-dead"),
            Rule::HighRiskUnapproved => example!("high-risk-unapproved"),
            Rule::ReadonlyWrite => example!("readonly-write"),
            Rule::ScopeNaming => example!("scope-naming"),
            Rule::ScopeMixedRisk => example!("scope-mixed-risk"),
            Rule::SelfAssertedAuthority => example!("self-asserted-authority"),
            Rule::CredentialArgument => example!("credential-argument"),
            Rule::InvalidExample => example!("invalid-example"),
            Rule::PromptPlaceholder => example!("prompt-placeholder"),
            Rule::HiddenText => example!("hidden-text"),
            Rule::MissingDescription => example!("missing-description"),
            Rule::DeprecatedExposed => example!("deprecated-exposed"),
            Rule::NoDeclarations => example!("no-declarations"),
            Rule::SelectorDead => example!("selector-dead", "reach.yaml"),
            Rule::ConstraintDead => example!("constraint-dead", "reach.yaml"),
            Rule::PatternUnused => example!("pattern-unused", "reach.yaml"),
            Rule::PatternBroad => example!("pattern-broad", "reach.yaml"),
            Rule::RouteTooLarge => example!("route-too-large", "reach.yaml"),
            Rule::SideDoor => example!("side-door", "reach.yaml"),
        }
    }

    /// The command and its output: the snapshot without its header, which ends at a second `---`.
    pub fn session(&self) -> String {
        let lines = self.snapshot.lines().skip(1);
        let body: Vec<&str> = lines.skip_while(|line| *line != "---").skip(1).collect();
        body.join("\n") + "\n"
    }
}
