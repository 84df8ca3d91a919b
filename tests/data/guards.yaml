# Edits that take a guard away. `both` is what the two releases share, and `base` and `head` add to it.
# `kinds` are all the changes that the diff must report. `frees` is a call that `check` must deny in
# BASE and allow in HEAD, which proves that a reported guard mattered.

- name: a dropped bind frees a key of an open object
  both: {params: [{name: filter, in: query, schema: {type: object}}]}
  base: {route: {bind: {owner: tenant}}}
  kinds: [guard-dropped]
  frees: {filter: {Owner: x}}

- name: a dropped bind frees a declared name with brackets
  both: {params: [{name: "owner[]", in: query, schema: {type: string}}, {name: "ids[0]", in: query, schema: {type: string}}]}
  base: {route: {bind: {ids: tenant}}}
  kinds: [guard-dropped]
  frees: {ids_0: x}

- name: a dropped bind frees a key inside a list
  both: {body: {type: array, items: {type: object}}}
  base: {route: {bind: {owner: tenant}}}
  kinds: [guard-dropped]
  frees: {body: [{owner: x}]}

- name: a dropped bind that no call could carry is no change
  both:
    params:
      - {name: filter, in: query, schema: {type: object, additionalProperties: false, properties: {a: {type: string}}}}
      - {name: tags, in: query, schema: {type: array, items: {type: string}}}
  base: {route: {bind: {owner: tenant}}}
  kinds: []

- name: a respelt bind is no change
  both: {params: [{name: filter, in: query, schema: {type: object}}]}
  base: {route: {bind: {owner_id: tenant}}}
  head: {route: {bind: {ownerId: tenant}}}
  kinds: []

- name: a bind without its X- no longer refuses that spelling
  both: {params: [{name: filter, in: query, schema: {type: object}}]}
  base: {route: {bind: {x-owner: tenant}}}
  head: {route: {bind: {owner: tenant}}}
  kinds: [guard-dropped]
  frees: {filter: {x_owner: x}}

- name: an unbound input is reported once
  both: {body: {properties: {owner: {type: string}}}}
  base: {route: {bind: {owner: tenant}}}
  kinds: [binding-dropped]

- name: an unbound input that also accepts more is reported as both
  base: {body: {properties: {owner: {enum: [north]}}}, route: {bind: {owner: tenant}}}
  head: {body: {properties: {owner: {type: string}}}}
  kinds: [binding-dropped, argument-loosened]

- name: a loosened argument does not hide a dropped guard
  base:
    params: [{name: filter, in: query, schema: {type: object}}, {name: n, in: query, schema: {type: integer, maximum: 5}}]
    route: {bind: {owner: tenant}}
  head:
    params: [{name: filter, in: query, schema: {type: object}}, {name: n, in: query, schema: {type: integer, maximum: 9}}]
  kinds: [argument-loosened, guard-dropped]
  frees: {filter: {owner: x}}

- name: a removed parameter can come back as an object's key
  base: {params: [{name: filter, in: query, schema: {type: object}}, {name: limit, in: query, schema: {type: integer}}]}
  head: {params: [{name: filter, in: query, schema: {type: object}}]}
  kinds: [guard-dropped, argument-removed]
  frees: {filter: {limit: 9}}

- name: a removed parameter cannot come back through a closed object
  base: {params: [&closed {name: filter, in: query, schema: {type: object, additionalProperties: false}}, {name: limit, in: query, schema: {type: integer}}]}
  head: {params: [*closed]}
  kinds: [argument-removed]

- name: declaring a lookalike of a conditioned name lets it through
  both:
    body: {properties: {refund: {type: object, properties: {amount: {type: number, default: 1}}}}}
    acc: {approval: {when: [{param: refund.amount, op: ">", value: 100}]}}
  head: {body: {properties: {refund: {properties: {Amount: {type: number}}}}}}
  kinds: [argument-added, guard-dropped]
  frees: {refund: {Amount: 500}}

- name: declaring a readOnly name in another case lets it through
  both: {body: {properties: {user: {type: object, properties: {id: {type: string, readOnly: true}}}}}}
  head: {body: {properties: {user: {properties: {ID: {type: string}}}}}}
  kinds: [argument-added, guard-dropped]
  frees: {user: {ID: x}}

- name: a pattern that blocked one input is gone, though another input still has it
  both: {body: {properties: {a: {enum: [x]}, b: {type: string, pattern: "("}}}}
  base: {body: {properties: {a: {pattern: "("}}}}
  kinds: [argument-loosened, guard-dropped]
  frees: {a: x}

- name: a removed sibling frees its URL
  both: &any-id {path: "/things/{id}", params: [{name: id, in: path, required: true, schema: {type: string}}]}
  base: &sibling {doc: {paths: {/things/purge: {get: {}}}}}
  kinds: [guard-dropped]
  frees: {id: purge}

- name: a removed longer path can be spelt with a slash
  both: *any-id
  base: &longer {doc: {paths: {"/things/{id}/purge": {post: {}}}}}
  kinds: [guard-dropped]
  frees: {id: 7/purge}

- name: a sibling that could not be read still guarded its URL
  both: *any-id
  base: {doc: {paths: {/things/purge: {$ref: "#/nowhere"}}}}
  kinds: [guard-dropped]
  frees: {id: purge}

- name: a sibling that keeps one method keeps its guard
  both: *any-id
  base: {doc: {paths: {/things/purge: {get: {}, put: {}}}}}
  head: *sibling
  kinds: []

- name: a broader path that remains still denies the URL
  both: *any-id
  base: {doc: {paths: {"/things/{id}/purge": {post: {}}, "/things/{id}/{verb}": {post: {}}}}}
  head: {doc: {paths: {"/things/{id}/{verb}": {post: {}}}}}
  kinds: []

- name: no integer spells a word
  both: &integer {path: "/things/{id}", params: [{name: id, in: path, required: true, schema: {type: integer, minimum: 1}}]}
  base: {doc: {paths: {/things/purge: {get: {}}, /things/0: {get: {}}, "/things/{id}/purge": {post: {}}}}}
  kinds: []

- name: an integer spells a number
  both: *integer
  base: {doc: {paths: {/things/7: {get: {}}}}}
  kinds: [guard-dropped]
  frees: {id: 7}

- name: an anchored pattern that lacks a letter cannot spell the word
  both: {path: "/things/{id}", params: [{name: id, in: path, required: true, schema: {type: string, pattern: '^SO-\d{4}$'}}]}
  base: *sibling
  kinds: []

- name: a pattern for capitals spells the word, since routers ignore case
  both: {path: "/things/{id}", params: [{name: id, in: path, required: true, schema: {type: string, pattern: "^[A-Z]+$"}}]}
  base: *sibling
  kinds: [guard-dropped]
  frees: {id: PURGE}

- name: a pattern with one anchor proves nothing
  both: {path: "/things/{id}", params: [{name: id, in: path, required: true, schema: {type: string, pattern: '^\d+'}}]}
  base: *longer
  kinds: [guard-dropped]
  frees: {id: 7/purge}

- name: an enum spells only its members
  both: {path: "/things/{id}", params: [{name: id, in: path, required: true, schema: {enum: [mine, all]}}]}
  base: *sibling
  kinds: []
