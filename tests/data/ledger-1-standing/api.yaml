# One operation for each way in which arguments become the inputs that a ledger's digests cover.
openapi: 3.1.0
info: {title: Things, version: "1"}
paths:
  /things/{thing-id}/notes:
    post:
      operationId: everyPlace
      x-agent-capability: {version: 1, enabled: true, scope: thing.note}
      parameters:
        - {name: thing-id, in: path, required: true, schema: {type: integer}}
        - {name: "filter[tags]", in: query, schema: {type: array, items: {type: string}}}
        - {name: text, in: query, schema: {type: string}}
        - {name: X-Tenant-Id, in: header, required: true, schema: {type: string}}
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                text: {type: string}
                author: {type: string}
                due: {type: [string, "null"]}
                price: {type: object, properties: {amount: {type: number}, net: {type: boolean}}}
  /payments:
    post:
      operationId: judgedDefault
      x-agent-capability:
        version: 1
        enabled: true
        scope: thing.pay
        approval: {when: [{param: amount, op: ">", value: 100}]}
      parameters:
        - {name: to, in: query, schema: {type: string}}
        - {name: amount, in: query, schema: {type: integer, default: 5}}
        - {name: currency, in: query, schema: {type: string, default: EUR}}
  /batches:
    post:
      operationId: wholeBody
      x-agent-capability: {version: 1, enabled: true, scope: thing.batch}
      requestBody:
        content:
          application/json:
            schema: {type: array, items: {type: object, properties: {n: {type: number}}}}
  /forms:
    post:
      operationId: form
      x-agent-capability: {version: 1, enabled: true, scope: thing.form}
      requestBody:
        content:
          application/x-www-form-urlencoded:
            schema: {type: object, properties: {name: {type: string}, tenant_id: {type: string}}}
  /restart:
    post:
      operationId: noInputs
      x-agent-capability: {version: 1, enabled: true, scope: thing.restart}
