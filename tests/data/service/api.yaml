openapi: 3.1.0
info: {title: Shop, version: "1"}
components:
  securitySchemes:
    key: {type: apiKey, in: header, name: X-Key}
    login:
      type: oauth2
      flows: {clientCredentials: {tokenUrl: "https://login.example/token", scopes: {}}}
paths:
  /articles:
    get:
      operationId: findArticles
      summary: Search the help pages.
      x-agent-capability:
        version: 1
        enabled: true
        scope: article.read
        approval: {when: [{param: limit, op: ">", value: 100}]}
      parameters:
        - {name: limit, in: query, schema: {type: integer, default: 10}}
  /orders/{id}:
    get:
      operationId: getOrder
      summary: Read an order.
      security: [{key: [auditor]}, {login: [orders.read]}, {login: [admin]}]
      x-agent-capability: {version: 1, enabled: true, scope: order.read, subject: {required: true}}
      parameters:
        - {name: id, in: path, required: true, schema: {type: string}}
  /refunds:
    post:
      operationId: refund
      summary: Refund an order.
      security: [{login: [orders.read, refunds.write]}]
      x-agent-capability:
        version: 1
        enabled: true
        scope: refund.create
        risk: {level: high}
        subject: {required: true}
        approval:
          prompt: Refund {amount}?
          when: [{param: amount, op: ">", value: 1000}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [amount]
              properties:
                amount: {type: number, minimum: 0}
                note: {type: string}
                extra: {type: object}
