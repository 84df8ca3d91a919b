# The tests put the address of a loopback server in place of 127.0.0.1:9.
version: 1
specs: [api.yaml]
routes:
  support:
    subject: required
    allow: [order.read, refund.create, article.read]
    callers: {scope: agent.support}
    reviewers: {groups: leads}
  faq:
    subject: none
    allow: [article.read]
    callers: anyone
    budget: {calls: 3, window: 1h}
  internal:
    allow: [order.read, refund.create]
gateway:
  upstream: http://127.0.0.1:9/api
  public_url: https://reach.example
  identity:
    issuer: http://127.0.0.1:9
    tenant_claim: org
    review_clients: [desk]
    login: {client_id: desk, client_secret: the-secret-of-the-desk}
