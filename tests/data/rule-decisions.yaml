# Calls to one tool under a route's rules. The other keys are those of `Folder::lay_out`.
# Each call has its arguments and the code of the first reason that `check` must give.

- name: a pin is refused in any spelling, and in an open object
  params:
    - {name: X-Owner, in: header, required: true, schema: {type: string}}
    - {name: filter, in: query, schema: {type: object}}
  route: {rules: [{pin: {owner: acme}}]}
  calls:
    - [{}, allowed]
    - [{X-Owner: acme}, bound-input]
    - [{filter: {OWNER: evil}}, bound-input]
    - [{filter: {"owner[]": evil}}, bound-input]
    - [{filter: {state: open}}, allowed]

- name: a pin without match guards a tool that lacks the input
  body: {type: object}
  doc: &owned {paths: {/other: {post: {operationId: other, summary: Does., parameters: [{name: owner, in: query, schema: {}}], x-agent-capability: {version: 1, enabled: true, scope: thing.other}}}}}
  route: {rules: [{pin: {owner: acme}}]}
  calls: [[{body: {owner: evil}}, bound-input], [{body: {note: x}}, allowed]]

- name: a pin with match leaves another tool's input alone
  params: [{name: owner, in: query, schema: {type: string}}]
  doc: *owned
  route: {rules: [{match: {tools: [other]}, pin: {owner: acme}}]}
  calls: [[{owner: any}, allowed]]

- name: another spread object cannot restate a key of a pinned one
  params: [{name: f, in: query, schema: {type: object}}, {name: g, in: query, schema: {type: object}}]
  route: {rules: [{pin: {f: {owner: acme}}}]}
  calls: [[{g: {owner: evil}}, lookalike-key], [{g: {state: open}}, allowed]]

- name: conditions and constraints judge a pinned value
  params: [{name: env, in: query, schema: {type: string}}]
  route: {rules: [{pin: {env: prod}}, {hold_unless: {env: {one_of: [test]}}}]}
  calls: [[{}, route-hold]]

- name: a constraint holds in each location
  params: [{name: amount, in: query, schema: {type: number}}]
  body: {type: object, properties: {amount: {type: number}}}
  route: {rules: [{deny_unless: {amount: {max: 10, optional: true}}}]}
  calls:
    - [{amount: 10, body_amount: 10}, allowed]
    - [{amount: 11, body_amount: 10}, constraint-failed]
    - [{amount: 10, body_amount: 11}, constraint-failed]

- name: a range compares exactly, and reads only plain decimals
  body: {type: object, properties: {amount: {type: [number, string, boolean]}}}
  route: {rules: [{hold_unless: {amount: {min: -1, max: 100}}}]}
  calls:
    - [{amount: "100.000"}, allowed]
    - [{amount: "007"}, allowed]
    - [{amount: "-1"}, allowed]
    - [{amount: "100.00000000000000000001"}, route-hold]
    - [{amount: "1e1"}, route-hold]
    - [{amount: "+5"}, route-hold]
    - [{amount: " 5"}, route-hold]
    - [{amount: "5\n"}, route-hold]
    - [{amount: "5."}, route-hold]
    - [{amount: ".5"}, route-hold]
    - [{amount: "1_0"}, route-hold]
    - [{amount: "٥"}, route-hold]
    - [{amount: ""}, route-hold]
    - [{amount: true}, route-hold]

- name: an expression matches all of a string, with digits in ASCII
  body: {type: object, properties: {id: {type: [string, integer]}}}
  route: {rules: [{hold_unless: {id: {matches: 'web|\d+'}}}]}
  calls:
    - [{id: web}, allowed]
    - [{id: "12"}, allowed]
    - [{id: web1}, route-hold]
    - [{id: x12}, route-hold]
    - [{id: "web\n"}, route-hold]
    - [{id: "x\nweb"}, route-hold]
    - [{id: "١٢"}, route-hold]
    - [{id: 12}, route-hold]

- name: a default is judged even under optional
  params: [{name: scope, in: query, allowEmptyValue: true, schema: {type: [string, "null"], default: all}}]
  route: {rules: [{deny_unless: {scope: {one_of: [mine, ""], optional: true}}}]}
  calls:
    - [{scope: mine}, allowed]
    - [{}, constraint-failed]
    - [{scope: null}, constraint-failed]
    - [{scope: ""}, constraint-failed]

- name: null in a JSON body is no default
  body: {type: object, properties: {count: {type: [integer, "null"], default: 1}}}
  route: {rules: [{deny_unless: {count: {max: 5}}}]}
  calls: [[{}, allowed], [{count: null}, constraint-failed]]

- name: a default that replaces an empty list must pass the conditions too
  body: {type: object, properties: {to: {type: array, items: {type: string}, default: [all]}}}
  acc: {approval: {when: [{param: to, op: contains, value: all}]}}
  route: {rules: [{deny_unless: {to: {one_of: [all, me]}}}]}
  calls: [[{to: []}, condition-matched], [{to: [me]}, allowed]]

- name: an item that holds its delimiter does not fit
  params: [{name: to, in: query, explode: false, schema: {type: array}}]
  route: {rules: [{deny_unless: {to: {matches: '.*@acme'}}}]}
  calls:
    - [{to: [a@acme, b@acme]}, allowed]
    - [{to: ["x@evil,a@acme"]}, constraint-failed]
    - [{to: [null]}, constraint-failed]
    - [{to: [[]]}, constraint-failed]

- name: a constrained input has no lookalike and no other holder
  body: {anyOf: [{type: object, properties: {max_amount: {type: number}}}, {type: array}, {type: string}]}
  route: {rules: [{hold_unless: {max_amount: {max: 10, optional: true}}}]}
  calls:
    - [{body: {max_amount: 1, note: x}}, allowed]
    - [{body: {MAX_AMOUNT: 99}}, lookalike-key]
    - [{body: {maxAmount: 99}}, lookalike-key]
    - [{body: [{max_amount: 99}]}, route-hold]
    - [{body: "max_amount=99"}, route-hold]

- name: a declared neighbour with brackets is no lookalike
  params: [{name: created, in: query, schema: {type: integer}}, {name: "created[gte]", in: query, schema: {type: integer}}]
  route: {rules: [{deny_unless: {created: {min: 5, optional: true}}}]}
  calls: [[{created_gte: 1}, allowed], [{created: 1}, constraint-failed]]

- name: an input that is left out cannot come through an open object
  params: [{name: force, in: query, schema: {type: boolean}}, {name: q, in: query, schema: {type: string}}]
  body: {type: object}
  route: {rules: [{match: {tools: [act]}, arguments: [q]}]}
  calls:
    - [{q: x, body: {note: x}}, allowed]
    - [{force: true, body: {}}, bound-input]
    - [{body: {Force: true}}, bound-input]

- name: a required input stays beside an optional namesake
  path: /things/{id}
  params: [{name: id, in: path, required: true, schema: {type: integer}}]
  body: {type: object, properties: {id: {type: integer}}}
  route: {rules: [{match: {tools: [act]}, arguments: []}]}
  calls: [[{id: 1}, allowed], [{id: 1, body_id: 2}, bound-input]]

- name: lists of arguments intersect
  body: {type: object, properties: {a: {}, b: {}, c: {}}}
  route: {rules: [{match: {tools: [act]}, arguments: [a, b]}, {match: {writes: true}, arguments: [b, c]}]}
  calls: [[{b: 1}, allowed], [{a: 1}, bound-input], [{c: 1}, bound-input]]

- name: the fields of a whole body are trimmed too
  body:
    required: [amount]
    properties: {amount: {type: number}, note: {}, force: {}}
    oneOf: [{required: [card], properties: {card: {}}}, {required: [bank], properties: {bank: {}}}]
  route: {rules: [{match: {tools: [act]}, arguments: [card, note]}]}
  calls:
    - [{body: {amount: 1, card: x, note: x}}, allowed]
    - [{body: {amount: 1, card: x, force: true}}, bound-input]
    - [{body: {amount: 1, bank: x}}, bound-input]
    - [{body: {amount: 1, card: x, undeclared: 1}}, invalid-arguments]

- name: an optional whole body is left out
  op: {requestBody: {content: {application/json: {schema: {type: array}}}}}
  route: {rules: [{match: {tools: [act]}, arguments: []}]}
  calls: [[{}, allowed], [{body: []}, bound-input]]

- name: a total counts defaults, decimals and negative amounts
  body: {type: object, properties: {amount: {type: [number, string, "null"], default: 0.6}}}
  route: {rules: [{total: {param: amount, max: 0.6, window: 1d}}]}
  calls:
    - [{}, allowed]
    - [{amount: "-0.60"}, allowed]
    - [{amount: "-0.61"}, total-exceeded]
    - [{amount: many}, total-exceeded]
    - [{amount: null}, total-exceeded]

- name: to list a field named body keeps that field alone
  body: {type: object, minProperties: 1, properties: {title: {}, body: {}, state: {}}}
  route: {rules: [{match: {tools: [act]}, arguments: [title, body]}]}
  calls: [[{body: {title: a, body: b}}, allowed], [{body: {state: closed}}, bound-input]]

- name: a trimmed body cannot be a list
  body: {anyOf: [{type: object, properties: {a: {}, force: {}}}, {type: array}]}
  route: {rules: [{match: {tools: [act]}, arguments: [a]}]}
  calls: [[{body: {a: 1}}, allowed], [{body: [{b: 1}]}, invalid-arguments]]

- name: brackets do not hide a constrained, pinned or conditioned key
  params:
    - {name: t, in: query, style: deepObject, schema: {type: object, properties: {dest: {}, via: {}, n: {type: number, default: 1}}}}
  acc: {approval: {when: [{param: t.n, op: ">", value: 5}]}}
  route: {rules: [{pin: {t.via: a}, deny_unless: {t.dest: {one_of: [a], optional: true}}}]}
  calls:
    - [{t: {"dest]x": evil}}, lookalike-key]
    - [{t: {"via][0": evil}}, bound-input]
    - [{t: {"n]x": 9}}, lookalike-key]
    - [{t: {"other]x": 9}}, allowed]

- name: the keys of a spread object that is left out cannot come in through another
  params:
    - {name: filter, in: query, schema: {type: object, properties: {owner: {}}}}
    - {name: extra, in: query, schema: {type: object}}
  route: {rules: [{match: {tools: [act]}, arguments: [extra]}]}
  calls: [[{extra: {owner: evil}}, bound-input], [{extra: {state: open}}, allowed]]

- name: a pin for another tool guards the free keys of this one
  body: {type: object}
  doc: *owned
  route: {rules: [{match: {tools: [other]}, pin: {owner: acme}}]}
  calls: [[{body: {owner: evil}}, bound-input]]

- name: a default of one branch says nothing of another
  body:
    oneOf:
      - {type: object, required: [kind], properties: {kind: {const: part}, amount: {type: number, default: 5}}}
      - {type: object, required: [kind], properties: {kind: {const: full}}}
  route: {rules: [{hold_unless: {amount: {max: 100}}}]}
  calls: [[{body: {kind: full}}, route-hold], [{body: {kind: part, amount: 5}}, allowed]]

- name: a default counts only where it can be sent
  body:
    properties:
      plain: {type: [object, "null"], properties: {k: &one {type: number, default: 1}}}
      needy: {type: object, required: [id], properties: {id: {}, k: *one}}
      preset: {type: object, default: {dry_run: true}, properties: {k: *one}}
  route: {rules: [{hold_unless: {plain.k: &small {max: 3}, needy.k: *small, preset.k: *small}}]}
  calls:
    - [{needy: {id: 1}, preset: {}}, allowed]
    - [{needy: {id: 1}, preset: {}, plain: null}, route-hold]
    - [{preset: {}}, route-hold]
    - [{needy: {id: 1}}, route-hold]

- name: a default does not bring in an object that needs approval
  body: {properties: {o: {type: object, properties: {k: *one}}}}
  acc: {approval: {when: [{param: o, op: exists}]}}
  route: {rules: [{hold_unless: {o.k: *small}}]}
  calls: [[{}, route-hold]]

- name: a default that its own schema refuses does not fit
  params: [{name: n, in: query, schema: {type: number, maximum: 10, default: 50}}]
  route: {rules: [{deny_unless: {n: {max: 100}}}]}
  calls: [[{}, constraint-failed], [{n: 10}, allowed]]

- name: a string that would arrive as a list does not fit
  params: [{name: to, in: query, explode: false, schema: {type: [string, array]}}]
  route: {rules: [{hold_unless: {to: {matches: ".*@acme"}}}]}
  calls: [[{to: "x@evil,a@acme"}, route-hold], [{to: a@acme}, allowed]]

- name: a pinned tag chooses its branch
  body:
    oneOf:
      - {type: object, required: [kind], properties: {kind: {const: card}, note: {}}}
      - {type: object, required: [kind], properties: {kind: {const: iban}, note: {}}}
  route: {rules: [{pin: {kind: card}}]}
  calls: [[{body: {note: x}}, allowed]]

- name: a branch that a pin rules out keeps its readOnly mark
  body:
    oneOf:
      - {type: object, required: [k], properties: {k: {const: a}}}
      - {type: object, required: [k], properties: {k: {const: b}, admin: {type: boolean, readOnly: true}}}
  route: {rules: [{pin: {k: a}}]}
  calls: [[{body: {admin: true}}, withheld-input], [{body: {}}, allowed]]

- name: what the pinned branch requires stays
  body:
    oneOf:
      - {type: object, required: [k, card], properties: {k: {const: card}, card: {}, note: {}}}
      - {type: object, required: [k, iban], properties: {k: {const: bank}, iban: {}}}
  route: {rules: [{match: {tools: [act]}, pin: {k: card}, arguments: []}]}
  calls: [[{body: {card: 1}}, allowed], [{body: {card: 1, note: x}}, bound-input]]

- name: a default does not bring in an object that is left out
  body: {properties: {o: {type: object, properties: {k: *one}}}}
  route: {rules: [{match: {tools: [act]}, arguments: [], hold_unless: {o.k: *small}}]}
  calls: [[{}, route-hold]]

- name: a default that could make the call invalid does not fit
  body: {type: object, properties: {k: *one, z: {}}, not: {required: [k, z]}}
  route: {rules: [{hold_unless: {k: *small}}]}
  calls: [[{body: {z: 1}}, route-hold], [{body: {k: 1}}, allowed]]

- name: a declared field with brackets is an input in its own right
  body: {type: object, minProperties: 1, properties: {"owner[ne]": {}}}
  doc: *owned
  route: {rules: [{match: {tools: [other]}, pin: {owner: acme}}]}
  calls: [[{body: {"owner[ne]": x}}, allowed], [{body: {"owner[eq]": x}}, bound-input]]
