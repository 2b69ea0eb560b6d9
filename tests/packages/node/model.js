import { MockLanguageModelV3, convertArrayToReadableStream } from "ai/test";

const USAGE = { inputTokens: { total: 1 }, outputTokens: { total: 1 } };

/** The SDK's mock model. It makes the calls, each a name and an input, one a step, and then says "Done.". */
export function scriptedModel(calls) {
  return modelOfSteps(calls.map((call) => [call]));
}

/** The same model, for steps that are each a list of calls. Streamed, its last step has no text. */
export function modelOfSteps(steps) {
  const remaining = steps.map((calls, step) =>
    calls.map(([toolName, input], index) => {
      return { type: "tool-call", toolCallId: `${step}.${index}`, toolName, input: JSON.stringify(input) };
    }),
  );
  const ending = (calls) => ({ finishReason: { unified: calls ? "tool-calls" : "stop" }, usage: USAGE });
  return new MockLanguageModelV3({
    async doGenerate() {
      const calls = remaining.shift();
      return { content: calls ?? [{ type: "text", text: "Done." }], ...ending(calls), warnings: [] };
    },
    async doStream() {
      const calls = remaining.shift();
      return { stream: convertArrayToReadableStream([...(calls ?? []), { type: "finish", ...ending(calls) }]) };
    },
  });
}
