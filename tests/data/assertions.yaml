# Projects with one assertion, `never_unapproved: {tools: [act]}`, that has this `unless`.
# `outcome` is `proved`, `witness` for a failure with a call that `check` allows, or `unproved`.

- name: a limit behind a reference and an allOf
  body: {required: [amount], type: object, properties: {amount: {allOf: [{$ref: "#/s/Amount"}]}}}
  doc: {s: {Amount: {type: number, maximum: 1000}}}
  unless: &cap {amount: {max: 1000}}
  outcome: proved
- name: integers below the next one
  body: {required: [amount], type: object, properties: {amount: {type: integer}}}
  acc: {approval: {when: [{param: amount, op: ">=", value: 1001}]}}
  unless: *cap
  outcome: proved
- name: fractions below the next integer
  body: &number {required: [amount], type: object, properties: {amount: {type: number}}}
  acc: {approval: {when: [{param: amount, op: ">=", value: 1001}]}}
  unless: *cap
  outcome: witness
- name: a threshold lets negative amounts pass
  body: *number
  acc: {approval: {when: [{param: amount, op: ">", value: 1000}]}}
  unless: {amount: {min: 0, max: 1000}}
  outcome: witness
- name: an input that may be left out
  body: &optional {type: object, properties: {amount: {type: number, maximum: 10}}}
  unless: *cap
  outcome: witness
- {name: unless lets it be left out, body: *optional, unless: {amount: {max: 1000, optional: true}}, outcome: proved}
- name: a default stands in for it
  body: {type: object, properties: {amount: {type: number, default: 5}}}
  route: {rules: [{hold_unless: {amount: {max: 100}}}]}
  unless: *cap
  outcome: proved
- name: the same name in the query and in the body
  params: [{name: amount, in: query, required: true, schema: {type: number}}]
  body: {required: [amount], type: object, properties: {amount: {type: number, maximum: 10}}}
  unless: *cap
  outcome: witness
- {name: a pin outside the exception, body: *number, route: {rules: [{pin: {amount: 5000}}]}, unless: *cap, outcome: witness}
- name: conditions that hold every value
  body: *number
  acc: {approval: {when: [{param: amount, op: ">", value: 5}, {param: amount, op: "<=", value: 5}]}}
  outcome: proved
- name: a tenant can be anything
  params: [{name: org, in: query, required: true, schema: {type: string}}]
  route: {bind: {org: tenant}, subject: required}
  unless: {org: {one_of: [acme]}}
  outcome: witness
- name: a route's expression is the assertion's
  body: &to {required: [to], type: object, properties: {to: {type: array, items: {type: string}}}}
  route: {rules: [{hold_unless: {to: {matches: '[a-z]+@acme'}}}]}
  unless: {to: {matches: '[a-z]+@acme'}}
  outcome: proved
- name: two expressions are never compared by meaning
  body: *to
  route: {rules: [{hold_unless: {to: {matches: '[a-c]+@acme'}}}]}
  unless: {to: {matches: '[a-z]+@acme'}}
  outcome: unproved
