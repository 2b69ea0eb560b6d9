/** @import * as Api from "../index.js" */

/** @implements {Api.ToolError} */
export class ToolError extends Error {
  name = "ToolError";

  /**
   * @param {string} code
   * @param {string} message
   */
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

/** @implements {Api.SandboxError} */
export class SandboxError extends Error {
  name = "SandboxError";

  /**
   * @param {Api.SandboxErrorCode} code
   * @param {string} message
   */
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

/** @param {string} reason */
export function invalid(reason) {
  return new ToolError("invalid-argument", `invalid-argument: ${reason}`);
}
