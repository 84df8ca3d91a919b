# Each case has the keys of `spec` in tests/cli/support.rs, and any of these:
#   files              other files of the project, as JSON
#   allow, hold, deny  calls that get this verdict; the model's schema must accept those allowed
#   refused            calls that the decision denies, and the model's schema too
#   lint               the rule of each finding; by default there is none
#   arguments          the names of the tool's arguments

# Recursive references.
- name: a recursive reference means the component with the anchor
  body: {properties: {filter: {$ref: "#/components/schemas/Filter"}}}
  doc: &filters
    components:
      schemas:
        Filter:
          $recursiveAnchor: true
          type: object
          properties: {depth: {maximum: 3}, all: {type: array, items: {$recursiveRef: "#"}}}
        Search:
          $recursiveAnchor: true
          type: object
          properties: {depth: {maximum: 50}, next: {$recursiveRef: "#"}, filter: {$ref: "#/components/schemas/Filter"}}
        ShortFilter: {$recursiveAnchor: true, allOf: [{$ref: "#/components/schemas/Filter"}], properties: {all: {maxItems: 1}}}
  allow: [{filter: {all: [{all: [{depth: 3}]}]}}]
  refused: [{filter: {all: [{all: [{depth: 4}]}]}}]
- name: a component that holds another keeps its own recursion
  doc: *filters
  body: {$ref: "#/components/schemas/Search"}
  allow: [{next: {depth: 50, filter: {all: [{depth: 3}]}}}]
  refused: [{filter: {all: [{depth: 4}]}}, {next: {depth: 51}}]
- name: an extension applies at every depth, and only where it is used
  doc: *filters
  body: {properties: {short: {$ref: "#/components/schemas/ShortFilter"}, any: {$ref: "#/components/schemas/Filter"}}}
  allow: [{short: {all: [{all: [{}]}]}}, {any: {all: [{all: [{}, {}]}]}}]
  refused: [{short: {all: [{all: [{}, {}]}]}}]
- name: with no anchor, a recursive reference means the top of a schema's file
  files: {node.json: {type: object, properties: {n: {maximum: 3}, next: {$recursiveRef: "#"}}}}
  body: {$ref: node.json}
  allow: [{next: {next: {n: 3}}}]
  refused: [{next: {next: {n: 4}}}]
- name: a recursive reference that would mean the whole document hides the tool
  body: {properties: {next: {$recursiveRef: "#"}}}
  lint: [unresolved-ref]
- name: a recursive reference to the same value hides the tool
  body: {$recursiveAnchor: true, anyOf: [{not: {$recursiveRef: "#"}}]}
  lint: [unresolved-ref]

# Properties by reference.
- name: shared properties keep their limits, beside those of an overlay
  files: &fields
    fields.json:
      disk: {size: {type: integer, minimum: 1, required: true}, id: {type: string, readOnly: true}}
      tree: {leaf: {maximum: 2}, branch: {properties: {$ref: "#/tree"}}}
      loop: {$ref: "#/loop"}
      schema: {properties: {size: {maximum: 1}}}
  body: {type: object, properties: {$ref: "fields.json#/disk", size: {maximum: 8}}}
  arguments: [size]
  allow: [{size: 8}]
  refused: [{size: 0}, {size: 9}, {size: 1, id: a}]
  deny: [{}]
- name: shared properties may hold themselves
  files: *fields
  body: {properties: {$ref: "fields.json#/tree"}}
  allow: [{branch: {branch: {leaf: 2}}}]
  refused: [{branch: {branch: {leaf: 3}}}]
- {name: properties in a loop hide the tool, files: *fields, body: {properties: {$ref: "fields.json#/loop"}}, lint: [unresolved-ref]}
- {name: a schema is no mapping of properties, files: *fields, body: {properties: {$ref: "fields.json#/schema"}}, lint: [unresolved-ref]}
- name: a property may be called $ref
  body: {properties: {link: {properties: {$ref: {type: string}}}}}
  allow: [{link: {$ref: a}}]
  refused: [{link: {$ref: 1}}]

# Properties that identify an existing object.
- name: a required id is offered in nested objects and lists, and nowhere else
  doc: &users
    components:
      schemas:
        User:
          type: object
          properties:
            id: {type: integer, readOnly: true}
            role: {type: string, readOnly: true}
            boss: {$ref: "#/components/schemas/UserLink"}
        UserLink: {allOf: [{$ref: "#/components/schemas/User"}, {required: [id]}]}
        Ticket: {properties: {owner: {$ref: "#/components/schemas/User"}}}
  body:
    allOf: [&link {$ref: "#/components/schemas/UserLink"}]
    properties:
      watchers: {type: array, items: *link}
      invited: &user {$ref: "#/components/schemas/User"}
  arguments: [boss, invited, watchers]
  allow: [{watchers: [{id: 1, boss: {id: 2, boss: {id: 3}}}]}, {invited: {boss: {id: 1}}}]
  refused: [{watchers: [{}]}, {watchers: [{id: a}]}, {id: 1}]
  deny: [{invited: {id: 1}}, {watchers: [{id: 1, role: admin}]}, {boss: {id: 1, boss: {id: 2, role: admin}}}]
- name: an id is offered only in the branch that requires it
  doc: *users
  body:
    properties:
      who:
        anyOf:
          - {allOf: [*link], required: [existing]}
          - {allOf: [*user], required: [fresh]}
          - {type: "null"}
  allow: [{who: {existing: true, id: 1}}, {who: {fresh: true}}, {who: null}]
  deny: [{who: {fresh: true, id: 1}}]
- name: the schema around the holder may require the id
  doc: *users
  body: {allOf: [{$ref: "#/components/schemas/Ticket"}, {properties: {owner: {required: [id]}}}]}
  allow: [{owner: {id: 1}}]
  deny: [{owner: {}}, {owner: {id: 1, role: admin}}]
- name: a mark that is added to a required property withholds it
  body:
    properties:
      a: {allOf: [&plan {required: [plan], properties: {plan: {type: string}}}, &mark {properties: {plan: {readOnly: true}}}]}
      b: {allOf: [*plan], <<: *mark}
  allow: [{a: {}, b: {}}]
  deny: [{a: {plan: gold}}, {b: {plan: gold}}]

# Discriminators beside a union.
- name: without a mapping, a tag is the name of a branch
  doc: &parcels
    components:
      schemas:
        Letter: {type: object, properties: {by: {type: string}, grams: {type: integer, maximum: 50}}}
        Crate: {type: object, properties: {by: {type: string}, grams: {type: integer, maximum: 5000}}}
  body:
    type: array
    items: {anyOf: &both [&letter {$ref: "#/components/schemas/Letter"}, {$ref: "#/components/schemas/Crate"}], discriminator: {propertyName: by}}
  allow: [{body: [{by: Letter, grams: 50}, {by: Crate, grams: 51}]}]
  refused: [{body: [{by: Letter, grams: 51}]}, {body: [{by: Pigeon}]}, {body: [{grams: 51}]}, {body: [{by: letter}]}]
- name: a mapping may give several tags, by name, and leave a branch its own name
  doc: *parcels
  body: {oneOf: *both, nullable: true, discriminator: {propertyName: by, mapping: {post: Letter, air: Letter}}}
  allow: [{body: {by: post}}, {body: {by: air}}, {body: {by: Crate, grams: 51}}, {body: null}]
  refused: [{body: {by: air, grams: 51}}, {body: {by: Letter}}]
- name: a default takes the values whose tag is missing or names nothing
  doc: *parcels
  body: {oneOf: *both, discriminator: {propertyName: by, defaultMapping: Letter}}
  allow: [{body: {grams: 50}}, {body: {by: Pigeon}}, {body: {by: Crate, grams: 51}}]
  refused: [{body: {grams: 51}}, {body: {by: Pigeon, grams: 51}}]
- name: a branch that was taken out of the union does not come back through the mapping
  doc: *parcels
  body: {oneOf: [*letter], discriminator: {propertyName: by, mapping: {post: Letter, ship: Crate}}}
  allow: [{body: {by: post}}]
  refused: [{body: {by: ship}}]
- name: a mapping that leads nowhere hides the tool
  doc: *parcels
  body: {oneOf: *both, discriminator: {propertyName: by, mapping: {post: Leter}}}
  lint: [unresolved-ref]
- name: a mapping that is a list hides the tool
  doc: *parcels
  body: {type: object, properties: {by: {}}, discriminator: {propertyName: by, mapping: [{post: Letter}]}}
  lint: [insufficient-schema]
- name: a mapping that is a reference hides the tool
  doc: *parcels
  body: {oneOf: *both, discriminator: {propertyName: by, mapping: {$ref: "#/components/schemas"}}}
  lint: [insufficient-schema]
- name: an empty list is no mapping at all
  doc: *parcels
  body: {oneOf: *both, discriminator: {propertyName: by, mapping: []}}
  allow: [{body: {by: Crate, grams: 51}}]
  refused: [{body: {by: Letter, grams: 51}}]
- name: a branch with no name cannot take the tag of another
  doc: *parcels
  body: {anyOf: [*letter, {properties: {grams: {maximum: 99}}}], discriminator: {propertyName: by}}
  allow: [{body: {by: Other, grams: 99}}]
  refused: [{body: {by: Letter, grams: 99}}, {body: {by: Other, grams: 100}}]
- name: branches that list their own tags need no mapping
  doc:
    components:
      schemas:
        Dim: {properties: {op: {const: dim}, level: {maximum: 9}}}
        Switch: {required: [op], properties: {op: {enum: ["on", "off"]}}}
  body:
    oneOf: [{$ref: "#/components/schemas/Dim"}, {$ref: "#/components/schemas/Switch"}]
    discriminator: {propertyName: op, mapping: {dim: "#/$defs/Dim"}}
  allow: [{body: {op: dim, level: 9}}, {body: {op: "off"}}, {body: {level: 1}}]
  refused: [{body: {op: dim, level: 10}}, {body: {op: Dim}}]
- name: a tag may be a number
  doc: {components: {schemas: {Old: {properties: {v: {type: integer}, n: {maximum: 1}}}, New: {properties: {v: {type: integer}}}}}}
  body:
    oneOf: [{$ref: "#/components/schemas/Old"}, {$ref: "#/components/schemas/New"}]
    discriminator: {propertyName: v, mapping: {"1": Old, "2": New}}
  allow: [{body: {v: 1, n: 1}}, {body: {v: 2, n: 2}}]
  refused: [{body: {v: 1, n: 2}}, {body: {v: 3}}]
- name: a mapping may name the branches of a nested union
  doc: *parcels
  body:
    oneOf: [{type: object, required: [grams], anyOf: *both}, {type: "null"}]
    discriminator: {propertyName: by, mapping: {post: Letter, ship: Crate}}
  allow: [{body: {by: post, grams: 50}}, {body: {by: ship, grams: 51}}]
  refused: [{body: {by: post, grams: 51}}, {body: {by: post}}, {body: {by: pigeon, grams: 1}}]
- name: a discriminator above its union is reported
  doc: *parcels
  body: {allOf: [{anyOf: *both}], discriminator: {propertyName: by}}
  lint: [ignored-constraint]
- name: a pinned tag leaves one branch
  doc: *parcels
  body: {oneOf: *both, discriminator: {propertyName: by}}
  route: {rules: [{pin: {by: Letter}}]}
  allow: [{body: {grams: 50}}]
  refused: [{body: {grams: 51}}]
- name: a threshold reaches into the branches
  doc: *parcels
  body: {required: [grams], oneOf: *both, discriminator: {propertyName: by}}
  acc: {approval: {when: [{param: grams, op: ">", value: 100}]}}
  allow: [{body: {by: Crate, grams: 100}}]
  hold: [{body: {by: Crate, grams: 101}}]
- {name: a discriminator with no property is reported, doc: *parcels, body: {anyOf: *both, discriminator: {mapping: {}}}, lint: [ignored-constraint]}

# Discriminators on a parent.
- name: a parent is judged by the descendant that its tag names
  doc: &vehicles
    components:
      schemas:
        Vehicle: {type: object, required: [is], properties: {is: {type: string}}, discriminator: {propertyName: is}}
        Car: {allOf: [&vehicle {$ref: "#/components/schemas/Vehicle"}, {properties: {seats: {maximum: 7}, tows: *vehicle}}]}
        Coupe: {allOf: [&car {$ref: "#/components/schemas/Car"}, {properties: {seats: {maximum: 2}}}]}
        Bus: {x-ms-discriminator-value: coach, allOf: [*vehicle, {properties: {seats: {maximum: 60}}}]}
  body: {properties: {ride: {description: Any., allOf: [*vehicle]}}}
  allow: [{ride: {is: Vehicle}}, {ride: {is: coach, seats: 60}}, {ride: {is: Car, seats: 7, tows: {is: Coupe, seats: 2}}}]
  refused: [{ride: {is: Coupe, seats: 3}}, {ride: {is: Car, tows: {is: Car, seats: 8}}}, {ride: {is: Bus}}, {ride: {is: Boat}}]
- name: a child keeps its fields as arguments, and takes only its own tag
  doc: *vehicles
  body: &bus {$ref: "#/components/schemas/Bus"}
  arguments: [is, seats]
  allow: [{is: coach, seats: 60}]
  refused: [{is: Car, seats: 60}]
- name: a union may list a parent beside its children
  doc: *vehicles
  body: {oneOf: [*vehicle, *car, *bus]}
  allow: [{body: {is: Car, seats: 7}}, {body: {is: coach, seats: 8}}]
  refused: [{body: {is: Car, seats: 8}}]
- name: the mapping of a union replaces the tags of the family
  doc: *vehicles
  body: {oneOf: [*car, *bus], discriminator: {propertyName: is, mapping: {small: Car, large: Bus}}}
  allow: [{body: {is: small, seats: 7}}, {body: {is: large, seats: 8}}]
  refused: [{body: {is: small, seats: 8}}, {body: {is: coach}}]
- name: a negated child refuses what it did without its tag
  doc: *vehicles
  body: {properties: {ride: {not: *bus}}}
  refused: [{ride: {is: Car, seats: 4}}]
- name: Swagger names the property alone
  doc:
    openapi: null
    swagger: "2.0"
    definitions:
      Job: {type: object, discriminator: kind, required: [kind], properties: {kind: {type: string, enum: [Sleep, idle]}}}
      Sleep: {allOf: [{$ref: "#/definitions/Job"}, {properties: {seconds: {maximum: 5}}}]}
  params: [{name: job, in: body, required: true, schema: {$ref: "#/definitions/Job"}}]
  allow: [{body: {kind: Sleep, seconds: 5}}, {body: {kind: idle}}]
  refused: [{body: {kind: Sleep, seconds: 6}}, {body: {kind: Job}}]
- name: a child may be in a file that only the mapping names
  files:
    shapes/shape.json: {properties: {is: {type: string}}, discriminator: {propertyName: is, mapping: {round: circle.json}}}
    shapes/circle.json: {allOf: [{$ref: shape.json}, {properties: {radius: {maximum: 4}}}]}
  body: {$ref: shapes/shape.json}
  allow: [{body: {is: round, radius: 4}}]
  refused: [{body: {is: round, radius: 5}}, {body: {is: shape, radius: 5}}, {body: {radius: 5}}]
- name: a schema that only adjusts a parent takes the tags of its children
  doc:
    components:
      schemas:
        Note: {properties: {is: {type: string}}, discriminator: {propertyName: is, mapping: {memo: Memo}}}
        Memo: {allOf: [{$ref: "#/components/schemas/Note"}, {properties: {text: {maxLength: 2}}}]}
        NewNote: {allOf: [{$ref: "#/components/schemas/Note"}, {required: [text]}]}
  body: {$ref: "#/components/schemas/NewNote"}
  allow: [{body: {is: memo, text: ab}}]
  refused: [{body: {is: memo, text: abc}}, {body: {is: memo}}]
- name: a parent may list the children that inherit from it
  doc:
    components:
      schemas:
        Key:
          required: [is]
          oneOf: [{$ref: "#/components/schemas/Short"}, {$ref: "#/components/schemas/Long"}]
          discriminator: {propertyName: is, mapping: {s: Short}}
        Short: {allOf: [{$ref: "#/components/schemas/Key"}, {properties: {bits: {maximum: 8}}}]}
        Long: {allOf: [{$ref: "#/components/schemas/Key"}, {properties: {bits: {maximum: 64}}}]}
  body: {properties: {any: {$ref: "#/components/schemas/Key"}, short: {$ref: "#/components/schemas/Short"}}}
  allow: [{any: {is: s, bits: 8}}, {any: {is: Long, bits: 8}}, {short: {is: s, bits: 8}}]
  refused: [{any: {is: s, bits: 9}}, {short: {is: Long}}, {any: {is: Key}}]
- name: a tag that the server sets stays withheld
  doc:
    components:
      schemas:
        Event: {properties: {is: {type: string, readOnly: true}, at: {type: integer}}, discriminator: {propertyName: is}}
        Click: {allOf: [{$ref: "#/components/schemas/Event"}, {properties: {x: {type: integer}}}]}
  body: {$ref: "#/components/schemas/Event"}
  arguments: [at]
  allow: [{at: 1}]
  refused: [{is: Click}]

# Code-first frameworks.
- name: text never gets past a threshold on a number that has only a format
  params: [{name: sum, in: query, required: true, schema: {$ref: "#/components/schemas/Sum"}}]
  doc: {components: {schemas: {Sum: {format: double}}}}
  acc: &over {approval: {when: [{param: sum, op: ">", value: 10}]}}
  allow: [{sum: 9.5}]
  hold: [{sum: 10.5}, {sum: null}]
  deny: [{sum: "11"}, {sum: "1"}, {sum: [11]}]
- name: a threshold on a number or text warns, and holds the text
  body: {required: [sum], properties: {sum: {type: [number, string]}}}
  acc: *over
  lint: [condition-text]
  allow: [{sum: 1}]
  hold: [{sum: "1"}]
- name: a type that no branch can have is reported, through references too
  doc: {components: {schemas: {Colour: {type: string}}}}
  body:
    properties:
      a: {type: object, anyOf: [&colour {$ref: "#/components/schemas/Colour"}, {type: array}]}
      b: {type: object, allOf: [*colour]}
      c: {type: number, oneOf: [*colour, {type: integer}]}
      d: {oneOf: [{type: boolean}, {type: number}], allOf: [*colour]}
  lint: [unusable-input, unusable-input, unusable-input]

# Families and unions as generators bend them.
- name: a shared schema and its own parts are one schema, which withholds what it requires
  doc:
    components:
      schemas:
        Base: {properties: {name: {}}}
        Team: {required: [plan], allOf: [{$ref: "#/components/schemas/Base"}, {properties: {plan: {readOnly: true}}}]}
  body: {properties: {team: {$ref: "#/components/schemas/Team"}}}
  allow: [{team: {name: a}}]
  deny: [{team: {plan: gold}}]
- name: a parent as the body takes only the keys of the kind that its tag names
  doc: &bent_parcels
    components:
      schemas:
        Parcel:
          required: [by]
          properties: {by: {type: string}}
          discriminator: {propertyName: by, mapping: &bent_ways {post: Letter, ship: Crate}}
        Letter: {allOf: [&bent_parcel {$ref: "#/components/schemas/Parcel"}, {properties: {grams: {maximum: 50}}}]}
        Crate: {allOf: [*bent_parcel, {properties: {tons: {maximum: 9}}}]}
        Weighed: {allOf: [{$ref: "#/components/schemas/Letter"}, {required: [grams]}]}
        Noted: {allOf: [*bent_parcel, {properties: {note: {type: string}}}]}
        Listed: {allOf: [*bent_parcel], discriminator: {propertyName: by, mapping: *bent_ways}}
  body: *bent_parcel
  allow: [{body: {by: post, grams: 5}}]
  refused: [{body: {by: post, admin: true}}, {body: {by: post, GRAMS: 99}}, {body: {by: ship, grams: 99}}]
- name: a schema that the mapping leaves out takes the tags of what it extends
  doc: *bent_parcels
  body:
    properties:
      w: {$ref: "#/components/schemas/Weighed"}
      n: {$ref: "#/components/schemas/Noted"}
      l: {$ref: "#/components/schemas/Listed"}
  allow: [{w: {by: post, grams: 5}, n: {by: ship, note: a}, l: {by: post, grams: 5}}]
  refused: [{w: {by: ship, grams: 5}}, {n: {by: post, grams: 99}}, {n: {by: post, note: 1}}, {l: {by: post, grams: 99}}]
- name: a closed parent and a closed child take the fields of both
  doc:
    components:
      schemas:
        Parcel: {additionalProperties: false, properties: {by: {}, to: {}}, discriminator: {propertyName: by}}
        Letter: {allOf: [*bent_parcel, {additionalProperties: false, properties: {grams: {maximum: 50}}}]}
  body: {properties: {p: *bent_parcel}}
  allow: [{p: {by: Letter, to: a, grams: 5}}]
  refused: [{p: {by: Letter, grams: 99}}, {p: {by: Letter, other: 1}}]
- name: the property may list the names in another spelling, and a child may be listed with a description
  files: {letter.json: {allOf: [{$ref: "api.json#/components/schemas/Parcel"}, {properties: {grams: {maximum: 50}}}]}}
  doc:
    components:
      schemas:
        Parcel: {properties: {by: {enum: [air_letter]}}, discriminator: {propertyName: by}}
        AirLetter: {$ref: letter.json, description: A letter.}
  body: {properties: {p: *bent_parcel}}
  allow: [{p: {by: air_letter, grams: 5}}]
  refused: [{p: {by: air_letter, grams: 99}}]
- name: a tag reaches into a nullable union, and to a branch that extends its schema in place
  doc: &bent_sizes
    components:
      schemas:
        Small: {type: object, properties: {by: {}, grams: {maximum: 50}}}
        Large: {type: object, properties: {by: {}, grams: {maximum: 5000}}}
  body:
    properties:
      a:
        anyOf: [&bent_either {oneOf: [&bent_small {$ref: "#/components/schemas/Small"}, &bent_large {$ref: "#/components/schemas/Large"}]}, {type: "null"}]
        discriminator: {propertyName: by}
      b: {anyOf: [*bent_either, {type: "null"}], discriminator: &bent_short {propertyName: by, mapping: {s: Small, l: Large}}}
      c:
        anyOf: [{allOf: [*bent_small, {properties: {x: {}}}]}, {allOf: [*bent_large, {properties: {x: {}}}]}]
        discriminator: *bent_short
  allow: [{a: {by: Small, grams: 5}, b: {by: s, grams: 5}, c: {by: s, grams: 5}}, {a: null}]
  refused: [{a: {by: Small, grams: 99}}, {b: {by: s, grams: 99}}, {c: {by: s, grams: 99}}]
- name: a discriminator on a list is reported
  doc: *bent_sizes
  body: {properties: {all: {type: array, items: *bent_either, discriminator: {propertyName: by}}}}
  lint: [ignored-constraint]
