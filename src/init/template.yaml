# For completion in editors, run `reach schema config > reach.schema.json`.
# yaml-language-server: $schema=reach.schema.json
version: 1

# Paths are relative to this file. Overlays add to a spec without editing it.
specs:
{SPECS}

# One route for each agent scenario. A route sees only enabled operations whose scope it allows.
routes:
  assistant:
{ALLOW}
    # deny: [ticket.delete]            # wins over allow
    # except: {methods: [DELETE]}      # hide these tools, whatever their scope
    # subject: required                # required, optional (the default) or none
    # max_risk: medium                 # hide tools above this risk
    # hold_at_risk: high               # every call at or above this risk needs approval
    # bind: {tenant_id: tenant}        # fill this input from trusted context, never from the model
    # rules: [{pin: {owner: acme}}]    # narrow the calls: here, `owner` is always acme

# What `reach lint` must prove.
# assert:
#   - name: Nothing of high risk runs without a person
#     never_unapproved: {risk: [high]}

gateway:
  repeat_window: 5m                    # the same write again within this time needs approval

diff:
  fail_on: medium                      # a new optional field is shown, and does not fail
  accepted: reach.accepted             # `reach accept` writes here; put it and this file under CODEOWNERS

lint:
  enforce: true                        # a misspelt ACC field or `bind` key also stops tool lists and calls
