# Three releases each: `base`, the `reviewed` one whose ids are accepted, and a `later` one. Each adds to
# `all`. `passes` says whether those ids must still let the later release through.

- name: a raised maximum, and then its approval rule is deleted
  all: {body: {required: [amount], properties: {amount: {type: number, maximum: 100000}}}}
  base: {body: {properties: {amount: {maximum: 100}}}}
  reviewed: {acc: {approval: {when: [{param: amount, op: ">", value: 100}]}}}
  passes: false

- name: an unbound input, and then its enum is deleted
  all: {body: {properties: {owner: {type: string}}}}
  base: {body: {properties: {owner: {enum: [north]}}}, route: {bind: {owner: tenant}}}
  reviewed: {body: {properties: {owner: {enum: [north]}}}}
  passes: false

- name: a new tool, and then the path beside it is deleted
  all: {path: "/things/{id}", params: [{name: id, in: path, required: true, schema: {type: string}}]}
  base: {acc: {enabled: false}}
  reviewed: {doc: {paths: {/things/purge: {post: {}}}}}
  passes: false

- name: a new tool, and then the budget that came with it is deleted
  base: {acc: {enabled: false}}
  reviewed: {route: {budget: {calls: 5, window: 1h}}}
  passes: false

- name: a new tool, and then the authorizer that came with it is deleted
  base: {acc: {enabled: false}}
  reviewed: {config: {gateway: {authorizer: {url: "https://pdp.example/access"}}}}
  passes: false

- name: a raised budget, and then the rate limit that came with it is deleted
  all: {route: {budget: {calls: 500, window: 1h}}}
  base: {route: {budget: {calls: 5}}}
  reviewed: {acc: {execution: {rate_limit: {count: 5, window: 1h}}}}
  passes: false

- name: a raised maximum, and then new wording, a label and another order
  all: {body: {required: [amount], properties: {amount: {type: integer, maximum: 500}, unit: {enum: [a, b]}}}}
  base:
    body: {properties: {amount: {maximum: 100}}}
    acc: &rules {approval: {when: [{param: unit, op: in, value: [a, b]}, {param: amount, op: ">", value: 50}]}}
  reviewed: {acc: *rules}
  later:
    body: {properties: {amount: {description: In cents.}, unit: {enum: [b, a]}}}
    acc: {approval: {when: [{param: amount, op: ">", value: 50, label: Large}, {param: unit, op: in, value: [b, a]}]}}
    op: {summary: Acts twice.}
  passes: true

- name: a raised maximum, and then the schema moves behind a reference
  base: {body: {properties: {amount: {type: integer, maximum: 100}}}}
  reviewed: {body: {properties: {amount: {type: integer, maximum: 500}}}}
  later:
    body: {properties: {amount: {$ref: "#/components/schemas/Amount"}}}
    doc: {components: {schemas: {Amount: {maximum: 500, type: integer}}}}
  passes: true
