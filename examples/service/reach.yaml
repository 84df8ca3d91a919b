# yaml-language-server: $schema=../../schemas/config.schema.json
# The example puts free ports in place of 8080, 8787 and 8788.
version: 1
specs: [shop.yaml]

routes:
  customer-service:
    subject: required
    allow: [product.read, order.read, refund.read, refund.request.create]
    bind: {tenant_id: tenant}
    callers: {scope: agent.support}
    reviewers: {groups: support-leads}

gateway:
  upstream: http://127.0.0.1:8787
  public_url: http://127.0.0.1:8080
  repeat_window: 5m
  identity:
    issuer: http://127.0.0.1:8788
    tenant_claim: org
    review_clients: [desk]
    login: {client_id: desk, client_secret: {file: desk.secret}}
