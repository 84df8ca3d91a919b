// Runs the AI SDK snippet with a scripted model, for test_snippets.py. The argument is a `Script`.
// Each line of output is JSON: {"review": TEXT}, which waits for an answer on standard input, or last {"told": TEXT}.
import { createInterface } from "node:readline";
import { MockLanguageModelV3 } from "ai/test";
import { run, type Api, type Caller, type Review } from "./with-ai-sdk.js";

type Script = { calls: [name: string, input: string][]; caller: Caller; api: Api };
const script: Script = JSON.parse(process.argv[2]);

const usage = {
  inputTokens: { total: 0, noCache: 0, cacheRead: 0, cacheWrite: 0 },
  outputTokens: { total: 0, text: 0, reasoning: 0 },
};

// It makes the calls, and then says what it was told of them.
const model = new MockLanguageModelV3({
  doGenerate: async ({ prompt }) => {
    const results = prompt.filter((message) => message.role === "tool");
    if (results.length > 0) {
      const content = [{ type: "text" as const, text: JSON.stringify(results) }];
      return { content, finishReason: { unified: "stop", raw: undefined }, usage, warnings: [] };
    }
    const content = script.calls.map(([toolName, input], index) => (
      { type: "tool-call" as const, toolCallId: `call-${index}`, toolName, input }
    ));
    return { content, finishReason: { unified: "tool-calls", raw: undefined }, usage, warnings: [] };
  },
});

const input = createInterface({ input: process.stdin });
const answers = input[Symbol.asyncIterator]();
const review: Review = async (call) => {
  console.log(JSON.stringify({ review: call }));
  return JSON.parse((await answers.next()).value);
};

console.log(JSON.stringify({ told: await run(model, "Help.", script.caller, review, script.api) }));
input.close();
