# Edits to a project with rules. `both` is what the two releases share, and `base` and `head` add to it.
# `kinds` are all the changes that the diff must report, and `undone` those from HEAD back to BASE.
# With `has_witness`, `check` must hold the witness in BASE and allow it in HEAD.

- name: a threshold moves from the block to the route
  both: &amount {body: {type: object, required: [amount], properties: {amount: {type: number}}}}
  base: {acc: {approval: {when: [{param: amount, op: ">", value: 100}]}}}
  head: {route: {rules: [{hold_unless: {amount: {max: 100}}}]}}
  kinds: []
  undone: []

- name: the same move lets decimal strings through
  both: {body: {type: object, required: [amount], properties: {amount: {type: [number, string]}}}}
  base: {acc: {approval: {when: [{param: amount, op: ">", value: 100}]}}}
  head: {route: {rules: [{hold_unless: {amount: {max: 100}}}]}}
  kinds: [approval-loosened]
  undone: [approval-tightened]
  has_witness: true

- name: a denial becomes a hold
  both: *amount
  base: {route: {rules: [{deny_unless: {amount: {max: 100}}}]}}
  head: {route: {rules: [{hold_unless: {amount: {max: 100}}}]}}
  kinds: [constraint-loosened]
  undone: [constraint-tightened]

- name: a dropped minimum frees negative amounts, beside a pin and a denial
  both:
    body: {type: object, required: [amount, repo], properties: {amount: {type: number}, repo: {type: string}, owner: {type: string}}}
  base: {route: {rules: [&fixed {pin: {owner: acme}, deny_unless: {repo: {matches: "web-[0-9]+"}}}, {hold_unless: {amount: {min: 0, max: 9}}}]}}
  head: {route: {rules: [*fixed, {hold_unless: {amount: {max: 9}}}]}}
  kinds: [approval-loosened]
  undone: [approval-tightened]
  has_witness: true

- name: another expression cannot be proved safe
  both: &to {body: {type: object, required: [to], properties: {to: {type: array, items: {type: string}}}}}
  base: {route: {rules: [{hold_unless: {to: {matches: '[a-z]+@acme'}}}]}}
  head: {route: {rules: [{hold_unless: {to: {matches: '[a-z]+@(acme|evil)'}}}]}}
  kinds: [approval-loosened, approval-tightened]
  undone: [approval-loosened, approval-tightened]
  has_witness: true

- name: a list that the expression matched is narrower
  both: *to
  base: {route: {rules: [{deny_unless: {to: {matches: '[a-z]+@acme'}}}]}}
  head: {route: {rules: [{deny_unless: {to: {one_of: [ann@acme, bo@acme]}}}]}}
  kinds: [constraint-tightened]
  undone: [constraint-loosened]

- name: a range takes strings that a condition held
  both: {body: {type: object, required: [code], properties: {code: {type: string}}}}
  base: {acc: {approval: {when: [{param: code, op: contains, value: "7"}]}}}
  head: {route: {rules: [{hold_unless: {code: {min: 10, max: 20}}}]}}
  kinds: [approval-loosened, approval-tightened]
  undone: [approval-loosened, approval-tightened]

- name: a new default meets a constraint
  both: {route: {rules: [{deny_unless: {n: {max: 5}}}]}}
  base: {params: [{name: n, in: query, schema: {type: integer}}]}
  head: {params: [{name: n, in: query, schema: {type: integer, default: 1}}]}
  kinds: [constraint-loosened, description-changed]
  undone: [constraint-tightened, description-changed]

- name: a vendor's new member is denied anyway
  both: {route: {rules: [{deny_unless: {state: {one_of: [open]}}}]}}
  base: {params: [{name: state, in: query, schema: {type: string, enum: [open, closed]}}]}
  head: {params: [{name: state, in: query, schema: {type: string, enum: [open, closed, erased]}}]}
  kinds: []
  undone: []

- name: a vendor's new argument is left out, beside a pin
  both: {route: {rules: [{match: {tools: [act]}, pin: {owner: acme}, arguments: [state]}]}}
  base: {body: {properties: {owner: {}, state: {}, title: {type: string}}}}
  head: {body: {properties: {owner: {}, state: {}, title: {}, force: {}}}}
  kinds: []
  undone: []

- name: so is a new field of a whole body
  both: {route: {rules: [{match: {tools: [act]}, pin: {owner: acme}, arguments: [state]}]}}
  base: {body: {minProperties: 1, properties: {owner: {}, state: {}}}}
  head: {body: {minProperties: 1, properties: {owner: {}, state: {}, force: {}}}}
  kinds: []
  undone: []

- name: a longer list for a whole body
  both: {body: {minProperties: 1, properties: {state: {}, force: {}}}}
  base: {route: {rules: [{match: {tools: [act]}, arguments: [state]}]}}
  head: {route: {rules: [{match: {tools: [act]}, arguments: [state, force]}]}}
  kinds: [argument-added, argument-loosened]
  undone: [argument-removed, argument-tightened]

- name: an optional whole body is offered again
  both: {op: {requestBody: {content: {application/json: {schema: {type: array}}}}}}
  base: {route: {rules: [{match: {tools: [act]}, arguments: []}]}}
  kinds: [argument-added]
  undone: [argument-removed]

- name: a pin sends what was left out
  both: {params: [{name: force, in: query, schema: {type: boolean}}]}
  base: {route: {rules: [{match: {tools: [act]}, arguments: []}]}}
  head: {route: {rules: [{match: {tools: [act]}, arguments: [], pin: {force: true}}]}}
  kinds: [argument-loosened, binding-added]
  undone: [binding-dropped]

- name: a pin takes the place of a bind
  both: {params: [{name: shop, in: query, schema: {type: string}}]}
  base: {route: {bind: {shop: tenant}}}
  head: {route: {rules: [{pin: {shop: north}}]}}
  kinds: [binding-dropped]
  undone: [binding-dropped]

- name: a dropped constraint frees its other spellings
  both: {body: {minProperties: 1, properties: {max_n: {type: integer, maximum: 5}}}}
  base: {route: {rules: [{hold_unless: {max_n: {max: 5, optional: true}}}]}}
  head: {acc: {approval: {when: [{param: max_n, op: "==", value: 9}]}}}
  kinds: [approval-loosened, guard-dropped]
  undone: [approval-tightened]

- name: a sum is split
  both: &two
    params: &n [{name: n, in: query, required: true, schema: {type: number}}]
    item: {put: {operationId: put, parameters: *n, x-agent-capability: {version: 1, enabled: true, scope: thing.put}}}
  base: {route: {rules: [{total: &daily {param: n, max: 100, window: 1d}}]}}
  head: {route: {rules: [{match: {tools: [act]}, total: *daily}, {match: {tools: [put]}, total: *daily}]}}
  kinds: [total-raised]
  undone: [total-lowered]

- name: a tool that goes leaves its sum whole
  both: *two
  base: {route: {rules: [{total: *daily}]}}
  head: {route: {except: {tools: [put]}, rules: [{total: *daily}]}}
  kinds: [tool-removed]
  undone: [tool-added]

- name: holding every call takes the place of a total
  both: {params: *n}
  base: {route: {rules: [{total: *daily}]}}
  head: {route: {rules: [{hold: true}]}}
  kinds: [approval-tightened]
  undone: [approval-loosened]

- name: lists of returns intersect
  base: {route: {rules: [{match: {tools: [act]}, returns: [a.b, c]}]}}
  head: {route: {rules: [{match: {tools: [act]}, returns: [a, c, d]}, {match: {writes: true}, returns: [c, a.b, e]}]}}
  kinds: []
  undone: []

- name: another variable is another server
  base: {config: {specs: [{path: api.json, upstream: {env: STAGING_URL}}]}}
  head: {config: {specs: [{path: api.json, upstream: {env: PRODUCTION_URL}}]}}
  kinds: [server-changed]
  undone: [server-changed]

- name: another branch comes to take the pinned value
  both: {route: {rules: [{pin: {env: prod}}]}}
  base:
    body:
      anyOf:
        - &reads {type: object, additionalProperties: false, properties: {env: {enum: [test, prod]}, read: {}}}
        - {type: object, additionalProperties: false, properties: {env: {enum: [test]}, wipe: {}}}
  head: {body: {anyOf: [*reads, {type: object, additionalProperties: false, properties: {env: {enum: [test, prod]}, wipe: {}}}]}}
  kinds: [argument-added]
  undone: [argument-removed]

- name: a binding fills an input that was left out
  both: {params: [{name: sudo, in: query, schema: {type: string}}], route: {rules: [{match: {tools: [act]}, arguments: []}]}}
  base: {}
  head: {route: {bind: {sudo: subject}}}
  kinds: [argument-loosened, binding-added]
  undone: [binding-dropped]

- name: an input that is left out gets a default that was refused
  base:
    params: [{name: force, in: query, schema: {type: boolean, default: false}}]
    route: {rules: [{match: {tools: [act]}, arguments: [], deny_unless: {force: {one_of: [false]}}}]}
  head:
    params: [{name: force, in: query, schema: {type: boolean, default: true}}]
    route: {rules: [{match: {tools: [act]}, arguments: [], deny_unless: {force: {one_of: [false, true]}}}]}
  kinds: [constraint-loosened]
  undone: [constraint-tightened]

- name: a list of arguments for a whole body gets shorter
  both: {body: {anyOf: [{type: object, properties: {x: {}}}, {type: object, properties: {y: {}}}]}}
  base: {route: {rules: [{match: {tools: [act]}, arguments: [x, y]}]}}
  head: {route: {rules: [{match: {tools: [act]}, arguments: [x]}]}}
  kinds: [argument-removed, argument-tightened]
  undone: [argument-added, argument-loosened]

- name: an input that a constraint demands becomes optional and nullable
  both: {route: {rules: [{deny_unless: {amount: {max: 9}}}]}}
  base: *amount
  head: {body: {type: object, properties: {amount: {type: [number, "null"]}}}}
  kinds: []
  undone: []

- name: a list's items get a member that the route refuses
  both: {route: {rules: [{deny_unless: {tags: {one_of: [a]}}}]}}
  base: {body: {type: object, properties: {tags: {type: array, items: {type: string, enum: [a, b]}}}}}
  head: {body: {type: object, properties: {tags: {type: array, items: {type: string, enum: [a, b, c]}}}}}
  kinds: []
  undone: []

- name: a totalled amount loses its default
  both: {route: {rules: [{total: {param: n, max: 9, window: 1d}}]}}
  base: {params: [{name: n, in: query, schema: {type: number, default: 1}}]}
  head: {params: [{name: n, in: query, schema: {type: number}}]}
  kinds: [total-lowered, description-changed]
  undone: [total-raised, description-changed]

- name: a range on a decimal string grows, beside a total
  both: {body: {type: object, required: [amount], properties: {amount: {type: string}, fee: {type: number}}}}
  base: {route: {rules: [&fees {total: {param: fee, max: 9, window: 1d}}, {hold_unless: {amount: {max: 10}}}]}}
  head: {route: {rules: [*fees]}}
  kinds: [approval-loosened]
  undone: [approval-tightened]
  has_witness: true

- name: a required key of a trimmed body is described only as one of the rest
  both: {route: {rules: [{match: {tools: [act]}, arguments: [a]}]}}
  base: {body: {type: object, required: [n], properties: {a: {}}, additionalProperties: {type: number, maximum: 5}}}
  head: {body: {type: object, required: [n], properties: {a: {}}, additionalProperties: {type: number, maximum: 50}}}
  kinds: [argument-loosened]
  undone: [argument-tightened]
