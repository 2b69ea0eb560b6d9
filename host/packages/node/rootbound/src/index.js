export { SandboxError, ToolError } from "./errors.js";
export { Sandbox } from "./sandbox.js";
