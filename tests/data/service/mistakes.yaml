# Each patch to reach.yaml makes a command exit 2. Lint does too, unless the case is `only_in_serve`.
- {patch: {routes: {internal: {callers: {}}}}, says: "`callers` names no claim"}
- {patch: {routes: {internal: {reviewers: {}}}}, says: "`reviewers` names no claim"}
- {patch: {routes: {internal: {callers: everyone}}}, says: "or `anyone`"}
- {patch: {routes: {internal: {reviewers: anyone}}}, says: must be a mapping}
- {patch: {routes: {internal: {callers: {groups: []}}}}, says: "text, a number, true or false"}
- {patch: {routes: {internal: {callers: {groups: ""}}}}, says: "text, a number, true or false"}
- {patch: {routes: {internal: {callers: {scope: " "}}}}, says: OAuth scopes}
- {patch: {routes: {internal: {callers: {scope: 'a"b'}}}}, says: OAuth scopes}
- {patch: {gateway: {identity: null}}, says: "asks for claims, but no token can be checked"}
- patch: {routes: {support: {callers: null}}, gateway: {identity: null}}
  says: "has `reviewers`, but no token can be checked"
- {patch: {gateway: {identity: {review_clients: null}}}, says: review_clients}
- {patch: {gateway: {identity: {review_clients: []}}}, says: is an empty list}
- {patch: {gateway: {approvers: {lead: lead.pub}}}, says: "but `gateway.approvers` takes only"}
- {patch: {routes: {faq: {budget: null}}}, says: "needs `subject: none` and a `budget`"}
- {patch: {routes: {faq: {subject: optional}}}, says: "needs `subject: none` and a `budget`"}
- {patch: {routes: {support: {subject: none}}}, says: a caller with a token has a subject}
- patch: {routes: {support: {bind: {note: tenant}}}, gateway: {identity: {tenant_claim: null}}}
  says: binds the tenant
- {patch: {gateway: {identity: {audience: desk}}}, says: an ID token would pass}
- {patch: {gateway: {identity: {audience: cli, review_clients: [desk, cli]}}}, says: an ID token would pass}
- {patch: {gateway: {identity: {issuer: "http://login.example"}}}, says: "`issuer` must be https"}
- {patch: {gateway: {identity: {issuer: "http://127.0.0.1.example"}}}, says: "`issuer` must be https"}
- {patch: {gateway: {identity: {issuer: "http://localhost@login.example"}}}, says: no credentials}
- {patch: {gateway: {identity: {jwks: "http://login.example/keys"}}}, says: "`jwks` must be https"}
- patch: {gateway: {oauth: {token_url: "http://login.example/t", client_id: a, client_secret: b}}}
  says: "`token_url` must be https"
- {patch: {gateway: {identity: {login: {params: {redirect_uri: x}}}}}, says: cannot replace}
- patch: {specs: [{path: api.yaml, oauth: {token_url: PEER, client_id: a, client_secret: b}}]}
  says: "has no `upstream`"

- patch: &exchange {gateway: {oauth: {token_url: PEER, client_id: a, client_secret: b, exchange: true}}}
  says: "callers of route `faq` have no token"
  only_in_serve: true
- patch: *exchange
  command: serve --route support --subject u1
  says: "callers of route `support` have no token"
  only_in_serve: true
- {patch: {routes: {support: {bind: {missing: subject}}}}, says: "`lint.enforce`", only_in_serve: true}
- patch: {routes: {support: {callers: null, reviewers: null}, faq: null}}
  says: nothing to serve
  only_in_serve: true
- {patch: {gateway: {public_url: null}}, says: "set `gateway.public_url`", only_in_serve: true}
- {patch: {gateway: {identity: {jwks: none.json}}}, says: cannot read none.json, only_in_serve: true}
- {patch: {gateway: {identity: {jwks: empty.json}}}, says: has no public key, only_in_serve: true}
- patch: {gateway: {identity: {login: {client_secret: {env: NOT_SET}}}}}
  says: "`NOT_SET` is not set"
  only_in_serve: true
- {patch: {gateway: {notify: {url: PEER, secret: plain}}}, says: "is not `whsec_`", only_in_serve: true}
