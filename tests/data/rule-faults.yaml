# Rules that cannot be applied to the tool `act`. The other keys are those of `Folder::lay_out`.
# Lint's words for each are in a snapshot.

- name: a matched tool lacks the input
  params: [{name: amount, in: query, schema: {type: number}}]
  route: {rules: [{match: {tools: [act]}, hold_unless: {amonut: {max: 1}}}]}
- name: no tool has the input
  params: [{name: owner, in: query, schema: {type: string}}]
  route: {rules: [{deny_unless: {onwer: {one_of: [acme]}}}]}
- name: a listed argument does not exist
  params: [{name: state, in: query, schema: {type: string}}]
  route: {rules: [{match: {tools: [act]}, arguments: [stat]}]}
- name: a listed argument is nested
  params: [{name: filter, in: query, schema: {properties: {state: {}, owner: {}}}}]
  route: {rules: [{match: {tools: [act]}, arguments: [filter.state]}]}
- name: a pin of the wrong type
  params: [{name: id, in: query, schema: {type: string}}]
  route: {rules: [{pin: {id: 7}}]}
- name: a pin that fails a pattern
  params: [{name: id, in: query, schema: {allOf: [{type: string}, {pattern: ^ord_}]}}]
  route: {rules: [{pin: {id: x}}]}
- name: a pin over a bound property
  params: [{name: filter, in: query, schema: {properties: {shop: {type: string}}}}]
  route: {bind: {filter.shop: tenant}, rules: [{pin: {filter: {shop: north}}}]}
- name: an input inside an array
  body: {properties: {lines: {type: array, items: {properties: {price: {type: number}}}}}}
  route: {rules: [{hold_unless: {lines.price: {max: 1}}}]}
- name: an input inside XML
  op: {requestBody: {content: {application/xml: {schema: {properties: {amount: {type: number}}}}}}}
  route: {rules: [{hold_unless: {amount: {max: 1}}}]}
- name: a range outside the schema's bounds
  params: [{name: n, in: query, required: true, schema: {type: integer, minimum: 5}}]
  route: {rules: [{deny_unless: {n: {max: 4}}}]}
- name: a range with no integer in it
  params: [{name: n, in: query, required: true, schema: {type: integer}}]
  route: {rules: [{deny_unless: {n: {min: 1.1, max: 1.9}}}]}
- name: a range that is upside down
  params: [{name: n, in: query, schema: {type: [number, string]}}]
  route: {rules: [{hold_unless: {n: {min: 2, max: 1}}}]}
- name: members that are not in the items' enum
  params: [{name: tags, in: query, schema: {type: array, items: {enum: [a, b]}}}]
  route: {rules: [{deny_unless: {tags: {one_of: [c]}}}]}
- name: an expression for a number
  params: [{name: n, in: query, schema: {type: number}}]
  route: {rules: [{deny_unless: {n: {matches: '1'}}}]}
- name: a total of a list
  params: [{name: n, in: query, schema: {type: array}}]
  route: {rules: [{total: {param: n, max: 1, window: 1d}}]}
- name: two names for one tool
  route: {rules: [{match: {tools: [act]}, rename: a}, {match: {writes: true}, rename: b}]}
- name: one description for two tools
  item: &second {put: {operationId: put, summary: Puts., x-agent-capability: {version: 1, enabled: true, scope: thing.put, subject: {required: true}}}}
  route: {rules: [{match: {writes: true}, description: Writes.}]}
- name: a name that a tool for callers with a subject has
  item: *second
  route: {rules: [{match: {tools: [act]}, rename: put}]}
- name: a list of arguments for XML
  op: {requestBody: {required: true, content: {application/xml: {schema: {properties: {force: {}}}}}}}
  route: {rules: [{match: {tools: [act]}, arguments: []}]}
- name: an input that is required and not described
  body: {type: object, required: [amount]}
  route: {rules: [{hold_unless: {amount: {max: 1}}}]}
- name: an input inside a header's object
  params: [{name: X-Ctx, in: header, schema: {type: object, properties: {owner: {}, note: {}}}}]
  route: {rules: [{deny_unless: {ctx.owner: {one_of: [acme]}}}]}
- name: a spread key beside a parameter of its name
  params: [{name: filter, in: query, schema: {type: object, properties: {owner: {}}}}, {name: owner, in: query, schema: {}}]
  route: {rules: [{pin: {filter.owner: acme}}]}
- name: a pin that climbs out of its path
  path: /repos/{owner}/x
  params: [{name: owner, in: path, required: true, schema: {type: string}}]
  route: {rules: [{pin: {owner: ..}}]}
- name: a pin that holds a constrained name
  params: [{name: filter, in: query, schema: {type: object}}]
  body: {properties: {amount: {type: number}}}
  route: {rules: [{pin: {filter: {amount: 9999}}, deny_unless: {amount: {max: 10}}}]}
- name: a pin that holds a readOnly property
  body: {properties: {user: {properties: {name: {}, is_admin: {readOnly: true}}}}}
  route: {rules: [{pin: {user: {IS_ADMIN: true}}}]}
