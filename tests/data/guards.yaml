# Edits that take a guard away. `both` is what the two releases share, and `base` and `head` add to it.
# `kinds` are all the changes that the diff must report. `frees` is a call that `check` must deny in
# BASE and allow in HEAD, which proves that a reported guard mattered.

- name: a dropped bind frees a key of an open object
  both: {params: [{name: filter, in: query, schema: {type: object}}]}
  base: {route: {bind: {owner: tenant}}}
  kinds: [guard-dropped]
  frees: {filter: {Owner: x}}

- name: a dropped bind frees a declared name with brackets
  both: {params: [{name: "ids[0]", in: query, schema: {type: string}}]}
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
  kinds: [guard-dropped, argument-loosened]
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
  kinds: [guard-dropped, argument-added]
  frees: {refund: {Amount: 500}}

- name: declaring a readOnly name in another case lets it through
  both: {body: {properties: {user: {type: object, properties: {id: {type: string, readOnly: true}}}}}}
  head: {body: {properties: {user: {properties: {ID: {type: string}}}}}}
  kinds: [guard-dropped, argument-tightened]
  frees: {user: {ID: x}}

- name: a pattern that blocked one input is gone, though another input still has it
  both: {body: {properties: {a: {enum: [x]}, b: {type: string, pattern: "("}}}}
  base: {body: {properties: {a: {pattern: "("}}}}
  kinds: [guard-dropped, argument-loosened]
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

- name: a pattern with a prefix cannot spell a word of its own letters
  both: {path: "/things/{id}", params: [{name: id, in: path, required: true, schema: {type: string, pattern: "^ord_[a-z0-9]+$"}}]}
  base: *sibling
  kinds: []

- name: an integer with a suffix spells no word, and holds no slash
  both: {path: "/things/{id}.json", params: [{name: id, in: path, required: true, schema: {type: integer}}]}
  base: {doc: {paths: {/things/purge.json: {post: {}}, "/things/{id}/notes/all.json": {post: {}}}}}
  kinds: []

- name: an integer with a suffix spells a number
  both: {path: "/things/{id}.json", params: [{name: id, in: path, required: true, schema: {type: integer}}]}
  base: {doc: {paths: {/things/7.JSON: {post: {}}}}}
  kinds: [guard-dropped]
  frees: {id: 7}

- name: a sibling in another case still denies the URL
  both: *any-id
  base: {doc: {paths: {/things/Purge: {get: {}}}}}
  head: *sibling
  kinds: []

- name: a readOnly name goes with its branch of a union
  base:
    body:
      properties:
        pay: {anyOf: [{type: object, properties: {card: {type: object, properties: {id: {readOnly: true}}}}}, {type: object}]}
  head: {body: {properties: {pay: {type: object}}}}
  kinds: [guard-dropped]
  frees: {pay: {card: {id: "1"}}}

- name: a pattern that took too long goes with its branch of a union
  base: {body: {properties: {code: {anyOf: [{type: string}, {type: string, pattern: '^(a|a)*\1(?=b)$'}]}}}}
  head: {body: {properties: {code: {type: string}}}}
  kinds: [guard-dropped]
  frees: {code: aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa}

- name: unevaluatedProperties closes an object too
  both:
    body: {properties: {refund: {type: object, unevaluatedProperties: false, properties: {amount: {type: number}}}}}
  base: {acc: {approval: {when: [{param: refund.amount, op: ">", value: 100}]}}}
  head: {acc: {approval: {required: true}}}
  kinds: [approval-tightened]

- name: lists that hold each other carry no key
  both:
    body: {$ref: "#/s/A"}
    doc: {s: {A: {type: array, items: {$ref: "#/s/B"}}, B: {type: array, items: {$ref: "#/s/A"}}}}
  base: {route: {bind: {owner: tenant}}}
  kinds: []

# These widen with no guard involved.

- name: a closed branch now takes the bound input
  both: {route: {bind: {shop: tenant}}}
  base:
    body:
      anyOf:
        - &with-shop {type: object, additionalProperties: false, properties: {shop: {type: string}}}
        - {type: object, additionalProperties: false, properties: {all: {type: boolean}}}
  head:
    body:
      anyOf:
        - *with-shop
        - {type: object, additionalProperties: false, properties: {all: {type: boolean}, shop: {type: string}}}
  kinds: [argument-added]
  frees: {body: {all: true}}

- name: a form's field is no longer spread, so its keys are not checked
  both:
    route: {bind: {owner: tenant}}
    op:
      requestBody:
        content:
          application/x-www-form-urlencoded:
            schema: {properties: {meta: {type: array, items: {type: object}}}}
  base: {op: {requestBody: {content: {application/x-www-form-urlencoded: {encoding: {meta: {explode: true}}}}}}}
  kinds: [encoding-changed]
  frees: {meta: [{owner: x}]}

- name: a form that is no longer passed whole spreads an object that went as JSON
  both: {op: {requestBody: {content: {application/x-www-form-urlencoded: {encoding: {meta: {explode: true}}}}}}}
  base:
    op: {requestBody: {required: true, content: {application/x-www-form-urlencoded: {schema: {oneOf: [&form {type: object, additionalProperties: false, properties: {meta: {type: object}}}]}}}}}
  head: {op: {requestBody: {required: true, content: {application/x-www-form-urlencoded: {schema: *form}}}}}
  kinds: [encoding-changed]

- name: a media type's version is part of the request, and its charset is not
  base: {op: {requestBody: {content: {"application/json; version=1": {schema: {type: object}}}}}}
  head: {op: {requestBody: {content: {"application/json; charset=utf-8; version=2": {schema: {type: object}}}}}}
  kinds: [encoding-changed]
