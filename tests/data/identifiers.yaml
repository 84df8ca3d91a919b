# Each case is a spec with one operation, in OpenAPI 3.1 unless it says otherwise.
#   body     The schema of the request body. Its property `n` must come to `maximum: 20`.
#   doc      More of the spec.
#   files    Other files, as values or as text.
#   actions  An overlay's actions.
#   hidden   Part of the error, where the tool must be hidden instead.

# Anchors

- name: an anchor outside any id belongs to its file
  body: {properties: {n: {$ref: "#sum"}}}
  doc: {components: {schemas: {Sum: {$anchor: sum, maximum: 20}}}}

- name: an anchor belongs to the nearest id
  body: {$ref: "#/components/schemas/Tip"}
  doc:
    components:
      schemas:
        Before: {$anchor: sum, maximum: 1}
        Tip:
          $id: https://shop.example/tip
          properties: {n: {$ref: "#sum"}}
          $defs:
            sum: {$anchor: sum, maximum: 20}
            inner: {$id: inner, $anchor: sum, maximum: 2}
        Wage: {$id: "https://shop.example/wage", $defs: {sum: {$anchor: sum, maximum: 9000}}}

- name: an anchor under an id is reached through that id
  body: {properties: {n: {$ref: "https://shop.example/tip#sum"}}}
  doc: &tip-with-anchor
    components:
      schemas:
        Tip: {$id: "https://shop.example/tip", $defs: {sum: {$anchor: sum, maximum: 20}}}

- name: an anchor under an id is not the file's
  body: {properties: {n: {$ref: "#sum"}}}
  doc: *tip-with-anchor
  hidden: no schema has that `$anchor`

- name: an anchor in a file that has an id is reached by the file's path
  body: {properties: {n: {$ref: "tip.json#sum"}}}
  files:
    tip.json: {$id: "https://shop.example/tip", $defs: {sum: {$anchor: sum, maximum: 20}}}

- name: a dynamic anchor is also a plain one
  body: {properties: {n: {$ref: "#sum"}}, $defs: {sum: {$dynamicAnchor: sum, maximum: 20}}}

- name: an id that is only a fragment is an anchor, as in draft 7
  body: {properties: {n: {$ref: "#sum"}}, definitions: {sum: {$id: "#sum", maximum: 20}}}

- name: two anchors of one name
  body:
    properties: {n: {$ref: "#sum"}}
    $defs: {a: {$anchor: sum, maximum: 20}, b: {$anchor: sum, maximum: 9000}}
  hidden: different schemas have that `$anchor`

# What counts as an identifier

- name: data and extensions name nothing
  body:
    properties:
      n: {$ref: "#sum"}
      other:
        const: {$anchor: sum}
        default: {$anchor: sum}
        enum: [{$anchor: sum}]
        x-note: {$anchor: sum}
    $defs: {sum: {$anchor: sum, maximum: 20}}

- name: an id in an example is no target
  body:
    properties: {n: {$ref: "urn:shop:sum"}}
    examples: [{$id: "urn:shop:sum", maximum: 9000}]
  hidden: never fetches

- name: a name such as default is not data
  body: {properties: {n: {$ref: "#sum"}}}
  doc:
    components:
      responses:
        default:
          content:
            application/json: {schema: {properties: {enum: {$anchor: sum, maximum: 20}}}}

- name: an id in an extension is still the base of the references inside it
  body: {$ref: "#/x-schemas/Tip"}
  doc:
    $defs: {sum: {maximum: 9000}}
    x-schemas:
      Tip: {$id: tip, properties: {n: {$ref: "#/$defs/sum"}}, $defs: {sum: {maximum: 20}}}

- name: an id on an object that is no schema moves no base
  body: {properties: {n: {$ref: sum.json}}}
  doc: {$id: v2/api.json, paths: {/things: {post: {$id: v2/act.json}}}}
  files: &two-sums
    sum.json: {maximum: 20}
    v2/sum.json: {maximum: 9000}

# Ids

- name: an id moves the base of a path
  body: {$id: v2/tip.json, properties: {n: {$ref: sum.json}}}
  files: &moved-sums
    sum.json: {maximum: 9000}
    v2/sum.json: {maximum: 20}

- name: a moved base does not fall back to the file beside the spec
  body: {$id: v2/tip.json, properties: {n: {$ref: sum.json}}}
  files: {sum.json: {maximum: 9000}}
  hidden: cannot read v2/sum.json

- name: an id moves the base of the reference beside it
  body: {properties: {n: {$id: v2/n.json, $ref: sum.json}}}
  files: *moved-sums

- name: an id is relative to the id above it
  body:
    $id: https://shop.example/a/tip
    properties: {n: {$ref: ../b/sum}}
    $defs:
      near: {$id: sum, maximum: 9000}
      far: {$id: /b/all, $defs: {sum: {$id: sum, maximum: 20}}}

- name: a pointer starts at the nearest id
  body: {$id: "urn:shop:tip", properties: {n: {$ref: "#/$defs/sum"}}, $defs: {sum: {maximum: 20}}}
  doc: {$defs: {sum: {maximum: 9000}}}

- name: a pointer under an id does not fall back to the file
  body: &points-out {$id: tip, properties: {n: {$ref: "#/components/schemas/Sum"}}}
  doc: {components: {schemas: {Sum: {maximum: 20}}}}
  hidden: starts at a schema with an `$id`

- name: a pointer may lead into a schema with an id
  body: {$ref: "#/components/schemas/All/$defs/tip"}
  doc:
    components:
      schemas:
        All:
          $id: "https://shop.example/all#"
          $defs: {tip: {properties: {n: {$ref: "#/$defs/sum"}}}, sum: {maximum: 20}}

- name: an id is found in any file that was read
  body: {properties: {n: {$ref: "urn:shop:sum"}, other: {$ref: "first.json"}}}
  files:
    first.json: {$ref: second.json}
    second.json: {type: string, $defs: {sum: {$id: "urn:shop:sum", maximum: 20}}}

- name: a neighbouring file that has the id is found
  body: {$ref: schemas/tip.json}
  files:
    schemas/tip.json: &tip {$id: "https://shop.example/tip.json", properties: {n: {$ref: sum.json}}}
    schemas/sum.json: {$id: "https://shop.example/sum.json", maximum: 20}

- name: a neighbouring file with another id is not the target
  body: {$ref: schemas/tip.json}
  files:
    schemas/tip.json: *tip
    schemas/sum.json: {$id: "https://shop.example/v2/sum.json", maximum: 9000}
  hidden: nothing declares https://shop.example/sum.json

- name: two schemas with one id
  body:
    properties: {n: {$ref: "urn:shop:sum"}}
    $defs: {a: {$id: "urn:shop:sum", maximum: 20}, b: {$id: "urn:shop:sum", maximum: 9000}}
  hidden: different schemas or files have that address

- name: copies of one schema may share its id
  body:
    properties: {n: {$ref: Sum}}
    $defs: {a: {$id: Sum, maximum: 20}, b: {maximum: 20, $id: Sum}}

- name: a schema with the id of a different file
  body: {properties: {n: {$ref: sum.json}}, $defs: {sum: {$id: sum.json, maximum: 20}}}
  files: {sum.json: {maximum: 9000}}
  hidden: different schemas or files have that address

- name: an id with a fragment is no base
  body: {$id: "tip.json#a", properties: {n: {$ref: sum.json}}}
  files: *two-sums
  hidden: makes no URI

- name: an id does not lead out of the root
  body: {$id: ../tip.json, properties: {n: {$ref: sum.json}}}
  hidden: outside the root

- name: an id that is written twice
  body: {$ref: "tip.yaml#/$defs/tip"}
  files:
    sum.json: {maximum: 20}
    v2/sum.json: {maximum: 9000}
    tip.yaml: |
      $id: tip.json
      $id: v2/tip.json
      $defs: {tip: {properties: {n: {$ref: sum.json}}}}
  hidden: "`$id`"

# Aliases and overlays

- name: an alias that means two things
  body: {$ref: "all.yaml#/$defs/tip"}
  files:
    all.yaml: |
      $defs:
        wage: {$id: wage, properties: {n: &n {$ref: "#/$defs/sum"}}, $defs: {sum: {maximum: 9000}}}
        tip: {$id: tip, properties: {n: *n}, $defs: {sum: {maximum: 20}}}
  hidden: lead to different schemas

- name: an alias that means one thing
  body: {$ref: "all.yaml#/$defs/tip"}
  files:
    all.yaml: |
      $defs:
        wage: {$id: wage, properties: {n: &n {$ref: sum}}}
        tip: {$id: tip, properties: {n: *n}}
        sum: {$id: sum, maximum: 20}

- name: an overlay narrows a schema that is found by its anchor
  body: {properties: {n: {$ref: "#sum"}}}
  doc: {components: {schemas: {Sum: {$anchor: sum, maximum: 9000}}}}
  actions: &narrow [{target: $.components.schemas.Sum, update: {maximum: 20}}]

- name: an overlay narrows a schema that is found by its id
  body: {properties: {n: {$ref: "urn:shop:sum"}}}
  doc: {components: {schemas: {Sum: {$id: "urn:shop:sum", maximum: 9000}}}}
  actions: *narrow

- name: an overlay's reference takes the base of the place where it lands
  body: {$id: v2/tip.json, properties: {n: {}}}
  files: *moved-sums
  actions: [{target: $..properties.n, update: {$ref: sum.json}}]

- name: an overlay removes an id that is in the way
  body: *points-out
  doc: {components: {schemas: {Sum: {maximum: 20}}}}
  actions: [{target: "$..schema['$id']", remove: true}]

# $self

- name: self moves the base of the whole file
  body: {properties: {n: {$ref: sum.json}}}
  doc: {openapi: 3.2.0, $self: v2/api.json}
  files: *moved-sums

- name: self means nothing before 3.2
  body: {properties: {n: {$ref: sum.json}}}
  doc: {$self: v2/api.json}
  files: *two-sums

- name: a file is known by its self
  body: {properties: {n: {$ref: "https://shop.example/api#/components/schemas/Sum"}}}
  doc: {openapi: 3.2.0, $self: "https://shop.example/api", components: {schemas: {Sum: {maximum: 20}}}}

- name: files find each other by a relative self
  body: {$ref: "shared/money#/components/schemas/Tip"}
  doc: {openapi: 3.2.0, $self: /shop/api}
  files:
    shared/money.yaml:
      openapi: 3.2.0
      $self: /shop/shared/money
      components:
        schemas:
          Tip: {properties: {n: {$ref: ../schemas/sum}}}
          Sum: {$id: /shop/schemas/sum, maximum: 20}

- name: under a remote self, a file that declares nothing is not the target
  body: {properties: {n: {$ref: sum.json}}}
  doc: {openapi: 3.2.0, $self: "https://shop.example/api"}
  files: *two-sums
  hidden: the `$self` above it, and nothing declares https://shop.example/sum.json

# OpenAPI 3.0 has no identifiers

- name: in 3.0 a reference under an id may be meant from the file
  body: *points-out
  doc: {openapi: 3.0.3, components: {schemas: {Sum: {maximum: 20}}}}

- name: in 3.0 it may also be meant from the id
  body: {$id: tip, properties: {n: {$ref: "#/$defs/sum"}}, $defs: {sum: {maximum: 20}}}
  doc: {openapi: 3.0.3}

- name: in 3.0 it may not mean both
  body: {$id: v2/tip.json, properties: {n: {$ref: sum.json}}}
  doc: {openapi: 3.0.3}
  files: *two-sums
  hidden: lead to different schemas
