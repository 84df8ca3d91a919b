// A gateway for refunds, whose callers and reviewers sign in at `oidc-provider`.

import { generateKeyPairSync } from "node:crypto";
import { readFileSync } from "node:fs";
import { text } from "node:stream/consumers";

import Provider from "oidc-provider";

import { freeUrl, listen, serve } from "./support.js";

export const AGENT = { id: "assistant", secret: "the-secret-of-the-assistant" };
const DESK = { id: "desk", secret: "the secret: of+the/desk" };

async function startIssuer(gatewayUrl) {
  const { server, url } = await listen();
  const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  const provider = new Provider(url, {
    clients: [
      { client_id: DESK.id, client_secret: DESK.secret, redirect_uris: [`${gatewayUrl}/inbox/callback`] },
      {
        client_id: AGENT.id,
        client_secret: AGENT.secret,
        grant_types: ["client_credentials"],
        response_types: [],
      },
    ],
    jwks: { keys: [privateKey.export({ format: "jwk" })] },
    pkce: { required: () => true },
    features: {
      clientCredentials: { enabled: true },
      resourceIndicators: {
        getResourceServerInfo: () => ({ scope: "agent.support", accessTokenFormat: "jwt" }),
      },
    },
    // Its sign-in page takes any name and password.
    extraTokenClaims: (_, token) => ({ org: "north", groups: token.accountId === "lead" ? ["leads"] : [] }),
  });
  server.on("request", provider.callback());
  return url;
}

export async function startShop() {
  const requests = [];
  const api = await listen(async (request, response) => {
    requests.push({ url: request.url, headers: request.headers, body: await text(request) });
    response.writeHead(200, { "Content-Type": "application/json" }).end('{"done":true}');
  });
  const url = await freeUrl();
  const issuer = await startIssuer(url);

  const support = {
    subject: "required",
    allow: ["order.read", "refund.create"],
    callers: { scope: "agent.support" },
    reviewers: { groups: "leads" },
  };
  const identity = {
    issuer,
    tenant_claim: "org",
    review_clients: [DESK.id],
    login: { client_id: DESK.id, client_secret: DESK.secret },
  };
  await serve(url, {
    spec: readFileSync(new URL("../../data/service/api.yaml", import.meta.url)),
    settings: { routes: { support }, gateway: { upstream: api.url, public_url: url, identity } },
  });
  return { url, issuer, requests, endpoint: new URL(`${url}/mcp/support`) };
}
