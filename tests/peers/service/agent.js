// The official TypeScript client, which finds the issuer and gets its own token.

import { Client, ClientCredentialsProvider, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";

import { AGENT } from "./shop.js";

/** `mode` is `legacy` for a handshake, or `auto` for the latest revision. */
export async function connect(context, shop, mode = "auto") {
  const authProvider = new ClientCredentialsProvider({
    clientId: AGENT.id,
    clientSecret: AGENT.secret,
    expectedIssuer: shop.issuer,
  });
  const client = new Client({ name: "agent", version: "1" }, { versionNegotiation: { mode } });
  await client.connect(new StreamableHTTPClientTransport(shop.endpoint, { authProvider }));
  context.after(() => client.close());
  return client;
}

export function decision(result) {
  return result._meta["acc-reach/decision"];
}
