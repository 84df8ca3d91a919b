# `base` and `head` are patches to reach.yaml. `forward` and `back` say whether the diff, each way
# round, finds the gateway loosened or tightened. With neither, it finds no change to it.
- {head: {routes: {internal: {callers: {scope: a}}}}, forward: loosened, back: tightened}
- {head: {routes: {new: {allow: [order.read], callers: {scope: a}}}}, forward: loosened}
- {head: {routes: {support: {callers: {level: 2}}}}, forward: tightened, back: loosened}
- {head: {routes: {support: {callers: {scope: agent.support more}}}}, forward: tightened, back: loosened}
- {head: {routes: {support: {callers: {scope: other}}}}, forward: loosened, back: loosened}
- {base: {routes: {support: {callers: {scope: a b}}}}, head: {routes: {support: {callers: {scope: b a}}}}}
- base: {routes: {support: {callers: {level: 2}}}}
  head: {routes: {support: {callers: {level: "2"}}}}
  forward: loosened
  back: loosened
- {head: {routes: {faq: {subject: optional, callers: {scope: a}}}}, forward: tightened, back: loosened}
- {head: {routes: {internal: {reviewers: {groups: leads}}}}, forward: loosened, back: tightened}
- {head: {routes: {support: {reviewers: {senior: true}}}}, forward: tightened, back: loosened}
- {head: {gateway: {max_request_bytes: 1000}}, forward: tightened, back: loosened}
- {head: {gateway: {max_request_rate: 1000}}, forward: loosened, back: tightened}

- {head: {gateway: {public_url: "https://other.example"}}, <<: &either_way {forward: loosened, back: loosened}}
- {head: {gateway: {identity: {review_clients: [desk, app]}}}, <<: *either_way}
- {head: {gateway: {identity: {subject_claim: email}}}, <<: *either_way}
- {head: {gateway: {identity: {login: {client_secret: hunter22}}}}, <<: *either_way}
- {head: {gateway: {ledger: "postgres://a:hunter22@db.example/b"}}, <<: *either_way}
- {head: {gateway: {notify: {url: "https://chat.example/hunter22", secret: a}}}, <<: *either_way}
- {head: {gateway: {oauth: &oauth {token_url: PEER, client_id: a, client_secret: hunter22}}}, <<: *either_way}
- base: {specs: [{path: api.yaml, upstream: PEER}]}
  head: {specs: [{path: api.yaml, upstream: PEER, oauth: *oauth}]}
  <<: *either_way
