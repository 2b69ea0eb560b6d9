import { MockLanguageModelV3 } from "ai/test";

/** The SDK's mock model. It makes the calls, each a name and an input, one a step, and then says "Done.". */
export function scriptedModel(calls) {
  const steps = calls.map(([toolName, input], index) => {
    return { type: "tool-call", toolCallId: `call-${index}`, toolName, input: JSON.stringify(input) };
  });
  return new MockLanguageModelV3({
    async doGenerate() {
      const call = steps.shift();
      return {
        content: [call ?? { type: "text", text: "Done." }],
        finishReason: { unified: call ? "tool-calls" : "stop" },
        usage: { inputTokens: { total: 1 }, outputTokens: { total: 1 } },
        warnings: [],
      };
    },
  });
}
