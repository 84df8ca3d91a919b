version: 1
specs: [api.yaml]
routes:
  sending: {allow: [thing.*], bind: {tenant_id: tenant, author: subject}}
  holding: {allow: [thing.*], bind: {tenant_id: tenant, author: subject}, hold_at_risk: medium}
gateway: {approval_ttl: 36500d}
