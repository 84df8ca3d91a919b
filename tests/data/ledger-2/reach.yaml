version: 1
specs: [api.yaml]
routes:
  r:
    allow: [order.*]
    rules:
      - pin: {X-Desk: returns}
      - total: {param: amount, max: 100, window: 99999d}
gateway:
  approvers: {lead: lead.pub}
  approval_ttl: 99999d
