openapi: 3.1.0
paths:
  /orders/{order}/refunds:
    post:
      operationId: refund
      parameters:
        - &order {name: order, in: path, required: true, schema: {type: string}}
        - {name: notify, in: query, schema: {type: boolean, default: false}}
        - {name: X-Desk, in: header, schema: {type: string}}
      requestBody: {content: {application/json: {schema: {properties: {amount: {type: number}}}}}}
      x-agent-capability:
        version: 1
        enabled: true
        scope: order.refund
        approval: {when: [{param: notify, op: "==", value: true}]}
  /orders/{order}/close:
    post:
      operationId: close
      parameters: [*order]
      x-agent-capability: {version: 1, enabled: true, scope: order.close, approval: {required: true}}
