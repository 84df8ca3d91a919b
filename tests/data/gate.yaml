# Edits, and all the changes that the diff must report for each: the kind, then the severity of a widening.
# `both` is what the two releases share, and `base` and `head` add to it. `says` is a part of the first message.

# New tools
- name: a new tool that writes without approval
  base: &disabled {acc: {enabled: false}}
  changes: [tool-added high]
- name: a new tool that is only sometimes held
  both: &amount {body: {type: object, required: [amount], properties: {amount: {type: number, maximum: 100}}}}
  base: *disabled
  head: {acc: {approval: {when: [{param: amount, op: ">", value: 5}]}}}
  changes: [tool-added high]
- {name: a new tool that the route always holds, base: *disabled, head: {route: {hold_at_risk: low}}, changes: [tool-added medium]}
- {name: a new read, both: {method: get}, base: *disabled, changes: [tool-added medium]}
- name: a new DELETE that says it is readonly
  both: {method: delete, acc: {execution: {readonly: true}}}
  base: *disabled
  changes: [tool-added high]
- {name: a new sensitive read, both: {method: get, acc: {audit: {sensitive: true}}}, base: *disabled, changes: [tool-added high]}

# Arguments
- name: an optional field
  both: &note {body: {type: object, properties: {note: {type: string, enum: [a], maxLength: 5}}}}
  head: &colour {body: {properties: {colour: {type: string}}}}
  changes: [argument-added low]
- {name: an enum member, both: *note, head: {body: {properties: {note: {enum: [a, b]}}}}, changes: [argument-loosened low]}
- name: a read's page size
  both: {method: get}
  base: {params: [{name: limit, in: query, schema: {type: integer, maximum: 50}}]}
  head: {params: [{name: limit, in: query, schema: {type: integer, maximum: 500}}]}
  changes: [argument-loosened low]
- name: a write's maximum
  both: *amount
  head: &raised {body: {properties: {amount: {maximum: 900}}}}
  changes: [argument-loosened medium]
- name: a write's maximum inside a list
  base: {body: {properties: {lines: {type: array, items: {properties: {n: {type: integer, maximum: 5}}}}}}}
  head: {body: {properties: {lines: {type: array, items: {properties: {n: {type: integer}}}}}}}
  changes: [argument-loosened medium]
- name: a write's listed amounts become any amount
  base: {body: {properties: {n: {type: integer, enum: [5, 10]}}}}
  head: {body: {properties: {n: {type: integer}}}}
  changes: [argument-loosened medium]
- name: a write's maximum gives way to a larger listed amount
  base: {body: {properties: {n: {type: integer, maximum: 10}}}}
  head: {body: {properties: {n: {type: integer, enum: [5, 5000]}}}}
  changes: [argument-loosened medium, argument-tightened]
- name: a write's maximum where the proof gives up
  both: {body: {properties: {kind: {type: string}}, if: {required: [kind]}}}
  base: {body: {then: {properties: {n: {type: integer, maximum: 10}}}}}
  head: {body: {then: {properties: {n: {type: integer, maximum: 9000}}}}}
  changes: [argument-loosened medium]
- name: a length where the proof gives up
  both: {body: {properties: {kind: {type: string}, n: {maximum: 10}}, if: {required: [kind]}}}
  base: {body: {then: {properties: {kind: {maxLength: 10}}}}}
  head: {body: {then: {properties: {kind: {maxLength: 20}}}}}
  changes: [argument-loosened low]
- name: a bounded number may be any text
  both: *amount
  head: {body: {properties: {amount: {type: [number, string]}}}}
  changes: [argument-loosened medium]
- name: a bounded number may be null
  both: *amount
  head: {body: {properties: {amount: {type: [number, "null"]}}}}
  changes: [argument-loosened low]
- name: the maximum of a tool that is always held
  both: {<<: *amount, acc: {risk: {level: high}, approval: {required: true}}}
  head: *raised
  changes: [argument-loosened low]
- {name: a field of a tool of high risk, both: {<<: *note, acc: {risk: {level: high}}}, head: *colour, changes: [argument-added medium]}
- name: a field of a tool that loses its label in the same release
  both: *note
  base: {config: {labels: {money: {tools: [act]}}}}
  head: *colour
  changes: [argument-added medium]
- name: authority counts even where every call is held
  both: {<<: *note, acc: {approval: {required: true}}}
  head: {body: {properties: {isAdmin: {type: boolean}}}}
  changes: [argument-added medium]
- {name: a header that claims a tenant, head: {params: [{name: X-Tenant-ID, in: header, schema: {type: string}}]}, changes: [argument-added medium]}
- name: authority inside a new object
  both: *note
  head: {body: {properties: {options: {type: object, properties: {force: {type: boolean}}}}}}
  changes: [argument-added medium]
- name: authority inside an old object
  both: {body: {properties: {options: {type: object, properties: {a: {}}}}}}
  head: {body: {properties: {options: {properties: {preapproved: {type: boolean}}}}}}
  changes: [argument-added medium]
- name: names that only look like authority
  both: *note
  head: {body: {properties: {workforce: {type: string}, skip: {type: integer}}}}
  changes: [argument-added low, argument-added low]
- name: the worst comes first
  both: *note
  base: {acc: {execution: {rate_limit: {count: 1, window: 1m}}}, route: {rules: [{pin: {note: a}}]}}
  head: *colour
  changes: [binding-dropped high, rate-limit-raised medium, argument-added low]

# Assertions
- name: an assertion is renamed
  both: &read {method: get}
  base: &quiet {config: {assert: [{name: quiet, never_sees: {methods: [DELETE, PUT]}}]}}
  head: {config: {assert: [{name: calm, never_sees: {methods: [DELETE, PUT]}}]}}
  changes: [policy-loosened high]
  says: "`quiet` is gone"
- name: an assertion is spelt another way
  base: *quiet
  head: {config: {assert: [{never_sees: {methods: [put, delete]}, routes: ["*"], name: quiet}]}}
  changes: []
- {name: an assertion is added, head: *quiet, changes: []}
- name: an assertion's exception grows
  both: *amount
  base: {config: {assert: [{name: cap, never_unapproved: {tools: [act]}, unless: {amount: {max: 100}}}]}}
  head: {config: {assert: [{name: cap, never_unapproved: {tools: [act]}, unless: {amount: {max: 900}}}]}}
  changes: [policy-loosened high]
  says: amount <= 900
- name: an edit to the spec takes an operation out of an assertion
  both: {acc: {approval: {required: true}}, config: {assert: [{name: held, never_unapproved: {scopes: [thing.write]}}]}}
  head: {acc: {scope: thing.edit}}
  changes: [policy-loosened high, scope-renamed]
  says: no longer picks `POST /things`
- name: an operation moves and is renamed out of an assertion
  both: {acc: {approval: {required: true}}, config: {assert: [{name: held, never_unapproved: {tools: [act]}}]}}
  base: {path: /v1/things}
  head: {path: /v2/things, op: {operationId: act2}}
  changes: [policy-loosened high, endpoint-changed medium, tool-renamed]
- name: an operation moves out of an assertion, and leaves a disabled copy behind
  both: {config: {assert: [{name: held, never_unapproved: {tools: [act]}}]}}
  base: {path: /v1/things, acc: {approval: {required: true}}}
  head:
    path: /v1/things
    acc: {enabled: false}
    doc: {paths: {/v2/things: {post: {operationId: act2, summary: Acts., x-agent-capability: {version: 1, enabled: true, scope: thing.write, approval: {required: true}}}}}}
  changes: [policy-loosened high, endpoint-changed medium, tool-renamed]
  says: no longer picks `POST /v2/things`
- name: an edit to an assertion does not hide that its label shrank
  base: {config: {labels: {money: {methods: [POST]}}, assert: [{name: cap, never_unapproved: {labels: [money]}, unless: {n: {max: 9}}}]}}
  head: {config: {labels: {money: {methods: [PUT]}}, assert: [{name: cap, never_unapproved: {labels: [money]}, unless: {n: {max: 8}}}]}}
  changes: [policy-loosened high]
  says: and no longer picks `act`
- name: the name in a call passes to another operation
  both: {config: {assert: [{name: runs, call: {route: r, tool: act}, expect: allow}]}}
  base: {doc: {paths: {/other: {post: {operationId: other, summary: Acts., x-agent-capability: &plain {version: 1, enabled: true, scope: thing.write}}}}}}
  head: {op: {operationId: other}, doc: {paths: {/other: {post: {operationId: act, summary: Acts., x-agent-capability: *plain}}}}}
  changes: [policy-loosened high, tool-renamed, tool-renamed]
  says: "`act` no longer picks `POST /things`"
- name: an operation that is gone is missed by no assertion
  both: {config: {assert: [{name: held, never_unapproved: {writes: true}}]}}
  base: {acc: {approval: {required: true}}}
  head: {op: {x-agent-capability: false}}
  changes: [tool-removed]

# Rules and fences
- name: a rule's match no longer picks a tool that its block holds anyway
  both: {acc: {approval: {required: true}}}
  base: {route: {rules: [{match: {methods: [POST]}, hold: true}]}}
  head: {route: {rules: [{match: {methods: [PUT]}, hold: true}]}}
  changes: [policy-loosened high]
  says: on route `r`
- name: a rule gains a match that leaves a tool out
  both: *amount
  base: {route: {rules: [{hold_unless: {amount: {max: 500}}}]}}
  head: {route: {rules: [{match: {methods: [PUT]}, hold_unless: {amount: {max: 500}}}]}}
  changes: [policy-loosened high]
- name: a rule is split in two
  base: {route: {rules: [{match: {methods: [POST, PUT]}, hold: true}]}}
  head: {route: {rules: [{match: {methods: [PUT]}, hold: true}, {match: {methods: [POST]}, hold: true}]}}
  changes: []
- name: one of two rules that are alike is dropped with its tool
  base: {route: {rules: [{match: {methods: [PUT]}, hold: true}, {match: {methods: [POST]}, hold: true}]}}
  head: {route: {deny: [thing.write], rules: [{match: {methods: [PUT]}, hold: true}]}}
  changes: [policy-changed, tool-removed]
- name: a rule that only describes stops picking
  base: {route: {rules: [{match: {methods: [POST]}, description: Does it.}]}}
  head: {route: {rules: [{match: {methods: [PUT]}, description: Does it.}]}}
  changes: [description-changed]
- name: an idle rule is dropped
  both: {acc: {approval: {required: true}}}
  base: {route: {rules: [{hold: true}]}}
  changes: [policy-changed]
- {name: a rule that held calls is judged by its contracts, base: {route: {rules: [{hold: true}]}}, changes: [approval-loosened high]}
- name: every idle fence
  both: *read
  base:
    route: {readonly: true, max_risk: low, deny: [thing.burn], only: {writes: false}, except: {risk: [high]}}
    config: {specs: [{path: api.json, scopes: [thing.*]}]}
  changes: [policy-changed, policy-changed, policy-changed, policy-changed, policy-changed, policy-changed]
- name: idle fences are raised
  both: *read
  base: {route: {max_risk: low, hold_at_risk: medium}}
  head: {route: {max_risk: medium, hold_at_risk: high}}
  changes: [policy-changed, policy-changed]
- {name: a fence that held a tool shows in that tool, base: {route: {hold_at_risk: low}}, changes: [approval-loosened high]}
- {name: a fence that hid a tool shows as that tool, base: {route: {readonly: true}}, changes: [tool-added high]}
- {name: a broader deny takes over, base: {route: {deny: [other.burn]}}, head: {route: {deny: [other.*]}}, changes: []}

# Settings
- name: each looser setting of the gate
  base: {config: {diff: {fail_on: any, responses: true, accepted: a}, lint: {enforce: true}}}
  head: {config: {diff: {accepted: b}}}
  changes: [policy-loosened high, policy-loosened high, policy-loosened high, policy-loosened high]
- name: each stricter setting of the gate
  base: {config: {diff: {fail_on: high, accepted: a}}}
  head: {config: {diff: {fail_on: medium, responses: true}, lint: {enforce: true}}}
  changes: []
- name: lint reports less
  head: {config: {lint: {rules: {misspelt-field: warning}, ignore: [{rule: pattern-unused}], max_tools: 500}}}
  changes: [policy-changed, policy-changed, policy-changed]

# Moves
- name: a move to a date
  base: {path: /2023-10-16/things}
  head: {path: /2024-06-20/things, op: {operationId: act2}}
  changes: [endpoint-changed medium, tool-renamed]
- name: a word that starts with v is no version
  base: {path: /videos/things}
  head: {path: /votes/things, op: {operationId: act2}}
  changes: [tool-added high, tool-removed]
- name: another scope is no move
  base: {path: /v1/things}
  head: {path: /v2/things, op: {operationId: act2}, acc: {scope: thing.edit}}
  changes: [tool-added high, tool-removed]
- name: one tool cannot move to two versions
  base: {path: /v1/things}
  head:
    path: /v2/things
    op: {operationId: act2}
    doc: {paths: {/v3/things: {post: {operationId: act3, x-agent-capability: {version: 1, enabled: true, scope: thing.write}}}}}
  changes: [tool-added high, tool-added high, tool-removed]

# Responses
- name: BASE alone can ask for responses
  both: &asked
    config: {diff: {responses: true}}
    op: {responses: {"200": {description: ok, content: {application/json: {schema: {$ref: "#/s/Order"}}}}}}
    doc: {s: {Order: {properties: {id: {}, parent: {$ref: "#/s/Order"}, buyer: {$ref: "#/s/User"}, sellers: {items: {$ref: "#/s/User"}}}}, User: {properties: {id: {}}}}}
  head: {config: {diff: {responses: false}}, doc: {s: {Order: {properties: {colour: {}}}}}}
  changes: [policy-loosened high, response-widened low]
- name: a field of a shared and recursive schema is told once
  both: *asked
  head: &phone {doc: {s: {User: {properties: {phoneNumber: {}}}}}}
  changes: [response-widened high]
  says: "`buyer.phoneNumber`"
- name: returns keeps only the second use of that schema, through a list
  both: {<<: *asked, route: {rules: [{match: {tools: [act]}, returns: [sellers, buyer.id]}]}}
  head: *phone
  changes: [response-widened high]
  says: "`sellers.phoneNumber`"
- name: returns keeps a harmless part of a new object
  both: {<<: *asked, route: {rules: [{match: {tools: [act]}, returns: [courier.id]}]}}
  head: &courier {doc: {s: {Order: {properties: {courier: {properties: {id: {}, api_key: {}}}}}}}}
  changes: [response-widened low]
  says: "`courier.id`"
- {name: a secret inside a new object, both: *asked, head: *courier, changes: [response-widened high], says: "`api_key`"}
- {name: a format says personal data, both: *asked, head: {doc: {s: {User: {properties: {contact: {format: email}}}}}}, changes: [response-widened high]}
- {name: a token that turns pages, both: *asked, head: {doc: {s: {Order: {properties: {next_page_token: {}}}}}}, changes: [response-widened low]}
- name: any field of a sensitive tool
  both: {<<: *asked, acc: {audit: {sensitive: true}}}
  head: {doc: {s: {Order: {properties: {colour: {}}}}}}
  changes: [response-widened high]
- name: a field in a new branch of a union
  both: *asked
  head: {doc: {s: {User: {oneOf: [{}, {allOf: [{properties: {ssn: {}}}]}]}}}}
  changes: [response-widened high]
- name: a shared schema is told again under a private name
  both: {<<: *asked, doc: {s: {Order: {properties: {a: {$ref: "#/s/User"}, home_address: {$ref: "#/s/User"}}}, User: {properties: {id: {}}}}}}
  head: {doc: {s: {User: {properties: {line2: {}}}}}}
  changes: [response-widened high, response-widened low]
- name: a field of a subtype that only a discriminator names
  both:
    <<: *asked
    doc:
      s: {Order: {allOf: [{$ref: "#/components/schemas/Pet"}]}}
      components: &pets
        schemas:
          Pet: {properties: {kind: {}}, discriminator: {propertyName: kind, mapping: {dog: "#/components/schemas/Dog", cat: Cat}}}
          Dog: {allOf: [{$ref: "#/components/schemas/Pet"}]}
          Cat: {allOf: [{$ref: "#/components/schemas/Pet"}]}
  head: &secrets {doc: {components: {schemas: {Dog: {properties: {bark: {}}}, Cat: {properties: {ssn: {}}}}}}}
  changes: [response-widened high, response-widened low]
- name: a field of a child that no mapping names, among properties that are shared by reference
  both:
    <<: *asked
    doc:
      s: {Order: {$ref: "#/components/schemas/Pet"}, fields: {bark: {}}}
      components:
        schemas:
          Pet: {properties: {kind: {}}, discriminator: {propertyName: kind}}
          Dog: {allOf: [{$ref: "#/components/schemas/Pet"}], properties: {$ref: "#/s/fields"}}
  head: {doc: {s: {fields: {ssn: {}}}}}
  changes: [response-widened high]
- name: a header that the gateway would pass on
  both: *asked
  head: {op: {responses: {"404": {headers: {X-Session-Token: {}, X-Total: {}, Link: {}, Set-Cookie: {}}}}}}
  changes: [response-widened high, response-widened low]
- name: a subtype lacks the fields of its siblings
  both: {<<: *asked, doc: {s: {Order: {$ref: "#/components/schemas/Dog"}}, components: *pets}}
  head: *secrets
  changes: [response-widened low]
- name: a field stops being writeOnly
  both: *asked
  base: {doc: {s: {User: {properties: {password: {writeOnly: true}}}}}}
  head: {doc: {s: {User: {properties: {password: {}}}}}}
  changes: [response-widened high]
- name: a field of an error
  both: *asked
  head: {op: {responses: {"404": {description: no, content: {application/json: {schema: {properties: {ssn: {}}}}}}}}}
  changes: []
- name: a schema that cannot be read may hold anything
  both: *asked
  head: {doc: {s: {User: {$ref: missing.yaml}}}}
  changes: [response-widened high]
  says: cannot be read
- name: a response in Swagger 2.0
  both: {config: {diff: {responses: true}}, method: get, doc: {swagger: "2.0"}, op: {responses: {"200": {description: ok, schema: {properties: {id: {}}}}}}}
  head: {op: {responses: {"200": {schema: {properties: {email: {}}}}}}}
  swagger: true
  changes: [response-widened high]
