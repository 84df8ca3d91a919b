# A case with `calls` gives, for each call, parts of its request (any other key is a header) or the code it is `denied` with.
# A case with a `kind` has two releases, between which the diff must find that kind of change.
- text: &text {type: string}
  list: &list {type: array, items: *text}
  name: &name {name: name, in: path, required: true, schema: *text}
  swagger: &swagger {openapi: null, swagger: "2.0"}
  patch: &patch {schema: {type: object, properties: {a: {}}}}

- name: Accept has the best JSON of each success, or all of a response that has none
  op:
    responses:
      "200": {content: {application/xml: {}, application/vnd.a+json: {}, application/json: {}}}
      "202": {content: {text/csv: {}, "bad\ntype": {}}}
      "400": {content: {application/problem+json: {}}}
  calls: [{args: {}, accept: "application/json, text/csv"}]
- name: Accept is not taken from an error
  op: {responses: {"200": {description: A file}, default: {content: {application/json: {}}}}}
  calls: [{args: {}, accept: "*/*", body: null}]
- name: Accept in Swagger
  doc: {<<: *swagger, produces: [application/pdf]}
  calls: [{args: {}, accept: application/pdf}]

- name: allowReserved
  params:
    - {name: q, in: query, allowReserved: true, schema: *text}
    - {name: l, in: query, allowReserved: true, explode: false, schema: *list}
  calls:
    - {args: {q: "a/b:c,d@e?f[0]"}, path: "/things?q=a/b:c,d@e?f[0]"}
    - {args: {q: "%41+&x=#' é"}, path: "/things?q=%2541%2B%26x%3D%23%27%20%C3%A9"}
    - {args: {l: ["a,b", c/d]}, path: "/things?l=a%2Cb,c/d"}
- name: null and an empty list have no spelling
  params:
    - {name: l, in: query, explode: false, schema: *list}
    - {name: f, in: query, style: deepObject, schema: {type: object}}
    - {name: H, in: header, schema: *list}
  calls: [{args: {l: [], f: {a: null, b: 1}, H: []}, path: "/things?f%5Bb%5D=1", h: null}]
- name: the encodings of a query string
  doc: {openapi: 3.2.0}
  params:
    - name: s
      in: querystring
      content:
        application/x-www-form-urlencoded:
          schema: {type: object, properties: {p: *list}}
          encoding: {p: {style: pipeDelimited}, d: {style: deepObject}, j: {contentType: application/json}, x: {explode: true}}
  route: {rules: [{deny_unless: {s.p: {matches: ".*", optional: true}}}]}
  calls:
    - {args: {s: {p: [a, b], d: {k: 1}, j: t, o: [1, 2]}}, path: "/things?p=a%7Cb&d%5Bk%5D=1&j=%22t%22&o=1&o=2"}
    - {args: {s: {x: {p: z}}}, path: "/things?x=%7B%22p%22%3A%22z%22%7D"}
    - {args: {s: {p: [a|b]}}, denied: constraint-failed}
- name: lists within a list
  doc: *swagger
  params: [{name: g, in: query, type: array, collectionFormat: pipes, items: {type: array, items: *text}}]
  route: {rules: [{deny_unless: {g: {matches: ".*"}}}]}
  calls:
    - {args: {g: [[a, b], [c]]}, path: "/things?g=a,b%7Cc"}
    - {args: {g: [["a,b"]]}, denied: constraint-failed}

- name: only an integer is respelt
  body: {properties: {i: {type: integer}, l: {type: array, items: {type: [integer, "null"]}}, n: {type: number}}}
  calls: [{args: '{"i": 1.2e1, "l": [3.0], "n": 2.50}', body: '{"i":12,"l":[3],"n":2.50}'}]
- name: an object is no JSON Patch
  doc: {<<: *swagger, consumes: [application/json-patch+json, application/strategic-merge-patch+json, application/merge-patch+json]}
  params: [{name: body, in: body, <<: *patch}]
  calls: [{args: {a: 1}, content-type: application/merge-patch+json}]
- name: a list is one
  op: {requestBody: {content: {application/json-patch+json: {schema: {type: array}}, application/merge-patch+json: *patch}}}
  calls: [{args: {body: []}, content-type: application/json-patch+json, body: "[]"}]
- name: a form field's content type
  op:
    requestBody:
      content:
        application/x-www-form-urlencoded:
          schema: {properties: {größe: *text, tags: *list}}
          encoding: {tags: {contentType: application/json}}
  calls: [{args: {tags: [a]}, body: "tags=%5B%22a%22%5D"}]

- name: a resource name
  method: get
  path: "/v1/{name=shelves/*/books/*}:read"
  params: [*name]
  doc: {paths: {"/v1/{name=shelves/*}": {get: {}}, "/v1/{name=shelves/*/books/all}:read": {get: {}}, "/{any+}": {get: {}}}}
  calls:
    - {args: {name: shelves/a b/books/c?d}, path: "/v1/shelves/a%20b/books/c%3Fd:read"}
    - {args: {name: shelves/1}, denied: invalid-arguments}
    - {args: {name: x/shelves/1/books/2}, denied: invalid-arguments}
    - {args: {name: shelves/1/books/ALL}, denied: path-collision}
    - {args: {name: shelves/%2e%2e/books/2}, denied: unsafe-path}
    - {args: {name: 'shelves/1/books/a\..\b'}, denied: unsafe-path}
- name: a greedy value
  method: get
  path: "/files/{proxy+}"
  params: [{<<: *name, name: proxy}]
  doc:
    paths:
      /files/admin/keys: {post: {}}
      "/files/{id}/acl": {get: {}}
      "/files/private/{rest+}": {get: {}}
      "/{any+}": {get: {}}
  calls:
    - {args: {proxy: a}, path: /files/a}
    - {args: {proxy: a/b/acl}, path: /files/a/b/acl}
    - {args: {proxy: admin/keys}, denied: path-collision}
    - {args: {proxy: a/acl}, denied: path-collision}
    - {args: {proxy: private/a/b/c}, denied: path-collision}
    - {args: {proxy: a//b}, denied: unsafe-path}
    - {args: {proxy: /a}, denied: unsafe-path}
    - {args: {proxy: a/}, denied: unsafe-path}
    - {args: {proxy: a/../b}, denied: unsafe-path}
- name: a parameter that is named as its placeholder is written
  path: "/{key+}"
  params: [{<<: *name, name: key+}]
  calls: [{args: {key: a/b}, path: /a/b}]
- name: an ordinary value cannot reach a greedy path
  method: get
  path: "/files/{name}/{part}"
  params: [*name, {<<: *name, name: part}]
  doc: {paths: {"/files/private/{rest+}": {get: {}}}}
  calls:
    - {args: {name: a, part: b/c}, path: /files/a/b%2Fc}
    - {args: {name: private, part: b}, denied: path-collision}
    - {args: {name: private/a, part: b}, denied: path-collision}
- name: a pattern that demands a slash must fit as a whole, and other operations' patterns count
  method: get
  path: "/v1/{name}"
  params: [{<<: *name, schema: {type: string, pattern: "projects/.+"}}]
  doc:
    paths:
      "/v1/{parent}/secrets": {get: {parameters: [{<<: *name, name: parent, schema: {pattern: "^projects/[^/]+$"}}]}}
      "/v1/{name_1}": {get: {parameters: [{<<: *name, name: name_1, schema: {pattern: "^projects/[^/]+/keys/[^/]+$"}}]}}
  calls:
    - {args: {name: projects/p/topics/t}, path: /v1/projects/p/topics/t}
    - {args: {name: admin/projects/p}, denied: invalid-arguments}
    - {args: {name: projects/p/secrets}, denied: path-collision}
    - {args: {name: projects/p/keys/k}, denied: path-collision}
- name: a pattern earns no preference over a path that spells its segments out
  method: get
  path: "/docs/{name}"
  params: [{<<: *name, schema: {pattern: "^[a-z]+/[^/]+$"}}]
  doc: {paths: {"/docs/{id}/{secret}": {get: {}}}}
  calls: [{args: {name: a/token}, denied: path-collision}]
- name: the same names under another method, and a catch-all, are no rivals
  method: get
  path: "/v1/{name}"
  params: &shelf [{<<: *name, schema: {pattern: "^shelves/[^/]+$"}}]
  item: {delete: {parameters: *shelf}}
  doc: {paths: {"/{any+}": {get: {}}}}
  calls: [{args: {name: shelves/1}, path: /v1/shelves/1}]
- name: another operation's pattern lifts no guard
  method: get
  path: "/f/{name}/{key}"
  params: [*name, {<<: *name, name: key}]
  doc: {paths: {"/f/admin/{key}": {get: {parameters: [{<<: *name, name: key, schema: {pattern: "v/[0-9]"}}]}}}}
  calls: [{args: {name: admin, key: x}, denied: path-collision}]
- name: an ARN is one segment, and a lone apostrophe is no quote
  path: "/men's/{name}"
  params: [{<<: *name, schema: {pattern: "^arn:aws:.+/.+$"}}]
  calls: [{args: {name: "arn:aws:a/o'n"}, path: "/men's/arn%3Aaws%3Aa%2Fo%27n"}]
- name: a pattern that only allows a slash
  path: "/{a}/{b}/{c}/{d}/{e}"
  params:
    - {<<: *name, name: a, schema: {pattern: "^x[/]y$"}}
    - {<<: *name, name: b, schema: {pattern: "^x(/y)?$"}}
    - {<<: *name, name: c, schema: {pattern: "^(x/y|x/z)$"}}
    - {<<: *name, name: d, schema: {pattern: "^/x$"}}
    - {<<: *name, name: e, schema: {pattern: '^x(\/y)+$'}}
  calls: [{args: {a: x/y, b: x/y, c: x/y, d: /x, e: x/y/y}, path: /x%2Fy/x%2Fy/x%2Fy/%2Fx/x/y/y}]
- name: a pin keeps its slashes
  path: "/v1/{name=shelves/*}"
  params: [*name]
  route: {rules: [{pin: {name: shelves/7}}]}
  calls: [{args: {}, path: /v1/shelves/7}]
- name: an apostrophe is doubled only between quotes
  path: "/people(a='x-{name}',b={part})"
  params: [*name, {<<: *name, name: part}]
  calls: [{args: {name: "O'D", part: "O'D"}, path: "/people(a='x-O%27%27D',b=O%27D)"}]

- name: parts
  op:
    requestBody:
      content:
        application/x-www-form-urlencoded: {schema: {properties: {f: *text}}}
        multipart/form-data:
          schema:
            minProperties: 1
            properties:
              f: {type: array, items: {type: string, format: binary}}
              p: {type: string, contentMediaType: image/png}
              e: {type: string, contentEncoding: binary}
              t: {type: string, contentMediaType: image/png, contentEncoding: base64}
          encoding: {e: {contentType: "image/*, image/gif"}, x: {contentType: application/xml}}
  calls:
    - args: {body: {f: [YQ==, "data:text/csv;name=%C3%A9%22%0D%0A%2Fx.csv;base64,Yg=="]}}
      content-type: multipart/form-data; boundary=B
      body: |
        --B
        Content-Disposition: form-data; name="f"; filename="upload"
        Content-Type: application/octet-stream

        a
        --B
        Content-Disposition: form-data; name="f"; filename="é%22%0D%0A%2Fx.csv"
        Content-Type: text/csv

        b
        --B--
    - args: {body: {p: YQ==, e: Yg==, t: YQ==, x: <a/>, "größe\"\r\n": {k: 1}}}
      body: |
        --B
        Content-Disposition: form-data; name="p"; filename="upload"
        Content-Type: image/png

        a
        --B
        Content-Disposition: form-data; name="e"; filename="upload"
        Content-Type: image/gif

        b
        --B
        Content-Disposition: form-data; name="t"

        YQ==
        --B
        Content-Disposition: form-data; name="x"
        Content-Type: application/xml

        <a/>
        --B
        Content-Disposition: form-data; name="größe%22%0D%0A"
        Content-Type: application/json

        {"k":1}
        --B--
    - {args: {body: {p: not base64}}, denied: invalid-arguments}
    - {args: {body: {p: "data:text/csv;name=a, b.csv;base64,YQ=="}}, denied: invalid-arguments}
    - {args: {body: {p: "data:text/csv;base64;name=a.csv,YQ=="}}, denied: invalid-arguments}
    - {args: {body: {p: "data:,a#b"}}, denied: invalid-arguments}
- name: a binary body under multipart
  doc: {<<: *swagger, consumes: [multipart/form-data]}
  params: [{name: Image, in: body, required: true, schema: {type: file}}]
  calls:
    - args: {body: YQ==}
      body: |
        --B
        Content-Disposition: form-data; name="Image"; filename="upload"
        Content-Type: application/octet-stream

        a
        --B--
- name: a binary body keeps its limit in a data URL
  op: {requestBody: {content: {image/png: {schema: {type: string, format: binary, minLength: 2, maxLength: 30}}}}}
  calls:
    - {args: {body: /wA=}, body_base64: /wA=, body: null, content-type: image/png}
    - {args: {body: "data:;base64,/wA="}, body_base64: /wA=, content-type: image/png}
    - {args: {body: "data:,a"}, denied: invalid-arguments}
    - {args: {body: "data:,1234567890123456789012345678901"}, denied: invalid-arguments}
- name: a path that leaves the upstream
  path: /../things
  calls: [{args: {}, denied: unsendable}]

- name: a value gains its slashes
  kind: encoding-changed
  both: {params: [*name]}
  base: {path: "/files/{name}"}
  head: {path: "/files/{name+}"}
- name: a resource name gains segments
  kind: endpoint-changed
  both: {params: [*name]}
  base: {path: "/{name=a/*}"}
  head: {path: "/{name=a/**}"}
- name: a pattern names another collection
  kind: endpoint-changed
  both: {path: "/{name}"}
  base: {params: [{<<: *name, schema: {pattern: "^drafts/[^/]+$"}}]}
  head: {params: [{<<: *name, schema: {pattern: "^users/[^/]+$"}}]}
- name: a resource name moves
  kind: endpoint-changed
  both: {params: [*name]}
  base: {path: "/{name=a/*}"}
  head: {path: "/{name=b/*}"}
- name: a path that a greedy value could spell is gone
  kind: guard-dropped
  both: {path: "/{name+}", params: [*name]}
  base: {doc: {paths: {/admin/keys: {get: {}}}}}
- name: a greedy path that a value could spell is gone
  kind: guard-dropped
  both: {path: "/{name}/x", params: [*name]}
  base: {doc: {paths: {"/admin/{rest+}": {post: {}}}}}
- name: allowReserved is new
  kind: encoding-changed
  base: {params: [{name: q, in: query, schema: *text}]}
  head: {params: [{name: q, in: query, allowReserved: true, schema: *text}]}
- name: an inner list has another delimiter
  kind: encoding-changed
  both: {doc: {swagger: "2.0"}}
  base: {params: [{name: g, in: query, type: array, items: {type: array, collectionFormat: ssv}}]}
  head: {params: [{name: g, in: query, type: array, items: {type: array, collectionFormat: pipes}}]}
- name: a field of the query string has another style
  kind: encoding-changed
  base: {params: [{name: s, in: querystring, content: {application/x-www-form-urlencoded: {schema: {properties: {p: *list}}}}}]}
  head:
    params:
      - name: s
        in: querystring
        content: {application/x-www-form-urlencoded: {schema: {properties: {p: *list}}, encoding: {p: {explode: false}}}}
- name: a part has another type
  kind: encoding-changed
  both: {op: {requestBody: {content: {multipart/form-data: {schema: {properties: {x: *text}}}}}}}
  head: {op: {requestBody: {content: {multipart/form-data: {encoding: {x: {contentType: text/html}}}}}}}
- {name: a shorter repeat window, kind: gateway-loosened, base: {config: {gateway: {repeat_window: 5m}}}}
- {name: a new repeat window, kind: gateway-tightened, head: {config: {gateway: {repeat_window: 5m}}}}
- {name: more calls may wait, kind: gateway-loosened, head: {config: {gateway: {max_pending: 51}}}}
- {name: longer answers, kind: gateway-loosened, head: {config: {gateway: {max_response_bytes: 999999}}}}
- {name: a new key, kind: gateway-loosened, head: {config: {gateway: {query: {key: {file: key.txt}}}}}}
- name: a spec's new key
  kind: gateway-loosened
  base: {config: {specs: [{path: api.json, upstream: "https://a.example"}]}}
  head: {config: {specs: [{path: api.json, upstream: "https://a.example", query: {key: {env: KEY}}}]}}
